/* The debug category of every element: GST_DEBUG=jitcv:4 logs each compile. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_jitcv_debug);
#define GST_CAT_DEFAULT gst_jitcv_debug

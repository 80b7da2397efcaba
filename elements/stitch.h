/* jitcvstitch: one input, one output, any chain. */
#pragma once

#include "filter.h"

#define GST_TYPE_JITCV_STITCH (gst_jitcv_stitch_get_type())
G_DECLARE_FINAL_TYPE(GstJitcvStitch, gst_jitcv_stitch, GST, JITCV_STITCH, GstJitcvFilter)

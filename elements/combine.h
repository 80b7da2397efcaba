/* jitcvcombine: up to eight inputs, one output, any chain. */
#pragma once

#include <gst/base/gstaggregator.h>

#define GST_TYPE_JITCV_COMBINE (gst_jitcv_combine_get_type())
G_DECLARE_FINAL_TYPE(GstJitcvCombine, gst_jitcv_combine, GST, JITCV_COMBINE, GstAggregator)

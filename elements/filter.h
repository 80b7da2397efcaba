/* The parent of every element with one input: a GstBaseTransform around a runner. */
#pragma once

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_JITCV_FILTER (gst_jitcv_filter_get_type())
G_DECLARE_DERIVABLE_TYPE(GstJitcvFilter, gst_jitcv_filter, GST, JITCV_FILTER, GstBaseTransform)

struct _GstJitcvFilterClass {
    GstBaseTransformClass parent_class;
};

/* A sink pad of jitcvcombine, and the choice of its frame for each frame of sink_0. */
#pragma once

#include <gst/base/gstaggregator.h>

#define GST_TYPE_JITCV_COMBINE_PAD (gst_jitcv_combine_pad_get_type())
G_DECLARE_FINAL_TYPE(GstJitcvCombinePad, gst_jitcv_combine_pad, GST, JITCV_COMBINE_PAD,
                     GstAggregatorPad)

struct _GstJitcvCombinePad {
    GstAggregatorPad parent;
    guint index;
    GstCaps *caps;     /* of the next buffer */
    gint has_supplied; /* atomic: a frame since the pad was made or flushed */
};

/* The frame that an input supplies now. It outlasts the pad's end of stream, and its release. */
typedef struct {
    GstBuffer *buffer;
    GstCaps *caps;
    GstClockTime time;
} GstJitcvHeld;

void gst_jitcv_held_clear(GstJitcvHeld *held);

GstClockTime gst_jitcv_combine_pad_running_time(GstJitcvCombinePad *pad, const GstBuffer *buffer);

/* Moves `held` on to the pad's frame nearest to `time`. Returns FALSE if a nearer may yet come. */
gboolean gst_jitcv_combine_pad_follow(GstJitcvCombinePad *pad, GstJitcvHeld *held,
                                      GstClockTime time);

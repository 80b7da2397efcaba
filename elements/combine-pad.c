#include "combine-pad.h"

#include "buffers/frame.h"

G_DEFINE_TYPE(GstJitcvCombinePad, gst_jitcv_combine_pad, GST_TYPE_AGGREGATOR_PAD)

void gst_jitcv_held_clear(GstJitcvHeld *held)
{
    gst_clear_buffer(&held->buffer);
    gst_clear_caps(&held->caps);
}

GstClockTime gst_jitcv_combine_pad_running_time(GstJitcvCombinePad *pad, const GstBuffer *buffer)
{
    const GstSegment *segment = &pad->parent.segment;
    guint64 time = GST_CLOCK_TIME_NONE;
    GST_OBJECT_LOCK(pad);
    if (segment->format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID(buffer) &&
        gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer), &time) <
            0)
        time = 0; /* it starts before the segment does */
    GST_OBJECT_UNLOCK(pad);
    return time;
}

static GstClockTime distance(GstClockTime a, GstClockTime b)
{
    return MAX(a, b) - MIN(a, b);
}

gboolean gst_jitcv_combine_pad_follow(GstJitcvCombinePad *pad, GstJitcvHeld *held,
                                      GstClockTime time)
{
    for (;;) {
        const gboolean current = held->buffer != NULL && g_atomic_int_get(&pad->has_supplied);
        g_autoptr(GstBuffer) next = gst_aggregator_pad_peek_buffer(&pad->parent);
        if (next == NULL)
            return gst_aggregator_pad_is_eos(&pad->parent) ||
                   (current && GST_CLOCK_TIME_IS_VALID(held->time) && held->time >= time);
        const GstClockTime start = gst_jitcv_combine_pad_running_time(pad, next);
        const gboolean timed = GST_CLOCK_TIME_IS_VALID(start) && GST_CLOCK_TIME_IS_VALID(time);
        if (gst_jitcv_buffer_is_gap(next)) {
            /* A gap promises that no frame comes before its end. */
            const GstClockTime length =
                GST_BUFFER_DURATION_IS_VALID(next) ? GST_BUFFER_DURATION(next) : 0;
            if (current && timed && start + length > time)
                return TRUE;
            gst_aggregator_pad_drop_buffer(&pad->parent);
            continue;
        }
        if (current && timed && start > time && distance(held->time, time) <= distance(start, time))
            return TRUE;
        gst_buffer_replace(&held->buffer, next);
        gst_caps_replace(&held->caps, pad->caps);
        held->time = start;
        g_atomic_int_set(&pad->has_supplied, TRUE);
        gst_aggregator_pad_drop_buffer(&pad->parent);
        /* Without times, frames pair off one by one. */
        if (!timed || start >= time)
            return TRUE;
    }
}

static GstFlowReturn gst_jitcv_combine_pad_flush(GstAggregatorPad *pad,
                                                 G_GNUC_UNUSED GstAggregator *aggregator)
{
    g_atomic_int_set(&GST_JITCV_COMBINE_PAD(pad)->has_supplied, FALSE);
    return GST_FLOW_OK;
}

static void gst_jitcv_combine_pad_finalize(GObject *object)
{
    gst_clear_caps(&GST_JITCV_COMBINE_PAD(object)->caps);
    G_OBJECT_CLASS(gst_jitcv_combine_pad_parent_class)->finalize(object);
}

static void gst_jitcv_combine_pad_class_init(GstJitcvCombinePadClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = gst_jitcv_combine_pad_finalize;
    GST_AGGREGATOR_PAD_CLASS(klass)->flush = gst_jitcv_combine_pad_flush;
}

static void gst_jitcv_combine_pad_init(G_GNUC_UNUSED GstJitcvCombinePad *self)
{
}

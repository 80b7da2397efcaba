#include "run/report.h"

#define META_NAME "GstJitcvMeta"

void gst_jitcv_register_meta(void)
{
    /* With no tags, every element that copies metas keeps this one. */
    static const char *tags[] = {NULL};
    gst_meta_register_custom(META_NAME, tags, NULL, NULL, NULL);
}

GstStructure *gst_jitcv_report_new(const GstBuffer *buffer, const GstSegment *segment)
{
    const GstClockTime timestamp = GST_BUFFER_PTS(buffer);
    GstClockTime stream_time = GST_CLOCK_TIME_NONE;
    GstClockTime running_time = GST_CLOCK_TIME_NONE;
    if (segment->format == GST_FORMAT_TIME) {
        stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp);
        running_time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, timestamp);
    }
    return gst_structure_new("jitcv", "timestamp", G_TYPE_UINT64, timestamp, "stream-time",
                             G_TYPE_UINT64, stream_time, "running-time", G_TYPE_UINT64,
                             running_time, "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(buffer),
                             NULL);
}

void gst_jitcv_report_add_measures(GstStructure *report, const JitcvChain *chain,
                                   const JitcvStream *stream)
{
    for (guint i = 0; i < jitcv_chain_count_measures(chain); i++)
        gst_structure_set(report, jitcv_chain_measure_name(chain, i), G_TYPE_DOUBLE,
                          jitcv_stream_get_measure(stream, i), NULL);
}

void gst_jitcv_report_add_totals(GstStructure *report, const JitcvStream *stream)
{
    const guint channels = jitcv_stream_info(stream)->result.channels;
    GValue totals = G_VALUE_INIT;
    gst_value_array_init(&totals, channels);
    for (guint channel = 0; channel < channels; channel++) {
        GValue total = G_VALUE_INIT;
        g_value_set_double(g_value_init(&total, G_TYPE_DOUBLE),
                           jitcv_stream_get_total(stream, channel));
        gst_value_array_append_and_take_value(&totals, &total);
    }
    gst_structure_take_value(report, "result", &totals);
}

void gst_jitcv_report_deliver(GstStructure *report, GstElement *element, GstBuffer *output,
                              gboolean post)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(output, META_NAME);
    if (meta == NULL)
        meta = gst_buffer_add_custom_meta(output, META_NAME);
    GstStructure *fields = gst_custom_meta_get_structure(meta);
    for (int i = 0; i < gst_structure_n_fields(report); i++) {
        const char *name = gst_structure_nth_field_name(report, i);
        gst_structure_set_value(fields, name, gst_structure_get_value(report, name));
    }

    if (post)
        gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), report));
    else
        gst_structure_free(report);
}

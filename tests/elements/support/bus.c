#include "bus.h"

#include <gst/app/gstappsink.h>
#include <string.h>

#define COMPLAINTS (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)
#define PATIENCE (60 * GST_SECOND)

static const char *text_of(GstMessage *message)
{
    const GValue *value = gst_structure_get_value(gst_message_get_structure(message), "gerror");
    return ((const GError *)g_value_get_boxed(value))->message;
}

static void fail_with(GstMessage *message)
{
    g_error("unexpected %s from %s: %s", GST_MESSAGE_TYPE_NAME(message),
            GST_MESSAGE_SRC_NAME(message), text_of(message));
}

void assert_no_complaint(GstBus *bus)
{
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, COMPLAINTS);
    if (message != NULL)
        fail_with(message);
}

static void assert_mentions(GstMessage *message, va_list parts)
{
    g_test_message("%s", text_of(message));
    for (const char *part = NULL; (part = va_arg(parts, const char *)) != NULL;) {
        if (strstr(text_of(message), part) == NULL)
            g_error("\"%s\" is not in: %s", part, text_of(message));
    }
}

void assert_one_complaint(GstBus *bus, GstMessageType type, ...)
{
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, COMPLAINTS);
    g_assert_nonnull(message);
    if (GST_MESSAGE_TYPE(message) != type)
        fail_with(message);
    va_list parts;
    va_start(parts, type);
    assert_mentions(message, parts);
    va_end(parts);
    assert_no_complaint(bus);
}

GstStructure *pop_report(GstBus *bus)
{
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT | COMPLAINTS);
    g_assert_nonnull(message);
    if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT)
        fail_with(message);
    g_assert_true(gst_message_has_name(message, "jitcv"));
    return gst_structure_copy(gst_message_get_structure(message));
}

double report_number(const GstStructure *report, const char *name)
{
    double number = 0;
    g_assert_true(gst_structure_get_double(report, name, &number));
    return number;
}

double pop_number(GstBus *bus, const char *name)
{
    g_autoptr(GstStructure) report = pop_report(bus);
    return report_number(report, name);
}

Pipeline *pipeline_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *description = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GError) error = NULL;
    Pipeline *pipeline = gst_parse_launch(description, &error);
    g_assert_no_error(error);
    return gst_object_ref_sink(pipeline);
}

void pipeline_free(Pipeline *pipeline)
{
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
}

GstElement *pipeline_child(Pipeline *pipeline, const char *name)
{
    GstElement *child = gst_bin_get_by_name(GST_BIN(pipeline), name);
    g_assert_nonnull(child);
    gst_object_unref(child);
    return child;
}

/* A pipeline's own bus is the one that the application reads. */
static GstMessage *play_until(Pipeline *pipeline, GstMessageType types)
{
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    GstMessage *message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, types);
    g_assert_nonnull(message);
    return message;
}

void pipeline_run(Pipeline *pipeline)
{
    g_autoptr(GstMessage) message = play_until(pipeline, GST_MESSAGE_EOS | COMPLAINTS);
    if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_EOS)
        fail_with(message);
}

void pipeline_assert_fails(Pipeline *pipeline, ...)
{
    g_autoptr(GstMessage) message = play_until(pipeline, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    g_assert_cmpint(GST_MESSAGE_TYPE(message), ==, GST_MESSAGE_ERROR);
    va_list parts;
    va_start(parts, pipeline);
    assert_mentions(message, parts);
    va_end(parts);
}

GstSample *pipeline_pull(Pipeline *pipeline, const char *name)
{
    GstAppSink *sink = GST_APP_SINK(pipeline_child(pipeline, name));
    if (GST_STATE_TARGET(pipeline) != GST_STATE_PLAYING)
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
    GstSample *sample = gst_app_sink_try_pull_sample(sink, PATIENCE);
    if (sample == NULL) {
        assert_no_complaint(GST_ELEMENT_BUS(pipeline));
        g_assert_true(gst_app_sink_is_eos(sink));
    }
    return sample;
}

#include "example.h"

#include <stdlib.h>

GstElement *example_open(const char *file, const char *description)
{
    g_autofree char *text = g_strconcat("filesrc name=file ! decodebin ! ", description, NULL);
    g_autoptr(GError) error = NULL;
    GstElement *pipeline = gst_parse_launch_full(text, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (pipeline == NULL) {
        g_printerr("%s\n", error->message);
        return NULL;
    }
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", file, NULL);
    return gst_object_ref_sink(pipeline);
}

int example_run(GstElement *pipeline, void (*on_report)(const GstStructure *, void *), void *data)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    g_autoptr(GError) error = NULL;
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    while (error == NULL) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            break;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
            gst_message_parse_error(message, &error, NULL);
        else if (on_report != NULL && gst_message_has_name(message, "jitcv"))
            on_report(gst_message_get_structure(message), data);
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);

    if (error != NULL)
        g_printerr("%s\n", error->message);
    return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}

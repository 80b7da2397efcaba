/* Hands each frame of a video to the application as a model's input: planar RGB floats. */
#include "example.h"

#include <gst/app/app.h>
#include <stdlib.h>

#define CHANNELS 3

/* Your model goes here. `tensor` holds one plane after another. */
static void print_means(const float *tensor, gsize plane_size)
{
    g_print(" means");
    for (gsize channel = 0; channel < CHANNELS; channel++) {
        double sum = 0;
        for (gsize i = 0; i < plane_size; i++)
            sum += tensor[channel * plane_size + i];
        g_print(" %.4f", sum / (double)plane_size);
    }
}

/* A point that the model finds at (x, y) is at ((x - left) / scale, (y - top) / scale) in the
 * video. */
static void print_letterbox(GstBuffer *buffer)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstJitcvMeta");
    double scale = 1;
    double left = 0;
    double top = 0;
    if (meta != NULL && gst_structure_get(gst_custom_meta_get_structure(meta), "letterbox-scale",
                                          G_TYPE_DOUBLE, &scale, "letterbox-x", G_TYPE_DOUBLE,
                                          &left, "letterbox-y", G_TYPE_DOUBLE, &top, NULL))
        g_print(" scale %g left %g top %g", scale, left, top);
}

static GstFlowReturn on_sample(GstAppSink *sink, G_GNUC_UNUSED void *data)
{
    g_autoptr(GstSample) sample = gst_app_sink_pull_sample(sink);
    GstMapInfo map;
    if (sample == NULL || !gst_buffer_map(gst_sample_get_buffer(sample), &map, GST_MAP_READ))
        return GST_FLOW_FLUSHING;

    const GstStructure *caps = gst_caps_get_structure(gst_sample_get_caps(sample), 0);
    g_print("%s", gst_structure_get_string(caps, "dimensions"));
    print_means((const float *)map.data, map.size / sizeof(float) / CHANNELS);
    print_letterbox(gst_sample_get_buffer(sample));
    g_print("\n");
    gst_buffer_unmap(gst_sample_get_buffer(sample), &map);
    return GST_FLOW_OK;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 3) {
        g_printerr("usage: %s CHAIN-FILE VIDEO\n", argv[0]);
        return 2;
    }
    g_autoptr(GstElement) pipeline =
        example_open(argv[2], "jitcvstitch name=prepare ! other/tensors,types=float32"
                              " ! appsink name=model sync=false");
    if (pipeline == NULL)
        return EXIT_FAILURE;

    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "prepare::location", argv[1], NULL);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "model");
    GstAppSinkCallbacks callbacks = {.new_sample = on_sample};
    gst_app_sink_set_callbacks(GST_APP_SINK(sink), &callbacks, NULL, NULL);
    return example_run(pipeline, NULL, NULL);
}

/* Fades a video in and out. A controller sets the gain of each frame, and nothing recompiles. */
#include "example.h"

#include <gst/controller/controller.h>
#include <stdlib.h>

static void control_gain(GstElement *stitch)
{
    g_autoptr(GstControlSource) curve = gst_interpolation_control_source_new();
    g_object_set(curve, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE(curve);
    gst_timed_value_control_source_set(points, 0, 0.0);
    gst_timed_value_control_source_set(points, 4 * GST_SECOND, 1.0);
    gst_timed_value_control_source_set(points, 8 * GST_SECOND, 0.0);

    /* Each `param` of the chain is a child of the element, with the property `value`. */
    g_autoptr(GstObject) gain =
        GST_OBJECT(gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(stitch), "gain"));
    gst_object_add_control_binding(gain,
                                   gst_direct_control_binding_new_absolute(gain, "value", curve));
}

static void print_stats(GstElement *stitch)
{
    g_autoptr(GstStructure) stats = NULL;
    guint64 frames = 0;
    guint64 compiles = 0;
    g_object_get(stitch, "stats", &stats, NULL);
    gst_structure_get_uint64(stats, "frames", &frames);
    gst_structure_get_uint64(stats, "compiles", &compiles);
    g_print("frames: %" G_GUINT64_FORMAT ", compiles: %" G_GUINT64_FORMAT "\n", frames, compiles);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc < 2) {
        g_printerr("usage: %s VIDEO [SINK...]\n", argv[0]);
        return 2;
    }
    g_autofree char *sink = argc > 2 ? g_strjoinv(" ", argv + 2) : g_strdup("autovideosink");
    g_autofree char *description = g_strconcat(
        "jitcvstitch name=fade kernels=\"param(gain=1), scale(gain)\" ! videoconvert ! ", sink,
        NULL);
    g_autoptr(GstElement) pipeline = example_open(argv[1], description);
    if (pipeline == NULL)
        return EXIT_FAILURE;

    g_autoptr(GstElement) stitch = gst_bin_get_by_name(GST_BIN(pipeline), "fade");
    control_gain(stitch);
    const int status = example_run(pipeline, NULL, NULL);
    if (status == EXIT_SUCCESS)
        print_stats(stitch);
    return status;
}

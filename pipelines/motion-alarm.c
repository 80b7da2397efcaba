/* Says when motion starts and stops in a video, from the messages that `measure` posts. */
#include "example.h"

#include <stdlib.h>

/* Shares of the picture. The gap between them keeps the alarm from flickering. */
#define START_SHARE 0.01
#define STOP_SHARE 0.002

static void on_report(const GstStructure *report, void *data)
{
    gboolean *alarmed = data;
    double moving = 0;
    GstClockTime time = GST_CLOCK_TIME_NONE;
    gst_structure_get_double(report, "moving", &moving);
    gst_structure_get_clock_time(report, "stream-time", &time);

    const gboolean moves = moving > (*alarmed ? STOP_SHARE : START_SHARE);
    if (moves && !*alarmed)
        g_print("%" GST_TIME_FORMAT " motion in %.1f%% of the picture\n", GST_TIME_ARGS(time),
                100 * moving);
    else if (!moves && *alarmed)
        g_print("%" GST_TIME_FORMAT " still\n", GST_TIME_ARGS(time));
    *alarmed = moves;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 2) {
        g_printerr("usage: %s VIDEO\n", argv[0]);
        return 2;
    }
    g_autoptr(GstElement) pipeline = example_open(
        argv[1], "jitcvstitch kernels=\"gray, measure(moving=frame_mean(abs(v - prev) > peak/10))\""
                 " ! fakesink");
    gboolean alarmed = FALSE;
    return pipeline != NULL ? example_run(pipeline, on_report, &alarmed) : EXIT_FAILURE;
}

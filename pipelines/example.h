/* What the example applications share: opening a video and watching the bus. */
#pragma once

#include <gst/gst.h>

/* Decodes `file` into `description`, in gst-launch syntax. Prints why and gives NULL on failure. */
GstElement *example_open(const char *file, const char *description);

/* Plays until the end or an error, stops, and gives an exit status. `on_report`, if not NULL, gets
 * the fields of each jitcv message on the calling thread. */
int example_run(GstElement *pipeline, void (*on_report)(const GstStructure *, void *), void *data);

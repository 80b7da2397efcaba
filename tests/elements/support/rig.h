/* One element in a GstHarness, with a bus. */
#pragma once

#include "bus.h"
#include "picture.h"

#include <gst/check/gstharness.h>

#define FRAME_TIME(index) gst_util_uint64_scale_int(index, GST_SECOND, 30)

typedef struct {
    GstHarness *harness;
    GstElement *element;
    GstBus *bus;
    guint64 frames; /* pushed so far */
} Rig;

/* Starts GStreamer and GLib's test runner. */
void start_tests(int *argc, char ***argv);
/* Runs the tests and shuts GStreamer down, at which the leaks tracer fails on any object left. */
int run_tests(void);

/* `description` is as for gst-launch-1.0, and `output` is what downstream takes, or NULL for
 * anything. Freeing a rig fails the test if an error or a warning is left on its bus. */
Rig *rig_new(const char *description, const char *input, const char *output);
Rig *rig_stitch(const char *chain, const char *input, const char *output);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Takes the buffer, and stamps it as the next frame unless it has a time. */
GstFlowReturn rig_push(Rig *rig, GstBuffer *buffer);
/* Pushes a buffer, which it takes, and returns the one that must result. */
GstBuffer *rig_process(Rig *rig, GstBuffer *buffer);
Picture *rig_convert(Rig *rig, const Picture *picture);
/* These read by the output's present caps, and take the buffer. */
Picture *rig_unpack(Rig *rig, GstBuffer *buffer);
void rig_assert_flat(Rig *rig, GstBuffer *buffer, Pixel expected, int tolerance);

/* What the element offers upstream for these caps. */
GstQuery *rig_query_allocation(Rig *rig, const char *caps);
void rig_flush(Rig *rig);
/* Fails unless the output's caps have every field of `expected`. */
void rig_assert_caps(Rig *rig, const char *expected);
guint64 element_stat(GstElement *element, const char *name);

GstBuffer *flat_buffer(const char *caps, Pixel pixel);
/* Runs one picture through a new jitcvstitch. */
Picture *stitch_picture(const char *chain, const Picture *picture, const char *output);

Picture *sample_unpack(GstSample *sample);
/* The next frame of the appsink with this name. */
Picture *pull_picture(Pipeline *pipeline, const char *sink);

/* Lasting caps text for a static tensor at 30 frames a second. */
const char *tensor(const char *type, const char *dimensions);

/* The buffer is taken. */
void assert_bytes(GstBuffer *buffer, const void *expected, gsize size);
void assert_floats(GstBuffer *buffer, const float *expected, gsize count, double tolerance);

#define BUFFER_OF(type, ...)                                                                       \
    gst_buffer_new_memdup((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))
#define ASSERT_VALUES(buffer, type, ...)                                                           \
    assert_bytes(buffer, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

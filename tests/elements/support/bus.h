/* What elements say on a bus, and whole pipelines. */
#pragma once

#include <gst/gst.h>

/* Fails unless the bus holds exactly one error or warning, which is of this type and contains each
 * string of the NULL-terminated list. Other messages are dropped. */
void assert_one_complaint(GstBus *bus, GstMessageType type, ...) G_GNUC_NULL_TERMINATED;
void assert_no_complaint(GstBus *bus);

/* The next `jitcv` message's structure, which must be there. */
GstStructure *pop_report(GstBus *bus);
double report_number(const GstStructure *report, const char *name);
double pop_number(GstBus *bus, const char *name);

/* Freeing a pipeline stops it. */
typedef GstElement Pipeline;
Pipeline *pipeline_new(const char *format, ...) G_GNUC_PRINTF(1, 2);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

/* Borrowed from the pipeline. */
GstElement *pipeline_child(Pipeline *pipeline, const char *name);
/* Plays until the end, and fails on an error or a warning. */
void pipeline_run(Pipeline *pipeline);
/* Plays until an error, which must contain each string of the NULL-terminated list. */
void pipeline_assert_fails(Pipeline *pipeline, ...) G_GNUC_NULL_TERMINATED;
/* Plays, and returns the next sample of the appsink with this name, or NULL at the end. */
GstSample *pipeline_pull(Pipeline *pipeline, const char *name);

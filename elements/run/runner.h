/* All that the elements share of running a chain on buffers. GstBaseTransform and GstAggregator
 * have no common parent, so each element embeds a runner. Except where noted, these functions are
 * for the streaming thread, and post their own errors. */
#pragma once

#include "buffers/deskew.h"
#include "buffers/pool.h"
#include "caps/route.h"
#include "chain/settings.h"

/* How the runner sends a batch that ends early. */
typedef struct {
    void (*set_caps)(GstElement *element, GstCaps *caps);
    GstFlowReturn (*push)(GstElement *element, GstBuffer *buffer);
} GstJitcvSender;

/* The output buffer that is being filled. */
typedef struct {
    GstBuffer *buffer;
    gsize frames;
} GstJitcvBatch;

typedef struct {
    GstElement *element;
    GstPad *source_pad;
    const GstJitcvSender *sender;
    GstJitcvSettings settings;

    /* The streaming thread sets these under the object lock, for queries to read. */
    GstCaps *possible_caps;
    GstClockTime latency;

    GstJitcvInput inputs[JITCV_MAX_INPUTS];
    gboolean inputs_changed; /* since the last negotiation that succeeded */
    GstSegment segment;
    GstJitcvRoute *route; /* with the stream, NULL until negotiation */
    JitcvStream *stream;
    GstJitcvDeskew deskews[JITCV_MAX_INPUTS];
    GstJitcvOutlet outlet;
    GstJitcvBatch batch;
    guint64 frame_number;
    guint n_threads; /* these two are the settings as this buffer found them */
    gboolean post_messages;
    /* Upstream was told that any strides and crop will do, so even an unchanged picture may need
     * repacking for downstream. */
    gboolean promised_metas;

    gboolean posted_error; /* a refused CAPS event comes again with every buffer */
    gboolean posted_fallback;
    char *posted_mistake;
} GstJitcvRunner;

void gst_jitcv_runner_init(GstJitcvRunner *self, GstElement *element, GstPad *source_pad,
                           const GstJitcvSender *sender);
void gst_jitcv_runner_clear(GstJitcvRunner *self);

/* While no thread streams. */
void gst_jitcv_runner_stop(GstJitcvRunner *self);

/* From any thread: answers a caps query on the source pad. */
void gst_jitcv_runner_answer_output_caps(GstJitcvRunner *self, GstQuery *query);

/* `caps` is NULL for an input that is absent. */
void gst_jitcv_runner_set_input(GstJitcvRunner *self, guint index, GstCaps *caps);

/* Agrees an output with downstream, and compiles if need be. With `take_up_changes` it tries the
 * latest recipe first. Returns the output's caps, which belong to the runner, or NULL. */
GstCaps *gst_jitcv_runner_negotiate(GstJitcvRunner *self, gboolean take_up_changes);

gboolean gst_jitcv_runner_decide_allocation(GstJitcvRunner *self, GstQuery *query);
gboolean gst_jitcv_runner_propose_allocation(GstJitcvRunner *self, guint index, GstQuery *query);

/* The rest take a buffer for each input that has caps. */

/* Applies the element's controllers, a new recipe and new crop sizes. If that changes the output,
 * it marks the source pad for reconfiguration, which must precede gst_jitcv_runner_process(). */
GstFlowReturn gst_jitcv_runner_prepare(GstJitcvRunner *self, GstBuffer *const *buffers);

/* Takes the first buffer and borrows the others. `output` stays NULL within a batch. */
GstFlowReturn gst_jitcv_runner_process(GstJitcvRunner *self, GstBuffer *const *buffers,
                                       GstBuffer **output);

/* Sends an unfinished batch. */
GstFlowReturn gst_jitcv_runner_drain(GstJitcvRunner *self);

/* A new segment ends the batch, and the chain forgets earlier frames. */
void gst_jitcv_runner_set_segment(GstJitcvRunner *self, const GstSegment *segment);

/* Drops the batch, forgets earlier frames and counts frames from 0. */
void gst_jitcv_runner_flush(GstJitcvRunner *self);

/* The stream time of a buffer of the first input, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_jitcv_runner_stream_time(const GstJitcvRunner *self, const GstBuffer *buffer);

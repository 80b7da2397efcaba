/* Hands a frame's numbers to the application: a `jitcv` message, and GstJitcvMeta on the buffer. */
#pragma once

#include <gst/gst.h>
#include <jitcv/stream.h>

void gst_jitcv_register_meta(void);

/* A report that holds the times of `buffer`. */
GstStructure *gst_jitcv_report_new(const GstBuffer *buffer, const GstSegment *segment);
void gst_jitcv_report_add_measures(GstStructure *report, const JitcvChain *chain,
                                   const JitcvStream *stream);
void gst_jitcv_report_add_totals(GstStructure *report, const JitcvStream *stream);

/* Takes the report. Merges it into the meta of the writable `output`, and posts it if `post`. */
void gst_jitcv_report_deliver(GstStructure *report, GstElement *element, GstBuffer *output,
                              gboolean post);

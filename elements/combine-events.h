/* GstAggregator treats all its pads alike, but in jitcvcombine sink_0 decides ends and seeks. */
#pragma once

#include <gst/base/gstaggregator.h>

/* Marks every input as ended, so that a silent one cannot hold back the end of the output. */
void gst_jitcv_end_inputs(GstAggregator *aggregator);

/* Call before the base class takes a seek. Returns FALSE if sink_0 cannot seek. */
gboolean gst_jitcv_prepare_seek(GstAggregator *aggregator, GstEvent *seek);

/* Counts a pad as flushed by the seek with this number, if that is valid. If the base class was
 * waiting for no other pad, it resumes. The pad may have been released. */
void gst_jitcv_excuse_from_flush(GstElement *element, GstPad *pad, guint32 seqnum);

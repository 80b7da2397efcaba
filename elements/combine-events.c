#include "combine-events.h"

#include "combine-pad.h"

/* Gives the base class an event at once, ahead of whatever the pad has queued. */
static void inject(GstElement *element, GstPad *pad, GstEvent *event)
{
    GST_AGGREGATOR_CLASS(g_type_class_peek(GST_TYPE_AGGREGATOR))
        ->sink_event(GST_AGGREGATOR(element), GST_AGGREGATOR_PAD(pad), event);
}

static gboolean end_input(GstElement *element, GstPad *pad, G_GNUC_UNUSED gpointer unused)
{
    inject(element, pad, gst_event_new_eos());
    return TRUE;
}

void gst_jitcv_end_inputs(GstAggregator *aggregator)
{
    gst_element_foreach_sink_pad(GST_ELEMENT(aggregator), end_input, NULL);
}

void gst_jitcv_excuse_from_flush(GstElement *element, GstPad *pad, guint32 seqnum)
{
    if (seqnum == GST_SEQNUM_INVALID)
        return;
    GstEvent *flush_stop = gst_event_new_flush_stop(TRUE);
    gst_event_set_seqnum(flush_stop, seqnum);
    inject(element, pad, flush_stop);
}

static gboolean is_seekable(GstPad *pad, gboolean if_unknown)
{
    gboolean seekable = if_unknown;
    g_autoptr(GstQuery) query = gst_query_new_seeking(GST_FORMAT_TIME);
    if (gst_pad_peer_query(pad, query))
        gst_query_parse_seeking(query, NULL, &seekable, NULL, NULL);
    return seekable;
}

static GstPadProbeReturn swallow_seek(GstPad *peer, GstPadProbeInfo *info, gpointer seqnum)
{
    GstEvent *event = info->data;
    if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK)
        return GST_PAD_PROBE_OK;
    if (gst_event_get_seqnum(event) != GPOINTER_TO_UINT(seqnum))
        return GST_PAD_PROBE_REMOVE;
    gst_pad_remove_probe(peer, info->id);
    gst_event_unref(event);
    return GST_PAD_PROBE_HANDLED;
}

/* The base class fails a seek that any peer refuses, and resumes only once every pad has flushed.
 * So an input that cannot seek never sees the event, and is flushed here, as is a pad with no peer.
 * A still stays ended. */
static gboolean excuse_unseekable(GstElement *element, GstPad *pad, gpointer seek)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    const gboolean ended = gst_aggregator_pad_is_eos(GST_AGGREGATOR_PAD(pad));
    if (GST_JITCV_COMBINE_PAD(pad)->index == 0 || (peer != NULL && is_seekable(pad, !ended)))
        return TRUE;

    const guint32 seqnum = gst_event_get_seqnum(seek);
    if (peer != NULL)
        gst_pad_add_probe(peer, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, swallow_seek,
                          GUINT_TO_POINTER(seqnum), NULL);
    gst_jitcv_excuse_from_flush(element, pad, seqnum);
    return !ended || end_input(element, pad, NULL);
}

gboolean gst_jitcv_prepare_seek(GstAggregator *aggregator, GstEvent *seek)
{
    g_autoptr(GstPad) first = gst_element_get_static_pad(GST_ELEMENT(aggregator), "sink_0");
    if (first == NULL || !is_seekable(first, TRUE))
        return FALSE;
    gst_element_foreach_sink_pad(GST_ELEMENT(aggregator), excuse_unseekable, seek);
    return TRUE;
}

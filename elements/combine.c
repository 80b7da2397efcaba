/* A plain GstAggregator, since GstVideoAggregator refuses tensors. The output has sink_0's segment
 * and timestamps. */
#include "combine.h"

#include "caps/input.h"
#include "chain/properties.h"
#include "combine-events.h"
#include "combine-pad.h"
#include "run/runner.h"

#define PAD_PATIENCE (2 * G_TIME_SPAN_SECOND)
#define PAD_POLL (5 * G_TIME_SPAN_MILLISECOND)

struct _GstJitcvCombine {
    GstAggregator parent;
    GstJitcvRunner runner;
    GstJitcvHeld held[JITCV_MAX_INPUTS];
    guint taken;         /* a bit for each pad, under the object lock */
    gboolean starved;    /* an input that the chain reads has no frame, so no deadline helps */
    gboolean has_frames; /* negotiation waits for this, since it needs each frame's own caps */
    gboolean reconfigure;
    GstEvent *unsent_segment; /* sink_0's, until a frame or a gap has followed it */
    guint seeking;            /* the number of a flushing seek under way, atomically */
    GstClockTime latency;
    GMutex peeking;   /* releasing a pad frees its peeked buffer outside the pad's own lock */
    GTimeSpan waited; /* for pads that the chain reads to be requested */
};

G_DEFINE_TYPE_WITH_CODE(GstJitcvCombine, gst_jitcv_combine, GST_TYPE_AGGREGATOR,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, gst_jitcv_child_proxy_init))
#define PARENT_CLASS GST_AGGREGATOR_CLASS(gst_jitcv_combine_parent_class)

static GstJitcvRunner *runner_of(gpointer combine)
{
    return &GST_JITCV_COMBINE(combine)->runner;
}

/* Returns a new reference, or NULL. */
static GstJitcvCombinePad *find_pad(gpointer combine, guint index)
{
    GstJitcvCombinePad *found = NULL;
    GST_OBJECT_LOCK(combine);
    for (const GList *link = GST_ELEMENT(combine)->sinkpads; link != NULL; link = link->next)
        if (GST_JITCV_COMBINE_PAD(link->data)->index == index)
            found = gst_object_ref(link->data);
    GST_OBJECT_UNLOCK(combine);
    return found;
}

/* Whether every input that the chain reads has the frame that goes with `time`. */
static gboolean follow_inputs(GstJitcvCombine *self, GstClockTime time, gboolean timeout)
{
    g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(&self->runner.settings);
    const guint read = jitcv_chain_inputs_read(recipe->chain);
    gboolean ready = TRUE;
    self->starved = FALSE;
    for (guint i = 1; i < JITCV_MAX_INPUTS; i++) {
        g_autoptr(GstJitcvCombinePad) pad = find_pad(self, i);
        GstJitcvHeld *held = &self->held[i];
        const gboolean wanted =
            read >> i & 1 || (self->runner.route && gst_jitcv_route_reads(self->runner.route, i));
        if (pad == NULL && !wanted)
            gst_jitcv_held_clear(held);
        if (pad == NULL || gst_jitcv_combine_pad_follow(pad, held, time) || !wanted)
            continue;
        self->starved |= held->buffer == NULL;
        ready = ready && timeout && held->buffer != NULL;
    }
    return ready;
}

/* decodebin and demuxers link one pad after another, while the first already carries frames. */
static gboolean awaits_pads(GstJitcvCombine *self)
{
    if (self->runner.route != NULL)
        return FALSE;
    g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(&self->runner.settings);
    GST_OBJECT_LOCK(self);
    guint missing = jitcv_chain_inputs_read(recipe->chain);
    for (const GList *link = GST_ELEMENT(self)->sinkpads; link != NULL; link = link->next)
        missing &= ~(1U << GST_JITCV_COMBINE_PAD(link->data)->index);
    GST_OBJECT_UNLOCK(self);
    if (missing == 0 || self->waited >= PAD_PATIENCE)
        return FALSE;
    /* GstAggregator has no timed wait without a clock. Short sleeps let it flush and stop. */
    g_usleep(PAD_POLL);
    self->waited += PAD_POLL;
    return TRUE;
}

static GstFlowReturn renegotiate(GstJitcvCombine *self)
{
    GstAggregator *aggregator = &self->parent;
    if (!gst_pad_check_reconfigure(aggregator->srcpad) && !self->reconfigure)
        return GST_FLOW_OK;
    self->has_frames = TRUE;
    self->reconfigure = !gst_aggregator_negotiate(aggregator);
    self->has_frames = FALSE;
    if (self->reconfigure)
        return GST_PAD_IS_FLUSHING(aggregator->srcpad) ? GST_FLOW_FLUSHING
                                                       : GST_FLOW_NOT_NEGOTIATED;
    if (self->latency != self->runner.latency) {
        self->latency = self->runner.latency;
        gst_aggregator_set_latency(aggregator, self->latency, self->latency);
    }
    return GST_FLOW_OK;
}

static GstFlowReturn send_buffer(GstElement *element, GstBuffer *buffer)
{
    gst_clear_event(&GST_JITCV_COMBINE(element)->unsent_segment);
    return gst_aggregator_finish_buffer(GST_AGGREGATOR(element), buffer);
}

/* Takes `first`. */
static GstFlowReturn combine_frames(GstJitcvCombine *self, GstBuffer *first, GstCaps *caps)
{
    GstBuffer *buffers[JITCV_MAX_INPUTS] = {first};
    gst_jitcv_runner_set_input(&self->runner, 0, caps);
    for (guint i = 1; i < JITCV_MAX_INPUTS; i++) {
        buffers[i] = self->held[i].buffer;
        gst_jitcv_runner_set_input(&self->runner, i, self->held[i].caps);
    }
    GstFlowReturn flow = gst_jitcv_runner_prepare(&self->runner, buffers);
    if (flow == GST_FLOW_OK)
        flow = renegotiate(self);
    if (flow != GST_FLOW_OK) {
        gst_buffer_unref(first);
        return flow;
    }
    GstBuffer *output = NULL;
    flow = gst_jitcv_runner_process(&self->runner, buffers, &output);
    return output != NULL ? send_buffer(GST_ELEMENT(self), output) : flow;
}

/* Before there are frames, the pads' caps stand for theirs. FALSE if the chain needs one more. */
static gboolean assume_pad_caps(GstJitcvCombine *self)
{
    g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(&self->runner.settings);
    guint missing = jitcv_chain_inputs_read(recipe->chain) | 1;
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++) {
        g_autoptr(GstJitcvCombinePad) pad = find_pad(self, i);
        if (pad == NULL || pad->caps == NULL)
            continue;
        gst_jitcv_runner_set_input(&self->runner, i, pad->caps);
        missing &= ~(1U << i);
    }
    return missing == 0;
}

/* A sink prerolls on a gap, which must follow caps and a segment. The base class sends those only
 * with a frame. */
static GstFlowReturn forward_gap(GstJitcvCombine *self, const GstBuffer *gap)
{
    GstPad *source = self->parent.srcpad;
    const gboolean negotiated = gst_pad_has_current_caps(source);
    if (!GST_BUFFER_PTS_IS_VALID(gap) || (!negotiated && !assume_pad_caps(self)))
        return GST_FLOW_OK;
    const GstFlowReturn flow = negotiated ? GST_FLOW_OK : renegotiate(self);
    if (flow != GST_FLOW_OK)
        return flow;
    if (self->unsent_segment != NULL)
        gst_pad_push_event(source, g_steal_pointer(&self->unsent_segment));
    gst_pad_push_event(source, gst_event_new_gap(GST_BUFFER_PTS(gap), GST_BUFFER_DURATION(gap)));
    return GST_FLOW_OK;
}

/* sink_0's next buffer, once the other inputs have the frames that go with it. */
static GstBuffer *take_first(GstJitcvCombine *self, GstJitcvCombinePad *pad, gboolean timeout)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->peeking);
    g_autoptr(GstBuffer) first = gst_aggregator_pad_peek_buffer(&pad->parent);
    if (first == NULL ||
        (!follow_inputs(self, gst_jitcv_combine_pad_running_time(pad, first), timeout) &&
         !gst_jitcv_buffer_is_gap(first)))
        return NULL;
    gst_aggregator_pad_drop_buffer(&pad->parent);
    return g_steal_pointer(&first);
}

static GstFlowReturn gst_jitcv_combine_aggregate(GstAggregator *aggregator, gboolean timeout)
{
    GstJitcvCombine *self = GST_JITCV_COMBINE(aggregator);
    if (awaits_pads(self))
        return GST_AGGREGATOR_FLOW_NEED_DATA;
    g_autoptr(GstJitcvCombinePad) pad = find_pad(self, 0);
    if (pad == NULL) {
        GST_ELEMENT_ERROR(self, CORE, PAD, ("There is no pad sink_0, which sets the timing"),
                          (NULL));
        return GST_FLOW_ERROR;
    }
    if (gst_aggregator_pad_is_eos(&pad->parent)) {
        const GstFlowReturn flow = gst_jitcv_runner_drain(&self->runner);
        return flow == GST_FLOW_OK ? GST_FLOW_EOS : flow;
    }
    g_autoptr(GstBuffer) first = take_first(self, pad, timeout);
    if (first == NULL)
        return GST_AGGREGATOR_FLOW_NEED_DATA;
    if (gst_jitcv_buffer_is_gap(first))
        return forward_gap(self, first);
    GST_OBJECT_LOCK(self);
    if (GST_BUFFER_PTS_IS_VALID(first))
        GST_AGGREGATOR_PAD(aggregator->srcpad)->segment.position = GST_BUFFER_PTS(first);
    GST_OBJECT_UNLOCK(self);
    return combine_frames(self, g_steal_pointer(&first), pad->caps);
}

/* With a live source, other inputs are awaited only until sink_0's frame is due. */
static GstClockTime gst_jitcv_combine_get_next_time(GstAggregator *aggregator)
{
    g_autoptr(GstJitcvCombinePad) pad = find_pad(aggregator, 0);
    g_autoptr(GstBuffer) first = pad != NULL ? gst_aggregator_pad_peek_buffer(&pad->parent) : NULL;
    if (first == NULL || GST_JITCV_COMBINE(aggregator)->starved)
        return GST_CLOCK_TIME_NONE;
    return gst_jitcv_combine_pad_running_time(pad, first);
}

static gboolean gst_jitcv_combine_negotiate(GstAggregator *aggregator)
{
    GstJitcvCombine *self = GST_JITCV_COMBINE(aggregator);
    self->reconfigure = !self->has_frames;
    return !self->has_frames || PARENT_CLASS->negotiate(aggregator);
}

static GstFlowReturn gst_jitcv_combine_update_src_caps(GstAggregator *aggregator,
                                                       G_GNUC_UNUSED GstCaps *downstream,
                                                       GstCaps **caps)
{
    gst_caps_replace(caps, gst_jitcv_runner_negotiate(runner_of(aggregator), FALSE));
    return *caps != NULL ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
}

static gboolean gst_jitcv_combine_decide_allocation(GstAggregator *aggregator, GstQuery *query)
{
    return gst_jitcv_runner_decide_allocation(runner_of(aggregator), query);
}

static gboolean gst_jitcv_combine_sink_event(GstAggregator *aggregator, GstAggregatorPad *base,
                                             GstEvent *event)
{
    GstJitcvCombinePad *pad = GST_JITCV_COMBINE_PAD(base);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
        GstCaps *caps = NULL;
        gst_event_parse_caps(event, &caps);
        gst_caps_replace(&pad->caps, caps);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT && pad->index == 0) {
        const GstSegment *segment = NULL;
        gst_event_parse_segment(event, &segment);
        gst_jitcv_runner_set_segment(runner_of(aggregator), segment);
        gst_aggregator_update_segment(aggregator, segment);
        gst_event_replace(&GST_JITCV_COMBINE(aggregator)->unsent_segment, event);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && pad->index == 0) {
        gst_jitcv_end_inputs(aggregator);
    }
    return PARENT_CLASS->sink_event(aggregator, base, event);
}

static void end_seek(GstAggregator *aggregator)
{
    g_atomic_int_set(&GST_JITCV_COMBINE(aggregator)->seeking, GST_SEQNUM_INVALID);
}

static gboolean gst_jitcv_combine_src_event(GstAggregator *aggregator, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK)
        return PARENT_CLASS->src_event(aggregator, event);
    /* Before the pads are gone through, so that one that comes or goes meanwhile is not missed. */
    GstSeekFlags flags = GST_SEEK_FLAG_NONE;
    gst_event_parse_seek(event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
    if (flags & GST_SEEK_FLAG_FLUSH)
        g_atomic_int_set(&GST_JITCV_COMBINE(aggregator)->seeking, gst_event_get_seqnum(event));
    if (gst_jitcv_prepare_seek(aggregator, event))
        return PARENT_CLASS->src_event(aggregator, event);
    end_seek(aggregator);
    gst_event_unref(event);
    return FALSE;
}

static gboolean gst_jitcv_combine_sink_query(GstAggregator *aggregator, GstAggregatorPad *pad,
                                             GstQuery *query)
{
    GstJitcvRunner *runner = runner_of(aggregator);
    const guint index = GST_JITCV_COMBINE_PAD(pad)->index;
    const GstQueryType type = GST_QUERY_TYPE(query);
    if (type == GST_QUERY_ALLOCATION)
        return gst_jitcv_runner_propose_allocation(runner, index, query);
    if (type == GST_QUERY_ACCEPT_CAPS) {
        gst_jitcv_answer_accept_caps(query);
    } else if (type == GST_QUERY_CAPS && index == 0) {
        g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(&runner->settings);
        gst_jitcv_answer_input_caps(recipe, aggregator->srcpad, query);
    } else if (type == GST_QUERY_CAPS) {
        gst_jitcv_answer_caps(gst_jitcv_template_caps(), query);
    } else {
        return PARENT_CLASS->sink_query(aggregator, pad, query);
    }
    return TRUE;
}

static gboolean gst_jitcv_combine_src_query(GstAggregator *aggregator, GstQuery *query)
{
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
        gst_jitcv_runner_answer_output_caps(runner_of(aggregator), query);
        return TRUE;
    }
    if (GST_QUERY_TYPE(query) != GST_QUERY_DURATION && GST_QUERY_TYPE(query) != GST_QUERY_SEEKING)
        return PARENT_CLASS->src_query(aggregator, query);
    g_autoptr(GstJitcvCombinePad) pad = find_pad(aggregator, 0);
    return pad != NULL && gst_pad_peer_query(GST_PAD(pad), query);
}

static GstAggregatorPad *gst_jitcv_combine_create_new_pad(GstAggregator *aggregator,
                                                          GstPadTemplate *template,
                                                          const char *name,
                                                          G_GNUC_UNUSED const GstCaps *caps)
{
    GstJitcvCombine *self = GST_JITCV_COMBINE(aggregator);
    guint64 index = 0;
    const gboolean named =
        name != NULL && g_str_has_prefix(name, "sink_") &&
        g_ascii_string_to_unsigned(name + sizeof "sink_" - 1, 10, 0, G_MAXUINT, &index, NULL);
    GST_OBJECT_LOCK(self);
    if (!named)
        index = (guint64)g_bit_nth_lsf(~(gulong)self->taken, -1);
    const gboolean available = index < JITCV_MAX_INPUTS && !(self->taken >> index & 1);
    self->taken |= available ? 1U << index : 0;
    GST_OBJECT_UNLOCK(self);
    if (!available)
        return NULL;
    g_autofree char *own_name = g_strdup_printf("sink_%u", (guint)index);
    GstJitcvCombinePad *pad = g_object_new(GST_TYPE_JITCV_COMBINE_PAD, "name", own_name,
                                           "direction", GST_PAD_SINK, "template", template, NULL);
    pad->index = (guint)index;
    return &pad->parent;
}

static void excuse_from_seek(GstElement *element, GstPad *pad)
{
    gst_jitcv_excuse_from_flush(element, pad,
                                (guint)g_atomic_int_get(&GST_JITCV_COMBINE(element)->seeking));
}

static GstPad *gst_jitcv_combine_request_new_pad(GstElement *element, GstPadTemplate *template,
                                                 const char *name, const GstCaps *caps)
{
    GstPad *pad = GST_ELEMENT_CLASS(gst_jitcv_combine_parent_class)
                      ->request_new_pad(element, template, name, caps);
    if (pad != NULL)
        excuse_from_seek(element, pad);
    return pad;
}

static void gst_jitcv_combine_release_pad(GstElement *element, GstPad *pad)
{
    g_autoptr(GstPad) released = gst_object_ref(pad);
    const guint index = GST_JITCV_COMBINE_PAD(pad)->index;
    g_mutex_lock(&GST_JITCV_COMBINE(element)->peeking);
    GST_ELEMENT_CLASS(gst_jitcv_combine_parent_class)->release_pad(element, pad);
    g_mutex_unlock(&GST_JITCV_COMBINE(element)->peeking);
    GST_OBJECT_LOCK(element);
    GST_JITCV_COMBINE(element)->taken &= ~(1U << index);
    GST_OBJECT_UNLOCK(element);
    excuse_from_seek(element, released);
}

static GstFlowReturn gst_jitcv_combine_flush(GstAggregator *aggregator)
{
    end_seek(aggregator);
    gst_jitcv_runner_flush(runner_of(aggregator));
    return GST_FLOW_OK;
}

static gboolean gst_jitcv_combine_start(GstAggregator *aggregator)
{
    GST_JITCV_COMBINE(aggregator)->reconfigure = TRUE;
    return gst_jitcv_settings_start(&runner_of(aggregator)->settings);
}

static gboolean gst_jitcv_combine_stop(GstAggregator *aggregator)
{
    GstJitcvCombine *self = GST_JITCV_COMBINE(aggregator);
    gst_jitcv_runner_stop(&self->runner);
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++)
        gst_jitcv_held_clear(&self->held[i]);
    end_seek(aggregator);
    gst_clear_event(&self->unsent_segment);
    self->starved = FALSE;
    self->waited = 0;
    return TRUE;
}

static void send_caps(GstElement *element, GstCaps *caps)
{
    gst_aggregator_set_src_caps(GST_AGGREGATOR(element), caps);
}

static void gst_jitcv_combine_finalize(GObject *object)
{
    gst_jitcv_runner_clear(runner_of(object));
    g_mutex_clear(&GST_JITCV_COMBINE(object)->peeking);
    G_OBJECT_CLASS(gst_jitcv_combine_parent_class)->finalize(object);
}

static void gst_jitcv_combine_init(GstJitcvCombine *self)
{
    static const GstJitcvSender sender = {send_caps, send_buffer};
    g_mutex_init(&self->peeking);
    gst_jitcv_runner_init(&self->runner, GST_ELEMENT(self), self->parent.srcpad, &sender);
}

static void gst_jitcv_combine_class_init(GstJitcvCombineClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = gst_jitcv_combine_finalize;
    gst_jitcv_install_chain_properties(G_OBJECT_CLASS(klass));
    gst_jitcv_install_common_properties(G_OBJECT_CLASS(klass));

    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    GstCaps *caps = gst_jitcv_template_caps();
    element_class->request_new_pad = gst_jitcv_combine_request_new_pad;
    element_class->release_pad = gst_jitcv_combine_release_pad;
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST,
                                                       caps, GST_TYPE_JITCV_COMBINE_PAD));
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps,
                                                       GST_TYPE_AGGREGATOR_PAD));
    gst_element_class_set_static_metadata(
        element_class, "jitcv chain of several inputs", "Filter/Editor/Video/Compositor",
        "Compiles a chain of image kernels that reads up to eight videos or tensors",
        "The jitcv maintainers");

    GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS(klass);
    aggregator_class->start = gst_jitcv_combine_start;
    aggregator_class->stop = gst_jitcv_combine_stop;
    aggregator_class->flush = gst_jitcv_combine_flush;
    aggregator_class->create_new_pad = gst_jitcv_combine_create_new_pad;
    aggregator_class->sink_event = gst_jitcv_combine_sink_event;
    aggregator_class->sink_query = gst_jitcv_combine_sink_query;
    aggregator_class->src_event = gst_jitcv_combine_src_event;
    aggregator_class->src_query = gst_jitcv_combine_src_query;
    aggregator_class->negotiate = gst_jitcv_combine_negotiate;
    aggregator_class->update_src_caps = gst_jitcv_combine_update_src_caps;
    aggregator_class->decide_allocation = gst_jitcv_combine_decide_allocation;
    aggregator_class->get_next_time = gst_jitcv_combine_get_next_time;
    aggregator_class->aggregate = gst_jitcv_combine_aggregate;
}

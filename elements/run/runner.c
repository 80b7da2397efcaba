/* The runner's life between frames: negotiation, compiling and replacing the chain. */
#include "run/runner.h"

#include "caps/input.h"
#include "log.h"

void gst_jitcv_runner_init(GstJitcvRunner *self, GstElement *element, GstPad *source_pad,
                           const GstJitcvSender *sender)
{
    self->element = element;
    self->source_pad = source_pad;
    self->sender = sender;
    gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
    gst_jitcv_settings_init(&self->settings, element);
}

void gst_jitcv_runner_clear(GstJitcvRunner *self)
{
    gst_jitcv_runner_stop(self);
    gst_jitcv_settings_clear(&self->settings);
}

static void drop_stream(GstJitcvRunner *self)
{
    g_clear_pointer(&self->stream, jitcv_stream_free);
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++)
        gst_jitcv_deskew_clear(&self->deskews[i]);
}

void gst_jitcv_runner_stop(GstJitcvRunner *self)
{
    gst_jitcv_settings_stop(&self->settings);
    gst_jitcv_runner_flush(self);
    drop_stream(self);
    g_clear_pointer(&self->route, gst_jitcv_route_free);
    gst_jitcv_outlet_clear(&self->outlet);
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++)
        gst_jitcv_runner_set_input(self, i, NULL);
    gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
    g_clear_pointer(&self->posted_mistake, g_free);
    self->promised_metas = FALSE;
    self->posted_error = FALSE;

    GST_OBJECT_LOCK(self->element);
    gst_clear_caps(&self->possible_caps);
    self->latency = 0;
    GST_OBJECT_UNLOCK(self->element);
}

static void forget_earlier_frames(GstJitcvRunner *self)
{
    if (self->stream == NULL)
        return;
    jitcv_stream_reset(self->stream);
    jitcv_stream_set_frame_number(self->stream, self->frame_number);
}

void gst_jitcv_runner_flush(GstJitcvRunner *self)
{
    gst_clear_buffer(&self->batch.buffer);
    self->batch.frames = 0;
    self->frame_number = 0;
    forget_earlier_frames(self);
}

void gst_jitcv_runner_set_segment(GstJitcvRunner *self, const GstSegment *segment)
{
    if (gst_segment_is_equal(segment, &self->segment))
        return;
    gst_jitcv_runner_drain(self);
    forget_earlier_frames(self);
    self->segment = *segment;
}

GstClockTime gst_jitcv_runner_stream_time(const GstJitcvRunner *self, const GstBuffer *buffer)
{
    if (self->segment.format != GST_FORMAT_TIME)
        return GST_CLOCK_TIME_NONE;
    return gst_segment_to_stream_time(&self->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

void gst_jitcv_runner_answer_output_caps(GstJitcvRunner *self, GstQuery *query)
{
    GST_OBJECT_LOCK(self->element);
    g_autoptr(GstCaps) caps =
        gst_caps_ref(self->possible_caps != NULL ? self->possible_caps : gst_jitcv_template_caps());
    GST_OBJECT_UNLOCK(self->element);
    gst_jitcv_answer_caps(caps, query);
}

void gst_jitcv_runner_set_input(GstJitcvRunner *self, guint index, GstCaps *caps)
{
    GstJitcvInput *input = &self->inputs[index];
    if (input->caps == caps ||
        (input->caps != NULL && caps != NULL && gst_caps_is_equal(input->caps, caps)))
        return;
    gst_caps_replace(&input->caps, caps);
    input->width = input->height = 0;
    self->inputs_changed = TRUE;
    self->posted_error = FALSE;
}

static void count_stream(GstJitcvRunner *self, const JitcvStreamInfo *info, guint64 type_hash)
{
    GstJitcvStats *stats = &self->settings.stats;
    GST_OBJECT_LOCK(self->element);
    stats->compiles += info->compiled ? 1 : 0;
    stats->cache_hits += info->compiled ? 0 : 1;
    stats->compile_time += info->compile_time;
    stats->backend = info->backend;
    GST_OBJECT_UNLOCK(self->element);

    if (info->compiled)
        GST_INFO_OBJECT(self->element,
                        "compiled for type hash 0x%016" G_GINT64_MODIFIER "x in %" G_GUINT64_FORMAT
                        " us",
                        type_hash, info->compile_time / GST_USECOND);
    else
        GST_DEBUG_OBJECT(self->element, "found type hash 0x%016" G_GINT64_MODIFIER "x in the cache",
                         type_hash);
}

static void post_warnings(GstJitcvRunner *self, const JitcvStreamInfo *info)
{
    if (info->fallback != NULL && !self->posted_fallback) {
        self->posted_fallback = TRUE;
        GST_ELEMENT_WARNING(
            self->element, LIBRARY, INIT,
            ("The chain runs in the interpreter, which is much slower: %s", info->fallback),
            (NULL));
    }
    if (info->warning != NULL && g_strcmp0(info->warning, self->posted_mistake) != 0) {
        g_free(self->posted_mistake);
        self->posted_mistake = g_strdup(info->warning);
        GST_ELEMENT_WARNING(self->element, LIBRARY, SETTINGS, ("%s", info->warning), (NULL));
    }
}

/* Shows other threads what has been negotiated. */
static void publish(GstJitcvRunner *self, guint64 type_hash)
{
    const GstJitcvRoute *route = self->route;
    const GstClockTime latency = gst_jitcv_route_latency(route);
    g_autoptr(GstCaps) possible =
        gst_caps_merge(gst_caps_ref(route->caps), gst_caps_ref(route->offer));

    GST_OBJECT_LOCK(self->element);
    const gboolean new_hash = self->settings.type_hash != type_hash;
    const gboolean new_latency = self->latency != latency;
    self->settings.type_hash = type_hash;
    self->latency = latency;
    gst_caps_replace(&self->possible_caps, possible);
    GST_OBJECT_UNLOCK(self->element);

    if (new_hash)
        g_object_notify(G_OBJECT(self->element), "type-hash");
    if (new_latency)
        gst_element_post_message(self->element, gst_message_new_latency(GST_OBJECT(self->element)));
}

/* Changes nothing unless it succeeds. */
static gboolean take_up(GstJitcvRunner *self, GstJitcvRecipe *recipe, GError **error)
{
    g_autoptr(GstJitcvRoute) route =
        gst_jitcv_route_find(recipe, self->inputs, self->source_pad, error);
    if (route == NULL)
        return FALSE;
    const guint64 type_hash = gst_jitcv_port_hash(&route->inputs[0], route->batch_frames);

    if (self->route == NULL || !gst_jitcv_route_same_code(self->route, route)) {
        JitcvStream *stream =
            jitcv_stream_new(recipe->chain, &route->signature, &route->output.layout, error);
        if (stream == NULL)
            return FALSE;
        gst_jitcv_runner_drain(self);
        drop_stream(self);
        self->stream = stream;
        jitcv_stream_set_frame_number(stream, self->frame_number);
        if (self->route != NULL && self->route->recipe->chain != recipe->chain)
            g_clear_pointer(&self->posted_mistake, g_free);
        count_stream(self, jitcv_stream_info(stream), type_hash);
        post_warnings(self, jitcv_stream_info(stream));
    } else if (!gst_jitcv_route_same_caps(self->route, route)) {
        gst_jitcv_runner_drain(self);
        forget_earlier_frames(self);
    }

    g_clear_pointer(&self->route, gst_jitcv_route_free);
    self->route = g_steal_pointer(&route);
    self->inputs_changed = FALSE;
    self->posted_error = FALSE;
    publish(self, type_hash);
    return TRUE;
}

GstCaps *gst_jitcv_runner_negotiate(GstJitcvRunner *self, gboolean take_up_changes)
{
    g_autoptr(GstJitcvRecipe) latest = gst_jitcv_settings_get_recipe(&self->settings);
    g_autoptr(GstJitcvRecipe) running =
        self->route != NULL ? gst_jitcv_recipe_ref(self->route->recipe) : NULL;
    GstJitcvRecipe *first = running == NULL || take_up_changes ? latest : running;

    g_autoptr(GError) error = NULL;
    if (take_up(self, first, &error))
        return self->route->caps;
    if (running != NULL && running != first && take_up(self, running, NULL)) {
        gst_jitcv_settings_reject(&self->settings, first, running, error);
        return self->route->caps;
    }

    if (!self->posted_error)
        GST_ELEMENT_ERROR(self->element, CORE, NEGOTIATION, ("%s", error->message), (NULL));
    self->posted_error = TRUE;
    self->inputs_changed = TRUE;
    return NULL;
}

gboolean gst_jitcv_runner_decide_allocation(GstJitcvRunner *self, GstQuery *query)
{
    return gst_jitcv_outlet_decide(&self->outlet, &self->route->output,
                                   jitcv_stream_info(self->stream)->passthrough, query);
}

gboolean gst_jitcv_runner_propose_allocation(GstJitcvRunner *self, guint index, GstQuery *query)
{
    /* The first input's buffers may travel on, and one of each other input is kept. */
    self->promised_metas |= index == 0;
    return gst_jitcv_propose_allocation(query, index == 0 ? self->outlet.buffers_held : 2);
}

/* The crop window is the picture, also when the caps give another size. */
static void follow_windows(GstJitcvRunner *self, GstBuffer *const *buffers)
{
    for (guint i = 0; i < self->route->signature.n_inputs; i++) {
        const GstJitcvPort *port = &self->route->inputs[i];
        if (!gst_jitcv_route_reads(self->route, i))
            continue;
        const GstJitcvWindow window = gst_jitcv_buffer_window(buffers[i], port);
        if (window.width != port->width || window.height != port->height) {
            self->inputs[i].width = window.width;
            self->inputs[i].height = window.height;
            self->inputs_changed = TRUE;
        }
    }
}

static gboolean renegotiate(GstJitcvRunner *self)
{
    GstCaps *caps = gst_jitcv_runner_negotiate(self, TRUE);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(self->source_pad);
    if (caps != NULL && (current == NULL || !gst_caps_is_equal(caps, current)))
        gst_pad_mark_reconfigure(self->source_pad);
    return caps != NULL;
}

GstFlowReturn gst_jitcv_runner_prepare(GstJitcvRunner *self, GstBuffer *const *buffers)
{
    const GstClockTime time = gst_jitcv_runner_stream_time(self, buffers[0]);
    if (GST_CLOCK_TIME_IS_VALID(time))
        gst_object_sync_values(GST_OBJECT(self->element), time);

    GST_OBJECT_LOCK(self->element);
    const gboolean new_recipe = self->route == NULL || self->route->recipe != self->settings.recipe;
    self->n_threads = self->settings.n_threads;
    self->post_messages = self->settings.post_messages;
    GST_OBJECT_UNLOCK(self->element);

    if (self->inputs[0].caps == NULL ||
        ((new_recipe || self->inputs_changed) && !renegotiate(self)))
        return GST_FLOW_NOT_NEGOTIATED;
    follow_windows(self, buffers);
    if (self->inputs_changed && !renegotiate(self))
        return GST_FLOW_NOT_NEGOTIATED;
    return GST_FLOW_OK;
}

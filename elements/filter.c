#include "filter.h"

#include "caps/input.h"
#include "chain/properties.h"
#include "run/runner.h"

typedef struct {
    GstJitcvRunner runner;
    gboolean forwards_allocation; /* the chain changes no pixel, so upstream talks to downstream */
} GstJitcvFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstJitcvFilter, gst_jitcv_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_jitcv_filter_parent_class)

static GstJitcvFilterPrivate *private_of(gpointer filter)
{
    return gst_jitcv_filter_get_instance_private(filter);
}

static GstJitcvRunner *runner_of(gpointer filter)
{
    return &private_of(filter)->runner;
}

static gboolean changes_nothing(const GstJitcvRunner *runner)
{
    return runner->stream != NULL && jitcv_stream_info(runner->stream)->passthrough &&
           runner->route->output.format == runner->route->inputs[0].format &&
           runner->route->recipe->batch_size == 1;
}

static gboolean gst_jitcv_filter_start(GstBaseTransform *transform)
{
    private_of(transform)->forwards_allocation = FALSE;
    return gst_jitcv_settings_start(&runner_of(transform)->settings);
}

static gboolean gst_jitcv_filter_stop(GstBaseTransform *transform)
{
    gst_jitcv_runner_stop(runner_of(transform));
    return TRUE;
}

static gboolean add_batch_latency(GstBaseTransform *transform, GstQuery *query)
{
    if (!gst_pad_peer_query(transform->sinkpad, query))
        return FALSE;
    GST_OBJECT_LOCK(transform);
    const GstClockTime latency = runner_of(transform)->latency;
    GST_OBJECT_UNLOCK(transform);

    gboolean live = FALSE;
    GstClockTime min = 0;
    GstClockTime max = 0;
    gst_query_parse_latency(query, &live, &min, &max);
    gst_query_set_latency(query, live, min + latency,
                          GST_CLOCK_TIME_IS_VALID(max) ? max + latency : max);
    return TRUE;
}

static gboolean gst_jitcv_filter_query(GstBaseTransform *transform, GstPadDirection direction,
                                       GstQuery *query)
{
    GstJitcvRunner *runner = runner_of(transform);
    const GstQueryType type = GST_QUERY_TYPE(query);
    if (type == GST_QUERY_LATENCY && direction == GST_PAD_SRC)
        return add_batch_latency(transform, query);

    if (type == GST_QUERY_ACCEPT_CAPS) {
        gst_jitcv_answer_accept_caps(query);
    } else if (type == GST_QUERY_CAPS && direction == GST_PAD_SRC) {
        gst_jitcv_runner_answer_output_caps(runner, query);
    } else if (type == GST_QUERY_CAPS) {
        g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(&runner->settings);
        gst_jitcv_answer_input_caps(recipe, transform->srcpad, query);
    } else {
        return PARENT_CLASS->query(transform, direction, query);
    }
    return TRUE;
}

/* Queries are answered above, so the base class calls this only to negotiate, on the streaming
 * thread. set_caps would not do: it is skipped when a new chain or crop leaves the caps alone. */
static GstCaps *gst_jitcv_filter_transform_caps(GstBaseTransform *transform,
                                                G_GNUC_UNUSED GstPadDirection direction,
                                                G_GNUC_UNUSED GstCaps *caps,
                                                G_GNUC_UNUSED GstCaps *filter)
{
    GstCaps *output = gst_jitcv_runner_negotiate(runner_of(transform), TRUE);
    return output != NULL ? gst_caps_ref(output) : gst_caps_new_empty();
}

static gboolean gst_jitcv_filter_decide_allocation(GstBaseTransform *transform, GstQuery *query)
{
    return gst_jitcv_runner_decide_allocation(runner_of(transform), query);
}

static gboolean gst_jitcv_filter_propose_allocation(GstBaseTransform *transform,
                                                    G_GNUC_UNUSED GstQuery *decided,
                                                    GstQuery *query)
{
    GstJitcvFilterPrivate *self = private_of(transform);
    self->forwards_allocation = changes_nothing(&self->runner);
    if (self->forwards_allocation)
        return gst_pad_peer_query(transform->srcpad, query);
    return gst_jitcv_runner_propose_allocation(&self->runner, 0, query);
}

static gboolean gst_jitcv_filter_sink_event(GstBaseTransform *transform, GstEvent *event)
{
    GstJitcvRunner *runner = runner_of(transform);
    GstCaps *caps = NULL;
    const GstSegment *segment = NULL;
    switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS:
        gst_event_parse_caps(event, &caps);
        gst_jitcv_runner_set_input(runner, 0, caps);
        break;
    case GST_EVENT_SEGMENT:
        gst_event_parse_segment(event, &segment);
        gst_jitcv_runner_set_segment(runner, segment);
        break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
        gst_jitcv_runner_drain(runner);
        break;
    case GST_EVENT_FLUSH_STOP:
        gst_jitcv_runner_flush(runner);
        break;
    default:
        break;
    }
    return PARENT_CLASS->sink_event(transform, event);
}

static GstFlowReturn gst_jitcv_filter_submit_input_buffer(GstBaseTransform *transform,
                                                          gboolean discont, GstBuffer *buffer)
{
    GstJitcvFilterPrivate *self = private_of(transform);
    if (gst_jitcv_buffer_is_gap(buffer)) {
        if (GST_BUFFER_PTS_IS_VALID(buffer))
            gst_pad_push_event(transform->srcpad, gst_event_new_gap(GST_BUFFER_PTS(buffer),
                                                                    GST_BUFFER_DURATION(buffer)));
        gst_buffer_unref(buffer);
        return GST_BASE_TRANSFORM_FLOW_DROPPED;
    }

    const GstFlowReturn flow = gst_jitcv_runner_prepare(&self->runner, &buffer);
    if (flow != GST_FLOW_OK) {
        gst_buffer_unref(buffer);
        return flow;
    }
    if (self->forwards_allocation && !changes_nothing(&self->runner)) {
        /* Upstream may be filling downstream's buffers, which a new chain needs for itself. */
        self->forwards_allocation = FALSE;
        gst_base_transform_reconfigure_sink(transform);
    }
    return PARENT_CLASS->submit_input_buffer(transform, discont, buffer);
}

/* The base class fixes one mode for a stream. The runner chooses for each buffer, since only then
 * is it known whether the memory can be overwritten. */
static GstFlowReturn gst_jitcv_filter_generate_output(GstBaseTransform *transform,
                                                      GstBuffer **output)
{
    GstBuffer *input = g_steal_pointer(&transform->queued_buf);
    return input != NULL ? gst_jitcv_runner_process(runner_of(transform), &input, output)
                         : GST_FLOW_OK;
}

/* generate_output does the work. A class without this is always in passthrough, and gets no pool.
 */
static GstFlowReturn gst_jitcv_filter_transform(G_GNUC_UNUSED GstBaseTransform *transform,
                                                G_GNUC_UNUSED GstBuffer *input,
                                                G_GNUC_UNUSED GstBuffer *output)
{
    g_return_val_if_reached(GST_FLOW_ERROR);
}

static void send_caps(GstElement *element, GstCaps *caps)
{
    gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(element), gst_event_new_caps(caps));
}

static GstFlowReturn send_buffer(GstElement *element, GstBuffer *buffer)
{
    return gst_pad_push(GST_BASE_TRANSFORM_SRC_PAD(element), buffer);
}

static void gst_jitcv_filter_finalize(GObject *object)
{
    gst_jitcv_runner_clear(runner_of(object));
    G_OBJECT_CLASS(gst_jitcv_filter_parent_class)->finalize(object);
}

static void gst_jitcv_filter_init(GstJitcvFilter *self)
{
    static const GstJitcvSender sender = {send_caps, send_buffer};
    GstBaseTransform *transform = GST_BASE_TRANSFORM(self);
    gst_jitcv_runner_init(runner_of(self), GST_ELEMENT(self), transform->srcpad, &sender);
    gst_base_transform_set_qos_enabled(transform, TRUE);
}

static void gst_jitcv_filter_class_init(GstJitcvFilterClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = gst_jitcv_filter_finalize;
    gst_jitcv_install_common_properties(G_OBJECT_CLASS(klass));

    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    GstCaps *caps = gst_jitcv_template_caps();
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

    GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
    transform_class->start = gst_jitcv_filter_start;
    transform_class->stop = gst_jitcv_filter_stop;
    transform_class->query = gst_jitcv_filter_query;
    transform_class->transform_caps = gst_jitcv_filter_transform_caps;
    transform_class->decide_allocation = gst_jitcv_filter_decide_allocation;
    transform_class->propose_allocation = gst_jitcv_filter_propose_allocation;
    transform_class->transform = gst_jitcv_filter_transform;
    transform_class->sink_event = gst_jitcv_filter_sink_event;
    transform_class->submit_input_buffer = gst_jitcv_filter_submit_input_buffer;
    transform_class->generate_output = gst_jitcv_filter_generate_output;
}

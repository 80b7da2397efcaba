/* The runner's work on each buffer. Nothing here allocates but reports and metas. */
#include "run/runner.h"

#include "buffers/metas.h"
#include "caps/tensor.h"
#include "log.h"
#include "run/report.h"

typedef enum {
    MODE_PASSTHROUGH, /* the input buffer goes on, only read */
    MODE_IN_PLACE,    /* the input buffer goes on, overwritten */
    MODE_COPY,        /* the output comes from the pool */
} Mode;

/* One buffer of each input, and where the result goes. */
typedef struct {
    Mode mode;
    GstJitcvFrame inputs[JITCV_MAX_INPUTS];
    guint n_inputs; /* entries of `inputs` that need unmapping */
    GstJitcvFrame output;
} Work;

/* Whether the caps on both sides describe the same arrangement of bytes. */
static gboolean is_arranged_alike(const GstJitcvPort *input, const GstJitcvPort *output)
{
    if (input->format != output->format || input->size != output->size)
        return FALSE;
    if (input->format != NULL)
        return input->video.width == output->video.width &&
               input->video.height == output->video.height;
    return input->width == output->width && input->height == output->height &&
           input->frames == output->frames && input->layout.channels == output->layout.channels &&
           input->layout.planar == output->layout.planar;
}

static Mode choose_mode(const GstJitcvRunner *self, GstBuffer *buffer)
{
    const GstJitcvRoute *route = self->route;
    const JitcvStreamInfo *info = jitcv_stream_info(self->stream);
    if (!(info->passthrough || info->in_place) || route->recipe->batch_size > 1 ||
        route->result.reduces_frames || !is_arranged_alike(&route->inputs[0], &route->output))
        return MODE_COPY;
    if (info->passthrough && !self->promised_metas)
        return MODE_PASSTHROUGH;

    const gboolean readable_downstream =
        gst_buffer_get_video_crop_meta(buffer) == NULL &&
        (self->outlet.reads_video_meta ||
         gst_jitcv_buffer_has_default_layout(buffer, &route->output));
    if (!readable_downstream)
        return MODE_COPY;
    if (info->passthrough)
        return MODE_PASSTHROUGH;
    return gst_jitcv_buffer_is_exclusive(buffer) ? MODE_IN_PLACE : MODE_COPY;
}

static void apply_controls(GstJitcvRunner *self, const GstBuffer *buffer)
{
    const GstJitcvRecipe *recipe = self->route->recipe;
    const GstJitcvPort *port = &self->route->inputs[0];
    const GstClockTime time = gst_jitcv_runner_stream_time(self, buffer);
    for (guint i = 0; i < recipe->parameters->len; i++) {
        gpointer parameter = g_ptr_array_index(recipe->parameters, i);
        if (GST_CLOCK_TIME_IS_VALID(time))
            gst_object_sync_values(parameter, time);
        jitcv_stream_set_parameter(
            self->stream, i,
            gst_jitcv_parameter_read(parameter, jitcv_chain_parameter_default(recipe->chain, i)));
    }

    jitcv_stream_set_threads(self->stream, self->n_threads);
    if (GST_CLOCK_TIME_IS_VALID(time))
        jitcv_stream_set_time(self->stream, (double)time / GST_SECOND);
    else if (port->rate_n > 0)
        jitcv_stream_set_time(self->stream, (double)self->frame_number / (double)port->frames *
                                                port->rate_d / port->rate_n);
}

/* Whether each frame, rather than each batch, has totals to report. */
static gboolean totals_each_frame(const GstJitcvRoute *route)
{
    return route->result.single_pixel && !route->result.reduces_frames;
}

static gboolean reports_each_frame(const GstJitcvRoute *route)
{
    return totals_each_frame(route) || jitcv_chain_count_measures(route->recipe->chain) > 0;
}

static void report_frame(GstJitcvRunner *self, const GstBuffer *input, GstBuffer *output)
{
    GstStructure *report = gst_jitcv_report_new(input, &self->segment);
    gst_jitcv_report_add_measures(report, self->route->recipe->chain, self->stream);
    if (totals_each_frame(self->route))
        gst_jitcv_report_add_totals(report, self->stream);
    gst_jitcv_report_deliver(report, self->element, output, self->post_messages);
}

static gboolean map_work(GstJitcvRunner *self, Work *work, GstBuffer *first,
                         GstBuffer *const *buffers, GError **error)
{
    const GstJitcvRoute *route = self->route;
    for (guint i = 0; i < route->signature.n_inputs; i++) {
        GstJitcvFrame *frame = &work->inputs[work->n_inputs++];
        const GstJitcvPort *port = &route->inputs[i];
        const gboolean written = i == 0 && work->mode == MODE_IN_PLACE;
        frame->n_maps = 0;
        frame->woven = FALSE;
        if (!gst_jitcv_route_reads(route, i))
            continue;
        if (!gst_jitcv_frame_map(frame, i == 0 ? first : buffers[i], port,
                                 written ? GST_MAP_READWRITE : GST_MAP_READ, error) ||
            (frame->skew > 0 && !gst_jitcv_deskew(&self->deskews[i], frame, &port->layout, error)))
            return FALSE;
    }
    return work->mode != MODE_COPY || route->result.reduces_frames ||
           gst_jitcv_frame_map(&work->output, self->batch.buffer, &route->output, GST_MAP_WRITE,
                               error);
}

/* Runs frame `index` of the input buffers, of which `input` is the first. */
static gboolean run_frame(GstJitcvRunner *self, const Work *work, GstBuffer *input, gsize index,
                          GError **error)
{
    const GstJitcvRoute *route = self->route;
    JitcvImage images[JITCV_MAX_INPUTS];
    guint progressive = 0;
    for (guint i = 0; i < work->n_inputs; i++) {
        if (!work->inputs[i].woven)
            progressive |= 1U << i;
        images[i] = gst_jitcv_route_reads(route, i)
                        ? gst_jitcv_frame_slot(&work->inputs[i], index % route->inputs[i].frames)
                        : (JitcvImage){0};
    }
    JitcvImage slot;
    const JitcvImage *output = work->mode == MODE_IN_PLACE ? &images[0] : NULL;
    if (work->mode == MODE_COPY && !route->result.reduces_frames) {
        slot = gst_jitcv_frame_slot(&work->output, self->batch.frames);
        output = &slot;
    }
    jitcv_stream_set_progressive(self->stream, progressive);
    if (!jitcv_stream_push(self->stream, images, output, error))
        return FALSE;
    if (output != NULL && work->inputs[0].woven)
        gst_jitcv_frame_complete_fields(output == &slot ? &work->output : &work->inputs[0],
                                        &route->output);

    if (work->mode == MODE_COPY && self->batch.frames++ == 0) {
        JitcvGeometry geometry;
        jitcv_stream_get_geometry(self->stream, &geometry);
        gst_buffer_copy_into(self->batch.buffer, input,
                             GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
        gst_jitcv_copy_metas(self->batch.buffer, &work->inputs[0], route, &geometry);
    }
    if (reports_each_frame(route))
        report_frame(self, input, work->mode == MODE_COPY ? self->batch.buffer : input);
    self->frame_number++;
    return TRUE;
}

static gboolean run_buffers(GstJitcvRunner *self, Mode mode, GstBuffer *first,
                            GstBuffer *const *buffers, GError **error)
{
    const gsize frames = self->route->inputs[0].frames;
    Work work;
    work.mode = mode;
    work.n_inputs = 0;
    work.output.n_maps = 0;
    gboolean ran = map_work(self, &work, first, buffers, error);
    for (gsize index = 0; ran && index < frames; index++)
        ran = run_frame(self, &work, first, index, error);
    for (guint i = 0; i < work.n_inputs; i++)
        gst_jitcv_frame_unmap(&work.inputs[i]);
    gst_jitcv_frame_unmap(&work.output);

    GST_OBJECT_LOCK(self->element);
    self->settings.stats.frames += ran ? frames : 0;
    GST_OBJECT_UNLOCK(self->element);
    return ran;
}

/* Drops the batch, so that no unwritten frame can leave. */
static GstFlowReturn fail(GstJitcvRunner *self, const GError *error)
{
    gst_jitcv_runner_flush(self);
    if (error->code == JITCV_ERROR_MEMORY || error->code == JITCV_ERROR_LIMIT)
        GST_ELEMENT_ERROR(self->element, RESOURCE, NO_SPACE_LEFT, ("%s", error->message), (NULL));
    else
        GST_ELEMENT_ERROR(self->element, STREAM, FORMAT, ("%s", error->message), (NULL));
    return GST_FLOW_ERROR;
}

static GstFlowReturn start_batch(GstJitcvRunner *self)
{
    const GstFlowReturn flow = gst_jitcv_outlet_acquire(&self->outlet, &self->batch.buffer);
    if (flow == GST_FLOW_ERROR)
        GST_ELEMENT_ERROR(
            self->element, RESOURCE, NO_SPACE_LEFT,
            ("There is no memory for an output of %zu bytes", self->route->output.size), (NULL));
    return flow;
}

/* Stretches the times of `batch` over a later buffer of it, or an earlier one in reverse play. */
static void extend_batch(GstBuffer *batch, const GstBuffer *buffer)
{
    GST_BUFFER_OFFSET_END(batch) = GST_BUFFER_OFFSET_END(buffer);
    if (!GST_BUFFER_PTS_IS_VALID(batch) || !GST_BUFFER_PTS_IS_VALID(buffer) ||
        !GST_BUFFER_DURATION_IS_VALID(batch) || !GST_BUFFER_DURATION_IS_VALID(buffer)) {
        GST_BUFFER_DURATION(batch) = GST_CLOCK_TIME_NONE;
        return;
    }
    const GstClockTime end = MAX(GST_BUFFER_PTS(batch) + GST_BUFFER_DURATION(batch),
                                 GST_BUFFER_PTS(buffer) + GST_BUFFER_DURATION(buffer));
    GST_BUFFER_PTS(batch) = MIN(GST_BUFFER_PTS(batch), GST_BUFFER_PTS(buffer));
    GST_BUFFER_DURATION(batch) = end - GST_BUFFER_PTS(batch);
}

static gboolean write_reduction(GstJitcvRunner *self, GError **error)
{
    GstBuffer *buffer = self->batch.buffer;
    GstJitcvFrame frame;
    if (!gst_jitcv_frame_map(&frame, buffer, &self->route->output, GST_MAP_WRITE, error))
        return FALSE;
    const gboolean written = jitcv_stream_finish(self->stream, &frame.image, error);
    gst_jitcv_frame_unmap(&frame);

    if (written && self->route->result.single_pixel) {
        GstStructure *report = gst_jitcv_report_new(buffer, &self->segment);
        gst_jitcv_report_add_totals(report, self->stream);
        gst_jitcv_report_deliver(report, self->element, buffer, self->post_messages);
    }
    return written;
}

static GstFlowReturn finish_batch(GstJitcvRunner *self, GstBuffer **output)
{
    g_autoptr(GError) error = NULL;
    if (self->route->result.reduces_frames && !write_reduction(self, &error))
        return fail(self, error);
    GST_BUFFER_FLAG_UNSET(self->batch.buffer, GST_BUFFER_FLAG_GAP);
    *output = g_steal_pointer(&self->batch.buffer);
    self->batch.frames = 0;
    return GST_FLOW_OK;
}

GstFlowReturn gst_jitcv_runner_process(GstJitcvRunner *self, GstBuffer *const *buffers,
                                       GstBuffer **output)
{
    g_autoptr(GstBuffer) first = buffers[0];
    const Mode mode = choose_mode(self, first);
    const gboolean continues_batch = self->batch.buffer != NULL;
    const GstFlowReturn flow =
        mode == MODE_COPY && !continues_batch ? start_batch(self) : GST_FLOW_OK;
    if (flow != GST_FLOW_OK)
        return flow;
    /* The meta needs a buffer of its own, which still shares the pixels. */
    if (mode == MODE_PASSTHROUGH && reports_each_frame(self->route))
        first = gst_buffer_make_writable(first);

    g_autoptr(GError) error = NULL;
    apply_controls(self, first);
    if (!run_buffers(self, mode, first, buffers, &error))
        return fail(self, error);

    if (mode == MODE_IN_PLACE)
        GST_BUFFER_FLAG_UNSET(first, GST_BUFFER_FLAG_GAP);
    if (mode != MODE_COPY) {
        *output = g_steal_pointer(&first);
        return GST_FLOW_OK;
    }
    if (continues_batch)
        extend_batch(self->batch.buffer, first);
    return self->batch.frames < self->route->batch_frames ? GST_FLOW_OK
                                                          : finish_batch(self, output);
}

/* Tells downstream the true count of a short batch of tensors, if it will hear of it. */
static gboolean announce_short_batch(GstJitcvRunner *self)
{
    GstJitcvPort port = self->route->output;
    port.frames = self->batch.frames;
    gst_jitcv_tensor_measure(&port);
    g_autoptr(GstCaps) any = gst_caps_new_full(gst_jitcv_tensor_write(&port, FALSE), NULL);
    g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(self->source_pad, any);

    for (guint i = 0; i < gst_caps_get_size(wanted); i++) {
        g_autoptr(GstCaps) caps = gst_jitcv_tensor_fixate(&port, gst_caps_get_structure(wanted, i));
        if (caps != NULL && gst_pad_peer_query_accept_caps(self->source_pad, caps)) {
            gst_buffer_set_size(self->batch.buffer, (gssize)port.size);
            self->sender->set_caps(self->element, caps);
            gst_pad_mark_reconfigure(self->source_pad);
            return TRUE;
        }
    }
    return FALSE;
}

GstFlowReturn gst_jitcv_runner_drain(GstJitcvRunner *self)
{
    if (self->batch.buffer == NULL)
        return GST_FLOW_OK;
    if (!self->route->result.reduces_frames && !announce_short_batch(self)) {
        GST_ELEMENT_WARNING(self->element, STREAM, FORMAT,
                            ("%zu frames were left over: downstream takes only batches of %zu",
                             self->batch.frames, self->route->batch_frames),
                            (NULL));
        gst_clear_buffer(&self->batch.buffer);
        self->batch.frames = 0;
        return GST_FLOW_OK;
    }
    GstBuffer *output = NULL;
    const GstFlowReturn flow = finish_batch(self, &output);
    return output != NULL ? self->sender->push(self->element, output) : flow;
}

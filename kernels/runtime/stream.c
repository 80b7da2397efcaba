#include "graph/aggregate.h"
#include "library/chain.h"
#include "runtime/run.h"

#include <math.h>

/* Sizes of the inputs and the output together. Past the second, a frame will have left the cache
 * before anyone reads it, so its stores skip the cache. Between the two, it is taken to have left
 * if the last frame was somewhere else, as in a pool. */
enum {
    CACHED_BYTES = 1 << 20,
    STREAMING_BYTES = 24 << 20
};

JitcvStream *jitcv_stream_new(JitcvChain *chain, const JitcvSignature *signature,
                              const JitcvLayout *output, GError **error)
{
    g_return_val_if_fail(chain != NULL && signature != NULL && output != NULL, NULL);
    const gint64 start = g_get_monotonic_time();
    gboolean compiled = FALSE;
    Program *program = program_get(chain, signature, output, &compiled, error);
    if (!program)
        return NULL;
    const Plan *plan = program->plan;
    const Outline *outline = plan->outline;
    const guint n_nodes = graph_count_nodes(outline->graph);
    JitcvStream *stream = g_new(JitcvStream, 1);
    *stream =
        (JitcvStream){program,
                      plan,
                      {outline->result, plan->passthrough, plan->in_place, compiled,
                       compiled ? (guint64)(g_get_monotonic_time() - start) * 1000 : 0,
                       program->backend, program->fallback, outline->warning},
                      jitcv_chain_count_parameters(chain),
                      .variables = chain_new_variables(chain),
                      .values = g_new0(Real, n_nodes),
                      .wholes = g_new0(gint64, n_nodes),
                      .offsets = g_new0(gint64, plan->offsets->len),
                      .tables = g_hash_table_new(NULL, NULL),
                      .gathered = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                      .totals = g_new0(Real, outline->result.single_pixel ? output->channels : 0),
                      .memory = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&stream->memory_lock);
    jitcv_stream_reset(stream);
    return stream;
}

void jitcv_stream_free(JitcvStream *stream)
{
    if (!stream)
        return;
    stream_release(stream);
    g_mutex_clear(&stream->memory_lock);
    g_ptr_array_unref(stream->memory);
    g_hash_table_unref(stream->tables);
    g_hash_table_unref(stream->gathered);
    g_free(stream->variables);
    g_free(stream->values);
    g_free(stream->wholes);
    g_free(stream->offsets);
    g_free(stream->totals);
    program_unref(stream->program);
    g_free(stream);
}

const JitcvStreamInfo *jitcv_stream_info(const JitcvStream *stream)
{
    g_return_val_if_fail(stream != NULL, NULL);
    return &stream->info;
}

void jitcv_stream_set_threads(JitcvStream *stream, guint n_threads)
{
    g_return_if_fail(stream != NULL);
    stream->n_threads = MIN(n_threads, MOST_THREADS);
}

void jitcv_stream_set_parameter(JitcvStream *stream, guint index, double value)
{
    g_return_if_fail(stream != NULL && index < stream->n_parameters);
    stream->variables[VARIABLE_PARAMETERS + index] = value;
}

void jitcv_stream_set_time(JitcvStream *stream, double seconds)
{
    g_return_if_fail(stream != NULL);
    stream->variables[VARIABLE_TIME] = seconds;
}

void jitcv_stream_set_progressive(JitcvStream *stream, guint inputs)
{
    g_return_if_fail(stream != NULL);
    stream->variables[VARIABLE_PROGRESSIVE] = inputs % (1U << JITCV_MAX_INPUTS);
}

void jitcv_stream_set_frame_number(JitcvStream *stream, guint64 number)
{
    g_return_if_fail(stream != NULL);
    stream->frame_number = number;
}

static void forget_state(JitcvStream *stream)
{
    stream->variables[VARIABLE_FIRST_FRAME] = stream->variables[VARIABLE_FIRST_BATCH] = 1;
    stream->batch_frames = 0;
}

void jitcv_stream_reset(JitcvStream *stream)
{
    g_return_if_fail(stream != NULL);
    forget_state(stream);
    stream->frame_number = 0;
}

static gboolean refuse(GError **error, JitcvError code, const char *message)
{
    g_set_error_literal(error, JITCV_ERROR, (gint)code, message);
    return FALSE;
}

static gboolean attach_plane(JitcvStream *stream, const Plane *plane, const JitcvImage *image,
                             GError **error)
{
    const Outline *outline = stream->plan->outline;
    const JitcvLayout *layout =
        plane->kind == PLANE_INPUT ? &outline->signature.inputs[plane->input] : &outline->output;
    const gboolean plain = layout->model == JITCV_MODEL_PLAIN;
    PlaneMemory *memory = plane_memory(stream, plane);
    const guint8 *last = memory->data;
    memory->data = image ? image->data[plain ? 0 : plane->index] : NULL;
    memory->cold = FALSE;
    if (!image)
        return TRUE;
    if (!memory->data)
        return refuse(error, JITCV_ERROR_ARGUMENT, "an image has no data for one of its planes");
    memory->data += plain ? plane->index * image->channel_stride : 0;
    memory->stride = image->stride[plain ? 0 : plane->index];
    memory->cold = stream->frame_bytes > (memory->data == last ? STREAMING_BYTES : CACHED_BYTES);
    stream->cold |= memory->cold;
    if (memory->rows > 1 && (gsize)ABS(memory->stride) < memory->row_bytes)
        return refuse(error, JITCV_ERROR_ARGUMENT, "an image's stride is shorter than its rows");
    return TRUE;
}

static gboolean attach(JitcvStream *stream, const JitcvImage *inputs, const JitcvImage *output,
                       GError **error)
{
    const Grid grid = stream->plan->outline->grid;
    const gint64 width = value_of(stream->wholes, grid.size[AXIS_X]);
    const gint64 height = value_of(stream->wholes, grid.size[AXIS_Y]);
    if (output && (output->width != (gsize)width || output->height != (gsize)height)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "the output is %" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT
                    ", but the result is %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT,
                    output->width, output->height, width, height);
        return FALSE;
    }
    const gboolean in_place = inputs && output && output->data[0] == inputs[0].data[0];
    if (in_place && !stream->info.in_place)
        return refuse(error, JITCV_ERROR_ARGUMENT, "this chain cannot write over its input");
    stream->streaming = !in_place && stream->frame_bytes > STREAMING_BYTES;
    stream->cold = FALSE;
    FOR_EACH (const Plane, plane, stream->plan->planes)
        if ((plane->kind == PLANE_OUTPUT || (plane->kind == PLANE_INPUT && inputs)) &&
            !attach_plane(stream, plane,
                          plane->kind == PLANE_OUTPUT ? output : &inputs[plane->input], error))
            return FALSE;
    return TRUE;
}

static gboolean run(JitcvStream *stream, const JitcvImage *inputs, const JitcvImage *output,
                    GError **error)
{
    if (!attach(stream, inputs, output, error) || !stream_run_passes(stream, inputs == NULL, error))
        return FALSE;
    const JitcvLayout *layout = &stream->plan->outline->output;
    for (guint c = 0; output && stream->info.result.single_pixel && c < layout->channels; c++) {
        const Location at = layout_locate(layout, c);
        const guint8 *plane = layout->model == JITCV_MODEL_PLAIN
                                  ? output->data[0] + at.plane * output->channel_stride
                                  : output->data[at.plane];
        guint16 word = 0;
        stream->totals[c] = sample_read(plane + at.offsets[0], layout->type);
        if (layout->model != JITCV_MODEL_PLAIN && layout->type == JITCV_U16) {
            word = (guint16)stream->totals[c];
            stream->totals[c] =
                (layout->big_endian ? GUINT16_SWAP_LE_BE(word) : word) >> layout->shift;
        }
    }
    return TRUE;
}

static gboolean has_same_sizes(const JitcvStream *stream, const JitcvImage *inputs)
{
    const Outline *outline = stream->plan->outline;
    for (guint i = 0; i < outline->signature.n_inputs; i++)
        if (outline->inputs_read >> i & 1 && (inputs[i].width != stream->sizes[i][AXIS_X] ||
                                              inputs[i].height != stream->sizes[i][AXIS_Y]))
            return FALSE;
    return stream->bound;
}

gboolean jitcv_stream_push(JitcvStream *stream, const JitcvImage *inputs, const JitcvImage *output,
                           GError **error)
{
    g_return_val_if_fail(stream != NULL && inputs != NULL, FALSE);
    const gboolean batches = stream->info.result.reduces_frames;
    g_return_val_if_fail(output != NULL || batches || stream->info.passthrough, FALSE);
    if (!has_same_sizes(stream, inputs)) {
        forget_state(stream);
        if (!stream_bind(stream, inputs, error))
            return FALSE;
    }
    if (stream->batch_frames == MOST_BATCH_FRAMES)
        return refuse(error, JITCV_ERROR_LIMIT, "a reduction is limited to 16,777,216 frames");
    stream->variables[VARIABLE_FRAME_NUMBER] = (Real)(stream->frame_number % FRAME_NUMBERS);
    stream->variables[VARIABLE_BATCH_FRAMES] = stream->batch_frames + 1;
    if (!run(stream, inputs, batches ? NULL : output, error))
        return FALSE;
    stream->variables[VARIABLE_FIRST_FRAME] = 0;
    stream->batch_frames += batches;
    stream->frame_number++;
    return TRUE;
}

gboolean jitcv_stream_finish(JitcvStream *stream, const JitcvImage *output, GError **error)
{
    g_return_val_if_fail(stream != NULL && output != NULL, FALSE);
    if (!stream->bound || stream->batch_frames == 0)
        return refuse(error, JITCV_ERROR_ARGUMENT, "there is no batch to finish");
    stream->batch_frames = 0;
    if (!run(stream, NULL, output, error))
        return FALSE;
    stream->variables[VARIABLE_FIRST_BATCH] = 0;
    return TRUE;
}

double jitcv_stream_get_measure(const JitcvStream *stream, guint index)
{
    g_return_val_if_fail(stream != NULL && index < stream->plan->outline->measures->len, NAN);
    return (double)
        stream->values[((const Node *)stream->plan->outline->measures->pdata[index])->id];
}

double jitcv_stream_get_total(const JitcvStream *stream, guint channel)
{
    g_return_val_if_fail(stream != NULL && stream->info.result.single_pixel, NAN);
    g_return_val_if_fail(channel < stream->plan->outline->output.channels, NAN);
    return (double)stream->totals[channel];
}

void jitcv_stream_get_geometry(const JitcvStream *stream, JitcvGeometry *geometry)
{
    g_return_if_fail(stream != NULL && geometry != NULL);
    *geometry = outline_geometry(stream->plan->outline, stream->values);
}

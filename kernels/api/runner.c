#include "runner.h"

#include "span.h"

#include <string.h>

JitcvRunner *jitcv_runner_new(const JitcvShaper *shaper)
{
    JitcvRunner *runner = g_new0(JitcvRunner, 1);
    runner->shaper = *shaper;
    runner->n_parameters = jitcv_chain_count_parameters(shaper->chain);
    runner->n_measures = jitcv_chain_count_measures(shaper->chain);
    return runner;
}

void jitcv_runner_free_list(JitcvRunner *runner)
{
    while (runner) {
        JitcvRunner *next = runner->next;
        g_clear_pointer(&runner->stream, jitcv_stream_free);
        jitcv_matrix_free(runner->copy);
        g_free(runner);
        runner = next;
    }
}

gboolean jitcv_runner_stores(const JitcvRunner *runner, const JitcvLayout *output)
{
    return runner->stream && runner->output.type == output->type &&
           runner->output.planar == output->planar;
}

gboolean jitcv_runner_bind(JitcvRunner *runner, const JitcvLayout *output, GError **error)
{
    g_clear_pointer(&runner->stream, jitcv_stream_free);
    g_clear_pointer(&runner->copy, jitcv_matrix_free);
    runner->output = *output;
    runner->stream =
        jitcv_stream_new(runner->shaper.chain, &runner->shaper.signature, output, error);
    return runner->stream != NULL;
}

static gboolean same_sizes(const JitcvMatrix *a, const JitcvMatrix *b)
{
    return a->columns == b->columns && a->rows == b->rows && a->frames == b->frames;
}

static gboolean check_output(JitcvRunner *runner, const JitcvMatrix *inputs,
                             const JitcvMatrix *output, GError **error)
{
    JitcvMatrix shape;
    if (!jitcv_shaper_query(&runner->shaper, inputs, &shape, error))
        return FALSE;
    if (!output && !jitcv_stream_info(runner->stream)->passthrough) {
        g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                            "the output is NULL, but the chain does more than measure");
        return FALSE;
    }
    if (output && !same_sizes(output, &shape)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "the output is %zux%zu with %zu frames, but the result is %zux%zu with %zu",
                    output->columns, output->rows, output->frames, shape.columns, shape.rows,
                    shape.frames);
        return FALSE;
    }
    return TRUE;
}

/* Whether each sample of one lies exactly on the same sample of the other. */
static gboolean same_memory(const JitcvMatrix *a, const JitcvMatrix *b)
{
    return a->data == b->data && a->channels == b->channels && same_sizes(a, b) &&
           jitcv_type_size(jitcv_span_type(a)) == jitcv_type_size(jitcv_span_type(b)) &&
           (a->channels == 1 || a->plane_stride == b->plane_stride) &&
           (a->rows == 1 || a->row_stride == b->row_stride) &&
           (a->frames == 1 || a->frame_stride == b->frame_stride);
}

/* Sets bit i of `aliases` if input i is the output's very memory. */
static gboolean check_memory(const JitcvMatrix *inputs, guint n_inputs, const JitcvMatrix *output,
                             guint *aliases, GError **error)
{
    JitcvSpan written;
    if (output && !jitcv_span_init(&written, output, JITCV_ROLE_OUTPUT, error))
        return FALSE;

    for (guint i = 0; i < n_inputs; i++) {
        JitcvSpan read;
        if (!jitcv_span_init(&read, &inputs[i], i, error))
            return FALSE;
        if (output && same_memory(&inputs[i], output)) {
            *aliases |= 1U << i;
        } else if (output && jitcv_span_overlaps(&read, &written)) {
            g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                        "the output partly overlaps in%u: it must be apart, or the same matrix", i);
            return FALSE;
        }
    }
    return TRUE;
}

/* A matrix of one frame gives that frame for every index. */
static JitcvImage frame_image(const JitcvMatrix *matrix, gsize frame)
{
    const gssize offset = matrix->frames == 1 ? 0 : (gssize)frame * matrix->frame_stride;
    return (JitcvImage){
        .width = matrix->columns,
        .height = matrix->rows,
        .data = {(guint8 *)matrix->data + offset},
        /* A lone row's stride means nothing, so it must not make one memory look like two. */
        .stride = {matrix->rows == 1 ? 0 : matrix->row_stride},
        .channel_stride = matrix->channels == 1 ? 0 : matrix->plane_stride,
    };
}

/* The output's layout is fixed while the runner is bound, so only the size can differ. */
static gboolean reserve_copy(JitcvRunner *runner, const JitcvMatrix *output, GError **error)
{
    JitcvMatrix shape = *output;
    shape.frames = 1;
    if (runner->copy && same_sizes(runner->copy, &shape))
        return TRUE;
    jitcv_matrix_free(runner->copy);
    runner->copy = jitcv_matrix_new_like(&shape, error);
    return runner->copy != NULL;
}

static void copy_frame(const JitcvMatrix *to, const JitcvMatrix *from, gsize frame)
{
    const gsize planes = jitcv_span_is_planar(from) ? from->channels : 1;
    for (gsize plane = 0; plane < planes; plane++) {
        for (gsize row = 0; row < from->rows; row++) {
            memcpy(jitcv_matrix_at(to, plane, 0, row, 0),
                   jitcv_matrix_at(from, plane, 0, row, frame), (gsize)to->row_stride);
        }
    }
}

static void read_measures(const JitcvRunner *runner, const JitcvRun *run, gsize frame)
{
    for (guint i = 0; run->measures && i < runner->n_measures; i++)
        run->measures[frame * runner->n_measures + i] = jitcv_stream_get_measure(runner->stream, i);
}

/* Bit i of `copied` makes input i, which is the output's memory, come from a copy. */
static gboolean push_frame(JitcvRunner *runner, const JitcvMatrix *inputs,
                           const JitcvMatrix *output, guint copied, gsize frame, GError **error)
{
    JitcvImage images[JITCV_MAX_INPUTS];
    if (copied)
        copy_frame(runner->copy, output, frame);
    for (guint i = 0; i < runner->shaper.signature.n_inputs; i++)
        images[i] = frame_image(copied >> i & 1 ? runner->copy : &inputs[i], frame);

    if (!output || runner->shaper.result.reduces_frames)
        return jitcv_stream_push(runner->stream, images, NULL, error);
    const JitcvImage target = frame_image(output, frame);
    return jitcv_stream_push(runner->stream, images, &target, error);
}

gboolean jitcv_runner_run(JitcvRunner *runner, const JitcvMatrix *inputs, const JitcvMatrix *output,
                          const JitcvRun *run, GError **error)
{
    guint copied = 0;
    if (!check_output(runner, inputs, output, error) ||
        !check_memory(inputs, runner->shaper.signature.n_inputs, output, &copied, error))
        return FALSE;
    if (copied && jitcv_stream_info(runner->stream)->in_place)
        copied &= ~1U;
    if (copied && !reserve_copy(runner, output, error))
        return FALSE;

    for (guint i = 0; i < runner->n_parameters; i++)
        jitcv_stream_set_parameter(runner->stream, i, run->parameters[i]);
    jitcv_stream_set_frame_number(runner->stream, run->frame_number);

    for (gsize frame = 0; frame < inputs[0].frames; frame++) {
        jitcv_stream_set_time(runner->stream, run->time + (double)frame * run->frame_duration);
        if (!push_frame(runner, inputs, output, copied, frame, error)) {
            jitcv_stream_reset(runner->stream);
            return FALSE;
        }
        read_measures(runner, run, frame);
    }
    if (!output || !runner->shaper.result.reduces_frames)
        return TRUE;

    const JitcvImage target = frame_image(output, 0);
    if (!jitcv_stream_finish(runner->stream, &target, error))
        return FALSE;
    /* What is measured after the reduction exists only now. */
    read_measures(runner, run, inputs[0].frames - 1);
    return TRUE;
}

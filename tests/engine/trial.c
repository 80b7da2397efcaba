#include "trial.h"

#include "library/chain.h"

typedef struct {
    const Trial *trial;
    GRand *random;
    JitcvStream *streams[2];
    Oracle *oracle;
    Real *variables;
    GPtrArray *frames; /* all that have been made */
    JitcvGeometry geometry;
} Bench;

static Frame *make_frame(const Bench *bench, const JitcvLayout *layout, gsize width, gsize height,
                         guint side)
{
    const gsize padding = side ? 0 : (gsize)g_rand_int_range(bench->random, 1, 40);
    Frame *frame = frame_new(layout, width, height, padding, g_rand_boolean(bench->random));
    g_ptr_array_add(bench->frames, frame);
    return frame;
}

static void change_parameters(const Bench *bench)
{
    for (guint i = 0; i < jitcv_chain_count_parameters(bench->trial->chain); i++) {
        const double value = g_rand_int_range(bench->random, 1, 40) / 8.0;
        bench->variables[VARIABLE_PARAMETERS + i] = value;
        jitcv_stream_set_parameter(bench->streams[0], i, value);
        jitcv_stream_set_parameter(bench->streams[1], i, value);
    }
}

static char *run_frame(const Bench *bench, Frame **originals, gboolean ends_batch,
                       Coverage *coverage)
{
    const Trial *trial = bench->trial;
    const JitcvStreamInfo *info = jitcv_stream_info(bench->streams[0]);
    const gboolean batches = info->result.reduces_frames;
    Frame *outputs[2];
    oracle_push(bench->oracle, originals);
    for (guint side = 0; side < 2; side++) {
        JitcvImage images[JITCV_MAX_INPUTS];
        outputs[side] =
            make_frame(bench, &trial->output, bench->geometry.width, bench->geometry.height, side);
        for (guint i = 0; i < trial->signature.n_inputs; i++) {
            Frame *input =
                make_frame(bench, &originals[i]->layout, trial->width, trial->height, side);
            frame_copy(input, originals[i]);
            images[i] = input->image;
            if (i == 0 && info->in_place && g_rand_boolean(bench->random))
                outputs[side] = input;
        }
        g_autoptr(GError) error = NULL;
        if (!jitcv_stream_push(bench->streams[side], images, batches ? NULL : &outputs[side]->image,
                               &error) ||
            (batches && ends_batch &&
             !jitcv_stream_finish(bench->streams[side], &outputs[side]->image, &error)))
            return g_strdup(error->message);
    }
    char *fault = NULL;
    for (guint i = 0; !fault && !batches && i < jitcv_chain_count_measures(trial->chain); i++)
        fault =
            oracle_judge_measure(bench->oracle, i, jitcv_stream_get_measure(bench->streams[0], i));
    if (fault || (batches && !ends_batch))
        return fault;
    if (batches)
        oracle_finish(bench->oracle);
    if (!frame_padding_is_intact(outputs[0]))
        return g_strdup("it wrote between the rows");
    fault = oracle_judge(bench->oracle, outputs[0], coverage);
    return fault || frames_equal(outputs[0], outputs[1])
               ? fault
               : g_strdup("the strides changed the result");
}

char *trial_run(const Trial *trial, GRand *random, Coverage *coverage)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JitcvStream) first =
        jitcv_stream_new(trial->chain, &trial->signature, &trial->output, &error);
    const JitcvImage sizes[] = {{trial->width, trial->height}, {trial->width, trial->height}};
    Bench bench = {trial, random};
    if (!first ||
        !jitcv_chain_geometry(trial->chain, &trial->signature, sizes, &bench.geometry, &error))
        return g_strdup(error->message);
    if (jitcv_stream_info(first)->fallback)
        return g_strdup(jitcv_stream_info(first)->fallback);
    g_autoptr(JitcvStream) second =
        jitcv_stream_new(trial->chain, &trial->signature, &trial->output, NULL);
    g_autofree Real *variables = chain_new_variables(trial->chain);
    const gboolean precise = jitcv_stream_info(first)->backend == JITCV_BACKEND_INTERPRETER;
    g_autoptr(Oracle) oracle = oracle_new(
        chain_outline(trial->chain, &trial->signature, &trial->output, precise, NULL), variables);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autofree Frame **originals = g_new(Frame *, trial->n_frames * JITCV_MAX_INPUTS);
    bench = (Bench){trial, random, {first, second}, oracle, variables, frames, bench.geometry};
    char *fault = NULL;
    for (guint n = 0; !fault && n < trial->n_frames; n++) {
        Frame **inputs = &originals[n * JITCV_MAX_INPUTS];
        for (guint i = 0; i < trial->signature.n_inputs; i++) {
            inputs[i] =
                make_frame(&bench, &trial->signature.inputs[i], trial->width, trial->height, 1);
            frame_randomise(inputs[i], random);
        }
        oracle_end(oracle);
        change_parameters(&bench);
        fault = run_frame(&bench, inputs, n + 1 == trial->n_frames || n == 1, coverage);
    }
    return fault;
}

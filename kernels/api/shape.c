#include "shape.h"

#include "span.h"

gboolean jitcv_shaper_check_inputs(const JitcvMatrix *inputs, guint n_inputs, GError **error)
{
    if (n_inputs == 0 || n_inputs > JITCV_MAX_INPUTS) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, "a call takes 1 to %d inputs, not %u",
                    JITCV_MAX_INPUTS, n_inputs);
        return FALSE;
    }
    for (guint i = 0; i < n_inputs; i++) {
        if (!jitcv_span_check_shape(&inputs[i], i, error))
            return FALSE;
        if (inputs[i].frames != inputs[0].frames && inputs[i].frames != 1) {
            g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                        "in%u has %zu frames and in0 has %zu: it needs as many, or one", i,
                        inputs[i].frames, inputs[0].frames);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean is_large(const JitcvMatrix *matrix)
{
    return matrix->columns > JITCV_SMALL_SIDE || matrix->rows > JITCV_SMALL_SIDE;
}

gboolean jitcv_shaper_init(JitcvShaper *shaper, JitcvChain *chain, const JitcvMatrix *inputs,
                           guint n_inputs, GError **error)
{
    *shaper = (JitcvShaper){.chain = chain, .signature = {.n_inputs = n_inputs, .batched = TRUE}};
    for (guint i = 0; i < n_inputs; i++) {
        shaper->signature.inputs[i] = (JitcvLayout){
            .type = jitcv_span_type(&inputs[i]),
            .model = JITCV_MODEL_PLAIN,
            .channels = (guint)inputs[i].channels,
            .planar = jitcv_span_is_planar(&inputs[i]),
            .bgr = inputs[i].order == JITCV_ORDER_BGR,
        };
        shaper->signature.large |= is_large(&inputs[i]);
    }
    if (!jitcv_chain_infer(chain, &shaper->signature, &shaper->result, error))
        return FALSE;
    if (!shaper->result.reduces_frames || inputs[0].frames > 1)
        return TRUE;

    /* A single frame needs no accumulator between frames, and no second step to write it out. */
    shaper->needs_single_frame = TRUE;
    shaper->signature.batched = FALSE;
    return jitcv_chain_infer(chain, &shaper->signature, &shaper->result, error);
}

static gboolean has_layout(const JitcvMatrix *matrix, const JitcvLayout *layout)
{
    return jitcv_span_type(matrix) == layout->type && matrix->channels == layout->channels &&
           jitcv_span_is_planar(matrix) == layout->planar &&
           (matrix->order == JITCV_ORDER_BGR) == layout->bgr;
}

static gboolean accepts_input(const JitcvShaper *shaper, const JitcvMatrix *input, guint index,
                              GError **error)
{
    const JitcvLayout *layout = &shaper->signature.inputs[index];
    if (!has_layout(input, layout)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "the kernel was made for an in%u of %u %s %s channels in %s order", index,
                    layout->channels, layout->planar ? "planar" : "interleaved",
                    jitcv_type_name(layout->type), layout->bgr ? "BGR" : "RGB");
        return FALSE;
    }
    if (is_large(input) && !shaper->signature.large) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "in%u is %zux%zu, but the kernel was made for sides of at most %d", index,
                    input->columns, input->rows, JITCV_SMALL_SIDE);
        return FALSE;
    }
    return TRUE;
}

gboolean jitcv_shaper_accepts(const JitcvShaper *shaper, const JitcvMatrix *inputs, guint n_inputs,
                              GError **error)
{
    if (n_inputs != shaper->signature.n_inputs) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "the kernel was made for %u inputs, not %u", shaper->signature.n_inputs,
                    n_inputs);
        return FALSE;
    }
    if (shaper->needs_single_frame && inputs[0].frames > 1) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "the kernel was made to reduce a single frame, not %zu", inputs[0].frames);
        return FALSE;
    }
    for (guint i = 0; i < n_inputs; i++) {
        if (!accepts_input(shaper, &inputs[i], i, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean update_geometry(JitcvShaper *shaper, const JitcvMatrix *inputs, GError **error)
{
    const guint n_inputs = shaper->signature.n_inputs;
    gboolean known = TRUE;
    gboolean uniform = TRUE;
    for (guint i = 0; i < n_inputs; i++) {
        known &= shaper->sized[i].width == inputs[i].columns &&
                 shaper->sized[i].height == inputs[i].rows;
        uniform &= inputs[i].columns == inputs[0].columns && inputs[i].rows == inputs[0].rows;
        shaper->sized[i].width = inputs[i].columns;
        shaper->sized[i].height = inputs[i].rows;
    }
    if (known)
        return TRUE;
    if (uniform && !shaper->result.resizes && !shaper->result.reduced) {
        shaper->geometry.width = inputs[0].columns;
        shaper->geometry.height = inputs[0].rows;
        return TRUE;
    }
    if (jitcv_chain_geometry(shaper->chain, &shaper->signature, shaper->sized, &shaper->geometry,
                             error))
        return TRUE;
    shaper->sized[0].width = 0;
    return FALSE;
}

gboolean jitcv_shaper_query(JitcvShaper *shaper, const JitcvMatrix *inputs, JitcvMatrix *shape,
                            GError **error)
{
    if (!update_geometry(shaper, inputs, error))
        return FALSE;
    const JitcvLayout *plain = &shaper->result.plain;
    *shape = (plain->planar ? jitcv_matrix_wrap_planar : jitcv_matrix_wrap)(
        NULL, plain->type, plain->channels, shaper->geometry.width, shaper->geometry.height,
        shaper->result.reduces_frames ? 1 : inputs[0].frames);
    shape->order = plain->bgr ? JITCV_ORDER_BGR : JITCV_ORDER_RGB;
    return TRUE;
}

gboolean jitcv_shaper_output_layout(const JitcvShaper *shaper, const JitcvMatrix *output,
                                    JitcvLayout *layout, GError **error)
{
    *layout = shaper->result.plain;
    if (!output)
        return TRUE;
    if (!jitcv_span_check_shape(output, JITCV_ROLE_OUTPUT, error))
        return FALSE;
    if (output->channels != layout->channels) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "the output has %zu channels, but the result has %u", output->channels,
                    layout->channels);
        return FALSE;
    }

    layout->type = jitcv_span_type(output);
    if (layout->channels == 1 || layout->planar == jitcv_span_is_planar(output))
        return TRUE;
    if (shaper->result.tensor) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "the chain has tensor(%s), but the output's channels are %s",
                    layout->planar ? "nchw" : "nhwc", layout->planar ? "interleaved" : "planes");
        return FALSE;
    }
    layout->planar = !layout->planar;
    return TRUE;
}

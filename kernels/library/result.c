/* The end of a chain: what it gives, and the words that an output layout stores for it. */
#include "graph/layout.h"
#include "library/builder.h"

/* The picture as a matrix or tensor holds it. */
static Picture as_matrix(const Builder *builder)
{
    const Picture *picture = &builder->picture;
    const gboolean chosen =
        picture->model == JITCV_MODEL_YUV && picture_find(picture, 'u')->pictorial;
    const gboolean goes_back = picture->model == JITCV_MODEL_YUV && !chosen &&
                               (!picture->as_yuv || builder->origin != JITCV_MODEL_YUV);
    const gboolean widens =
        picture->model == JITCV_MODEL_GRAY && picture->n_channels == 2 && !builder->ordered;
    return goes_back || widens ? colour_to_rgb(picture) : *picture;
}

static JitcvModel result_model(const Builder *builder)
{
    const JitcvResult *result = &builder->outline->result;
    const Picture *picture = &builder->picture;
    if (result->tensor || result->reduced || picture->model == JITCV_MODEL_PLAIN)
        return JITCV_MODEL_PLAIN;
    JitcvModel model = result->model_is_written ? picture->model : builder->origin;
    if (model == JITCV_MODEL_GRAY && picture->n_channels > 1)
        model = JITCV_MODEL_RGB;
    return model;
}

static void describe_result(Builder *builder, const Picture *matrix)
{
    Outline *outline = builder->outline;
    JitcvResult *result = &outline->result;
    const Picture *picture = &builder->picture;
    const JitcvLayout *input = &outline->signature.inputs[0];
    const gboolean colour = matrix->n_channels == 3 || matrix->n_channels == 4;
    const gboolean from_matrix = input->model == JITCV_MODEL_PLAIN;
    result->type = picture->type;
    if (picture->type == JITCV_U8 || picture->type == JITCV_U16)
        result->depth = picture->type == JITCV_U8 || picture->depth <= 8 ? type_bits(picture->type)
                                                                         : MIN(picture->depth, 16);
    result->channels = matrix->n_channels;
    result->model = result_model(builder);
    result->alpha = picture_find(picture, 'a') != NULL;
    result->full_range = picture->colorimetry.full_range;
    result->kr = picture->colorimetry.kr;
    result->kb = picture->colorimetry.kb;
    result->plain =
        (JitcvLayout){.type = picture->type,
                      .channels = matrix->n_channels,
                      .planar = builder->planar,
                      .bgr = from_matrix && input->bgr &&
                             (!colour || !builder->ordered || matrix->channels[0].letter == 'b')};
    result->single_pixel = builder->reduced_axes == (REDUCE_COLUMNS | REDUCE_ROWS);
    result->reduces_frames = builder->closing;
    result->resizes = !grids_equal(picture->grid, builder_input_grid(builder, 0));
    outline->grid = picture->grid;
    outline->woven = picture->woven;
}

static void store_matrix(Builder *builder, Picture matrix, const JitcvLayout *output)
{
    Outline *outline = builder->outline;
    const JitcvResult *result = &outline->result;
    if (output->channels != matrix.n_channels) {
        builder_fail(builder, JITCV_ERROR_TYPE, NULL,
                     "the result has %u channel%s, but the output has %u", matrix.n_channels,
                     matrix.n_channels == 1 ? "" : "s", output->channels);
        return;
    }
    if (output->planar != outline->signature.inputs[0].planar)
        picture_settle(&matrix);
    const gboolean by_name = matrix.model == JITCV_MODEL_RGB && !builder->ordered;
    for (guint c = 0; c < output->channels; c++) {
        const Channel *channel = by_name ? picture_find(&matrix, (output->bgr ? "bgra" : "rgba")[c])
                                         : &matrix.channels[c];
        const Node *value =
            picture_regrid(&matrix, channel->value, channel->shift, full_resolution, FALSE);
        if (output->type == result->type && result->depth)
            value = saturate(builder->graph, value, 0, (1U << result->depth) - 1);
        outline->words[c] = cast_to(builder->graph, value, output->type);
    }
}

static gboolean fits_video(Builder *builder, const Picture *picture, const JitcvLayout *output)
{
    const JitcvResult *result = &builder->outline->result;
    if (result->depth == 0)
        builder_fail(
            builder, JITCV_ERROR_TYPE, NULL,
            "no video format holds a result of type %s; end the chain with cast(u8) or cast(u16)",
            jitcv_type_name(result->type));
    else if (result->depth != output->depth)
        builder_fail(builder, JITCV_ERROR_TYPE, NULL,
                     "the result has %u bits, but the output has %u; add bitdepth(%u)",
                     result->depth, output->depth, output->depth);
    else if (picture->model == JITCV_MODEL_PLAIN)
        builder_fail(builder, JITCV_ERROR_TYPE, NULL, "no video format holds %u channels",
                     picture->n_channels);
    return !builder->error;
}

static void store_video(Builder *builder, const JitcvLayout *output)
{
    Graph *graph = builder->graph;
    Picture picture = picture_resized(&builder->picture, builder->picture.n_channels);
    if (picture.model == JITCV_MODEL_PLAIN)
        picture_label(&picture, FALSE);
    if (!fits_video(builder, &picture, output))
        return;
    picture.depth = output->depth;
    const guint shift[] = {output->components[1].x_shift, output->components[1].y_shift};
    const gboolean yuv = output->model == JITCV_MODEL_YUV;
    if (yuv)
        picture = colour_to_yuv(
            &picture, (Colorimetry){output->full_range != 0, output->kr, output->kb}, shift);
    else
        picture =
            output->model == JITCV_MODEL_RGB ? colour_to_rgb(&picture) : colour_to_gray(&picture);
    if (!yuv && output->channels > 1 &&
        !layouts_match(output, &builder->outline->signature.inputs[0]))
        picture_settle(&picture);
    if (output->channels == 4)
        picture_ensure_alpha(&picture);
    const WordFormat format = {output->depth, output->shift,
                               output->type == JITCV_U16 && output->big_endian};
    for (guint c = 0; c < output->channels; c++) {
        const Channel *channel =
            picture_find(&picture, (output->model == JITCV_MODEL_RGB ? "rgba" : "yuva")[c]);
        builder->outline->words[c] =
            encode(graph, saturate(graph, channel->value, 0, (1U << output->depth) - 1), format);
    }
}

void builder_finish(Builder *builder, const JitcvLayout *output)
{
    const Picture matrix = as_matrix(builder);
    describe_result(builder, &matrix);
    warn_about_result(builder);
    if (!output || builder->error)
        return;
    builder->outline->output = *output;
    builder->outline->words =
        graph_allocate(builder->graph, output->channels * sizeof(const Node *));
    if (output->model == JITCV_MODEL_PLAIN)
        store_matrix(builder, matrix, output);
    else
        store_video(builder, output);
}

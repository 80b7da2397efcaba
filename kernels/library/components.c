/* Kernels that change the colour model, the depth or the order of components. */
#include "library/expression.h"
#include "library/kernels.h"

#include <math.h>

/* Keeps the named channels, in that order, as the picture components. */
static void choose_channels(Builder *builder, const GArray *names, const Syntax *at)
{
    Picture *picture = &builder->picture;
    picture_settle(picture);
    Picture chosen = picture_resized(picture, names->len);
    for (guint i = 0; i < names->len; i++) {
        const Channel *channel = builder_claim(builder, g_array_index(names, ComponentName, i), at);
        chosen.channels[i] = channel ? *channel : picture->channels[0];
        chosen.channels[i].pictorial = TRUE;
    }
    chosen.model = picture_find_model(&chosen);
    chosen.as_yuv = picture->as_yuv;
    chosen.colorimetry = picture->colorimetry;
    /* Only YUV has a place for subsampled planes. */
    for (guint c = 0; chosen.model != JITCV_MODEL_YUV && c < chosen.n_channels; c++) {
        Channel *channel = &chosen.channels[c];
        channel->value =
            picture_regrid(picture, channel->value, channel->shift, full_resolution, FALSE);
        channel->shift[AXIS_X] = channel->shift[AXIS_Y] = 0;
    }
    if (chosen.n_channels == 1) {
        Channel *only = &chosen.channels[0];
        only->former = (char)(only->letter == 'y' || only->letter == 'a' ? 0 : only->letter);
        only->limited = FALSE;
        only->letter = 'y';
        chosen.model = JITCV_MODEL_GRAY;
        chosen.as_yuv = FALSE;
    }
    *picture = chosen;
    builder->ordered = chosen.n_channels > 1;
    builder->outline->result.model_is_written = TRUE;
}

void build_channels(Builder *builder, const Step *step)
{
    g_autoptr(GArray) names = component_names_of(step->args[0]);
    choose_channels(builder, names, step->args[0]);
}

void build_rgb(Builder *builder, const Step *step)
{
    Picture *picture = &builder->picture;
    if (!builder_has_colour(builder, picture, step->syntax))
        return;
    const Picture rgb = colour_to_rgb(picture);
    *picture = picture_resized(&rgb, rgb.n_channels);
    for (guint c = 0; c < rgb.n_channels; c++)
        picture->channels[c] = *picture_find(&rgb, "rgba"[c]);
    builder->ordered = TRUE;
    builder->outline->result.model_is_written = TRUE;
}

void build_gray(Builder *builder, const Step *step)
{
    if (builder_has_colour(builder, &builder->picture, step->syntax))
        builder->picture = colour_to_gray(&builder->picture);
    builder->ordered = FALSE;
    builder->outline->result.model_is_written = TRUE;
}

void build_yuv(Builder *builder, const Step *step)
{
    Picture *picture = &builder->picture;
    if (!builder_has_colour(builder, picture, step->syntax))
        return;
    if (picture->model == JITCV_MODEL_RGB)
        *picture = colour_to_yuv(picture, picture->colorimetry, NULL);
    picture->as_yuv = TRUE;
}

void build_bitdepth(Builder *builder, const Step *step)
{
    static const char *const floats[] = {"f16", "f32", NULL};
    Picture *picture = &builder->picture;
    const gint as_float = choice_index(floats, step->args[0]);
    const Real bits = as_float >= 0 ? 0 : step_argument(builder, 0)->value;
    if (as_float < 0 && !(bits >= 8 && bits <= 16 && bits == rintl(bits))) {
        builder_fail(builder, JITCV_ERROR_SYNTAX, step->args[0],
                     "bitdepth takes 8 to 16 bits, f16 or f32");
        return;
    }
    const guint depth = (guint)bits;
    const JitcvType whole = depth > 8 ? JITCV_U16 : JITCV_U8;
    const JitcvType type = as_float < 0 ? whole : as_float ? JITCV_F32 : JITCV_F16;
    if (as_float >= 0)
        *picture = colour_for_step(picture);
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        const Node *value = channel_rescaled(picture, channel, depth);
        channel->value = depth ? saturate(builder->graph, value, 0, (1U << depth) - 1)
                               : cast_to(builder->graph, value, type);
        channel->limited = channel->limited && depth;
        channel->sample = TRUE;
    }
    if (picture->model == JITCV_MODEL_YUV)
        picture->colorimetry.full_range = !picture_find(picture, 'y')->limited;
    picture->type = type;
    picture->depth = depth;
}

void build_tensor(Builder *builder, const Step *step G_GNUC_UNUSED)
{
    Picture *picture = &builder->picture;
    *picture = colour_for_step(picture);
    builder->planar = step_choice(builder, 0) == 1;
    if (builder->planar)
        picture_settle(picture);
    guint kept = 0;
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel channel = picture->channels[c];
        channel.value =
            picture_regrid(picture, channel.value, channel.shift, full_resolution, FALSE);
        channel.shift[AXIS_X] = channel.shift[AXIS_Y] = 0;
        if (channel.pictorial)
            picture->channels[kept++] = channel;
    }
    picture->n_channels = kept;
    picture->model = picture_find_model(picture);
    builder->ordered = TRUE;
    builder->outline->result.tensor = TRUE;
}

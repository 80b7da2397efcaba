/* Warnings for chains that are legal but, by their ranges, almost surely not what was meant. */
#include "library/builder.h"

/* Whether every picture component lies within 0..top, without all being constant. */
static gboolean stays_within(const Picture *picture, Real top)
{
    gboolean varies = FALSE;
    for (guint c = 0; c < picture->n_channels; c++) {
        const Channel *channel = &picture->channels[c];
        const Range range = channel->value->range;
        if (channel->pictorial && (range.hi > top * 1.001L || range.hi <= 0))
            return FALSE;
        varies |= channel->pictorial && !node_is_constant(channel->value);
    }
    return varies;
}

void warn_if_unit_scaled(Builder *builder)
{
    if (builder->picture.depth < 8 || !stays_within(&builder->picture, 1))
        return;
    g_autofree char *message =
        g_strdup_printf("%s takes white to be the format's own, but values are within 0..1 here; "
                        "use bitdepth(f32) instead of scaling them down",
                        builder->step->kernel->info.name);
    builder_warn(builder, message);
}

void warn_about_result(Builder *builder)
{
    const Picture *picture = &builder->picture;
    if (builder->outline->result.reduced || builder->holds_indices ||
        type_is_float(picture->type) || picture->type == JITCV_U1)
        return;
    if (stays_within(picture, 1))
        builder_warn(builder,
                     "the result is stored as integers but lies within 0..1, so it will look "
                     "black; add scale(peak), or cast(f32) to keep the fractions");
    else if (picture->type == JITCV_U16 && builder->outline->signature.inputs[0].depth > 8 &&
             stays_within(picture, 255))
        builder_warn(builder,
                     "the video is deeper than 8 bits but the result lies within 0..255, so "
                     "it will look dark; use peak instead of 255");
}

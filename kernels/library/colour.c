#include "library/colour.h"

#include "graph/arithmetic.h"

/* A YUV conversion rounds what it reads and what it gives, unless values run from 0 to 1. */
static const Node *to_sample(const Picture *picture, const Node *node, gboolean converted)
{
    if (picture->depth == 0)
        return node;
    const Tolerance loose = picture->depth > 8 ? TOLERANCE_DEEP_YUV : TOLERANCE_YUV;
    return saturate_within(picture->graph, node, 0,
                           channel_levels(&(Channel){0}, picture->depth).peak,
                           converted ? loose : TOLERANCE_USUAL);
}

/* The picture with its colours replaced. Alpha follows them. */
static Picture with_colours(const Picture *picture, const char *letters, const Node *const *values)
{
    const Channel *alpha = picture_find(picture, 'a');
    Picture result = picture_resized(picture, alpha ? 4 : 3);
    const gboolean yuv = letters[0] == 'y';
    for (guint c = 0; c < 3; c++)
        result.channels[c] = (Channel){.value = values[c],
                                       .letter = letters[c],
                                       .number = -1,
                                       .pictorial = !yuv || c == 0,
                                       .sample = TRUE};
    if (alpha) {
        result.channels[3] = *alpha;
        result.channels[3].pictorial = FALSE;
    }
    result.model = yuv ? JITCV_MODEL_YUV : JITCV_MODEL_RGB;
    result.as_yuv = result.as_yuv && yuv;
    return result;
}

/* A component of YUV at full resolution, stretched to the full range, with chroma about zero. */
static const Node *expand(const Picture *picture, char letter)
{
    const Channel *channel = picture_find(picture, letter);
    const Levels levels = channel_levels(channel, picture->depth);
    const Node *sample = picture_regrid(picture, to_sample(picture, channel->value, FALSE),
                                        channel->shift, full_resolution, FALSE);
    const Real zero = channel_is_chroma(channel) ? levels.mid : levels.black;
    return scale_by(picture->graph, offset_by(picture->graph, sample, -zero),
                    levels.peak / (levels.white - levels.black));
}

static const Node *weigh(Graph *graph, const Node *const values[3], Real first, Real second,
                         Real third)
{
    return add(graph,
               add(graph, scale_by(graph, values[0], first), scale_by(graph, values[1], second)),
               scale_by(graph, values[2], third));
}

Picture colour_to_rgb(const Picture *picture)
{
    Graph *graph = picture->graph;
    if (picture->model == JITCV_MODEL_RGB)
        return *picture;
    if (picture->model == JITCV_MODEL_GRAY) {
        const Channel *gray = picture_find(picture, 'y');
        const Node *y = colour_to_gray(picture).channels[0].value;
        Picture result = with_colours(picture, "rgb", (const Node *[]){y, y, y});
        for (guint c = 0; c < 3; c++)
            result.channels[c].sample = gray->sample;
        return result;
    }
    const Real kr = picture->colorimetry.kr;
    const Real kb = picture->colorimetry.kb;
    const Real kg = 1 - kr - kb;
    const Node *y = expand(picture, 'y');
    const Node *u = scale_by(graph, expand(picture, 'u'), 2 * (1 - kb));
    const Node *v = scale_by(graph, expand(picture, 'v'), 2 * (1 - kr));
    /* Chroma's part comes first, so that the pixels which share it also share that sum. */
    const Node *colours[] = {
        v, add(graph, scale_by(graph, u, -kb / kg), scale_by(graph, v, -kr / kg)), u};
    for (guint c = 0; c < 3; c++)
        colours[c] = to_sample(picture, add(graph, colours[c], y), TRUE);
    return with_colours(picture, "rgb", colours);
}

Picture colour_to_gray(const Picture *picture)
{
    Channel gray = {.letter = 'y', .number = -1, .pictorial = TRUE, .sample = TRUE};
    const Channel *luma = picture_find(picture, 'y');
    if (picture->model == JITCV_MODEL_RGB) {
        Picture settled = *picture;
        picture_settle(&settled);
        const Node *rgb[] = {picture_find(&settled, 'r')->value, picture_find(&settled, 'g')->value,
                             picture_find(&settled, 'b')->value};
        const gboolean is_gray = rgb[0] == rgb[1] && rgb[1] == rgb[2];
        gray.value = is_gray ? rgb[0] : weigh(picture->graph, rgb, 0.299L, 0.587L, 0.114L);
        gray.sample = FALSE;
    } else if (picture->model == JITCV_MODEL_YUV || luma->limited) {
        gray.value = to_sample(picture, expand(picture, 'y'), TRUE);
    } else {
        gray = *luma;
    }
    Picture result = picture_resized(picture, 1);
    result.channels[0] = gray;
    result.model = JITCV_MODEL_GRAY;
    result.as_yuv = FALSE;
    return result;
}

static Picture rgb_to_yuv(const Picture *picture, Colorimetry colorimetry, const guint shift[2])
{
    Graph *graph = picture->graph;
    const Node *rgb[3];
    const Node *means[3];
    for (guint c = 0; c < 3; c++) {
        rgb[c] = to_sample(picture, picture_find(picture, "rgb"[c])->value, FALSE);
        if (shift[AXIS_X] + shift[AXIS_Y] > 0 && node_is_dear(rgb[c]))
            rgb[c] = keep(graph, rgb[c], picture->grid);
        means[c] = picture_regrid(picture, rgb[c], full_resolution, shift, TRUE);
    }
    const Real kr = colorimetry.kr;
    const Real kb = colorimetry.kb;
    const Real kg = 1 - kr - kb;
    const gboolean is_gray = rgb[0] == rgb[1] && rgb[1] == rgb[2];
    const Node *zero = constant(graph, 0);
    const Node *yuv[] = {
        is_gray ? rgb[0] : weigh(graph, rgb, kr, kg, kb),
        is_gray ? zero : weigh(graph, means, kr / (2 * kb - 2), kg / (2 * kb - 2), 0.5L),
        is_gray ? zero : weigh(graph, means, 0.5L, kg / (2 * kr - 2), kb / (2 * kr - 2))};
    Picture result = with_colours(picture, "yuv", yuv);
    result.colorimetry = colorimetry;
    for (guint c = 0; c < 3; c++) {
        Channel *channel = &result.channels[c];
        channel->limited = !colorimetry.full_range && picture->depth >= 8;
        const Levels levels = channel_levels(channel, picture->depth);
        const Node *scaled = scale_by(graph, yuv[c], (levels.white - levels.black) / levels.peak);
        channel->value =
            to_sample(picture, offset_by(graph, scaled, c ? levels.mid : levels.black), TRUE);
        channel->shift[AXIS_X] = c ? shift[AXIS_X] : 0;
        channel->shift[AXIS_Y] = c ? shift[AXIS_Y] : 0;
    }
    return result;
}

Picture colour_to_yuv(const Picture *picture, Colorimetry colorimetry, const guint shift[2])
{
    const Colorimetry *own = &picture->colorimetry;
    if (picture->model != JITCV_MODEL_YUV || own->kr != colorimetry.kr ||
        own->kb != colorimetry.kb ||
        picture_find(picture, 'y')->limited != (!colorimetry.full_range && picture->depth >= 8)) {
        const Picture rgb = colour_to_rgb(picture);
        return rgb_to_yuv(&rgb, colorimetry, shift ? shift : full_resolution);
    }
    Picture result = picture_resized(picture, picture->n_channels);
    for (guint c = 0; shift && c < result.n_channels; c++) {
        Channel *channel = &result.channels[c];
        if (channel_is_chroma(channel)) {
            channel->value = picture_regrid(picture, channel->value, channel->shift, shift, TRUE);
            channel->shift[AXIS_X] = shift[AXIS_X];
            channel->shift[AXIS_Y] = shift[AXIS_Y];
        }
    }
    return result;
}

Picture colour_like(const Picture *picture, const Picture *other)
{
    if (other->model == JITCV_MODEL_GRAY) {
        Picture gray = colour_to_gray(picture);
        if (!picture_find(other, 'y')->limited)
            return gray;
    } else if (other->model != JITCV_MODEL_YUV) {
        return colour_to_rgb(picture);
    }
    Colorimetry colorimetry = other->colorimetry;
    colorimetry.full_range = !picture_find(other, 'y')->limited;
    const Channel *chroma = picture_find(other, 'u');
    return colour_to_yuv(picture, colorimetry, chroma ? chroma->shift : NULL);
}

Picture colour_for_step(const Picture *picture)
{
    return picture->model == JITCV_MODEL_YUV && !picture->as_yuv ? colour_to_rgb(picture)
                                                                 : *picture;
}

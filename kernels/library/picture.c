#include "library/picture.h"

#include "graph/arithmetic.h"
#include "graph/layout.h"

#include <math.h>
#include <string.h>

const guint full_resolution[2] = {0, 0};

static const Node *decode(Graph *graph, const JitcvLayout *layout, const Node *word)
{
    WordFormat format = {type_bits(layout->type), 0, FALSE};
    if (layout->model != JITCV_MODEL_PLAIN)
        format = (WordFormat){layout->depth, layout->shift,
                              layout->type == JITCV_U16 && layout->big_endian};
    if (!format.swapped && format.depth == 8 * jitcv_type_size(layout->type))
        return word;
    return unary_with(graph, OP_DECODE, word_format(format), word);
}

void picture_label(Picture *picture, gboolean bgr)
{
    const guint n = picture->n_channels;
    const char *letters = n == 1 ? "y" : n == 3 || n == 4 ? (bgr ? "bgra" : "rgba") : NULL;
    for (guint c = 0; c < n; c++)
        picture->channels[c].letter = (char)(letters ? letters[c] : 0);
    picture->model = picture_find_model(picture);
}

Picture picture_read(Graph *graph, const JitcvLayout *layout, guint input, Grid grid)
{
    const gboolean plain = layout->model == JITCV_MODEL_PLAIN;
    const gboolean yuv = layout->model == JITCV_MODEL_YUV;
    const JitcvType type = layout->type;
    Picture picture = {graph, .grid = grid, .type = type, .colorimetry = {TRUE, 0.299, 0.114}};
    picture = picture_resized(&picture, layout->channels);
    if (!type_is_float(type))
        picture.depth = plain ? type_bits(type) - (type_is_signed(type) ? 1 : 0) : layout->depth;
    for (guint c = 0; c < layout->channels; c++) {
        const Node *word = read_input(graph, input, c, type == JITCV_U1 ? JITCV_U8 : type);
        picture.channels[c] = (Channel){.value = decode(graph, layout, word),
                                        .shift = {yuv ? layout->components[c].x_shift : 0,
                                                  yuv ? layout->components[c].y_shift : 0},
                                        .letter = (char)(yuv ? "yuva"[c] : 0),
                                        .number = plain ? (gint)c : -1,
                                        .pictorial = plain || c < (yuv ? 1 : 3),
                                        .limited = yuv && c < 3 && !layout->full_range,
                                        .sample = TRUE};
    }
    if (!plain && layout->interlaced) {
        const Node *progressive =
            variable(graph, VARIABLE_PROGRESSIVE, (Range){0, (1 << JITCV_MAX_INPUTS) - 1, FALSE},
                     KIND_INTEGER);
        picture.woven = binary(graph, OP_EQUAL,
                               binary(graph, OP_BIT_AND, progressive, constant(graph, 1U << input)),
                               constant(graph, 0));
    }
    if (yuv) {
        picture.model = JITCV_MODEL_YUV;
        picture.colorimetry = (Colorimetry){layout->full_range != 0, layout->kr, layout->kb};
    } else {
        picture_label(&picture, plain && layout->bgr);
    }
    return picture;
}

Picture picture_resized(const Picture *picture, guint n_channels)
{
    Picture copy = *picture;
    copy.channels = graph_allocate(picture->graph, n_channels * sizeof(Channel));
    copy.n_channels = n_channels;
    for (guint c = 0; c < MIN(n_channels, picture->n_channels); c++)
        copy.channels[c] = picture->channels[c];
    return copy;
}

Channel *picture_find(const Picture *picture, char letter)
{
    for (guint c = 0; c < picture->n_channels; c++)
        if (picture->channels[c].letter == letter || picture->channels[c].former == letter)
            return &picture->channels[c];
    return NULL;
}

Channel *picture_find_number(const Picture *picture, gint number)
{
    const guint place = (guint)number;
    const gboolean inside = place < picture->n_channels;
    if (inside && picture->channels[place].number == number)
        return &picture->channels[place];
    for (guint c = 0; c < picture->n_channels; c++)
        if (picture->channels[c].number == number)
            return &picture->channels[c];
    return inside && picture->channels[place].number < 0 ? &picture->channels[place] : NULL;
}

JitcvModel picture_find_model(const Picture *picture)
{
    static const struct {
        const char *letters;
        JitcvModel model;
    } models[] = {{"y", JITCV_MODEL_GRAY}, {"rgb", JITCV_MODEL_RGB}, {"yuv", JITCV_MODEL_YUV}};
    const guint colours = picture->n_channels - (picture_find(picture, 'a') ? 1 : 0);
    for (guint m = 0; m < G_N_ELEMENTS(models); m++) {
        const char *letter = models[m].letters;
        while (*letter && picture_find(picture, *letter))
            letter++;
        if (!*letter && strlen(models[m].letters) == colours)
            return models[m].model;
    }
    return JITCV_MODEL_PLAIN;
}

Channel *picture_ensure_alpha(Picture *picture)
{
    if (!picture_find(picture, 'a')) {
        Channel alpha = {.letter = 'a', .number = -1, .sample = TRUE};
        alpha.value = constant(picture->graph, channel_levels(&alpha, picture->depth).peak);
        *picture = picture_resized(picture, picture->n_channels + 1);
        picture->channels[picture->n_channels - 1] = alpha;
    }
    return picture_find(picture, 'a');
}

static Grid shrunk_grid(const Picture *picture, const guint shift[2])
{
    return (Grid){{shrink_size(picture->graph, picture->grid.size[AXIS_X], shift[AXIS_X]),
                   shrink_size(picture->graph, picture->grid.size[AXIS_Y], shift[AXIS_Y])}};
}

Grid channel_grid(const Picture *picture, const Channel *channel)
{
    return shrunk_grid(picture, channel->shift);
}

/* A group that the edge cuts short repeats its last sample. That leaves the mean of two right, but
 * a larger group must leave the repeats out. */
static const Node *mean_down(Graph *graph, const Node *node, Grid grid, Axis axis, guint shift,
                             const Node **count)
{
    const Node *size = grid.size[axis];
    const Node *zero = constant(graph, 0);
    const Node *start =
        remap(graph, read_position(graph, axis, size), grid, axis, map_down(shift, 0, size));
    const Node *members = constant(graph, 1U << shift);
    if (shift > 1)
        members = limit(graph, subtract(graph, size, start), constant(graph, 1), members);
    const Node *sum = zero;
    for (guint phase = 0; phase < 1U << shift; phase++)
        sum = add(graph, sum,
                  choose(graph, binary(graph, OP_LESS, constant(graph, phase), members),
                         remap(graph, node, grid, axis, map_down(shift, phase, size)), zero));
    *count = multiply(graph, *count, members);
    return sum;
}

const Node *picture_regrid(const Picture *picture, const Node *node, const guint from[2],
                           const guint to[2], gboolean mean)
{
    Graph *graph = picture->graph;
    const Node *count = constant(graph, 1);
    guint at[2] = {from[AXIS_X], from[AXIS_Y]};
    for (Axis axis = AXIS_X; axis <= AXIS_Y && !node_is_uniform(node); axis++) {
        const Grid grid = shrunk_grid(picture, at);
        const gint finer = (gint)from[axis] - (gint)to[axis];
        at[axis] = to[axis];
        const Grid fine = finer >= 0 ? shrunk_grid(picture, at) : grid;
        const Map weave = map_weave(graph, (guint)ABS(finer), finer >= 0, fine.size[axis],
                                    axis == AXIS_Y ? picture->woven : NULL);
        if (finer >= 0)
            node = remap(graph, node, grid, axis, (Map){.kind = MAP_UP, .a = finer});
        node = remap(graph, node, fine, axis, weave);
        if (finer < 0)
            node =
                mean ? mean_down(graph, node, grid, axis, (guint)-finer, &count)
                     : remap(graph, node, grid, axis, map_down((guint)-finer, 0, grid.size[axis]));
    }
    return ratio(graph, node, count);
}

void picture_settle(Picture *picture)
{
    *picture = picture_resized(picture, picture->n_channels);
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        if (channel->value->traits & TRAIT_WINDOW)
            channel->value = keep(picture->graph, channel->value, channel_grid(picture, channel));
    }
}

Levels channel_levels(const Channel *channel, guint depth)
{
    if (depth == 0)
        return (Levels){0, 1, 0.5L, 1};
    const Real mid = ldexpl(1, (int)depth - 1);
    const Real peak = 2 * mid - 1;
    if (!channel->limited)
        return (Levels){0, peak, mid, peak};
    return (Levels){16 * mid / 128, (channel_is_chroma(channel) ? 240 : 235) * mid / 128, mid,
                    peak};
}

const Node *channel_rescaled(const Picture *picture, const Channel *channel, guint depth)
{
    Graph *graph = picture->graph;
    const Levels from = channel_levels(channel, picture->depth);
    const Levels to = channel_levels(channel, depth);
    if (picture->depth == depth)
        return channel->value;
    if (channel->limited && depth != 0)
        return scale_by(graph, channel->value, to.mid / from.mid);
    const gboolean chroma = channel_is_chroma(channel);
    const Node *centred = offset_by(graph, channel->value, chroma ? -from.mid : -from.black);
    return offset_by(graph, scale_by(graph, centred, to.peak / (from.white - from.black)),
                     chroma ? to.mid : 0);
}

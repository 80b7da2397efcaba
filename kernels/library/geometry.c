/* Kernels that move and resize the picture. Each plane keeps its own resolution. */
#include "library/expression.h"
#include "library/kernels.h"

/* Products of two sides then fit 64 bits with room to spare. */
enum {
    MOST_RESIZED_SIDE = (1 << 30) - 1
};

/* Reads the arguments at `first` and after it as a width and a height. */
static Grid read_size(Builder *builder, const Step *step, guint first)
{
    Graph *graph = builder->graph;
    const Node *holds = constant(graph, 1);
    const Node *wanted[3] = {NULL};
    Grid grid;
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        wanted[axis] = unary(graph, OP_ROUND, step_argument(builder, first + axis));
        grid.size[axis] = saturate(graph, wanted[axis], 1, MOST_RESIZED_SIDE);
        if (grid.size[axis] != wanted[axis])
            holds = binary(graph, OP_MIN, holds,
                           binary(graph, OP_EQUAL, grid.size[axis], wanted[axis]));
    }
    builder_require(builder, holds, step->syntax,
                    "the size is {}x{}, but each side must be from 1 to 1,073,741,823", wanted);
    return grid;
}

/* Records that the edge at p moves to p * scale + offset. */
static void place(Builder *builder, Axis axis, const Node *scale, const Node *offset)
{
    Graph *graph = builder->graph;
    const Node **placement = builder->outline->placement;
    placement[PLACEMENT_SCALE + axis] = multiply(graph, placement[PLACEMENT_SCALE + axis], scale);
    placement[PLACEMENT_OFFSET + axis] =
        add(graph, multiply(graph, placement[PLACEMENT_OFFSET + axis], scale), offset);
    builder->reduced_axes = 0;
}

static const Node *is_multiple(Graph *graph, const Node *node, guint power_of_two)
{
    return binary(graph, OP_EQUAL,
                  binary(graph, OP_BIT_AND, node, constant(graph, power_of_two - 1)),
                  constant(graph, 0));
}

static void keep_fields_if(Picture *picture, const Node *condition)
{
    if (picture->woven)
        picture->woven = binary(picture->graph, OP_MIN, picture->woven, condition);
}

void build_crop(Builder *builder, const Step *step)
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    const Grid window = read_size(builder, step, 2);
    const Node *zero = constant(graph, 0);
    const Node *holds = constant(graph, 1);
    const Node *corner[2];
    const Node *shown[2];
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const Node *room = subtract(graph, picture->grid.size[axis], window.size[axis]);
        const Node *wanted = unary(graph, OP_ROUND, step_argument(builder, axis));
        const gboolean moves = (wanted->traits & TRAIT_FRAME) != 0;
        corner[axis] = saturate(graph, wanted, 0, LARGEST_SIDE);
        if (moves)
            corner[axis] = binary(graph, OP_MIN, corner[axis], binary(graph, OP_MAX, room, zero));
        shown[axis] = moves ? zero : wanted;
        holds = binary(graph, OP_MIN, holds, binary(graph, OP_LESS_EQUAL, shown[axis], room));
        place(builder, axis, constant(graph, 1), scale_by(graph, corner[axis], -1));
    }
    /* On its own, because this is known before any picture's size is. */
    builder_require(
        builder,
        binary(graph, OP_LESS_EQUAL, zero, binary(graph, OP_MIN, shown[AXIS_X], shown[AXIS_Y])),
        step->syntax, "the crop starts at {},{}, which is outside the picture",
        (const Node *[]){shown[AXIS_X], shown[AXIS_Y], NULL});
    builder_require(builder, holds, step->syntax,
                    "the crop of {}x{} at {},{} is outside the picture, which is {}x{}",
                    (const Node *[]){window.size[AXIS_X], window.size[AXIS_Y], shown[AXIS_X],
                                     shown[AXIS_Y], picture->grid.size[AXIS_X],
                                     picture->grid.size[AXIS_Y], NULL});
    keep_fields_if(picture, is_multiple(graph, corner[AXIS_Y], 2));
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        const Grid grid = channel_grid(picture, channel);
        for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
            const Node *start =
                unary_with(graph, OP_SHIFT_RIGHT, (gint)channel->shift[axis], corner[axis]);
            /* Chroma must start in the first field, as luma does. */
            if (axis == AXIS_Y && picture->woven && channel->shift[axis]) {
                const Node *late = binary(graph, OP_BIT_AND, start, picture->woven);
                start = saturate(graph, subtract(graph, start, late), 0, start->range.hi);
            }
            channel->value =
                remap(graph, channel->value, grid, axis, (Map){MAP_OFFSET, .node = start});
        }
    }
    picture->grid = window;
}

/* Where a channel's samples cover `inner` pixels from `corner` on. */
static Resampling covering(Graph *graph, const Channel *channel, Axis axis, const Node *corner,
                           const Node *inner)
{
    const guint shift = channel->shift[axis];
    const Node *start = unary_with(graph, OP_SHIFT_RIGHT, (gint)shift, corner);
    const Node *end = shrink_size(graph, add(graph, corner, inner), shift);
    return (Resampling){.to = subtract(graph, end, start), .start = start};
}

/* Resizes the picture to `inner` at `corner` of `outer`, repeating its edges beyond. */
static void resize_into(Builder *builder, Method method, Grid outer, Grid inner,
                        const Node *const corner[2])
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    /* Picking columns first skips unread pixels; summing rows first keeps long sums in vectors. */
    const Axis first = method <= METHOD_LINEAR ? AXIS_X : AXIS_Y;
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        Grid grid = channel_grid(picture, channel);
        for (guint turn = 0; turn < 2; turn++) {
            const Axis axis = first ^ turn;
            Resampling how = covering(graph, channel, axis, corner[axis], inner.size[axis]);
            how.method = method;
            how.from = grid.size[axis];
            channel->value = resample(graph, channel->value, grid, axis, how);
            grid.size[axis] = shrink_size(graph, outer.size[axis], channel->shift[axis]);
        }
        channel->sample = channel->sample && method == METHOD_NEAREST;
    }
    keep_fields_if(picture,
                   binary(graph, OP_EQUAL, inner.size[AXIS_Y], picture->grid.size[AXIS_Y]));
    keep_fields_if(picture, is_multiple(graph, corner[AXIS_Y], 4));
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++)
        place(builder, axis, ratio(graph, inner.size[axis], picture->grid.size[axis]),
              corner[axis]);
    picture->grid = outer;
}

void build_resize(Builder *builder, const Step *step)
{
    Graph *graph = builder->graph;
    const Grid from = builder->picture.grid;
    const Grid to = read_size(builder, step, 0);
    const Node *zero = constant(graph, 0);
    const Node **aspect = &builder->outline->placement[PLACEMENT_ASPECT];
    *aspect = multiply(graph, *aspect,
                       ratio(graph, multiply(graph, from.size[AXIS_X], to.size[AXIS_Y]),
                             multiply(graph, from.size[AXIS_Y], to.size[AXIS_X])));
    if (!grids_equal(from, to))
        resize_into(builder, (Method)step_choice(builder, 2), to, to, (const Node *[]){zero, zero});
}

/* A picture of the fill colour, in the model and levels of the real one. */
static Picture fill_picture(Builder *builder, const Syntax *fill)
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    const gboolean is_list = fill->kind == SYNTAX_LIST;
    if (is_list && fill->children->len != 3)
        builder_fail(builder, JITCV_ERROR_SYNTAX, fill, "fill is a gray level or a list [r, g, b]");
    const guint n =
        is_list && fill->children->len == 3 && builder_has_colour(builder, picture, fill) ? 3 : 1;
    if (n == 3 && picture->model == JITCV_MODEL_GRAY)
        *picture = colour_to_rgb(picture);
    Picture colour = picture_resized(picture, n);
    for (guint c = 0; c < n; c++) {
        const Node *level = builder->error
                                ? constant(graph, 0)
                                : expression_as(builder, n == 3 ? syntax_child(fill, c) : fill,
                                                JITCV_ARGUMENT_PER_FRAME);
        const Real peak = channel_levels(&(Channel){0}, picture->depth).peak;
        colour.channels[c] = (Channel){scale_by(graph, level, peak / 255), .number = -1};
    }
    picture_label(&colour, FALSE);
    return picture->model == JITCV_MODEL_PLAIN ? colour : colour_like(&colour, picture);
}

void build_letterbox(Builder *builder, const Step *step)
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    const Grid from = picture->grid;
    const Grid outer = read_size(builder, step, 0);
    warn_if_unit_scaled(builder);
    Picture fill = fill_picture(builder, step->args[2]);
    picture_ensure_alpha(&fill);

    const Node *scale = binary(graph, OP_MIN, ratio(graph, outer.size[AXIS_X], from.size[AXIS_X]),
                               ratio(graph, outer.size[AXIS_Y], from.size[AXIS_Y]));
    const Node *corner[2];
    Grid inner;
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const Real most = outer.size[axis]->range.hi;
        inner.size[axis] = saturate(graph, multiply(graph, from.size[axis], scale), 1, most);
        corner[axis] = unary_with(
            graph, OP_SHIFT_RIGHT, 1,
            saturate(graph, subtract(graph, outer.size[axis], inner.size[axis]), 0, most));
    }
    builder_measure(builder, "letterbox-scale", scale);
    builder_measure(builder, "letterbox-x", corner[AXIS_X]);
    builder_measure(builder, "letterbox-y", corner[AXIS_Y]);
    resize_into(builder, (Method)step_choice(builder, 3), outer, inner, corner);

    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        const Grid grid = channel_grid(picture, channel);
        const Node *inside = constant(graph, 1);
        for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
            const Resampling part = covering(graph, channel, axis, corner[axis], inner.size[axis]);
            const Node *at = read_position(graph, axis, grid.size[axis]);
            const Node *end = saturate(graph, add(graph, part.start, part.to), 0, at->range.hi + 1);
            inside = binary(graph, OP_MIN, inside,
                            binary(graph, OP_MIN, binary(graph, OP_LESS_EQUAL, part.start, at),
                                   binary(graph, OP_LESS, at, end)));
        }
        const Channel *colour = channel->letter ? picture_find(&fill, channel->letter) : NULL;
        channel->value =
            choose(graph, inside, channel->value, (colour ? colour : fill.channels)->value);
    }
}

/* Kernels that read a window around each sample. */
#include "graph/range.h"
#include "library/expression.h"
#include "library/filters.h"
#include "library/kernels.h"

#include <math.h>

typedef struct {
    gint size[2];
    const Node **weights;
    Op op;
    gint axis;
    Real gain; /* the most that the filter's integer form multiplies a range by */
} Window;

typedef const Node *(*Filter)(Graph *graph, const Node *node, Grid grid, const Window *window);

static gint check_size(Builder *builder, Real size, const Syntax *at)
{
    if (size > MOST_WINDOW)
        builder_fail(builder, JITCV_ERROR_LIMIT, at, "a window is limited to 63x63");
    else if (size != rintl(size) || size < 1)
        builder_fail(builder, JITCV_ERROR_SYNTAX, at,
                     "a window's size is a whole number from 1 up");
    else if (fmodl(size, 2) == 0)
        builder_fail(builder, JITCV_ERROR_SYNTAX, at,
                     "a window's size must be odd, so that it has a centre, but %d is even",
                     (gint)size);
    else
        return (gint)size;
    return 1;
}

static Window square_window(Builder *builder, const Step *step)
{
    const gint size = check_size(builder, step_argument(builder, 0)->value, step->args[0]);
    return (Window){{size, size}, .op = step->kernel->op, .gain = 1};
}

/* Every filter here commutes with a positive factor. Lifting out the one that the last filter left
 * keeps this one in 16-bit integers. */
static const Node *filter_scaled(Graph *graph, const Node *node, Grid grid, Filter filter,
                                 const Window *window)
{
    const Node *whole = node->args[0];
    const Node *factor = node->args[1];
    if (node->op == OP_MULTIPLY && whole->traits & TRAIT_WINDOW && node_is_integer(whole) &&
        node_is_constant(factor) && factor->value > 0 &&
        range_magnitude(whole->range) * window->gain <= G_MAXUINT16)
        return multiply(graph, filter(graph, whole, grid, window), factor);
    return filter(graph, node, grid, window);
}

static void filter_picture(Builder *builder, const Step *step, Filter filter, const Window *window)
{
    Picture *picture = &builder->picture;
    const gboolean mixing = step->kernel->info.mixing;
    g_autoptr(GPtrArray) targets =
        mixing ? builder_all_channels(builder) : builder_targets(builder, 0);
    builder_reach(builder, (guint)MAX(window->size[AXIS_X], window->size[AXIS_Y]) / 2,
                  step->syntax);
    FOR_EACH (Channel, channel, targets)
        if (!builder_is_full(builder))
            channel_write(channel,
                          filter_scaled(builder->graph, channel->value,
                                        channel_grid(picture, channel), filter, window),
                          mixing);
}

static const Node *apply_matrix(Graph *graph, const Node *node, Grid grid, const Window *window)
{
    return filter_matrix(graph, node, grid, window->weights, window->size[AXIS_X],
                         window->size[AXIS_Y]);
}

void build_convolve(Builder *builder, const Step *step)
{
    const Syntax *matrix = step->args[0];
    const GPtrArray *rows = matrix->children;
    if (matrix->kind != SYNTAX_LIST || rows->len == 0 ||
        syntax_child(matrix, 0)->kind != SYNTAX_LIST) {
        builder_fail(builder, JITCV_ERROR_SYNTAX, matrix,
                     "convolve takes a list of rows, as in convolve([[1, 2, 1]], 4)");
        return;
    }
    const guint width = syntax_child(matrix, 0)->children->len;
    FOR_EACH (const Syntax, row, rows) {
        if (row->kind != SYNTAX_LIST || row->children->len != width) {
            builder_fail(builder, JITCV_ERROR_SYNTAX, row,
                         "the matrix is ragged: every row must be a list of %u, like the first",
                         width);
            return;
        }
    }
    Window window = {{check_size(builder, width, matrix), check_size(builder, rows->len, matrix)},
                     .gain = INFINITY};
    if (window.size[AXIS_X] != (gint)width || window.size[AXIS_Y] != (gint)rows->len)
        return;
    const Node *divisor = step_argument(builder, 1);
    if (node_is(divisor, 0))
        builder_fail(builder, JITCV_ERROR_SYNTAX, step->args[1], "the divisor cannot be zero");
    window.weights =
        graph_allocate(builder->graph, (gsize)width * rows->len * sizeof(const Node *));
    for (guint i = 0; i < width * rows->len; i++) {
        const Syntax *entry = syntax_child(rows->pdata[i / width], i % width);
        window.weights[i] =
            ratio(builder->graph, expression_as(builder, entry, JITCV_ARGUMENT_PER_FRAME), divisor);
    }
    filter_picture(builder, step, apply_matrix, &window);
}

static const Node *apply_box(Graph *graph, const Node *node, Grid grid, const Window *window)
{
    const gint size = window->size[AXIS_X];
    node = filter_box(graph, node, grid, window->op, size);
    return window->op == OP_ADD ? scale_by(graph, node, 1.0L / (size * size)) : node;
}

void build_box(Builder *builder, const Step *step)
{
    Window window = square_window(builder, step);
    if (window.op == OP_ADD)
        window.gain = window.size[AXIS_X] * window.size[AXIS_Y];
    filter_picture(builder, step, apply_box, &window);
}

static const Node *apply_gaussian(Graph *graph, const Node *node, Grid grid, const Window *window)
{
    const gint size = window->size[AXIS_X];
    return size == 1
               ? node
               : filter_separable(graph, node, grid, window->weights, size, window->weights, size);
}

static const Node **gaussian_weights(Graph *graph, gint size, const Node *sigma)
{
    /* OpenCV's fixed coefficients for small windows without a sigma, in 256ths from the centre. */
    static const gint fixed[][5] = {
        {256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
    const gint radius = size / 2;
    const Node *given = binary(graph, OP_LESS, constant(graph, 0), sigma);
    const Node *used = choose(graph, given, sigma, constant(graph, 0.3 * (radius - 1) + 0.8));
    const Node *falloff = ratio(graph, constant(graph, -0.5L), multiply(graph, used, used));
    const Node **weights = graph_allocate(graph, (gsize)size * sizeof(const Node *));
    const Node *total = constant(graph, 0);
    for (gint i = 0; i < size; i++) {
        const gint distance = ABS(i - radius);
        weights[i] = distance ? unary(graph, OP_EXP, scale_by(graph, falloff, distance * distance))
                              : constant(graph, 1);
        total = add(graph, total, weights[i]);
    }
    for (gint i = 0; i < size; i++) {
        weights[i] = ratio(graph, weights[i], total);
        if (radius < (gint)G_N_ELEMENTS(fixed))
            weights[i] = choose(graph, given, weights[i],
                                constant(graph, fixed[radius][ABS(i - radius)] / 256.0L));
    }
    return weights;
}

void build_gaussian(Builder *builder, const Step *step)
{
    Window window = square_window(builder, step);
    window.weights =
        gaussian_weights(builder->graph, window.size[AXIS_X], step_argument(builder, 1));
    window.gain = window.size[AXIS_X] == 3 ? 16 : INFINITY;
    filter_picture(builder, step, apply_gaussian, &window);
}

/* |a| + |b| is the greater of |a + b| and |a - b|. Those are twice the diagonal slopes, which are
 * made of sums of adjacent samples, and each such sum serves two pixels. */
static const Node *whole_magnitude(Graph *graph, const Node *at[3][3])
{
    const Node *across = subtract(graph, at[1][2], at[1][0]);
    const Node *sizes[2];
    for (gint row = 0; row <= 2; row += 2) {
        const Node *corners = subtract(graph, add(graph, at[row][1], at[row][2]),
                                       add(graph, at[2 - row][0], at[2 - row][1]));
        sizes[row / 2] = unary(graph, OP_ABS, add(graph, corners, across));
    }
    return scale_by(graph, binary(graph, OP_MAX, sizes[0], sizes[1]), 2);
}

static const Node *apply_sobel(Graph *graph, const Node *node, Grid grid, const Window *window)
{
    const Node *at[3][3];
    node = keep(graph, node, grid);
    for (gint i = 0; i < 9; i++)
        at[i / 3][i % 3] = neighbour(graph, node, grid, i % 3 - 1, i / 3 - 1, MAP_REFLECT);
    /* A sum of wider samples could be inexact where their difference is not. */
    if (window->axis > AXIS_Y && node_is_integer(node) && range_bits(node->range) <= 32)
        return whole_magnitude(graph, at);
    /* Both derivatives come from the same eight samples, and share the two diagonal differences. */
    const Node *falling = subtract(graph, at[2][2], at[0][0]);
    const Node *rising = subtract(graph, at[0][2], at[2][0]);
    const Node *slopes[] = {add(graph, add(graph, falling, rising),
                                scale_by(graph, subtract(graph, at[1][2], at[1][0]), 2)),
                            add(graph, subtract(graph, falling, rising),
                                scale_by(graph, subtract(graph, at[2][1], at[0][1]), 2))};
    if (window->axis <= AXIS_Y)
        return slopes[window->axis];
    return add(graph, unary(graph, OP_ABS, slopes[AXIS_X]), unary(graph, OP_ABS, slopes[AXIS_Y]));
}

void build_sobel(Builder *builder, const Step *step)
{
    filter_picture(builder, step, apply_sobel,
                   &(Window){{3, 3}, .axis = step_choice(builder, 0), .gain = 8});
}

static const Node *apply_sharpen(const Scope *scope, const Step *step)
{
    Graph *graph = scope->builder->graph;
    const Grid grid = channel_grid(scope->picture, scope->channel);
    const Node *v = keep_unless_stored(graph, scope->channel->value, grid);
    const Window window = {{3, 3}, gaussian_weights(graph, 3, constant(graph, 0))};
    const Node *detail = subtract(graph, v, apply_gaussian(graph, v, grid, &window));
    return add(graph, v, multiply(graph, detail, expression(scope, step->args[0])));
}

void build_sharpen(Builder *builder, const Step *step)
{
    builder_reach(builder, 1, step->syntax);
    map_channels(builder, step, 0, FALSE, apply_sharpen);
}

static const Node *apply_median(Graph *graph, const Node *node, Grid grid, const Window *window)
{
    return node_is_uniform(node) ? node : filter_median(graph, node, grid, window->size[AXIS_X]);
}

void build_median(Builder *builder, const Step *step)
{
    const Window window = square_window(builder, step);
    if (window.size[AXIS_X] == 3 || window.size[AXIS_X] == 5)
        filter_picture(builder, step, apply_median, &window);
    else
        builder_fail(builder, JITCV_ERROR_SYNTAX, step->args[0], "median takes a size of 3 or 5");
}

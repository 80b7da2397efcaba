#include "library/filters.h"

#include "graph/arithmetic.h"
#include "graph/range.h"

#include <math.h>

enum {
    MOST_UNROLLED_TAPS = 25,
    MOST_DIRECT_BOX = 7,
    MOST_UNIT_DIVISOR = 256
};

static const Node *unrolled_sum(Graph *graph, const Node *node, Grid grid,
                                const Node *const *weights, gint width, gint height)
{
    /* Taps whose weights are equal or opposite are added first, and share one product. */
    g_autoptr(GPtrArray) factors = g_ptr_array_new();
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    node = width > 1 ? keep(graph, node, grid) : keep_unless_stored(graph, node, grid);
    for (gint i = 0; i < width * height; i++) {
        const Node *weight = weights[i];
        if (node_is(weight, 0))
            continue;
        const Node *tap = neighbour(graph, node, grid, i % width - width / 2,
                                    i / width - height / 2, MAP_REFLECT);
        guint at = 0;
        if (g_ptr_array_find(factors, weight, &at)) {
            sums->pdata[at] = (gpointer)add(graph, sums->pdata[at], tap);
        } else if (g_ptr_array_find(factors, scale_by(graph, weight, -1), &at)) {
            const gboolean flip = node_is_constant(weight) && weight->value > 0;
            sums->pdata[at] = (gpointer)(flip ? subtract(graph, tap, sums->pdata[at])
                                              : subtract(graph, sums->pdata[at], tap));
            factors->pdata[at] = flip ? (gpointer)weight : factors->pdata[at];
        } else {
            g_ptr_array_add(factors, (gpointer)weight);
            g_ptr_array_add(sums, (gpointer)tap);
        }
    }
    const Node *total = constant(graph, 0);
    for (guint i = 0; i < sums->len; i++)
        total = add(graph, total, multiply(graph, sums->pdata[i], factors->pdata[i]));
    return total;
}

static const Node *weighted_sum(Graph *graph, const Node *node, Grid grid,
                                const Node *const *weights, gint width, gint height)
{
    gboolean whole = node_is_integer(node);
    Real bound = 0;
    gint taps = 0;
    for (gint i = 0; i < width * height; i++) {
        whole = whole && node_is_integer(weights[i]);
        bound += range_magnitude(weights[i]->range) * range_magnitude(node->range);
        taps += !node_is(weights[i], 0);
    }
    if (taps <= MOST_UNROLLED_TAPS || node_is_uniform(node) || (whole && bound > 0x1p53L))
        return unrolled_sum(graph, node, grid, weights, width, height);
    /* The loop works in floating point, which is exact for integers while they are small enough. */
    const gboolean wide =
        node->kind == KIND_F64 || node->traits & TRAIT_WIDE || (whole && bound > 0x1p24L);
    const Node *rows =
        width > 1 || wide ? cast_to(graph, node, wide ? JITCV_F64 : JITCV_F32) : node;
    const Node *sum = window_sum(graph, rows, grid, weights, width, height);
    return whole ? saturate(graph, sum, -bound, bound) : sum;
}

/* Rewrites constants as small whole multiples of one unit, where they are, and returns the unit. */
static Real extract_unit(Real *values, gint n)
{
    Real least = INFINITY;
    for (gint i = 0; i < n; i++)
        least = values[i] != 0 ? MIN(least, fabsl(values[i])) : least;
    for (gint divisor = 1; isfinite(least) && divisor <= MOST_UNIT_DIVISOR; divisor++) {
        const Real unit = least / divisor;
        gint whole = 0;
        while (whole < n && fabsl(values[whole] / unit) <= G_MAXINT16 &&
               fabsl(values[whole] / unit - rintl(values[whole] / unit)) < 1e-11L)
            whole++;
        for (gint i = 0; whole == n && i < n; i++)
            values[i] = rintl(values[i] / unit);
        if (whole == n)
            return unit;
    }
    return 1;
}

/* Like weighted_sum(), but in integers where it can, leaving a factor of `unit` to be applied. */
static const Node *scaled_sum(Graph *graph, const Node *node, Grid grid, const Node *const *weights,
                              gint width, gint height, Real *unit)
{
    const gint n = width * height;
    g_autofree Real *values = g_new0(Real, n);
    g_autofree const Node **whole = g_new(const Node *, n);
    for (gint i = 0; i < n; i++) {
        if (!node_is_constant(weights[i]) || !node_is_integer(node))
            return weighted_sum(graph, node, grid, weights, width, height);
        values[i] = weights[i]->value;
    }
    *unit *= extract_unit(values, n);
    for (gint i = 0; i < n; i++)
        whole[i] = constant(graph, values[i]);
    return weighted_sum(graph, node, grid, whole, width, height);
}

const Node *filter_separable(Graph *graph, const Node *node, Grid grid, const Node *const *row,
                             gint width, const Node *const *column, gint height)
{
    /* Columns go first, since they need no border and so can read the frame itself. */
    Real unit = 1;
    node = scaled_sum(graph, node, grid, column, 1, height, &unit);
    node = scaled_sum(graph, node, grid, row, width, 1, &unit);
    return scale_by(graph, node, unit);
}

/* Whether a constant matrix is a column times a row. Integer matrices get integer factors. */
static gboolean factorise(Graph *graph, const Node *const *weights, gint width, gint height,
                          const Node **row, const Node **column)
{
    gint pivot = 0;
    for (gint i = 0; i < width * height; i++) {
        if (!node_is_constant(weights[i]) || !isfinite(weights[i]->value))
            return FALSE;
        pivot = fabsl(weights[i]->value) > fabsl(weights[pivot]->value) ? i : pivot;
    }
    Real across[MOST_WINDOW] = {0};
    for (gint x = 0; x < width; x++)
        across[x] = weights[pivot - pivot % width + x]->value;
    extract_unit(across, width);
    for (gint i = 0; i < width * height; i++) {
        const Real down = weights[i - i % width + pivot % width]->value / across[pivot % width];
        if (!(fabsl(down * across[i % width] - weights[i]->value) <=
              1e-12L * fabsl(weights[i]->value)))
            return FALSE;
        row[i % width] = constant(graph, across[i % width]);
        column[i / width] = constant(graph, down);
    }
    return TRUE;
}

const Node *filter_matrix(Graph *graph, const Node *node, Grid grid, const Node *const *weights,
                          gint width, gint height)
{
    const Node *row[MOST_WINDOW];
    const Node *column[MOST_WINDOW];
    if (MIN(width, height) > 1 && factorise(graph, weights, width, height, row, column))
        return filter_separable(graph, node, grid, row, width, column, height);
    Real unit = 1;
    node = scaled_sum(graph, node, grid, weights, width, height, &unit);
    return scale_by(graph, node, unit);
}

static const Node *along(Graph *graph, const Node *node, Grid grid, Axis axis, gint offset,
                         MapKind border)
{
    return neighbour(graph, node, grid, axis == AXIS_X ? offset : 0, axis == AXIS_Y ? offset : 0,
                     border);
}

/* `count` taps that are `spacing` apart. */
static const Node *comb(Graph *graph, const Node *node, Grid grid, Axis axis, Op op, gint count,
                        gint spacing)
{
    const Node *result = node;
    for (gint i = 1; i <= count / 2; i++)
        result = binary(graph, op, result,
                        binary(graph, op, along(graph, node, grid, axis, -i * spacing, MAP_REFLECT),
                               along(graph, node, grid, axis, i * spacing, MAP_REFLECT)));
    return result;
}

/* A long run is a comb of short runs, so it costs about twice the root of its length. Mirrored
 * borders survive that, because each run is symmetric. */
static const Node *box_line(Graph *graph, const Node *node, Grid grid, Axis axis, Op op, gint size)
{
    node = axis == AXIS_X ? keep(graph, node, grid) : keep_unless_stored(graph, node, grid);
    if (size <= MOST_DIRECT_BOX)
        return comb(graph, node, grid, axis, op, size, 1);
    const gint run = ((gint)sqrt(size) - 1) | 1;
    const gint runs = (size / run - 1) | 1;
    const Node *inner = keep(graph, comb(graph, node, grid, axis, op, run, 1), grid);
    const Node *result = comb(graph, inner, grid, axis, op, runs, run);
    for (gint offset = run * runs / 2 + 1; offset <= size / 2; offset++)
        for (gint side = -1; side <= 1; side += 2)
            result = binary(graph, op, result,
                            along(graph, node, grid, axis, side * offset, MAP_REFLECT));
    return result;
}

const Node *filter_box(Graph *graph, const Node *node, Grid grid, Op op, gint size)
{
    if (size == 1)
        return node;
    return box_line(graph, box_line(graph, node, grid, AXIS_Y, op, size), grid, AXIS_X, op, size);
}

/* Batcher's merge exchange. Exchanges whose results go unread drop out of the graph. */
static void sort_nodes(Graph *graph, const Node **nodes, gint n)
{
    for (gint merged = 1; merged < n; merged *= 2) {
        for (gint gap = merged; gap > 0; gap /= 2) {
            for (gint low = 0; low + gap < n; low++) {
                const gboolean paired = gap == merged ? !(low & gap) : (low & gap) != 0;
                if (!paired || low / (2 * merged) != (low + gap) / (2 * merged))
                    continue;
                const Node *smaller = binary(graph, OP_MIN, nodes[low], nodes[low + gap]);
                nodes[low + gap] = binary(graph, OP_MAX, nodes[low], nodes[low + gap]);
                nodes[low] = smaller;
            }
        }
    }
}

const Node *filter_median(Graph *graph, const Node *node, Grid grid, gint size)
{
    /* Each column is sorted once and serves every window over it. With the rows sorted too, the
     * samples that have more than half of the others on one side of them cannot be the median. */
    const Node *column[5];
    const Node *candidates[25] = {NULL};
    gint n_candidates = 0;
    node = keep_unless_stored(graph, node, grid);
    for (gint y = 0; y < size; y++)
        column[y] = along(graph, node, grid, AXIS_Y, y - size / 2, MAP_REPEAT);
    sort_nodes(graph, column, size);
    for (gint y = 0; y < size; y++) {
        const Node *row[5];
        const Node *rank = keep_bordered(graph, column[y], grid, MAP_REPEAT);
        for (gint x = 0; x < size; x++)
            row[x] = along(graph, rank, grid, AXIS_X, x - size / 2, MAP_REPEAT);
        sort_nodes(graph, row, size);
        for (gint x = 0; x < size; x++)
            if (MAX((x + 1) * (y + 1), (size - x) * (size - y)) <= size * size / 2 + 1)
                candidates[n_candidates++] = row[x];
    }
    sort_nodes(graph, candidates, n_candidates);
    return candidates[n_candidates / 2];
}

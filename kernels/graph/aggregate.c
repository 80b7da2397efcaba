#include "graph/aggregate.h"

#include "graph/arithmetic.h"
#include "graph/range.h"

#include <math.h>

static const Node *count_along(Graph *graph, Grid grid, guint axes)
{
    const Node *one = constant(graph, 1);
    return multiply(graph, axes & REDUCE_COLUMNS ? grid.size[AXIS_X] : one,
                    axes & REDUCE_ROWS ? grid.size[AXIS_Y] : one);
}

const Node *reduce(Graph *graph, const Node *node, Grid grid, Op op, guint axes)
{
    if (node_is(grid.size[AXIS_X], 1) && node_is(grid.size[AXIS_Y], 1) && node_is_uniform(node))
        return node;
    if (axes == 0 || node_is_uniform(node))
        return op == OP_ADD ? multiply(graph, node, count_along(graph, grid, axes)) : node;
    const guint bits = node_is_integer(node) ? range_bits(node->range) : 0;
    if (bits > 64)
        node = cast_to(graph, node, JITCV_F64);
    else if (bits == 64 && op == OP_ADD) /* each half sums without overflow */
        return add(
            graph,
            scale_by(graph,
                     reduce(graph, unary_with(graph, OP_SHIFT_RIGHT, 32, node), grid, op, axes),
                     0x1p32L),
            reduce(graph, binary(graph, OP_BIT_AND, node, constant(graph, G_MAXUINT32)), grid, op,
                   axes));

    Source model = {.kind = SOURCE_TOTALS,
                    .op = op,
                    .axes = axes,
                    .pass = node->pass + 1,
                    .grid = grid,
                    .value = node};
    const Range range = source_range(&model);
    model.type = node_is_integer(node) ? type_holding(range) : JITCV_F64;
    const Source *source = graph_intern(graph, &model, sizeof model);
    if (axes != (REDUCE_COLUMNS | REDUCE_ROWS))
        return read_source(graph, source, NULL, NULL);
    return graph_node(graph, &(Node){.op = OP_TOTAL,
                                     .ref = source,
                                     .kind = node->kind,
                                     .traits = TRAIT_FRAME,
                                     .pass = source->pass,
                                     .range = range});
}

const Source *histogram(Graph *graph, const Node *bins, Grid grid, guint n_bins, const Source *pool)
{
    const Source model = {.kind = SOURCE_HISTOGRAM,
                          .n_bins = n_bins,
                          .pass = MAX(bins->pass + 1, pool ? pool->pass : 0),
                          .grid = grid,
                          .value = keep_bordered(graph, bins, grid, MAP_REFLECT),
                          .other = pool};
    return graph_intern(graph, &model, sizeof model);
}

const Node *percentile_bin(Graph *graph, const Source *pool, const Node *percent)
{
    return graph_node(graph, &(Node){.op = OP_PERCENTILE,
                                     .ref = pool,
                                     .args = {percent},
                                     .traits = TRAIT_FRAME,
                                     .pass = pool->pass,
                                     .range = {0, pool->n_bins - 1, FALSE}});
}

static const Node *flag(Graph *graph, Variable index)
{
    return variable(graph, index, (Range){0, 1, FALSE}, KIND_INTEGER);
}

State state_begin(Graph *graph, Grid grid, JitcvType type, Range range, gboolean closing)
{
    Range *kept = graph_allocate(graph, sizeof range);
    Source *source = graph_allocate(graph, sizeof *source);
    *kept = range;
    *source = (Source){.kind = SOURCE_STATE,
                       .type = type,
                       .pass = closing ? CLOSING_PASS : 0,
                       .grid = grid,
                       .range = kept};
    return (State){source, read_source(graph, source, NULL, NULL),
                   flag(graph, closing ? VARIABLE_FIRST_BATCH : VARIABLE_FIRST_FRAME)};
}

const Node *state_end(Graph *graph, State state, const Node *next)
{
    const JitcvType type = state.source->type;
    const Range range = *state.source->range;
    state.source->value = type_is_float(type) ? cast_to(graph, next, type)
                                              : saturate(graph, next, range.lo, range.hi);
    return next;
}

const Node *batch_frames(Graph *graph)
{
    return variable(graph, VARIABLE_BATCH_FRAMES, (Range){1, MOST_BATCH_FRAMES, FALSE},
                    KIND_INTEGER);
}

const Node *reduce_frames(Graph *graph, const Node *node, Grid grid, Op op)
{
    Range range = node->range;
    JitcvType type = node_storage_type(node);
    if (op == OP_ADD) {
        range.lo = MIN(range.lo, 0) * MOST_BATCH_FRAMES;
        range.hi = MAX(range.hi, 0) * MOST_BATCH_FRAMES;
        type = node_is_integer(node) ? type_holding(range) : JITCV_F64;
        /* The worst case of a wide sum passes 64 bits, but real ones must stay exact. */
        if (node_is_integer(node) && type == JITCV_F64 && range_bits(node->range) <= 64)
            type = integer_type(64, range.lo < 0);
        if (type_bits(type) == 64)
            range = range_of_type(type);
    }
    const State state = state_begin(graph, grid, type, range, FALSE);
    const Node *first = binary(graph, OP_EQUAL, batch_frames(graph), constant(graph, 1));
    state_end(graph, state,
              op == OP_SELECT ? node
                              : choose(graph, first, node, binary(graph, op, state.old, node)));
    const Source closed = {.kind = SOURCE_BATCH,
                           .type = type,
                           .pass = CLOSING_PASS,
                           .grid = grid,
                           .other = state.source,
                           .range = state.source->range};
    return read_source(graph, graph_intern(graph, &closed, sizeof closed), NULL, NULL);
}

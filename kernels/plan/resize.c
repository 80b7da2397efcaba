/* A linear resize of bytes whose result is rounded fits 16-bit lanes, with seven fraction bits.
 * Each interpolation is then off by at most 1.5/128, so one along each axis stays within 1/32. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/lower.h"

enum {
    FRACTION_BITS = 7,
    MOST_INTERPOLATIONS = 2,
    MOST_DEPTH = 8
};

/* The read of the weight, if the node is a + (b - a) * weight. */
static const Node *find_weight(const Node *node)
{
    const Node *step = node->args[1];
    if (node->op != OP_ADD || step->op != OP_MULTIPLY || step->args[0]->op != OP_SUBTRACT ||
        step->args[0]->args[1] != node->args[0])
        return NULL;
    const Node *weight = step->args[1];
    return weight->op == OP_READ && node_source(weight)->kind == SOURCE_WEIGHT ? weight : NULL;
}

/* The node in fixed point, or NULL. */
static const Node *to_fixed(Graph *graph, const Node *node, guint interpolations, guint depth)
{
    if (node_is_integer(node) && range_fits(node->range, JITCV_U8))
        return scale_by(graph, node, 1 << FRACTION_BITS);
    if (node->kind != KIND_F32 || node_is_uniform(node) || depth++ == MOST_DEPTH)
        return NULL;
    if (node_reads_rows(node)) {
        const Node *value = to_fixed(graph, node_source(node)->value, interpolations, depth);
        return value ? read_rows_of(graph, node, value) : NULL;
    }
    const Node *weight = find_weight(node);
    if (weight ? interpolations++ == MOST_INTERPOLATIONS : node->op != OP_SELECT)
        return NULL;
    const Node *a = to_fixed(graph, node->args[weight ? 0 : 1], interpolations, depth);
    const Node *b = to_fixed(graph, weight ? node->args[1]->args[0]->args[0] : node->args[2],
                             interpolations, depth);
    if (!a || !b)
        return NULL;
    if (!weight)
        return choose(graph, node->args[0], a, b);
    Source whole = *node_source(weight);
    whole.type = JITCV_U16;
    return apply(graph, &(Node){.op = OP_INTERPOLATE},
                 (const Node *[]){a, b, read_like(graph, weight, &whole)});
}

const Node *round_resize(Graph *graph, const Node *resized, Range range)
{
    const Node *fixed = node_is_integer(resized) ? NULL : to_fixed(graph, resized, 0, 0);
    if (!fixed)
        return NULL;
    const Node *rounded = unary_with(graph, OP_SHIFT_RIGHT, FRACTION_BITS,
                                     offset_by(graph, fixed, 1 << (FRACTION_BITS - 1)));
    return saturate(graph, rounded, range.lo, range.hi);
}

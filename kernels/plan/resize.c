/* A linear resize of bytes whose result is rounded fits 16-bit lanes, with seven fraction bits.
 * Each interpolation is then off by at most 1.5/128, so one along each axis stays within 1/32. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/lower.h"

#include <string.h>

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

static const Node *read_like(Graph *graph, const Node *read, const Source *source)
{
    return read_source(graph, graph_intern(graph, source, sizeof *source),
                       node_access(read)->maps[AXIS_X], node_access(read)->maps[AXIS_Y]);
}

static const Node *read_rows_of(Graph *graph, const Node *read, const Node *value)
{
    Source rows = *node_source(read);
    rows.value = value;
    rows.type = node_storage_type(value);
    return read_like(graph, read, &rows);
}

static gboolean reads_rows(const Node *node)
{
    return node->op == OP_READ && node_source(node)->kind == SOURCE_ROWS;
}

/* The node in fixed point, or NULL. */
static const Node *to_fixed(Graph *graph, const Node *node, guint interpolations, guint depth)
{
    if (node_is_integer(node) && range_fits(node->range, JITCV_U8))
        return scale_by(graph, node, 1 << FRACTION_BITS);
    if (node->kind != KIND_F32 || node_is_uniform(node) || depth++ == MOST_DEPTH)
        return NULL;
    if (reads_rows(node)) {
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

static const Node *narrow_node(Graph *graph, const Node *old, const Node *const *args, void *done)
{
    if (reads_rows(old)) {
        const Node *value = node_source(old)->value;
        const Node *narrowed = narrow_resizes(graph, value, done);
        return narrowed == value ? old : read_rows_of(graph, old, narrowed);
    }
    const Node *fixed =
        old->op == OP_SATURATE && !node_is_integer(args[0]) ? to_fixed(graph, args[0], 0, 0) : NULL;
    if (!fixed)
        return memcmp(args, old->args, sizeof old->args) == 0 ? old : apply(graph, old, args);
    const Node *rounded = unary_with(graph, OP_SHIFT_RIGHT, FRACTION_BITS,
                                     offset_by(graph, fixed, 1 << (FRACTION_BITS - 1)));
    return saturate(graph, rounded, old->range.lo, old->range.hi);
}

const Node *narrow_resizes(Graph *graph, const Node *node, GHashTable *done)
{
    const Node *narrowed = g_hash_table_lookup(done, node);
    if (!narrowed) {
        narrowed = graph_rewrite(graph, node, narrow_node, done);
        g_hash_table_insert(done, (gpointer)node, (gpointer)narrowed);
    }
    return narrowed;
}

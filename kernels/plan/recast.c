#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/lower.h"

#include <string.h>

/* The host would take too long to list a larger formula. */
enum {
    MOST_LISTED_SIZE = 256
};

static gboolean reads_fixed_coordinate(const Node *node)
{
    if (node->op != OP_READ || !source_is_listed(node_source(node)) ||
        node_source(node)->kind == SOURCE_FORMULA)
        return FALSE;
    const Map *map = node_access(node)->maps[node_source(node)->axis];
    while (map && !(map->node && map->node->traits & TRAIT_FRAME))
        map = map->next;
    return map == NULL;
}

/* Whether the sizes and one coordinate decide the node. */
static gboolean is_formula(const Node *node)
{
    const guint axes = node->traits & (TRAIT_COLUMNS | TRAIT_ROWS);
    if (node->traits & TRAIT_FRAME || axes == (TRAIT_COLUMNS | TRAIT_ROWS) ||
        (axes && node->size > MOST_LISTED_SIZE))
        return FALSE;
    for (guint i = 0; axes && i < node->n_args; i++)
        if (!is_formula(node->args[i]))
            return FALSE;
    return !axes || node->n_args || reads_fixed_coordinate(node);
}

/* Such a node is worked out once for each column or row, and not for each pixel of each frame. */
static const Node *list_formula(Graph *graph, const Node *node)
{
    if (node_is_uniform(node) || node->n_args == 0 || node->kind == KIND_F64 ||
        (node_is_integer(node) && range_bits(node->range) > 64) || !is_formula(node))
        return node;
    return read_new(graph, &(Source){.kind = SOURCE_FORMULA,
                                     .type = node_storage_type(node),
                                     .axis = node->traits & TRAIT_COLUMNS ? AXIS_X : AXIS_Y,
                                     .value = node});
}

static const Node *recast_node(Graph *graph, const Node *old, const Node *const *args, void *done)
{
    if (node_reads_rows(old)) {
        const Node *value = recast(graph, node_source(old)->value, done);
        return value == node_source(old)->value ? old : read_rows_of(graph, old, value);
    }
    if (old->n_args == 0 || is_formula(old))
        return old;
    if (old->op == OP_SATURATE) {
        const Node *rounded = round_resize(graph, args[0], old->range);
        if (rounded || (rounded = round_before_ordering(graph, old, args[0])))
            return rounded;
    }
    const Node *listed[3] = {NULL};
    for (guint i = 0; i < old->n_args; i++)
        listed[i] = list_formula(graph, args[i]);
    return memcmp(listed, old->args, sizeof listed) == 0 ? old : apply(graph, old, listed);
}

const Node *recast(Graph *graph, const Node *node, GHashTable *done)
{
    const Node *result = g_hash_table_lookup(done, node);
    if (!result) {
        result = list_formula(graph, graph_rewrite(graph, node, recast_node, done));
        g_hash_table_insert(done, (gpointer)node, (gpointer)result);
    }
    return result;
}

/* Rounding keeps order, so it can go before a min, a max or a median rather than after. Their
 * rolling rows and lanes then hold narrow integers instead of fractions. */
#include "graph/arithmetic.h"
#include "plan/lower.h"

/* Deeper than the networks of several medians in a row. */
enum {
    MOST_DEPTH = 400
};

typedef struct {
    Graph *graph;
    const Node *rounding;
    GHashTable *done;
} Rounder;

/* Whether it only chooses among samples of rolling rows. */
static gboolean chooses_rows(const Node *node)
{
    while (node->op == OP_MIN || node->op == OP_MAX)
        node = node->args[0];
    return node_reads_rows(node);
}

static const Node *round_first(const Rounder *rounder, const Node *node, guint depth)
{
    Graph *graph = rounder->graph;
    const Node *rounded = g_hash_table_lookup(rounder->done, node);
    if (rounded)
        return rounded;
    if (node_is_integer(node) || !chooses_rows(node) || depth == MOST_DEPTH)
        rounded =
            apply(graph, rounder->rounding,
                  (const Node *[]){node, rounder->rounding->args[1], rounder->rounding->args[2]});
    else if (node_reads_rows(node))
        rounded =
            read_rows_of(graph, node, round_first(rounder, node_source(node)->value, depth + 1));
    else
        rounded = binary(graph, node->op, round_first(rounder, node->args[0], depth + 1),
                         round_first(rounder, node->args[1], depth + 1));
    g_hash_table_insert(rounder->done, (gpointer)node, (gpointer)rounded);
    return rounded;
}

const Node *round_before_ordering(Graph *graph, const Node *rounding, const Node *ordered)
{
    if (node_is_integer(ordered) || ordered->range.nan || !chooses_rows(ordered) ||
        node_reads_rows(ordered))
        return NULL;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    return round_first(&(Rounder){graph, rounding, done}, ordered, 0);
}

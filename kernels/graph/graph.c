#include "graph/graph.h"

#include "graph/range.h"

#include <math.h>
#include <string.h>

enum {
    SIZE_CAP = 1 << 20
};

struct Graph {
    gboolean precise;
    GHashTable *nodes;
    GHashTable *interned; /* of GBytes */
    GPtrArray *memory;
};

static guint hash_node(gconstpointer key)
{
    const Node *node = key;
    const double value = isnan(node->value) ? 0 : (double)node->value;
    guint64 hash = 0;
    memcpy(&hash, &value, sizeof hash);
    const guint64 parts[] = {(guint64)node->op << 32 | (guint)node->detail, (gsize)node->ref,
                             (gsize)node->args[0], (gsize)node->args[1], (gsize)node->args[2]};
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ hash >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15U;
    return (guint)(hash >> 32);
}

static gboolean nodes_equal(gconstpointer first, gconstpointer second)
{
    const Node *a = first;
    const Node *b = second;
    const gboolean same_value =
        isnan(a->value) ? isnan(b->value)
                        : a->value == b->value && !signbit(a->value) == !signbit(b->value);
    return a->op == b->op && a->detail == b->detail && a->ref == b->ref && same_value &&
           a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->args[2] == b->args[2];
}

Graph *graph_new(gboolean precise)
{
    Graph *graph = g_new(Graph, 1);
    graph->precise = precise;
    graph->nodes = g_hash_table_new_full(hash_node, nodes_equal, g_free, NULL);
    graph->interned =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    graph->memory = g_ptr_array_new_with_free_func(g_free);
    return graph;
}

void graph_free(Graph *graph)
{
    g_hash_table_unref(graph->nodes);
    g_hash_table_unref(graph->interned);
    g_ptr_array_unref(graph->memory);
    g_free(graph);
}

guint graph_count_nodes(const Graph *graph)
{
    return g_hash_table_size(graph->nodes);
}

void *graph_allocate(Graph *graph, gsize size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(graph->memory, memory);
    return memory;
}

const void *graph_intern(Graph *graph, const void *bytes, gsize size)
{
    g_autoptr(GBytes) key = g_bytes_new(bytes, size);
    GBytes *found = g_hash_table_lookup(graph->interned, key);
    if (!found) {
        found = g_bytes_ref(key);
        g_hash_table_add(graph->interned, found);
    }
    return g_bytes_get_data(found, NULL);
}

static gboolean table_is_whole(const Table *table)
{
    if (table->function)
        return node_is_integer(table->function);
    for (gsize i = 0; i < table->size; i++)
        if (table->entries[i] != rintl(table->entries[i]) || fabsl(table->entries[i]) > 0x1p62L)
            return FALSE;
    return TRUE;
}

static gboolean gives_integer(const Node *node)
{
    switch (node->op) {
    case OP_DIVIDE:
    case OP_POWER:
    case OP_SQRT:
    case OP_EXP:
    case OP_LOG:
    case OP_SIN:
    case OP_COS:
    case OP_TO_FLOAT:
        return FALSE;
    case OP_MODULO:
        return node_is_integer(node->args[0]) && node_is_integer(node->args[1]) &&
               !range_holds(node->args[1]->range, 0);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return range_fits(range_widen(node->args[0]->range, 1), JITCV_S32);
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
    case OP_SATURATE:
    case OP_PERCENTILE:
        return TRUE;
    case OP_LOOKUP:
        return table_is_whole(node->ref);
    default:
        for (guint i = 0; i < node->n_args; i++)
            if (!node_is_integer(node->args[i]))
                return FALSE;
        return TRUE;
    }
}

static void derive(Node *node)
{
    Range ranges[3] = {{0}};
    for (guint i = 0; i < node->n_args; i++) {
        const Node *arg = node->args[i];
        /* A uniform is computed on the host, so its precision costs the loop nothing. */
        node->traits |= arg->traits & ~(node_is_uniform(arg) ? (guint)TRAIT_WIDE : 0);
        node->pass = MAX(node->pass, arg->pass);
        node->size += node_is_uniform(arg) ? 0 : arg->size;
        ranges[i] = arg->range;
    }
    node->size = MIN(node->size, SIZE_CAP);
    if (node->op == OP_TO_FLOAT && node->detail == JITCV_F64)
        node->traits |= TRAIT_WIDE;
    if (node->op == OP_PERCENTILE)
        return;
    node->kind = gives_integer(node) ? KIND_INTEGER : KIND_F32;
    node->range = range_of(node, ranges);
    /* Past the range of f64 an integer can only be carried as one, and overflow as one does. */
    if (node_is_integer(node) && !(node->range.lo > -DBL_MAX && node->range.hi < DBL_MAX)) {
        node->kind = KIND_F64;
        node->traits |= TRAIT_WIDE;
        node->range = range_of(node, ranges);
    }
}

const Node *graph_node(Graph *graph, const Node *model)
{
    const Node *found = g_hash_table_lookup(graph->nodes, model);
    if (found)
        return found;
    Node *node = g_memdup2(model, sizeof *model);
    node->id = graph_count_nodes(graph);
    node->size = 1;
    node->n_args = 0;
    while (node->n_args < G_N_ELEMENTS(node->args) && node->args[node->n_args])
        node->n_args++;
    if (node->n_args)
        derive(node);
    if (node->kind == KIND_F32 && (graph->precise || node->traits & TRAIT_WIDE))
        node->kind = KIND_F64;
    g_hash_table_add(graph->nodes, node);
    return node;
}

static gint compare_ids(gconstpointer first, gconstpointer second)
{
    const guint a = (*(const Node *const *)first)->id;
    const guint b = (*(const Node *const *)second)->id;
    return (a > b) - (a < b);
}

static GPtrArray *order_above(const Node *const *roots, guint n_roots,
                              gboolean (*stop)(const Node *), const Node *floor)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *order = g_ptr_array_new();
    for (guint i = 0; i < n_roots; i++)
        if (g_hash_table_add(seen, (gpointer)roots[i]))
            g_ptr_array_add(order, (gpointer)roots[i]);
    for (guint next = 0; next < order->len; next++) {
        const Node *node = order->pdata[next];
        for (guint i = 0; i < node->n_args && node != floor && !(stop && stop(node)); i++)
            if (g_hash_table_add(seen, (gpointer)node->args[i]))
                g_ptr_array_add(order, (gpointer)node->args[i]);
    }
    g_ptr_array_sort(order, compare_ids);
    return order;
}

GPtrArray *graph_order(const Node *const *roots, guint n_roots, gboolean (*stop)(const Node *))
{
    return order_above(roots, n_roots, stop, NULL);
}

static const Node *rewrite_above(Graph *graph, const Node *root, const Node *floor,
                                 Rewriter rewriter, void *data)
{
    g_autoptr(GPtrArray) order = order_above(&root, 1, node_is_uniform, floor);
    g_autoptr(GHashTable) rewritten = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Node, node, order) {
        const Node *result = node;
        if (!node_is_uniform(node)) {
            const Node *args[3] = {NULL};
            for (guint i = 0; i < node->n_args && node != floor; i++)
                args[i] = g_hash_table_lookup(rewritten, node->args[i]);
            result = rewriter(graph, node, args, data);
        }
        g_hash_table_insert(rewritten, (gpointer)node, (gpointer)result);
    }
    return g_hash_table_lookup(rewritten, root);
}

const Node *graph_rewrite(Graph *graph, const Node *root, Rewriter rewriter, void *data)
{
    return rewrite_above(graph, root, NULL, rewriter, data);
}

static const Node *replace_leaf(Graph *graph, const Node *old, const Node *const *args, void *leaf)
{
    const Node model = {old->op, old->detail, old->ref, {args[0], args[1], args[2]}};
    return args[0] ? graph_node(graph, &model) : leaf;
}

const Node *graph_substitute(Graph *graph, const Node *root, const Node *old, const Node *new)
{
    return rewrite_above(graph, root, old, replace_leaf, (void *)new);
}

JitcvType node_storage_type(const Node *node)
{
    if (node->kind == KIND_F32)
        return JITCV_F32;
    return node->kind == KIND_F64 ? JITCV_F64 : type_holding(node->range);
}

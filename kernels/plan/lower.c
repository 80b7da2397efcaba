#include "plan/lower.h"

#include "graph/arithmetic.h"
#include "graph/evaluate.h"
#include "graph/range.h"

/* What looking up 256 bytes costs, in the units of node_cost(), with and without a fast way. */
enum {
    FAST_TABLE_COST = 2,
    TABLE_COST = 16,
    GATHER_COST = 36
};

/* A deeper table would take too long to fill on each change of a parameter. */
enum {
    MOST_ENTRIES = 1024
};

struct Lowerer {
    Graph *graph;
    Lowering lowering;
    GHashTable *forms;   /* by function, since each component and phase has the same */
    GHashTable *origins; /* for the roots in hand */
};

/* How a node follows from one small integer and uniforms alone. */
typedef struct {
    const Node *index; /* NULL if it does not */
    guint cost;
    guint unrounded_cost; /* the part of that since the last integer */
    gboolean fractions;   /* on the way */
    gboolean settable;    /* a uniform on the way is no constant */
    gboolean needed;
    gboolean tabulated;
    gboolean delicate; /* see cheapen() */
    const Node *lowered;
} Origin;

Lowerer *lowerer_new(Graph *graph, Lowering lowering)
{
    Lowerer *lowerer = g_new(Lowerer, 1);
    *lowerer = (Lowerer){graph, lowering, g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return lowerer;
}

void lowerer_free(Lowerer *lowerer)
{
    g_hash_table_unref(lowerer->forms);
    g_hash_table_unref(lowerer->origins);
    g_free(lowerer);
}

guint node_cost(const Node *node)
{
    const guint bits = node_is_integer(node)    ? range_bits(node->range)
                       : node->kind == KIND_F32 ? 32
                                                : 64;
    const guint registers = MAX(bits, 16) / 16;
    switch (node->op) {
    case OP_POWER:
    case OP_EXP:
    case OP_LOG:
    case OP_SIN:
    case OP_COS:
    case OP_MODULO:
        return (node_table(node) ? 7 : 20) * registers;
    case OP_DIVIDE:
    case OP_SQRT:
        return (node->detail ? 1 : 6) * registers;
    case OP_LOOKUP:
        return ((const Table *)node->ref)->size <= 32                ? 3
               : ((const Table *)node->ref)->size <= BYTE_TABLE_SIZE ? TABLE_COST
                                                                     : GATHER_COST;
    case OP_TAPS:
        return (guint)MAX(((const Taps *)node->ref)->size[AXIS_X] *
                              ((const Taps *)node->ref)->size[AXIS_Y],
                          8) *
               registers;
    case OP_SATURATE:
        return node_is_integer(node->args[0]) ? 1 : 6;
    default:
        return registers;
    }
}

static Origin *origin_of(const Lowerer *lowerer, const Node *node)
{
    return g_hash_table_lookup(lowerer->origins, node);
}

static gboolean can_index(const Node *node, guint entries)
{
    return node_is_integer(node) && node->range.hi - node->range.lo < entries &&
           range_bits(node->range) <= 32 && node->op != OP_LANES;
}

static gboolean has_byte_index(const Origin *origin)
{
    return can_index(origin->index, BYTE_TABLE_SIZE);
}

static Origin trace(const Lowerer *lowerer, const Node *node)
{
    if (node_is_uniform(node))
        return (Origin){.settable = !node_is_constant(node)};
    Origin origin = {NULL, node_cost(node), node_cost(node), !node_is_integer(node)};
    gboolean single = node->n_args > 0;
    for (guint i = 0; i < node->n_args; i++) {
        const Origin *arg = origin_of(lowerer, node->args[i]);
        /* What follows a step down to 8 bits can use a byte table, whatever came before. */
        const Origin fresh = {node->args[i]};
        if (arg->index && !has_byte_index(arg) && can_index(fresh.index, BYTE_TABLE_SIZE))
            arg = &fresh;
        origin.settable |= arg->settable;
        if (node_is_uniform(node->args[i]))
            continue;
        single = single && arg->index && (!origin.index || origin.index == arg->index);
        origin.index = arg->index;
        origin.cost = MIN(origin.cost + arg->cost, G_MAXUINT16);
        if (!node_is_integer(node->args[i]))
            origin.unrounded_cost = MIN(origin.unrounded_cost + arg->unrounded_cost, G_MAXUINT16);
        origin.fractions |= arg->fractions;
    }
    return single ? origin : (Origin){can_index(node, MOST_ENTRIES) ? node : NULL};
}

/* Fractions of one sample and constants must be exact, which only a table promises. */
static gboolean deserves_table(const Lowerer *lowerer, const Node *node, const Origin *origin)
{
    if (!origin->index || origin->index == node)
        return FALSE;
    if (!node_is_integer(node))
        return node->kind == KIND_F32 && has_byte_index(origin) &&
               origin->unrounded_cost > GATHER_COST;
    if (range_bits(node->range) > 64)
        return FALSE;
    if (!has_byte_index(origin))
        return origin->cost > GATHER_COST;
    const guint table_cost = lowerer->lowering == LOWERING_TABLES ? FAST_TABLE_COST : TABLE_COST;
    return (origin->fractions && !origin->settable) ||
           origin->cost > table_cost * range_bits(node->range) / 8;
}

/* The node as a function of a placeholder that stands for its index. */
static Table make_table(const Lowerer *lowerer, const Node *root, const Node *index)
{
    Graph *graph = lowerer->graph;
    const Range range = index->range;
    const Node *standing = placeholder(graph, range);
    return (Table){(gsize)(range.hi - range.lo) + 1, NULL,
                   graph_substitute(graph, root, index, standing), standing};
}

static const Node *lower_to_curve(Graph *graph, Table table, const Real *entries)
{
    const Node *index = offset_by(graph, table.index, -table.index->range.lo);
    const Node *word = table.function;
    const Node *rounding = word->op == OP_ENCODE ? word->args[0] : word;
    const Node *curve = NULL;
    if (rounding->op == OP_SATURATE) {
        Real values[MOST_ENTRIES];
        table.function = rounding->args[0];
        evaluate_table(&table, NULL, values);
        curve = fit_curve(graph, index, values, rounding);
    }
    if (!curve)
        return look_up(graph, index, entries, table.size);
    return word == rounding ? curve : unary_with(graph, OP_ENCODE, word->detail, curve);
}

/* The cheapest form of a table, as a function of its placeholder. */
static const Node *choose_form(const Lowerer *lowerer, const Table *table, gboolean settable)
{
    Graph *graph = lowerer->graph;
    if (settable) {
        const Node model = {.op = OP_LOOKUP, .ref = graph_intern(graph, table, sizeof *table)};
        return apply(
            graph, &model,
            (const Node *[]){offset_by(graph, table->index, -table->index->range.lo), NULL, NULL});
    }
    Real entries[MOST_ENTRIES];
    evaluate_table(table, NULL, entries);
    if (!node_is_integer(table->function))
        return cast_to(graph,
                       look_up(graph, offset_by(graph, table->index, -table->index->range.lo),
                               entries, table->size),
                       JITCV_F32);
    if (table->size > BYTE_TABLE_SIZE)
        return lower_to_curve(graph, *table, entries);
    return tabulate(graph, table->index, entries, lowerer->lowering == LOWERING_TABLES);
}

static const Node *fill_placeholder(Graph *graph, const Node *old, const Node *const *args,
                                    void *index)
{
    return old->op == OP_PLACEHOLDER ? index : apply(graph, old, args);
}

static const Node *lower_to_table(Lowerer *lowerer, const Node *node, const Origin *origin)
{
    const Table table = make_table(lowerer, node, origin->index);
    const Node *index = origin_of(lowerer, origin->index)->lowered;
    const Node *form = node_is_uniform(index) ? table.function
                                              : g_hash_table_lookup(lowerer->forms, table.function);
    if (!form) {
        form = choose_form(lowerer, &table, origin->settable);
        g_hash_table_insert(lowerer->forms, (gpointer)table.function, (gpointer)form);
    }
    return graph_rewrite(lowerer->graph, form, fill_placeholder, (void *)index);
}

static gboolean is_smooth(const Node *node)
{
    return node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_MULTIPLY ||
           node->op == OP_MIN || node->op == OP_MAX || node->op == OP_ABS;
}

void lower(Lowerer *lowerer, const Node **roots, guint n_roots)
{
    if (lowerer->lowering == LOWERING_NONE)
        return;
    Graph *graph = lowerer->graph;
    g_autoptr(GPtrArray) order = graph_order(roots, n_roots, node_is_uniform);
    g_hash_table_remove_all(lowerer->origins);
    FOR_EACH (const Node, node, order) {
        const Origin origin = trace(lowerer, node);
        g_hash_table_insert(lowerer->origins, (gpointer)node, g_memdup2(&origin, sizeof origin));
    }
    /* From the roots down, so that each table takes in as much of the chain as it can. */
    for (guint i = 0; i < n_roots; i++)
        origin_of(lowerer, roots[i])->needed = origin_of(lowerer, roots[i])->delicate = TRUE;
    for (guint n = order->len; n-- > 0;) {
        const Node *node = order->pdata[n];
        Origin *origin = origin_of(lowerer, node);
        if (!origin->needed || node_is_uniform(node))
            continue;
        origin->tabulated = deserves_table(lowerer, node, origin);
        const gboolean forgives = node->op == OP_SATURATE ? range_bits(node->range) <= 16
                                                          : is_smooth(node) && !origin->delicate;
        for (guint i = 0; i < node->n_args; i++) {
            Origin *arg = origin_of(lowerer, origin->tabulated ? origin->index : node->args[i]);
            arg->needed = TRUE;
            arg->delicate |= !forgives;
        }
    }
    FOR_EACH (const Node, node, order) {
        Origin *origin = origin_of(lowerer, node);
        const Node *args[3] = {NULL};
        if (!origin->needed || node_is_uniform(node)) {
            origin->lowered = node;
            continue;
        }
        for (guint i = 0; i < node->n_args; i++)
            args[i] = origin_of(lowerer, node->args[i])->lowered;
        const Node *lowered =
            origin->tabulated ? lower_to_table(lowerer, node, origin) : apply(graph, node, args);
        lowered = cheapen(graph, lowered, origin->delicate);
        if (lowerer->lowering >= LOWERING_SMALL_TABLES)
            lowered = tabulate_power(graph, lowered);
        /* Users were given lanes, tables and rows for the old range, so the new one may not pass
         * it. */
        if (node_is_integer(node) && !range_within(lowered->range, node->range.lo, node->range.hi))
            lowered = saturate(graph, lowered, node->range.lo, node->range.hi);
        origin->lowered = lowered;
    }
    for (guint i = 0; i < n_roots; i++)
        roots[i] = origin_of(lowerer, roots[i])->lowered;
}

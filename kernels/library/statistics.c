/* Numbers that describe a frame, and values that remember earlier frames. */
#include "graph/aggregate.h"
#include "graph/range.h"
#include "library/expression.h"

#include <math.h>

enum {
    MOST_STATISTICS = 32,
    MOST_STATEFUL = 16,
    MOST_BINS = 65536
};

/* Samples of one component, and which of them count. */
typedef struct {
    const Node *value;
    const Node *where;
    Grid grid;
} Part;

typedef struct {
    Graph *graph;
    GArray *parts;
    Range range;
    gboolean whole;
} Samples;

void count_statistic(Builder *builder, const Syntax *term)
{
    g_hash_table_add(builder->statistics, (gpointer)term);
    if (g_hash_table_size(builder->statistics) > MOST_STATISTICS)
        builder_fail(builder, JITCV_ERROR_LIMIT, term, "a chain is limited to 32 statistics");
}

void count_stateful(Builder *builder, const Syntax *term)
{
    builder->outline->result.stateful = TRUE;
    g_hash_table_add(builder->stateful, (gpointer)term);
    if (g_hash_table_size(builder->stateful) > MOST_STATEFUL)
        builder_fail(builder, JITCV_ERROR_LIMIT, term, "a chain is limited to 16 stateful terms");
}

static Samples gather(const Scope *scope, const Syntax *value, const Syntax *where)
{
    Graph *graph = scope->builder->graph;
    const guint uses = syntax_uses(value, NULL) | (where ? syntax_uses(where, NULL) : 0);
    g_autoptr(GArray) scopes = uses & USES_BARE && scope->pooled
                                   ? scopes_for_components(scope)
                                   : g_array_new(FALSE, FALSE, sizeof(Scope));
    if (scopes->len == 0) {
        const Scope only = uses & USES_BARE ? *scope : scope_for_pixel(scope);
        g_array_append_val(scopes, only);
    }
    Samples samples = {graph, g_array_new(FALSE, FALSE, sizeof(Part)), {INFINITY, -INFINITY}, TRUE};
    for (guint i = 0; i < scopes->len; i++) {
        Scope *inner = &g_array_index(scopes, Scope, i);
        inner->windowed = (uses & USES_NEIGHBOURS) != 0;
        const Part part = {expression(inner, value),
                           where ? truth(graph, expression(inner, where)) : constant(graph, 1),
                           channel_grid(inner->picture, inner->channel)};
        g_array_append_val(samples.parts, part);
        samples.range = range_union(samples.range, part.value->range);
        samples.whole = samples.whole && node_is_integer(part.value);
    }
    return samples;
}

typedef enum {
    TERM_VALUE,
    TERM_ONE,
    TERM_SQUARE
} Term;

/* `op` over every sample that counts, of a term of its distance from `origin`. */
static const Node *total(const Samples *samples, Op op, Term term, const Node *origin)
{
    Graph *graph = samples->graph;
    const Real neutral = op == OP_ADD ? 0 : op == OP_MIN ? samples->range.hi : samples->range.lo;
    const Node *result = NULL;
    for (guint i = 0; i < samples->parts->len; i++) {
        const Part *part = &g_array_index(samples->parts, Part, i);
        const Node *value = term == TERM_ONE ? constant(graph, 1) : part->value;
        if (origin)
            value = subtract(graph, cast_to(graph, value, JITCV_F64), origin);
        if (term == TERM_SQUARE)
            value = multiply(graph, value, value);
        value = choose(graph, part->where, value, constant(graph, neutral));
        value = reduce(graph, value, part->grid, op, REDUCE_COLUMNS | REDUCE_ROWS);
        result = result ? binary(graph, op, result, value) : value;
    }
    return result;
}

static const Node *deviation(const Samples *samples, const Node *count, const Node *mean)
{
    Graph *graph = samples->graph;
    /* Sums of small integers are exact, so one pass will do. Others would cancel badly. */
    if (!samples->whole || range_bits(samples->range) > 16)
        return unary(graph, OP_SQRT,
                     ratio(graph, total(samples, OP_ADD, TERM_SQUARE, mean), count));
    const Node *sum = total(samples, OP_ADD, TERM_VALUE, NULL);
    const Node *spread =
        subtract(graph, multiply(graph, count, total(samples, OP_ADD, TERM_SQUARE, NULL)),
                 multiply(graph, sum, sum));
    return ratio(graph, unary(graph, OP_SQRT, binary(graph, OP_MAX, spread, constant(graph, 0))),
                 count);
}

/* The least or greatest sample that is not infinite, since bins need a finite width. */
static const Node *finite_extreme(const Samples *samples, Op op)
{
    Graph *graph = samples->graph;
    g_autoptr(GArray) parts = g_array_copy(samples->parts);
    for (guint i = 0; i < parts->len; i++) {
        Part *part = &g_array_index(parts, Part, i);
        const Node *infinite =
            binary(graph, OP_EQUAL, unary(graph, OP_ABS, part->value), constant(graph, INFINITY));
        part->where = choose(graph, infinite, constant(graph, 0), part->where);
    }
    return total(&(Samples){graph, parts, samples->range}, op, TERM_VALUE, NULL);
}

static const Node *percentile(const Samples *samples, const Node *percent)
{
    Graph *graph = samples->graph;
    const gboolean exact = samples->whole && samples->range.hi - samples->range.lo < MOST_BINS;
    const Real last = exact ? samples->range.hi - samples->range.lo : MOST_BINS - 1;
    const Node *low = exact ? constant(graph, samples->range.lo) : finite_extreme(samples, OP_MIN);
    const Node *width = constant(graph, 1);
    if (!exact)
        width = ratio(graph, subtract(graph, finite_extreme(samples, OP_MAX), low),
                      constant(graph, last));
    const Source *pool = NULL;
    for (guint i = 0; i < samples->parts->len; i++) {
        const Part *part = &g_array_index(samples->parts, Part, i);
        const Node *bin = ratio(graph, subtract(graph, part->value, low), width);
        bin = choose(graph, part->where, saturate(graph, bin, 0, last), constant(graph, last + 1));
        pool = histogram(graph, bin, part->grid, (guint)last + 1, pool);
    }
    return add(graph, low, multiply(graph, percentile_bin(graph, pool, percent), width));
}

const Node *statistic(const Scope *scope, Statistic which, const Syntax *value, const Syntax *where,
                      const Node *percent)
{
    Graph *graph = scope->builder->graph;
    const Samples samples = gather(scope, value, where);
    const Node *count = total(&samples, OP_ADD, TERM_ONE, NULL);
    const Node *result = NULL;
    if (which == STATISTIC_PERCENTILE)
        result = percentile(&samples, percent);
    else if (which == STATISTIC_MIN || which == STATISTIC_MAX)
        result = total(&samples, which == STATISTIC_MIN ? OP_MIN : OP_MAX, TERM_VALUE, NULL);
    else
        result = total(&samples, OP_ADD, TERM_VALUE, NULL);
    if (which == STATISTIC_MEAN || which == STATISTIC_STDDEV)
        result = ratio(graph, result, count);
    if (which == STATISTIC_STDDEV)
        result = deviation(&samples, count, result);
    g_array_unref(samples.parts);
    return which == STATISTIC_SUM ? result : choose(graph, count, result, constant(graph, NAN));
}

const Node *previous(Builder *builder, const Node *value, Grid grid)
{
    if (node_is_constant(value))
        return value;
    /* A value that is the same everywhere may be asked for on more than one grid. */
    const Node *identity[] = {value, grid.size[AXIS_X], grid.size[AXIS_Y]};
    const void *key = graph_intern(builder->graph, identity, sizeof identity);
    const Node *result = g_hash_table_lookup(builder->memo, key);
    if (!result) {
        const State state = state_begin(builder->graph, grid, node_storage_type(value),
                                        value->range, builder->closing);
        result =
            choose(builder->graph, state.first, state_end(builder->graph, state, value), state.old);
        g_hash_table_insert(builder->memo, (gpointer)key, (gpointer)result);
    }
    return result;
}

const Node *running(const Scope *scope, Op op, const Node *value, const Node *alpha)
{
    Graph *graph = scope->builder->graph;
    const JitcvType type = op == OP_ADD ? JITCV_F32 : node_storage_type(value);
    const State state =
        state_begin(graph, channel_grid(scope->picture, scope->channel), type,
                    op == OP_ADD ? range_of_type(type) : value->range, scope->builder->closing);
    const Node *next = op == OP_ADD ? add(graph, state.old,
                                          multiply(graph, alpha, subtract(graph, value, state.old)))
                                    : binary(graph, op, state.old, value);
    next = choose(graph, state.first, value, next);
    return state_end(graph, state, op == OP_ADD ? cast_to(graph, next, type) : next);
}

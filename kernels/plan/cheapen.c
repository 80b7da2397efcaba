/* Cheaper arithmetic for one node, whose arguments are already lowered. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/linear.h"
#include "plan/lower.h"

#include <math.h>

/* This bounds the recursion through limits within limits. */
enum {
    MOST_LIMITED_SIZE = 64
};

static const Node *rewrite_once(Graph *graph, const Node *node, gboolean delicate);

/* A limited sum or difference that needs no wider lanes than its arguments. */
static const Node *to_saturating(Graph *graph, const Node *node)
{
    const Node *sum = node->args[0];
    const Node *a = sum->args[0];
    const Node *b = sum->args[1];
    Op op = sum->op == OP_SUBTRACT ? OP_SUBTRACT_LIMITED : OP_ADD_LIMITED;
    if (sum->op == OP_MULTIPLY && node_is(b, 2)) {
        b = a;
    } else if (sum->op == OP_ADD && node_is_constant(b) && b->value < 0 && a->range.lo >= 0) {
        op = OP_SUBTRACT_LIMITED;
        b = constant(graph, -b->value);
    } else if (sum->op != OP_ADD && sum->op != OP_SUBTRACT) {
        return node;
    }
    const Range all = range_union(node->range, range_union(a->range, b->range));
    const guint bits = range_bits(all);
    if (bits > 64 || bits == 32 ||
        (bits >= range_bits(sum->range) && !(op == OP_SUBTRACT_LIMITED && all.lo >= 0)))
        return node;
    return saturate(graph, binary_with(graph, op, (gint)type_holding(all), a, b), node->range.lo,
                    node->range.hi);
}

/* In clamp(k * clamp(x)), the outer limits often do the inner ones' work as well. */
static const Node *drop_inner_limits(Graph *graph, const Node *node)
{
    const Node *scaled = node->args[0];
    const Node *inner = scaled->args[0];
    if ((scaled->op != OP_MULTIPLY && scaled->op != OP_ADD) || !node_is_constant(scaled->args[1]) ||
        inner->op != OP_SATURATE || !node_is_integer(inner->args[0]) ||
        range_bits(inner->args[0]->range) != 16)
        return node;
    /* The inner limits that matter are among the outer ones, since those are this node's range. */
    const Node *wider = binary(graph, scaled->op, inner->args[0], scaled->args[1]);
    return range_bits(wider->range) > 16 ? node
                                         : saturate(graph, wider, node->range.lo, node->range.hi);
}

static const Node *round_linear(Graph *graph, const Node *rounding)
{
    Linear sum;
    if (rounding->args[0]->kind != KIND_F32 || !linear_collect(graph, rounding->args[0], &sum))
        return NULL;
    gboolean fixed = node_is_constant(sum.bias);
    for (guint i = 0; i < sum.n_terms; i++)
        fixed = fixed && node_is_constant(sum.weights[i]);
    return (fixed ? round_constant_sum : round_ramp)(graph, &sum, rounding);
}

/* Whether its reciprocal can neither overflow nor vanish in f32. */
static gboolean is_moderate(const Node *node)
{
    return range_magnitude(node->range) < 0x1p100L &&
           (node_is_integer(node) || node->range.lo > 0x1p-100L);
}

/* A product with a uniform, which the host merges with an earlier one where that cannot show. */
static const Node *scale_once(Graph *graph, const Node *node, const Node *factor, gboolean delicate)
{
    const Node *earlier = node->args[1];
    if (delicate || node->op != OP_MULTIPLY || node_is_integer(node) || !node_is_uniform(earlier))
        return multiply(graph, node, factor);
    const Node *both = multiply(graph, earlier, factor);
    return is_moderate(both) ? multiply(graph, node->args[0], both) : multiply(graph, node, factor);
}

static gboolean is_row_term(const Node *node)
{
    return !(node->traits & TRAIT_COLUMNS) && range_magnitude(node->range) < 0x1p100L;
}

/* Moves a uniform inside a sum, to the term that is the same all along a row and so costs nothing.
 * The terms are not negative, so none cancels another. */
static const Node *gather_row_terms(Graph *graph, const Node *node)
{
    const guint side = node->op == OP_SUBTRACT && node_is_uniform(node->args[0]);
    const Node *sum = node->args[side];
    const Node *uniform = node->args[1 - side];
    if (node->kind != KIND_F32 || (node->op != OP_MULTIPLY && !side) || sum->op != OP_ADD ||
        node_is_integer(sum) || !node_is_uniform(uniform) || !is_row_term(uniform))
        return node;
    const guint along = is_row_term(sum->args[0]);
    const Node *row = sum->args[1 - along];
    const Node *rest = sum->args[along];
    if (!is_row_term(row) || node_is_uniform(row) || MIN(row->range.lo, rest->range.lo) < 0 ||
        !isfinite(range_magnitude(node->range)))
        return node;
    return side ? subtract(graph, subtract(graph, uniform, row), rest)
                : add(graph, multiply(graph, row, uniform), multiply(graph, rest, uniform));
}

/* Rounding keeps order, so limits that are uniforms can be rounded apart from what they limit. NaN
 * must end as the lowest value, which a min does by itself. */
static const Node *round_inside_limit(Graph *graph, const Node *rounding)
{
    const Node *limited = rounding->args[0];
    if ((limited->op != OP_MIN && limited->op != OP_MAX) || rounding->range.lo < 0 ||
        !node_is_uniform(limited->args[1]) || limited->size > MOST_LIMITED_SIZE ||
        (limited->op == OP_MAX && limited->args[0]->range.nan))
        return NULL;
    const Node *parts[2];
    for (guint i = 0; i < 2; i++)
        parts[i] = apply(graph, rounding,
                         (const Node *[]){limited->args[i], rounding->args[1], rounding->args[2]});
    const Node *rounded = binary(graph, limited->op, rewrite_once(graph, parts[0], TRUE), parts[1]);
    return limited->op == OP_MIN
               ? rounded
               : choose(graph, binary(graph, OP_NOT_EQUAL, limited->args[1], limited->args[1]),
                        rounding->args[1], rounded);
}

static const Node *rewrite_once(Graph *graph, const Node *node, gboolean delicate)
{
    const Node *a = node->args[0];
    const Node *b = node->args[1];
    if (node_is_uniform(node))
        return node;
    if (node->op == OP_DIVIDE && (node->detail || (!delicate && is_moderate(b))) &&
        node_is_uniform(b))
        return scale_once(graph, a, binary(graph, OP_DIVIDE, constant(graph, 1), b), delicate);
    if (node->op == OP_MULTIPLY && !node_is_integer(node) && node_is_uniform(b))
        return scale_once(graph, a, b, delicate);
    if (node->op == OP_ABS && node_is_integer(a) && a->op == OP_SUBTRACT &&
        range_bits(range_union(a->args[0]->range, a->args[1]->range)) < range_bits(a->range))
        return binary(graph, OP_DISTANCE, a->args[0], a->args[1]);
    if (node->op != OP_SATURATE)
        return node;
    if (!node_is_integer(a)) {
        const Node *limited = round_inside_limit(graph, node);
        if (limited)
            return limited;
        const Node *linear = round_linear(graph, node);
        if (!linear || linear->op != OP_SATURATE || !node_is_integer(linear->args[0]))
            return linear ? linear : node;
        node = linear;
    }
    const Node *wider = drop_inner_limits(graph, node);
    return wider->op == OP_SATURATE ? to_saturating(graph, wider) : wider;
}

const Node *cheapen(Graph *graph, const Node *node, gboolean delicate)
{
    node = rewrite_once(graph, node, delicate);
    return delicate || node_is_uniform(node) || node->n_args != 2 ? node
                                                                  : gather_row_terms(graph, node);
}

#include "graph/simplify.h"

#include "graph/access.h"
#include "graph/arithmetic.h"
#include "graph/evaluate.h"
#include "graph/range.h"

#include <math.h>

/* Above this, repeated squaring in f32 would lose more accuracy than the language allows. */
enum {
    MOST_SQUARED_EXPONENT = 64
};

static gboolean is_whole_constant(const Node *node)
{
    return node_is_constant(node) && node_is_integer(node);
}

static gboolean is_exact(const Node *node)
{
    return node_is_integer(node) && range_within(node->range, -0x1p64L, 0x1p64L);
}

/* Whether the node is an exact integer `op` with a constant on the right. */
static gboolean has_constant(const Node *node, Op op)
{
    return node->op == op && is_exact(node) && is_whole_constant(node->args[1]);
}

static const Node *fold(Graph *graph, const Node *node)
{
    Real values[3] = {0};
    if (node_is_integer(node) && node->range.lo == node->range.hi)
        return constant(graph, node->range.lo + 0);
    for (guint i = 0; i < node->n_args; i++) {
        if (!node_is_constant(node->args[i]))
            return NULL;
        values[i] = node->args[i]->value;
    }
    return constant(graph, evaluate(node, values));
}

/* Integer sums and products are associative, so their constants merge and move outward. */
static const Node *merge_constants(Graph *graph, const Node *node)
{
    const Node *a = node->args[0];
    const Node *b = node->args[1];
    if (node_is(b, node->op == OP_ADD ? 0 : 1))
        return a;
    if (!has_constant(node, node->op))
        return node;
    if (has_constant(a, node->op))
        return binary(graph, node->op, a->args[0], binary(graph, node->op, a->args[1], b));
    return node;
}

static const Node *power(Graph *graph, const Node *node)
{
    const Node *base = node->args[0];
    const Node *exponent = node->args[1];
    if (node_is(exponent, 0.5L) && base->range.lo >= 0)
        return unary(graph, OP_SQRT, base);
    if (!is_whole_constant(exponent) || fabsl(exponent->value) > MOST_SQUARED_EXPONENT)
        return node;
    /* The reciprocal comes first, so that the product overflows only if the result does. */
    if (exponent->value < 0)
        base = binary(graph, OP_DIVIDE, constant(graph, 1), base);
    const Node *product = constant(graph, 1);
    for (guint left = (guint)fabsl(exponent->value); left; left /= 2) {
        if (left % 2)
            product = multiply(graph, product, base);
        if (left > 1)
            base = multiply(graph, base, base);
    }
    return product;
}

static const Node *extreme(Graph *graph, const Node *node)
{
    const gboolean least = node->op == OP_MIN;
    for (guint i = 0; i < 2; i++) {
        const Node *a = node->args[i];
        const Node *b = node->args[1 - i];
        if (a == b ||
            (!b->range.nan && (least ? a->range.hi <= b->range.lo : a->range.lo >= b->range.hi)))
            return a;
    }
    if (is_exact(node->args[0]) && is_whole_constant(node->args[1]))
        return saturate(graph, node->args[0], node->range.lo, node->range.hi);
    return node;
}

/* An integer can be compared with the nearest integer to a uniform, and so stay in narrow lanes. */
static const Node *compare(Graph *graph, const Node *node)
{
    const guint side = node_is_uniform(node->args[0]) ? 0 : 1;
    const Node *bound = node->args[side];
    const Node *sample = node->args[1 - side];
    if (!node_is_uniform(bound) || node_is_integer(bound) || node_is_uniform(sample) ||
        !node_is_integer(sample) || !range_fits(sample->range, JITCV_S32))
        return node;
    const gboolean strict = node->op == OP_LESS;
    const gboolean up = (side == 1) == strict;
    const Real lo = sample->range.lo - (up ? 0 : 1);
    const Real hi = sample->range.hi + (up ? 1 : 0);
    const Node *whole =
        choose(graph, binary(graph, OP_NOT_EQUAL, bound, bound),
               constant(graph, side == 1 ? lo : hi), unary(graph, up ? OP_CEIL : OP_FLOOR, bound));
    whole = saturate(graph, whole, lo, hi);
    return side == 1 ? binary(graph, node->op, sample, whole)
                     : binary(graph, node->op, whole, sample);
}

/* A whole factor moves to the constant that its product is compared with. */
static const Node *compare_unscaled(Graph *graph, const Node *node)
{
    const guint side = is_whole_constant(node->args[0]) ? 0 : 1;
    const Node *bound = node->args[side];
    const Node *product = node->args[1 - side];
    if (!is_whole_constant(bound) || !has_constant(product, OP_MULTIPLY) ||
        product->args[1]->value <= 0 || !range_fits(product->range, JITCV_S32))
        return compare(graph, node);
    const Real exact = bound->value / product->args[1]->value;
    const Node *whole =
        constant(graph, (side == 1) == (node->op == OP_LESS) ? ceill(exact) + 0 : floorl(exact));
    return side == 1 ? binary(graph, node->op, product->args[0], whole)
                     : binary(graph, node->op, whole, product->args[0]);
}

static const Node *select_arm(const Node *node)
{
    const Node *const *args = node->args;
    if (node_is_constant(args[0]))
        return args[args[0]->value != 0 ? 1 : 2];
    if (node_is(args[1], 1) && node_is(args[2], 0))
        return args[0];
    return args[1] == args[2] ? args[1] : node;
}

static const Node *merge_limits(Graph *graph, const Node *node)
{
    const Node *a = node->args[0];
    const Real lo = node->range.lo;
    const Real hi = node->range.hi;
    const Tolerance tolerance = (Tolerance)node->detail;
    if (node_is_integer(a) && range_within(a->range, lo, hi))
        return a;
    /* The range of this node already tells what an inner limit does. */
    if (a->op == OP_SATURATE)
        return saturate_within(graph, a->args[0], lo, hi, (Tolerance)a->detail);
    if ((a->op == OP_MIN && node_is_constant(a->args[1]) && a->args[1]->value >= hi) ||
        (a->op == OP_MAX && node_is_constant(a->args[1]) && a->args[1]->value <= lo) ||
        a->op == OP_ROUND)
        return saturate_within(graph, a->args[0], lo, hi, tolerance);
    if (a->op == OP_TO_FLOAT && node_is_integer(a->args[0]) && a->detail != JITCV_F16 &&
        range_magnitude(a->range) <= 0x1p24L)
        return saturate(graph, a->args[0], lo, hi);
    if (node->args[1]->value != lo || node->args[2]->value != hi)
        return saturate_within(graph, a, lo, hi, tolerance);
    return node;
}

static gboolean is_already(const Node *node, JitcvType type)
{
    if (node->op == OP_TO_FLOAT)
        return node->detail == (gint)type;
    return node->op == OP_READ && node_access(node)->source->type == type;
}

const Node *simplify(Graph *graph, const Node *node)
{
    const Node *a = node->args[0];
    const Node *b = node->args[1];
    const Node *folded = fold(graph, node);
    if (folded)
        return folded;
    switch (node->op) {
    case OP_ADD:
    case OP_MULTIPLY:
        return merge_constants(graph, node);
    case OP_SUBTRACT:
        if (a == b && node_is_integer(a))
            return constant(graph, 0);
        return node_is_constant(b) ? offset_by(graph, a, -b->value) : node;
    case OP_DIVIDE:
        return node_is(b, 1) ? a : node;
    case OP_POWER:
        return power(graph, node);
    case OP_ABS:
        return a->range.lo > 0 || (node_is_integer(a) && a->range.lo == 0) ? a : node;
    case OP_MIN:
    case OP_MAX:
        return extreme(graph, node);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return node_is_integer(a) ? a : node;
    case OP_LESS:
    case OP_LESS_EQUAL:
        return compare_unscaled(graph, node);
    case OP_NOT_EQUAL:
        return a == b && !a->range.nan ? constant(graph, 0) : node;
    case OP_SELECT:
        return select_arm(node);
    case OP_SATURATE:
        return merge_limits(graph, node);
    case OP_TO_FLOAT:
        return is_already(a, (JitcvType)node->detail) ? a : node;
    case OP_ENCODE:
        return word_format_of(node).shift || word_format_of(node).swapped ? node : a;
    case OP_SUBTRACT_LIMITED:
        return node_is(b, 0) ? a : node;
    case OP_SHIFT_RIGHT:
        return node->detail == 0 ? a : node;
    default:
        return node;
    }
}

/* round(weight * x + bias) between two limits is a ramp: flat, then sloped, then flat. The host
 * moves the slope to start at zero and span 16 bits, so the same loop serves any weight and bias.
 */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/linear.h"

/* With this many fraction bits the product, the bias and the shift together stay within 1/32. */
enum {
    FRACTION_BITS = 5,
    MOST_LEVELS = 511
};

static const Node *between(Graph *graph, const Node *node, Real lo, Real hi)
{
    return limit(graph, node, constant(graph, lo), constant(graph, hi));
}

/* For x from 0 up. It is right for results from 0 to `top`, and at or past the limit for others. */
static const Node *ramp(Graph *graph, const Node *x, const Node *weight, const Node *bias, Real top)
{
    const Real unit = 1 << FRACTION_BITS;
    const Real span = (1U << g_bit_storage((gulong)x->range.hi)) - 1;
    /* A falling ramp is a rising one from the other end. */
    const Node *falls = binary(graph, OP_LESS, weight, constant(graph, 0));
    bias =
        between(graph, choose(graph, falls, add(graph, bias, scale_by(graph, weight, span)), bias),
                -0x1p48L, 0x1p48L);
    weight = binary(graph, OP_MAX, unary(graph, OP_ABS, weight), constant(graph, 0x1p-40L));
    x = binary(graph, OP_BIT_XOR, x, scale_by(graph, falls, span));

    const Node *start = saturate(
        graph, unary(graph, OP_FLOOR, ratio(graph, scale_by(graph, bias, -1), weight)), 0, span);
    const Node *end =
        unary(graph, OP_CEIL, ratio(graph, subtract(graph, constant(graph, top), bias), weight));
    const Node *length =
        saturate(graph, subtract(graph, saturate(graph, end, 0, span), start), 0, span);

    /* A slope steeper than the whole range has at most one sample on it, which a gentler one keeps.
     */
    const Node *slope = binary(graph, OP_MIN, weight, constant(graph, top));
    const Node *first = add(graph, bias, multiply(graph, weight, start));
    const Node *second = between(graph, add(graph, first, weight), 0, top);
    const Node *jumps = binary(graph, OP_MIN, binary(graph, OP_LESS, slope, weight),
                               binary(graph, OP_LESS, first, constant(graph, 0)));
    const Node *level = choose(graph, jumps, subtract(graph, second, slope), first);

    const Node *spread =
        saturate(graph, unary(graph, OP_FLOOR, ratio(graph, constant(graph, G_MAXUINT16), length)),
                 1, G_MAXUINT16);
    const Node *multiplier = saturate(
        graph, ratio(graph, scale_by(graph, slope, 0x1p16L * unit), spread), 0, G_MAXUINT16);
    const Node *base = saturate(
        graph, offset_by(graph, scale_by(graph, between(graph, level, -top, top), unit), unit / 2),
        -top * unit, (top + 1) * unit);
    const Node *along = binary(
        graph, OP_MIN,
        binary_with(graph, OP_SUBTRACT_LIMITED, (gint)type_holding(x->range), x, start), length);
    const Node *rise =
        binary(graph, OP_MULTIPLY_HIGH, wrap_to(graph, multiply(graph, along, spread), JITCV_U16),
               multiplier);
    return unary_with(graph, OP_SHIFT_RIGHT, FRACTION_BITS,
                      wrap_to(graph, add(graph, rise, base), JITCV_S16));
}

const Node *round_ramp(Graph *graph, const Linear *sum, const Node *rounding)
{
    /* Terms with whole weights need no rounding, and only move the limits of the one that does. */
    const Node *whole = constant(graph, 0);
    guint steered = sum->n_terms;
    for (guint i = 0; i < sum->n_terms; i++) {
        if (node_is_constant(sum->weights[i]) && node_is_integer(sum->weights[i]) &&
            sum->n_terms > 1)
            whole = add(graph, whole, multiply(graph, sum->samples[i], sum->weights[i]));
        else if (steered == sum->n_terms)
            steered = i;
        else
            return NULL;
    }
    if (steered == sum->n_terms)
        return NULL;
    const Node *x = sum->samples[steered];
    const Real origin = MIN(x->range.lo, 0);
    const Real lo = rounding->range.lo - whole->range.hi;
    const Real top = rounding->range.hi - whole->range.lo - lo;
    /* NaN gives the ramp's foot, which must therefore be where NaN belongs. */
    if (top >= MOST_LEVELS || x->range.hi - origin > G_MAXUINT16 || rounding->range.lo < 0)
        return NULL;
    const Node *weight = between(graph, sum->weights[steered], -0x1p30L, 0x1p30L);
    const Node *bias =
        add(graph, offset_by(graph, sum->bias, -lo), scale_by(graph, weight, origin));
    const Node *rounded =
        offset_by(graph, ramp(graph, offset_by(graph, x, -origin), weight, bias, top), lo);
    return saturate(graph, add(graph, whole, rounded), rounding->range.lo, rounding->range.hi);
}

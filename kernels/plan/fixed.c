/* Rounded weighted sums of small integers, in fixed point. Colour conversions, blends and blurs are
 * all of this form. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/linear.h"

#include <math.h>

enum {
    WORD_BITS = 16
};

/* The three rows of a YUV matrix all fit this many fraction bits, and so share their luma term. */
enum {
    SHARED_FRACTION_BITS = 6
};

const Node *fixed_point_sum(Graph *graph, const Node *const *terms, const gint *signs,
                            guint n_terms, Real bias, guint shift, Range range)
{
    Range total = {bias, bias, FALSE};
    for (guint i = 0; i < n_terms; i++) {
        total.lo += signs[i] > 0 ? terms[i]->range.lo : -terms[i]->range.hi;
        total.hi += signs[i] > 0 ? terms[i]->range.hi : -terms[i]->range.lo;
    }
    /* A sum that fits its lanes only when unsigned is lifted, and lowered again after the shift. */
    const gboolean fits = range_bits(total) <= range_bits((Range){0, total.hi - total.lo, FALSE});
    const Real lift = fits ? 0 : -floorl(ldexpl(total.lo, -(int)shift));
    const Node *sum = constant(graph, bias + ldexpl(lift, (int)shift));
    for (guint i = 0; i < n_terms; i++)
        sum = binary(graph, signs[i] > 0 ? OP_ADD : OP_SUBTRACT, sum, terms[i]);
    const Node *whole = unary_with(graph, OP_SHIFT_RIGHT, (gint)shift, sum);
    return saturate(graph, offset_by(graph, whole, -lift), range.lo, range.hi);
}

/* weight * x for x in 0..span, in units of the last fraction bit, and how far off it can be. */
typedef struct {
    double multiplier;
    gint lift; /* x is shifted up by this before the high half is taken; -1 for the low half */
    double least_error;
    double most_error;
} Product;

static Product choose_product(double weight, double span)
{
    const double rounded = rint(weight);
    const double drift = (rounded - weight) * span;
    if (fabs(drift) <= 0.5)
        return (Product){rounded, -1, MIN(drift, 0), MAX(drift, 0)};
    const gint lift = weight < 1 - 0x1p-16 ? 0 : WORD_BITS - (gint)g_bit_storage((gulong)span);
    const double multiplier = MIN(rint(ldexp(weight, WORD_BITS - lift)), G_MAXUINT16);
    const double high_drift = (ldexp(multiplier, lift - WORD_BITS) - weight) * span;
    return (Product){multiplier, lift, MIN(high_drift, 0) - 1, MAX(high_drift, 0)};
}

/* NULL unless the sum fits 16 bits and the rounding stays within 0.5 + `tolerance`. */
static const Node *try_fixed_point(Graph *graph, const Linear *sum, guint shift, double tolerance,
                                   Range range)
{
    const double unit = ldexp(1, (int)shift);
    Product products[MOST_TERMS];
    gint signs[MOST_TERMS];
    double bias = (double)sum->bias->value * unit;
    double width = unit;
    double least = 0;
    double most = 0;
    for (guint i = 0; i < sum->n_terms; i++) {
        const Range own = sum->samples[i]->range;
        const double span = (double)(own.hi - MIN(own.lo, 0));
        const double weight = (double)sum->weights[i]->value * unit;
        if (span > G_MAXUINT16)
            return NULL;
        products[i] = choose_product(fabs(weight), span);
        signs[i] = weight < 0 ? -1 : 1;
        bias += weight * (double)MIN(own.lo, 0);
        width += fabs(weight) * span + products[i].most_error;
        least += weight < 0 ? -products[i].most_error : products[i].least_error;
        most += weight < 0 ? -products[i].least_error : products[i].most_error;
    }
    /* The shift drops up to unit - 1, so the bias centres the errors on that. */
    const double whole_bias = floor(bias + (unit - 1 - least - most) / 2 + 0.5);
    const double allowed = (0.5 + tolerance) * unit;
    if (width > G_MAXUINT16 + 1 || whole_bias - bias + most > allowed ||
        whole_bias - bias + least - (unit - 1) < -allowed || fabs(whole_bias) > G_MAXINT32 ||
        (tolerance == 0 && most != least))
        return NULL;

    const Node *terms[MOST_TERMS];
    for (guint i = 0; i < sum->n_terms; i++) {
        const Node *x = offset_by(graph, sum->samples[i], -MIN(sum->samples[i]->range.lo, 0));
        const Node *multiplier = constant(graph, products[i].multiplier);
        terms[i] = products[i].lift < 0
                       ? multiply(graph, x, multiplier)
                       : binary(graph, OP_MULTIPLY_HIGH, scale_by(graph, x, 1 << products[i].lift),
                                multiplier);
    }
    return fixed_point_sum(graph, terms, signs, sum->n_terms, whole_bias, shift, range);
}

static const Node *to_fixed_point(Graph *graph, const Linear *sum, const Node *rounding)
{
    const double tolerance = ldexp(1, -rounding->detail);
    const Node *result = NULL;
    for (guint shift = 0; !result && shift < WORD_BITS; shift++)
        result = try_fixed_point(graph, sum, shift, 0, rounding->range);
    if (!result && rounding->detail == TOLERANCE_YUV)
        result = try_fixed_point(graph, sum, SHARED_FRACTION_BITS, tolerance, rounding->range);
    for (guint shift = WORD_BITS - 1; !result && shift > 0; shift--)
        result = try_fixed_point(graph, sum, shift, tolerance, rounding->range);
    return result;
}

const Node *round_constant_sum(Graph *graph, const Linear *sum, const Node *rounding)
{
    Real magnitude = fabsl(sum->bias->value);
    const Node *products = sum->bias;
    for (guint i = 0; i < sum->n_terms; i++) {
        magnitude += fabsl(sum->weights[i]->value) * range_magnitude(sum->samples[i]->range);
        products = add(graph, products, multiply(graph, sum->samples[i], sum->weights[i]));
    }
    /* Merging the constants is safe while nothing large cancels. */
    if (!(magnitude <= 0x1p17L))
        return NULL;
    /* One sample times a constant is cheap in f32, where ties go to even as users expect. */
    const gboolean mixes = sum->n_terms > 1 || rounding->traits & (TRAIT_WINDOW | TRAIT_PHASED);
    const Node *result = mixes ? to_fixed_point(graph, sum, rounding) : NULL;
    return result ? result : saturate(graph, products, rounding->range.lo, rounding->range.hi);
}

/* A table of 1,024 entries is too large to shuffle and slow to gather from. A smooth one is sixteen
 * cubics, whose coefficients are tables small enough to shuffle. Every input is checked. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/lower.h"

#include <math.h>

/* Pieces are 2^k long and aligned. Below FINE_END they are found by fours, and above by 64s. */
enum {
    MOST_PIECES = 16,
    INPUTS = 1024,
    FINE_END = 64,
    SHORTEST = 4,
    LONGEST = 256,
    FRACTION_BITS = 6,
    DEGREE = 3
};

typedef struct {
    const Real *values;
    gint n_values;
    Range range;
    Real tolerance;
    guint n_pieces;
    Real spreads[MOST_PIECES]; /* in 256s: what makes a piece span 16 bits */
    Real terms[DEGREE + 1][MOST_PIECES];
    Real fine[FINE_END / SHORTEST];
    Real coarse[INPUTS / FINE_END];
} Curve;

/* The place within a piece, from -2^15 up. */
static gint place(gint step, gint length)
{
    return step * (0x10000 / length) - 0x8000;
}

/* Least squares, through polynomials that are orthogonal on the piece's own points. */
static void fit_cubic(const Real *values, gint n, gint length, double terms[DEGREE + 1])
{
    double basis[DEGREE + 1][DEGREE + 1] = {{0}};
    double at[DEGREE + 1][LONGEST];
    for (gint k = 0; k <= DEGREE && k < n; k++) {
        basis[k][k] = 1;
        for (gint i = 0; i < n; i++)
            at[k][i] = pow(place(i, length) / 0x1p16, k);
        for (gint j = 0; j <= k; j++) {
            double along = 0;
            double norm = 0;
            for (gint i = 0; i < n; i++) {
                along += (j < k ? at[k][i] : (double)values[i]) * at[j][i];
                norm += at[j][i] * at[j][i];
            }
            for (gint i = 0; j < k && i < n; i++)
                at[k][i] -= along / norm * at[j][i];
            for (gint power = 0; power <= j; power++)
                (j < k ? basis[k] : terms)[power] +=
                    (j < k ? -1 : 1) * along / norm * basis[j][power];
        }
    }
}

/* Looks for a constant term with which the loop's own arithmetic is within tolerance everywhere. */
static gboolean find_constant(const Curve *curve, gint start, gint n, gint length,
                              gint terms[DEGREE + 1])
{
    const Real unit = 1 << FRACTION_BITS;
    Real least = 0;
    Real most = G_MAXUINT16;
    for (gint i = 0; i < n; i++) {
        gint64 sum = 0;
        for (gint k = DEGREE; k > 0; k--) {
            if (ABS(sum + terms[k]) > G_MAXINT16)
                return FALSE;
            sum = (gint64)floor((double)(sum + terms[k]) * place(i, length) / 0x1p16);
        }
        const Real lowest = ceill(curve->values[start + i] - 0.5L - curve->tolerance);
        const Real highest = floorl(curve->values[start + i] + 0.5L + curve->tolerance);
        least = MAX(least, (lowest <= curve->range.lo ? 0 : MIN(lowest, curve->range.hi) * unit) -
                               (Real)sum);
        most = MIN(most, (highest >= curve->range.hi ? 0x1p16L
                                                     : (MAX(highest, curve->range.lo) + 1) * unit) -
                             1 - (Real)sum);
    }
    const Real centred = terms[0] + unit / 2 + 1;
    terms[0] = (gint)CLAMP(centred, least, most);
    return least <= most;
}

static gboolean add_piece(Curve *curve, gint start, gint length)
{
    enum {
        NUDGES = 27,
        LARGEST_TERM = G_MAXINT16 - DEGREE
    };
    const gint n = MIN(length, curve->n_values - start);
    double exact[DEGREE + 1] = {0};
    fit_cubic(curve->values + start, n, length, exact);
    for (gint attempt = 0; attempt < NUDGES; attempt++) {
        gint terms[DEGREE + 1];
        for (gint k = 0, digits = 3 * attempt; k <= DEGREE; k++, digits /= 3) {
            const double term = rint(ldexp(exact[k], FRACTION_BITS));
            if (!(fabs(term) < (k ? LARGEST_TERM : 0x1p17)))
                return FALSE;
            terms[k] = (gint)term + ((digits + 1) % 3 - 1) * MAX(k, 1);
        }
        if (!find_constant(curve, start, n, length, terms))
            continue;
        for (gint k = 0; k <= DEGREE; k++)
            curve->terms[k][curve->n_pieces] = terms[k];
        curve->spreads[curve->n_pieces] = (Real)LONGEST / length;
        for (gint x = start; x < start + length; x += SHORTEST)
            *(x < FINE_END ? &curve->fine[x / SHORTEST] : &curve->coarse[x / FINE_END]) =
                curve->n_pieces;
        curve->n_pieces++;
        return TRUE;
    }
    return FALSE;
}

static gboolean cover(Curve *curve, gint start, gint length)
{
    if (start >= curve->n_values)
        return TRUE;
    if (curve->n_pieces == MOST_PIECES)
        return FALSE;
    if (length <= LONGEST && add_piece(curve, start, length))
        return TRUE;
    return length > (start < FINE_END ? SHORTEST : FINE_END) && cover(curve, start, length / 2) &&
           cover(curve, start + length / 2, length / 2);
}

const Node *fit_curve(Graph *graph, const Node *index, const Real *values, const Node *rounding)
{
    /* Pieces are shortest at the start, so a flat run there, and one past the top, are cut off. */
    gint first = 0;
    gint last = (gint)index->range.hi;
    while (first < last && (values[first + 1] == values[first] ||
                            MAX(values[first], values[first + 1]) <= rounding->range.lo))
        first++;
    while (last > first && MIN(values[last - 1], values[last]) >= rounding->range.hi - 0.5L)
        last--;
    index = saturate(
        graph, binary_with(graph, OP_SUBTRACT_LIMITED, JITCV_U16, index, constant(graph, first)), 0,
        last - first);
    /* A hair inside the tolerance, for whoever checks it in another precision. */
    Curve curve = {values + first, last - first + 1, rounding->range,
                   ldexpl(1, -TOLERANCE_USUAL) - 1e-3L};
    if (!range_within(rounding->range, 0, G_MAXUINT16 >> FRACTION_BITS) ||
        !cover(&curve, 0, INPUTS))
        return NULL;
    /* Pieces are numbered upward, so above the fine ones the coarse number is the greater. */
    const Node *piece = binary(graph, OP_MAX,
                               look_up(graph, unary_with(graph, OP_SHIFT_RIGHT, 2, index),
                                       curve.fine, G_N_ELEMENTS(curve.fine)),
                               look_up(graph, unary_with(graph, OP_SHIFT_RIGHT, 6, index),
                                       curve.coarse, G_N_ELEMENTS(curve.coarse)));
    const Node *spread = look_up(graph, piece, curve.spreads, curve.n_pieces);
    const Node *along = wrap_to(
        graph, multiply(graph, wrap_to(graph, scale_by(graph, index, 256), JITCV_U16), spread),
        JITCV_U16);
    const Node *t = offset_by(graph, along, -0x8000);
    const Node *sum = look_up(graph, piece, curve.terms[DEGREE], curve.n_pieces);
    for (gint k = DEGREE; k-- > 0;)
        sum = add(graph, binary(graph, OP_MULTIPLY_HIGH, wrap_to(graph, sum, JITCV_S16), t),
                  look_up(graph, piece, curve.terms[k], curve.n_pieces));
    const Node *whole =
        unary_with(graph, OP_SHIFT_RIGHT, FRACTION_BITS, wrap_to(graph, sum, JITCV_U16));
    return saturate(graph, whole, rounding->range.lo, rounding->range.hi);
}

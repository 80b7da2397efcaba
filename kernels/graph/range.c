#include "graph/range.h"

#include "graph/evaluate.h"

#include <math.h>

/* Twice what the language allows pow, exp, log, sin and cos to be off by. */
#define APPROXIMATION 2e-5L

static const Range anything = {-INFINITY, INFINITY, TRUE};

/* Rounding is monotonic, so bounds that are themselves f32 hold in f32, in f64 and when fused. */
static Range round_outward(Range range)
{
    const float lo = (float)range.lo;
    const float hi = (float)range.hi;
    range.lo = lo > range.lo ? nextafterf(lo, -INFINITY) : lo;
    range.hi = hi < range.hi ? nextafterf(hi, INFINITY) : hi;
    return range;
}

Range range_of_constant(Real value, gboolean whole)
{
    if (isnan(value))
        return anything;
    const Range exact = {value, value, FALSE};
    return whole ? exact : round_outward(exact);
}

Range range_of_type(JitcvType type)
{
    return (Range){type_min(type), type_max(type), type_is_float(type)};
}

Range range_union(Range a, Range b)
{
    return (Range){MIN(a.lo, b.lo), MAX(a.hi, b.hi), a.nan || b.nan};
}

Range range_widen(Range range, Real margin)
{
    return (Range){range.lo - margin, range.hi + margin, range.nan};
}

guint range_bits(Range range)
{
    guint bits = 8;
    Real half = 128;
    while (bits < 256 &&
           !(range.lo < 0 ? range.lo >= -half && range.hi < half : range.hi < 2 * half)) {
        bits *= 2;
        half = 2 * half * half;
    }
    return bits;
}

JitcvType type_holding(Range range)
{
    const guint bits = range_bits(range);
    return bits > 64 ? JITCV_F64 : integer_type(bits, range.lo < 0);
}

static gboolean is_unbounded(Range range)
{
    return isinf(range.lo) || isinf(range.hi);
}

static Range loosen(Range range, Real absolute)
{
    const Real lo = range.lo * (range.lo > 0 ? 1 - APPROXIMATION : 1 + APPROXIMATION);
    const Real hi = range.hi * (range.hi > 0 ? 1 + APPROXIMATION : 1 - APPROXIMATION);
    return (Range){lo - absolute, hi + absolute, range.nan};
}

static Range absolute(Range a)
{
    return (Range){range_holds(a, 0) ? 0 : MIN(fabsl(a.lo), fabsl(a.hi)), range_magnitude(a),
                   a.nan};
}

/* For an operation that is monotonic in each argument, the extremes are at the corners. */
static Range corners(const Node *node, const Range *args)
{
    Range range = {INFINITY, -INFINITY, FALSE};
    for (guint corner = 0; corner < 1U << node->n_args; corner++) {
        Real values[3] = {0};
        for (guint i = 0; i < node->n_args; i++) {
            values[i] = corner >> i & 1 ? args[i].hi : args[i].lo;
            range.nan |= args[i].nan;
        }
        const Real value = evaluate(node, values);
        if (isnan(value))
            return anything;
        range = range_union(range, (Range){value, value, FALSE});
    }
    return range;
}

static Range multiply(const Node *node, const Range *args)
{
    if (node->args[0] == node->args[1]) {
        const Range size = absolute(args[0]);
        return (Range){size.lo * size.lo, size.hi * size.hi, size.nan};
    }
    Range range = corners(node, args);
    range.nan |= (range_holds(args[0], 0) && is_unbounded(args[1])) ||
                 (range_holds(args[1], 0) && is_unbounded(args[0]));
    return range;
}

static Range modulo(const Node *node, Range a, Range b)
{
    const Real most = range_magnitude(b) - (node_is_integer(node) ? 1 : 0);
    return (Range){MAX(MIN(a.lo, 0), -most), MIN(MAX(a.hi, 0), most),
                   a.nan || b.nan || is_unbounded(a) || range_holds(b, 0)};
}

static Range compare(Op op, Range a, Range b)
{
    const gboolean numbers = !a.nan && !b.nan;
    const gboolean apart = a.hi < b.lo || b.hi < a.lo;
    const gboolean same = numbers && a.lo == b.hi && a.hi == b.lo;
    switch (op) {
    case OP_LESS:
        return (Range){numbers && a.hi < b.lo, a.lo < b.hi, FALSE};
    case OP_LESS_EQUAL:
        return (Range){numbers && a.hi <= b.lo, a.lo <= b.hi, FALSE};
    case OP_EQUAL:
        return (Range){same, !apart, FALSE};
    default:
        return (Range){apart, !same, FALSE};
    }
}

static Range lookup(const Table *table, Range index)
{
    if (table->function)
        return table->function->range;
    Range range = {INFINITY, -INFINITY, FALSE};
    for (gsize i = (gsize)index.lo; i <= (gsize)index.hi; i++) {
        const Real entry = table->entries[i];
        range = range_union(range, isnan(entry) ? anything : (Range){entry, entry, FALSE});
    }
    return range;
}

static Range saturate(const Node *node, const Range *args)
{
    const Range numbers[] = {{args[0].lo, args[0].hi, FALSE}, args[1], args[2]};
    const Range range = corners(node, numbers);
    const Real from_nan = CLAMP(0, args[1].lo, args[2].lo);
    return args[0].nan ? range_union(range, (Range){from_nan, from_nan, FALSE}) : range;
}

static Range exact_range(const Node *node, const Range *args)
{
    const Range a = args[0];
    const Range b = args[1];
    const Range nonnegative[] = {{MAX(a.lo, 0), MAX(a.hi, 0), a.nan || a.lo < 0}, b};
    switch (node->op) {
    case OP_MULTIPLY:
        return multiply(node, args);
    case OP_DIVIDE:
        if (range_holds(b, 0))
            return anything;
        return node->detail ? loosen(corners(node, args), 0) : corners(node, args);
    case OP_MODULO:
        return modulo(node, a, b);
    case OP_POWER:
        /* Minus zero to an odd negative power is minus infinity. */
        if (a.lo < 0 || (a.lo == 0 && b.lo < 0))
            return anything;
        return range_union(loosen(corners(node, args), 0),
                           a.nan || b.nan ? (Range){1, 1, TRUE} : corners(node, args));
    case OP_ABS:
        return absolute(a);
    case OP_DISTANCE:
        return absolute((Range){a.lo - b.hi, a.hi - b.lo, FALSE});
    case OP_SQRT:
        return corners(node, nonnegative);
    case OP_EXP:
        return loosen(corners(node, args), 0);
    case OP_LOG:
        return loosen(corners(node, nonnegative), APPROXIMATION);
    case OP_SIN:
    case OP_COS:
        return loosen((Range){-1, 1, a.nan || is_unbounded(a)}, 0);
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        return compare(node->op, a, b);
    case OP_SELECT:
        return a.lo == a.hi ? args[a.lo != 0 ? 1 : 2] : range_union(b, args[2]);
    case OP_SATURATE:
        return saturate(node, args);
    case OP_DECODE:
        return (Range){0, (1U << word_format_of(node).depth) - 1, FALSE};
    case OP_ENCODE:
        return word_format_of(node).swapped ? range_of_type(JITCV_U16) : corners(node, args);
    case OP_LOOKUP:
        return lookup(node->ref, a);
    case OP_WRAP:
        return range_fits(a, (JitcvType)node->detail) ? a : range_of_type((JitcvType)node->detail);
    case OP_BIT_XOR:
        return (Range){0, ldexpl(1, (int)g_bit_storage((gulong)MAX(a.hi, b.hi))) - 1, FALSE};
    case OP_BIT_AND:
        return (Range){0, b.hi, FALSE};
    default:
        return corners(node, args);
    }
}

Range range_of(const Node *node, const Range *args)
{
    /* Integers that meet a fraction are converted first, which can round them. */
    gboolean fractions = !node_is_integer(node);
    for (guint i = 0; i < node->n_args && node->op != OP_SATURATE; i++)
        fractions |= !node_is_integer(node->args[i]);
    if (!fractions || node->op == OP_LOOKUP) {
        Range range = exact_range(node, args);
        if (range_magnitude(range) > 0x1p64L) /* where Real itself starts to round */
            range = (Range){range.lo - fabsl(range.lo) * 0x1p-60L,
                            range.hi + fabsl(range.hi) * 0x1p-60L, range.nan};
        return node_is_integer(node) ? range : round_outward(range);
    }
    const Range rounded[] = {round_outward(args[0]), round_outward(args[1]),
                             round_outward(args[2])};
    return round_outward(exact_range(node, rounded));
}

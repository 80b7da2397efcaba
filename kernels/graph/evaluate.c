#include "graph/evaluate.h"

#include "graph/coordinates.h"
#include "graph/range.h"

#include <math.h>

/* Inlined where the arguments are doubles, these need no slow arithmetic or memory for a Real. */
#define INLINED static inline __attribute__((always_inline))

INLINED Real saturate(Real value, Real lo, Real hi)
{
    const Real rounded = isnan(value) ? 0 : rintl(value) + 0; /* the sum has no minus zero */
    return CLAMP(rounded, lo, hi);
}

static guint swap_if(guint word, gboolean swapped)
{
    return swapped ? GUINT16_SWAP_LE_BE((guint16)word) : word;
}

/* Integers are added and multiplied in Real, where they stay exact, and fractions in f64. */
INLINED double evaluate_fraction(const Node *node, double a, double b)
{
    switch (node->op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    case OP_SQRT:
        return sqrt(a);
    case OP_EXP:
        return exp(a);
    case OP_LOG:
        return log(a);
    case OP_SIN:
        return sin(a);
    case OP_COS:
        return cos(a);
    case OP_TO_FLOAT:
        return round_to_float_type(a, (JitcvType)node->detail);
    default:
        g_assert_not_reached();
    }
}

INLINED Real evaluate_signed_zero(const Node *node, Real a, Real b, Real c)
{
    const gboolean whole = node_is_integer(node);
    const WordFormat word = word_format_of(node);
    const JitcvType type = (JitcvType)node->detail;
    switch (node->op) {
    case OP_ADD:
        return whole ? a + b : evaluate_fraction(node, (double)a, (double)b);
    case OP_SUBTRACT:
        return whole ? a - b : evaluate_fraction(node, (double)a, (double)b);
    case OP_MULTIPLY:
        return whole ? a * b : evaluate_fraction(node, (double)a, (double)b);
    case OP_MODULO:
        return fmodl(a, b);
    case OP_ABS:
        return fabsl(a);
    case OP_MIN:
        return a < b || isnan(a) ? a : b;
    case OP_MAX:
        return a > b || isnan(a) ? a : b;
    case OP_FLOOR:
        return floorl(a);
    case OP_CEIL:
        return ceill(a);
    case OP_ROUND:
        return rintl(a);
    case OP_LESS:
        return a < b;
    case OP_LESS_EQUAL:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT_EQUAL:
        return a != b;
    case OP_SELECT:
        return a != 0 ? b : c;
    case OP_SATURATE:
        return saturate(a, b, c);
    case OP_DECODE:
        return MIN(swap_if((guint)a, word.swapped) >> word.shift, (1U << word.depth) - 1);
    case OP_ENCODE:
        return swap_if((guint)a << word.shift, word.swapped);
    case OP_LOOKUP:
        return ((const Table *)node->ref)->entries[(gsize)a];
    case OP_SHIFT_RIGHT:
        return floorl(ldexpl(a, -node->detail));
    case OP_BIT_AND:
        return (Real)((a < 0 ? (guint64)(gint64)a : (guint64)a) & (guint64)b);
    case OP_BIT_XOR:
        return (Real)((guint64)a ^ (guint64)b);
    case OP_MULTIPLY_HIGH:
        return floorl(a * b / 0x1p16L);
    case OP_INTERPOLATE:
        return a + floorl((b - a) * c / WHOLE_WEIGHT + 0.5L);
    case OP_WRAP:
        return a - floorl((a - type_min(type)) / 0x1p16L) * 0x1p16L;
    case OP_DISTANCE:
        return fabsl(a - b);
    case OP_ADD_LIMITED:
        return saturate(a + b, type_min(type), type_max(type));
    case OP_SUBTRACT_LIMITED:
        return saturate(a - b, type_min(type), type_max(type));
    default:
        return evaluate_fraction(node, (double)a, (double)b);
    }
}

INLINED Real evaluate_numbers(const Node *node, Real a, Real b, Real c)
{
    const Real value = evaluate_signed_zero(node, a, b, c);
    return node_is_integer(node) ? value + 0 : value;
}

Real evaluate(const Node *node, const Real *args)
{
    return evaluate_numbers(node, args[0], node->n_args > 1 ? args[1] : 0,
                            node->n_args > 2 ? args[2] : 0);
}

/* Each step runs over a batch, so that no result is read back just after it is written. */
enum {
    BATCH = 32
};

struct TableStep {
    const Node *node;
    const TableStep *args[3];
    union {
        double narrow[BATCH];
        Real wide[BATCH]; /* if any step has integers that a double cannot hold */
    };
};

TableStep *table_steps_new(const Node *function)
{
    g_autoptr(GPtrArray) order = graph_order(&function, 1, node_is_uniform);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    TableStep *steps = g_new0(TableStep, order->len + 1);
    for (guint n = 0; n < order->len; n++) {
        const Node *node = steps[n].node = order->pdata[n];
        g_hash_table_insert(places, (gpointer)node, &steps[n]);
        for (guint i = 0; !node_is_uniform(node) && node->n_args && i < 3; i++)
            steps[n].args[i] = g_hash_table_lookup(places, node->args[MIN(i, node->n_args - 1)]);
    }
    return steps;
}

INLINED Real get_result(const TableStep *step, gsize at, gboolean wide)
{
    return wide ? step->wide[at] : step->narrow[at];
}

INLINED void set_result(TableStep *step, gsize at, gboolean wide, Real value)
{
    if (wide)
        step->wide[at] = value;
    else
        step->narrow[at] = (double)value;
}

INLINED void run_step(TableStep *step, gsize n, gboolean wide)
{
    const TableStep *const *args = step->args;
    for (gsize at = 0; at < n; at++)
        set_result(step, at, wide,
                   evaluate_numbers(step->node, get_result(args[0], at, wide),
                                    get_result(args[1], at, wide), get_result(args[2], at, wide)));
}

static void run_leaf(TableStep *step, const gint64 *wholes, const Map *map, gint64 first, gsize n,
                     gboolean wide)
{
    const Node *node = step->node;
    const Real lowest = node->range.lo;
    for (gint64 index = first; index < first + (gint64)n; index++)
        set_result(step, (gsize)(index - first), wide,
                   node->op == OP_READ
                       ? coordinate_read(node, map_index(map, index, wholes), wholes)
                       : lowest + (Real)index);
}

void table_steps_run(TableStep *steps, const Real *values, const gint64 *wholes, const Map *map,
                     gsize count, Real *results)
{
    TableStep *end = steps;
    gboolean wide = FALSE;
    for (; end->node; end++)
        wide |= node_is_integer(end->node) && range_magnitude(end->node->range) > 0x1p53L;
    for (TableStep *step = steps; step < end; step++) {
        const Node *node = step->node;
        if (!node_is_uniform(node))
            continue;
        const Real value = node_is_constant(node) ? node->value : values[node->id];
        for (gsize at = 0; at < BATCH; at++)
            set_result(step, at, wide, value);
    }
    for (gsize first = 0; first < count; first += BATCH) {
        const gsize n = MIN(count - first, BATCH);
        for (TableStep *step = steps; step < end; step++) {
            if (node_is_uniform(step->node))
                continue;
            if (!step->node->n_args)
                run_leaf(step, wholes, map, (gint64)first, n, wide);
            else if (wide)
                run_step(step, n, TRUE);
            else
                run_step(step, n, FALSE);
        }
        for (gsize at = 0; at < n; at++)
            results[first + at] = get_result(end - 1, at, wide);
    }
}

void evaluate_table(const Table *table, const Real *values, Real *entries)
{
    g_autofree TableStep *steps = table_steps_new(table->function);
    table_steps_run(steps, values, NULL, NULL, table->size, entries);
}

const char *format_real(char *buffer, Real value)
{
    if (value != rintl(value) || fabsl(value) > (Real)G_MAXUINT64)
        return g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.9g",
                               isnan(value) ? NAN : (double)value);
    g_snprintf(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%s%" G_GUINT64_FORMAT, signbit(value) ? "-" : "",
               (guint64)fabsl(value));
    return buffer;
}

const char *op_name(Op op)
{
    static const char *const names[] = {
        [OP_CONSTANT] = "constant",
        [OP_VARIABLE] = "variable",
        [OP_TOTAL] = "total",
        [OP_PERCENTILE] = "percentile",
        [OP_READ] = "read",
        [OP_TAPS] = "taps",
        [OP_LANES] = "lanes",
        [OP_PLACEHOLDER] = "index",
        [OP_ADD] = "add",
        [OP_SUBTRACT] = "subtract",
        [OP_MULTIPLY] = "multiply",
        [OP_DIVIDE] = "divide",
        [OP_MODULO] = "modulo",
        [OP_POWER] = "power",
        [OP_ABS] = "abs",
        [OP_MIN] = "min",
        [OP_MAX] = "max",
        [OP_SQRT] = "sqrt",
        [OP_EXP] = "exp",
        [OP_LOG] = "log",
        [OP_SIN] = "sin",
        [OP_COS] = "cos",
        [OP_FLOOR] = "floor",
        [OP_CEIL] = "ceil",
        [OP_ROUND] = "round",
        [OP_LESS] = "less",
        [OP_LESS_EQUAL] = "less-equal",
        [OP_EQUAL] = "equal",
        [OP_NOT_EQUAL] = "not-equal",
        [OP_SELECT] = "select",
        [OP_SATURATE] = "saturate",
        [OP_TO_FLOAT] = "to-float",
        [OP_DECODE] = "decode",
        [OP_ENCODE] = "encode",
        [OP_LOOKUP] = "lookup",
        [OP_SHIFT_RIGHT] = "shift-right",
        [OP_BIT_AND] = "bit-and",
        [OP_BIT_XOR] = "bit-xor",
        [OP_WRAP] = "wrap",
        [OP_MULTIPLY_HIGH] = "multiply-high",
        [OP_INTERPOLATE] = "interpolate",
        [OP_DISTANCE] = "distance",
        [OP_ADD_LIMITED] = "add-limited",
        [OP_SUBTRACT_LIMITED] = "subtract-limited",
    };
    return names[op];
}

/* With at most 256 inputs, a function is its table. Where the CPU has no fast lookup, a cheaper
 * form is searched for and checked against every entry. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/linear.h"
#include "plan/lower.h"

#include <math.h>

enum {
    MOST_ENTRIES = 256,
    BIT_TABLE_BYTES = 32
};

typedef struct {
    Graph *graph;
    const Node *x; /* the index, from zero */
    const Real *entries;
    gint n;
    Range range;
} Samples;

static const Node *fit_step(const Samples *table)
{
    gint change = 0;
    for (gint x = 1; x < table->n; x++) {
        if (table->entries[x] != table->entries[x - 1] && change)
            return NULL;
        change = table->entries[x] != table->entries[x - 1] ? x : change;
    }
    Graph *graph = table->graph;
    return choose(graph, binary(graph, OP_LESS, table->x, constant(graph, change)),
                  constant(graph, table->entries[0]),
                  constant(graph, table->entries[table->n - 1]));
}

/* The biases b for which floor((line[x] + b) / unit), once limited, gives every entry: from `least`
 * to below `bound`. What is within `pull` below an even result counts as that result. */
static void find_biases(const Samples *table, const double *line, double unit, double pull,
                        double *least, double *bound)
{
    *least = -INFINITY;
    *bound = INFINITY;
    for (gint x = 0; x < table->n; x++) {
        const double needed = (double)table->entries[x] * unit - line[x];
        const gboolean odd = pull > 0 && (gint)table->entries[x] % 2 != 0;
        if (table->entries[x] > table->range.lo)
            *least = MAX(*least, needed - (odd ? 0 : pull));
        if (table->entries[x] < table->range.hi)
            *bound = MIN(*bound, needed + unit - (odd ? pull : 0));
    }
}

/* The room for a bias is concave in the slope, so a ternary search finds the best. */
static double best_slope(const Samples *table)
{
    double ends[] = {(double)(table->range.lo - table->range.hi),
                     (double)(table->range.hi - table->range.lo)};
    while (ends[1] - ends[0] > 0x1p-24 * MAX(1, fabs(ends[0]))) {
        const double tried[] = {0.55 * ends[0] + 0.45 * ends[1], 0.45 * ends[0] + 0.55 * ends[1]};
        double room[2];
        for (guint side = 0; side < 2; side++) {
            double line[MOST_ENTRIES];
            double least = 0;
            for (gint x = 0; x < table->n; x++)
                line[x] = tried[side] * x;
            find_biases(table, line, 1, 0, &least, &room[side]);
            room[side] -= least;
        }
        const guint worse = room[0] < room[1] ? 0 : 1;
        ends[worse] = tried[worse];
    }
    return ends[0];
}

/* 1 where an entry is above the line, from a table of bits. */
static const Node *correction(const Samples *table, const double *line, double bias, double unit)
{
    Graph *graph = table->graph;
    Real bytes[BIT_TABLE_BYTES] = {0};
    Real masks[MOST_ENTRIES / BIT_TABLE_BYTES];
    for (gint x = 0; x < table->n; x++) {
        const Real missing = table->entries[x] - CLAMP(floor((line[x] + bias) / unit),
                                                       table->range.lo, table->range.hi);
        if (missing != 0 && missing != 1)
            return NULL;
        bytes[x % BIT_TABLE_BYTES] += missing * (1 << x / BIT_TABLE_BYTES);
    }
    for (guint i = 0; i < G_N_ELEMENTS(masks); i++)
        masks[i] = 1U << i;
    const Node *low = binary(graph, OP_BIT_AND, table->x, constant(graph, BIT_TABLE_BYTES - 1));
    const Node *high = unary_with(graph, OP_SHIFT_RIGHT, 5, table->x);
    const Node *bit = binary(graph, OP_BIT_AND, look_up(graph, low, bytes, G_N_ELEMENTS(bytes)),
                             look_up(graph, high, masks, G_N_ELEMENTS(masks)));
    return binary(graph, OP_MIN, bit, constant(graph, 1));
}

static const Node *shift_to_even(Graph *graph, const Node *fixed, gint bits)
{
    const Node *odd = binary(graph, OP_BIT_AND, unary_with(graph, OP_SHIFT_RIGHT, bits, fixed),
                             constant(graph, 1));
    return unary_with(graph, OP_SHIFT_RIGHT, bits, add(graph, fixed, odd));
}

typedef struct {
    guint bits;
    guint lift;          /* if not 0, the index is shifted up by this and the high half is taken */
    guint tie_bits;      /* if not 0, ties go to even, and are told by this many fraction bits */
    gboolean correcting; /* a slight curve leaves some entries one above any line */
} LineForm;

static const Node *fit_line(const Samples *table, double slope, LineForm form)
{
    Graph *graph = table->graph;
    const double span = fabs(slope) * (table->n - 1) + 2;
    const gint shift = (gint)floor(form.bits - log2(span)) - (form.bits > 16 ? 1 : 0);
    const gint sign = slope < 0 ? -1 : 1;
    const gint extra = form.lift ? 16 - (gint)form.lift : 0;
    const double unit = ldexp(1, shift);
    for (gint attempt = 0; shift >= (gint)form.tie_bits && attempt < 5; attempt++) {
        const gint nudge = attempt % 2 ? (attempt + 1) / 2 : -attempt / 2;
        const double multiplier = rint(ldexp(fabs(slope), shift + extra)) + nudge;
        double line[MOST_ENTRIES];
        double least = 0;
        double bound = 0;
        for (gint x = 0; x < table->n; x++)
            line[x] = sign * floor(ldexp(x * multiplier, -extra));
        find_biases(table, line, unit, form.tie_bits ? ldexp(unit, -(gint)form.tie_bits) : 0,
                    &least, &bound);
        const Node *above = least < bound ? constant(graph, 0) : NULL;
        if (!above && form.correcting)
            above = correction(table, line, bound - 1, unit);
        if (!above || multiplier < 1 || (form.lift && multiplier > G_MAXUINT16))
            continue;
        const Node *term =
            form.lift ? binary(graph, OP_MULTIPLY_HIGH, scale_by(graph, table->x, 1U << form.lift),
                               constant(graph, multiplier))
                      : scale_by(graph, table->x, multiplier);
        const Node *below =
            fixed_point_sum(graph, &term, &sign, 1, bound - 1, (guint)shift - form.tie_bits,
                            form.tie_bits ? range_of_type(JITCV_S32) : table->range);
        if (form.tie_bits)
            below = shift_to_even(graph, below, (gint)form.tie_bits);
        return saturate(graph, add(graph, below, above), table->range.lo, table->range.hi);
    }
    return NULL;
}

const Node *tabulate(Graph *graph, const Node *index, const Real *entries, gboolean fast_tables)
{
    static const LineForm forms[] = {{16}, {16, 8},          {16, 0, 7},      {16, 8, 5},
                                     {32}, {16, 8, 0, TRUE}, {32, 0, 0, TRUE}};
    Samples table = {graph,
                     offset_by(graph, index, -index->range.lo),
                     entries,
                     (gint)(index->range.hi - index->range.lo) + 1,
                     {entries[0], entries[0], FALSE}};
    gboolean identity = TRUE;
    for (gint x = 0; x < table.n; x++) {
        table.range = range_union(table.range, (Range){entries[x], entries[x], FALSE});
        identity = identity && entries[x] == entries[0] + x;
    }
    const Node *result = identity ? offset_by(graph, table.x, entries[0]) : fit_step(&table);
    const guint bits = range_bits(table.range);
    if (!result && bits <= 16 && (bits > 8 || (!fast_tables && table.n > BIT_TABLE_BYTES))) {
        const double slope = best_slope(&table);
        for (guint i = 0; !result && i < G_N_ELEMENTS(forms); i++)
            if (forms[i].bits == 16 || bits > 8)
                result = fit_line(&table, slope, forms[i]);
    }
    return result ? result : look_up(graph, table.x, entries, (gsize)table.n);
}

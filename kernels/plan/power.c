/* A sample of up to 16 bits is m * 2^e with one of sixteen e. So its power is an entry of a table
 * that fits a register, times a polynomial in m, and takes no logarithm. The host fills in both. */
#include "graph/arithmetic.h"
#include "graph/range.h"
#include "plan/lower.h"

#include <math.h>

enum {
    ENTRIES = POWER_OCTAVES + POWER_TERMS
};

/* The integer of which `base` is `factor` times, or NULL. */
static const Node *find_sample(Graph *graph, const Node *base, Real *factor)
{
    const Node *zero = NULL;
    for (;; base = base->args[0]) {
        const Node *b = base->args[1];
        const gboolean scales = (base->op == OP_MULTIPLY || base->op == OP_DIVIDE) &&
                                node_is_constant(b) && b->value > 0;
        const gboolean converts = base->op == OP_TO_FLOAT && base->detail == JITCV_F32 &&
                                  node_is_integer(base->args[0]) &&
                                  range_fits(base->range, JITCV_S64);
        if (scales)
            *factor *= base->op == OP_MULTIPLY ? b->value : 1 / b->value;
        else if (node_is_integer(base))
            return zero ? binary(graph, OP_MAX, base, zero) : base;
        else if (base->op == OP_MAX && node_is(b, 0))
            zero = b;
        else if (!converts)
            return NULL;
    }
}

/* Interpolating m^y at these points is within 2e-6 of it, for the exponents that are served. */
static double chebyshev_point(guint index)
{
    return 1.5 + cos((2 * index + 1) * G_PI / (2 * POWER_TERMS)) / 2;
}

/* The terms of the polynomial that is 1 at one point and 0 at the others. */
static void lagrange_basis(guint point, Real terms[POWER_TERMS])
{
    terms[0] = 1;
    for (guint other = 0; other < POWER_TERMS; other++) {
        const Real root = chebyshev_point(other);
        for (guint k = POWER_TERMS; other != point && k-- > 0;)
            terms[k] = ((k ? terms[k - 1] : 0) - root * terms[k]) / (chebyshev_point(point) - root);
    }
}

static Table make_table(Graph *graph, Real factor, const Node *exponent)
{
    const Node *index = placeholder(graph, (Range){0, ENTRIES - 1, FALSE});
    /* An f32's exponent field is e + 127, and its low bits pick the entry. */
    Real octaves[POWER_OCTAVES];
    for (guint e = 0; e < POWER_OCTAVES; e++)
        octaves[(e + FLT_MAX_EXP - 1) % POWER_OCTAVES] = ldexpl(factor, (int)e);
    const Node *term = constant(graph, 0);
    for (guint point = 0; point < POWER_TERMS; point++) {
        Real weights[ENTRIES] = {0};
        lagrange_basis(point, weights + POWER_OCTAVES);
        const Node *value =
            binary(graph, OP_POWER, constant(graph, chebyshev_point(point)), exponent);
        term = add(graph, term, multiply(graph, look_up(graph, index, weights, ENTRIES), value));
    }
    const Node *entry = choose(
        graph, binary(graph, OP_LESS, index, constant(graph, POWER_OCTAVES)),
        binary(graph, OP_POWER, look_up(graph, index, octaves, POWER_OCTAVES), exponent), term);
    return (Table){ENTRIES, NULL, entry, index};
}

const Node *tabulate_power(Graph *graph, const Node *node)
{
    const Node *exponent = node->args[1];
    if (node->op != OP_POWER || node->kind != KIND_F32 || node_is_uniform(node) ||
        !node_is_uniform(exponent) ||
        !(exponent->range.hi > 0 && exponent->range.lo <= POWER_MOST_EXPONENT))
        return node;
    Real factor = 1;
    const Node *sample = find_sample(graph, node->args[0], &factor);
    /* Within these factors every entry is a normal f32. */
    if (!sample || !range_fits(sample->range, JITCV_U16) ||
        !(factor >= 0x1p-24L && factor <= 0x1p8L))
        return node;
    const Table table = make_table(graph, factor, exponent);
    const Node model = {.op = OP_POWER, .ref = graph_intern(graph, &table, sizeof table)};
    return apply(graph, &model, (const Node *[]){node->args[0], exponent, sample});
}

#include "graph/arithmetic.h"

#include "graph/range.h"
#include "graph/simplify.h"

#include <math.h>
#include <string.h>

const Node *constant(Graph *graph, Real value)
{
    const gboolean whole = value == rintl(value) && fabsl(value) <= 0x1p64L;
    const Real kept = whole ? value : (double)value;
    const Node model = {.op = OP_CONSTANT,
                        .value = kept,
                        .kind = whole ? KIND_INTEGER : KIND_F32,
                        .range = range_of_constant(kept, whole)};
    return graph_node(graph, &model);
}

const Node *variable(Graph *graph, guint index, Range range, Kind kind)
{
    const gboolean is_size = index >= VARIABLE_SIZES && index < VARIABLE_PARAMETERS;
    const Node model = {.op = OP_VARIABLE,
                        .detail = (gint)index,
                        .kind = kind,
                        .traits = is_size ? TRAIT_SIZES : TRAIT_FRAME,
                        .range = range};
    return graph_node(graph, &model);
}

const Node *placeholder(Graph *graph, Range range)
{
    const double ends[] = {(double)range.lo, (double)range.hi};
    const Node model = {.op = OP_PLACEHOLDER,
                        .ref = graph_intern(graph, ends, sizeof ends),
                        .traits = TRAIT_COLUMNS,
                        .range = range};
    return graph_node(graph, &model);
}

const Node *apply(Graph *graph, const Node *model, const Node *const *args)
{
    if (!args[0])
        return graph_node(graph, model);
    Node wanted = {.op = model->op, .detail = model->detail, .ref = model->ref};
    memcpy(wanted.args, args, sizeof wanted.args);
    const gboolean commutes = wanted.op == OP_ADD || wanted.op == OP_MULTIPLY ||
                              wanted.op == OP_MIN || wanted.op == OP_MAX || wanted.op == OP_EQUAL ||
                              wanted.op == OP_NOT_EQUAL;
    /* The rules look for the constant, or else the uniform, on the right. */
    if (commutes && !node_is_constant(args[1]) &&
        (node_is_constant(args[0]) || (node_is_uniform(args[0]) && !node_is_uniform(args[1])))) {
        wanted.args[0] = args[1];
        wanted.args[1] = args[0];
    }
    return simplify(graph, graph_node(graph, &wanted));
}

const Node *binary_with(Graph *graph, Op op, gint detail, const Node *a, const Node *b)
{
    return apply(graph, &(Node){.op = op, .detail = detail}, (const Node *[]){a, b, NULL});
}

const Node *binary(Graph *graph, Op op, const Node *a, const Node *b)
{
    return binary_with(graph, op, 0, a, b);
}

const Node *unary_with(Graph *graph, Op op, gint detail, const Node *a)
{
    return binary_with(graph, op, detail, a, NULL);
}

const Node *unary(Graph *graph, Op op, const Node *a)
{
    return unary_with(graph, op, 0, a);
}

const Node *add(Graph *graph, const Node *a, const Node *b)
{
    return binary(graph, OP_ADD, a, b);
}

const Node *subtract(Graph *graph, const Node *a, const Node *b)
{
    return binary(graph, OP_SUBTRACT, a, b);
}

const Node *multiply(Graph *graph, const Node *a, const Node *b)
{
    return binary(graph, OP_MULTIPLY, a, b);
}

const Node *offset_by(Graph *graph, const Node *a, Real amount)
{
    return add(graph, a, constant(graph, amount));
}

const Node *scale_by(Graph *graph, const Node *a, Real factor)
{
    return multiply(graph, a, constant(graph, factor));
}

const Node *ratio(Graph *graph, const Node *a, const Node *b)
{
    return binary_with(graph, OP_DIVIDE, TRUE, a, b);
}

const Node *truth(Graph *graph, const Node *a)
{
    if (node_is_integer(a) && range_within(a->range, 0, 1))
        return a;
    return binary(graph, OP_NOT_EQUAL, a, constant(graph, 0));
}

const Node *choose(Graph *graph, const Node *condition, const Node *then, const Node *otherwise)
{
    return apply(graph, &(Node){.op = OP_SELECT},
                 (const Node *[]){truth(graph, condition), then, otherwise});
}

const Node *limit(Graph *graph, const Node *a, const Node *lo, const Node *hi)
{
    return binary(graph, OP_MIN, binary(graph, OP_MAX, a, lo), hi);
}

const Node *saturate_within(Graph *graph, const Node *a, Real lo, Real hi, Tolerance tolerance)
{
    return apply(graph, &(Node){.op = OP_SATURATE, .detail = (gint)tolerance},
                 (const Node *[]){a, constant(graph, lo), constant(graph, hi)});
}

const Node *saturate(Graph *graph, const Node *a, Real lo, Real hi)
{
    return saturate_within(graph, a, lo, hi, TOLERANCE_USUAL);
}

const Node *cast_to(Graph *graph, const Node *a, JitcvType type)
{
    if (type_is_float(type))
        return unary_with(graph, OP_TO_FLOAT, (gint)type, a);
    return saturate(graph, a, type_min(type), type_max(type));
}

const Node *wrap_to(Graph *graph, const Node *a, JitcvType type)
{
    return range_fits(a->range, type) ? a : unary_with(graph, OP_WRAP, (gint)type, a);
}

const Node *encode(Graph *graph, const Node *sample, WordFormat format)
{
    if (sample->op == OP_DECODE && sample->detail == word_format(format))
        return sample->args[0];
    return unary_with(graph, OP_ENCODE, word_format(format), sample);
}

const Node *look_up(Graph *graph, const Node *index, const Real *entries, gsize size)
{
    /* Equal tables must intern to one, so the bytes that a Real does not use stay zero. */
    g_autofree Real *clean = g_new0(Real, size);
    for (gsize i = 0; i < size; i++)
        memcpy(&clean[i], &entries[i], LDBL_MANT_DIG == 64 ? 10 : sizeof(Real));
    const Table table = {size, graph_intern(graph, clean, size * sizeof(Real)), NULL, NULL};
    const Node model = {.op = OP_LOOKUP, .ref = graph_intern(graph, &table, sizeof table)};
    return apply(graph, &model,
                 (const Node *[]){saturate(graph, index, 0, (Real)size - 1), NULL, NULL});
}

const Node *shrink_size(Graph *graph, const Node *size, guint shift)
{
    return unary_with(graph, OP_SHIFT_RIGHT, (gint)shift,
                      offset_by(graph, size, (1U << shift) - 1));
}

#include "plan/linear.h"

#include "graph/arithmetic.h"

enum {
    MOST_VISITS = 96
};

static guint find_term(const Linear *sum, const Node *sample)
{
    guint term = 0;
    while (term < sum->n_terms && sum->samples[term] != sample)
        term++;
    return term;
}

static gboolean collect(Graph *graph, Linear *sum, const Node *node, const Node *weight,
                        guint *visits)
{
    const Node *a = node->args[0];
    const Node *b = node->args[1];
    if (++*visits > MOST_VISITS)
        return FALSE;
    if (node_is_uniform(node)) {
        sum->bias = add(graph, sum->bias, multiply(graph, weight, node));
        return TRUE;
    }
    /* An integer sum is one term, unless taking it apart adds none, as in a + (b - a) * 0.3. */
    if ((node->op == OP_ADD || node->op == OP_SUBTRACT) &&
        (!node_is_integer(node) || node_is_uniform(a) || node_is_uniform(b) ||
         (node_is_constant(weight) && find_term(sum, b) < sum->n_terms)))
        return collect(graph, sum, a, weight, visits) &&
               collect(graph, sum, b, node->op == OP_ADD ? weight : scale_by(graph, weight, -1),
                       visits);
    if ((node->op == OP_MULTIPLY || node->op == OP_DIVIDE) && node_is_uniform(b))
        return collect(graph, sum, a, binary(graph, node->op, weight, b), visits);
    if (node->op == OP_TO_FLOAT && node->detail == JITCV_F32)
        return collect(graph, sum, a, weight, visits);
    const guint term = find_term(sum, node);
    if (!node_is_integer(node) || term == MOST_TERMS)
        return FALSE;
    sum->samples[term] = node;
    sum->weights[term] = term < sum->n_terms ? add(graph, sum->weights[term], weight) : weight;
    sum->n_terms = MAX(sum->n_terms, term + 1);
    return TRUE;
}

gboolean linear_collect(Graph *graph, const Node *node, Linear *sum)
{
    guint visits = 0;
    *sum = (Linear){.bias = constant(graph, 0)};
    return collect(graph, sum, node, constant(graph, 1), &visits) && sum->n_terms > 0;
}

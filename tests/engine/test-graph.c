/* Random expression trees keep their values when simplified, and stay within their ranges. */
#include "graph/arithmetic.h"
#include "graph/evaluate.h"
#include "graph/range.h"

#include <math.h>

enum {
    TREES = 20000,
    POINTS = 12,
    N_LEAVES = 4
};

static const Range leaf_ranges[N_LEAVES] = {
    {0, 255}, {-32768, 32767}, {0, 1}, {-INFINITY, INFINITY, TRUE}};

/* The same expression twice: as it was written, and as the constructors leave it. */
typedef struct {
    const Node *written;
    const Node *simple;
} Pair;

static Pair random_leaf(Graph *graph, GRand *random)
{
    static const Real numbers[] = {0,   1,   -1,  2,     3,       0.5L,    -2.5L,
                                   100, 255, 256, 1e-3L, 0x1p40L, INFINITY};
    const gint which = g_rand_int_range(random, 0, 2 * N_LEAVES);
    const Node *node = constant(graph, numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]);
    /* The last leaf is a uniform fraction, as a parameter is. */
    if (which < N_LEAVES)
        node =
            graph_node(graph, &(Node){.op = OP_PLACEHOLDER,
                                      .detail = which,
                                      .kind = which == N_LEAVES - 1 ? KIND_F32 : KIND_INTEGER,
                                      .traits = which == N_LEAVES - 1 ? TRAIT_FRAME : TRAIT_COLUMNS,
                                      .range = leaf_ranges[which]});
    return (Pair){node, node};
}

static Pair combine(Graph *graph, Node model, const Pair *args, guint n)
{
    const Node *simple[3] = {NULL};
    for (guint i = 0; i < n; i++) {
        model.args[i] = args[i].written;
        simple[i] = args[i].simple;
    }
    return (Pair){graph_node(graph, &model), apply(graph, &model, simple)};
}

static Pair random_tree(Graph *graph, GRand *random, guint depth)
{
    static const Op binaries[] = {OP_ADD,    OP_ADD,    OP_SUBTRACT,   OP_MULTIPLY, OP_MULTIPLY,
                                  OP_DIVIDE, OP_MODULO, OP_MIN,        OP_MIN,      OP_MAX,
                                  OP_MAX,    OP_LESS,   OP_LESS_EQUAL, OP_EQUAL,    OP_NOT_EQUAL};
    static const Op unaries[] = {OP_ABS,   OP_SQRT, OP_FLOOR, OP_CEIL,
                                 OP_ROUND, OP_EXP,  OP_LOG,   OP_SIN};
    const gint kind = depth ? g_rand_int_range(random, 0, 10) : 0;
    if (kind == 0)
        return random_leaf(graph, random);
    Pair args[3];
    for (guint i = 0; i < 3; i++)
        args[i] = random_tree(graph, random, depth - 1);
    if (kind == 1) {
        args[0] = combine(graph, (Node){.op = OP_LESS}, args, 2);
        return combine(graph, (Node){.op = OP_SELECT}, args, 3);
    }
    if (kind <= 3) {
        const Real lo = g_rand_int_range(random, -2, 2) * 100;
        args[1].written = args[1].simple = constant(graph, lo);
        args[2].written = args[2].simple = constant(graph, lo + 255);
        return combine(graph, (Node){.op = OP_SATURATE, .detail = TOLERANCE_USUAL}, args, 3);
    }
    if (kind == 4)
        return combine(graph,
                       (Node){.op = unaries[g_rand_int_range(random, 0, G_N_ELEMENTS(unaries))]},
                       args, 1);
    return combine(graph,
                   (Node){.op = binaries[g_rand_int_range(random, 0, G_N_ELEMENTS(binaries))]},
                   args, 2);
}

/* Clears `exact` if a value on the way is a zero or a huge integer, where the two forms may differ
 * in sign or in rounding. */
static Real value_of_tree(const Node *node, const Real *leaves, gboolean *exact)
{
    Real args[3] = {0};
    for (guint i = 0; i < node->n_args; i++)
        args[i] = value_of_tree(node->args[i], leaves, exact);
    const Real value = node->n_args             ? evaluate(node, args)
                       : node_is_constant(node) ? node->value
                                                : leaves[node->detail];
    g_assert_true(isnan(value) ? node->range.nan : range_holds(node->range, value));
    *exact = *exact && !(isfinite(value) && fabsl(value) > 0x1p53L) &&
             !(node->op == OP_DIVIDE && args[1] == 0);
    return value;
}

static void test_simplify(void)
{
    static const Real fractions[] = {0,   0.5L, 2.5L,     -7.25L,    254.5L,
                                     300, 1e30, INFINITY, -INFINITY, NAN};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint changed = 0;
    guint compared = 0;
    for (guint tree = 0; tree < TREES; tree++) {
        Graph *graph = graph_new(FALSE);
        const Pair pair = random_tree(graph, random, 1 + tree % 3);
        changed += pair.written != pair.simple;
        for (guint point = 0; point < POINTS; point++) {
            Real leaves[N_LEAVES] = {
                [N_LEAVES - 1] = fractions[g_rand_int_range(random, 0, G_N_ELEMENTS(fractions))]};
            for (guint i = 0; i < N_LEAVES - 1; i++) {
                const Range range = leaf_ranges[i];
                const Real choices[] = {
                    range.lo, range.hi,
                    g_rand_int_range(random, (gint)range.lo, (gint)range.hi + 1)};
                leaves[i] = choices[g_rand_int_range(random, 0, 3)];
            }
            gboolean exact = TRUE;
            const Real written = value_of_tree(pair.written, leaves, &exact);
            const Real simple = value_of_tree(pair.simple, leaves, &exact);
            compared += exact != 0;
            if (exact && written != simple && !(isnan(written) && isnan(simple)))
                g_error("tree %u gives %Lg as written and %Lg simplified", tree, written, simple);
        }
        graph_free(graph);
    }
    g_assert_cmpuint(changed, >, TREES / 3);
    g_assert_cmpuint(compared, >, TREES * POINTS / 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simplify", test_simplify);
    return g_test_run();
}

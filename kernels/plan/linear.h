/* Weighted sums of integer samples, which fixed point can compute. */
#pragma once

#include "graph/graph.h"

enum {
    MOST_TERMS = 12
};

/* The weights and the bias are uniform. */
typedef struct {
    const Node *samples[MOST_TERMS];
    const Node *weights[MOST_TERMS];
    guint n_terms;
    const Node *bias;
} Linear;

/* Whether the node is such a sum. */
gboolean linear_collect(Graph *graph, const Node *node, Linear *sum);

/* These give `rounding`, whose argument is the sum, in a cheaper form, or NULL. */

/* fixed.c: for constant weights. In 16-bit lanes, or else as one chain of products. */
const Node *round_constant_sum(Graph *graph, const Linear *sum, const Node *rounding);

/* ramp.c: for one weight that may be anything on each frame. In 16-bit lanes. */
const Node *round_ramp(Graph *graph, const Linear *sum, const Node *rounding);

/* floor((terms + bias) / 2^shift), limited to `range`, in sums no wider than the terms' span needs.
 * `signs` tells which terms are subtracted. The bias comes first, so partial sums can be shared. */
const Node *fixed_point_sum(Graph *graph, const Node *const *terms, const gint *signs,
                            guint n_terms, Real bias, guint shift, Range range);

/* Rewrites that spend the accuracy which the language allows on speed. Each is chosen from ranges
 * and costs, and gives ordinary nodes that the interpreter can run too. */
#pragma once

#include "plan/plan.h"

typedef struct Lowerer Lowerer;

Lowerer *lowerer_new(Graph *graph, Lowering lowering);
void lowerer_free(Lowerer *lowerer);

/* Replaces each root by a cheaper form. */
void lower(Lowerer *lowerer, const Node **roots, guint n_roots);

/* Roughly the vector instructions that one node takes, for as many lanes as a register has words.
 */
guint node_cost(const Node *node);

/* tabulate.c: an exact form of the integers `entries`, by `index` from its lowest value up. */
const Node *tabulate(Graph *graph, const Node *index, const Real *entries, gboolean fast_tables);

/* fixed.c: a rounding of a weighted sum of integers, in 16-bit lanes or as one chain of products.
 * NULL if it is no such sum. */
const Node *round_linear(Graph *graph, const Node *rounding);

/* floor((terms + bias) / 2^shift), limited to `range`, in sums no wider than the terms' span needs.
 * `signs` tells which terms are subtracted. The bias joins before the last term. */
const Node *fixed_point_sum(Graph *graph, const Node *const *terms, const gint *signs,
                            guint n_terms, Real bias, guint shift, Range range);

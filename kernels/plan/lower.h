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

/* cheapen.c. A node is `delicate` if its last bit can show, as it reaches more than a rounding. */
const Node *cheapen(Graph *graph, const Node *node, gboolean delicate);

/* recast.c: the rewrites that add sources or change their types, and so come before any stage is
 * laid out. `done` holds the earlier answers. */
const Node *recast(Graph *graph, const Node *node, GHashTable *done);

/* resize.c: the rounding of a linear resize of bytes, in 16-bit lanes, or NULL. */
const Node *round_resize(Graph *graph, const Node *resized, Range range);

/* order.c: `rounding` applied to a min, max or median of rolling rows, in integer rows, or NULL. */
const Node *round_before_ordering(Graph *graph, const Node *rounding, const Node *ordered);

/* tabulate.c: an exact form of the integers `entries`, by `index` from its lowest value up. */
const Node *tabulate(Graph *graph, const Node *index, const Real *entries, gboolean fast_tables);

/* power.c: a power of a u16 with a table to work it out from, and any other node as it is. */
const Node *tabulate_power(Graph *graph, const Node *node);

/* curve.c: a rounding of a smooth function of one sample of up to 10 bits, as cubic pieces in
 * 16-bit lanes, or NULL. `values` are the function's before rounding, by `index` from zero up. */
const Node *fit_curve(Graph *graph, const Node *index, const Real *values, const Node *rounding);

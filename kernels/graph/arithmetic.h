/* Building nodes. Each constructor folds constants and simplifies, but never changes a value: the
 * rewrites that trade accuracy for speed belong to the planner. */
#pragma once

#include "graph/graph.h"

const Node *constant(Graph *graph, Real value);
const Node *variable(Graph *graph, guint index, Range range, Kind kind);

/* The index of a table, for its function to be written in. */
const Node *placeholder(Graph *graph, Range range);

/* `model` gives the op, detail and ref. */
const Node *apply(Graph *graph, const Node *model, const Node *const *args);

const Node *unary(Graph *graph, Op op, const Node *a);
const Node *unary_with(Graph *graph, Op op, gint detail, const Node *a);
const Node *binary(Graph *graph, Op op, const Node *a, const Node *b);
const Node *binary_with(Graph *graph, Op op, gint detail, const Node *a, const Node *b);

const Node *add(Graph *graph, const Node *a, const Node *b);
const Node *subtract(Graph *graph, const Node *a, const Node *b);
const Node *multiply(Graph *graph, const Node *a, const Node *b);
const Node *offset_by(Graph *graph, const Node *a, Real amount);
const Node *scale_by(Graph *graph, const Node *a, Real factor);

/* A division that may be done by multiplying with the reciprocal. */
const Node *ratio(Graph *graph, const Node *a, const Node *b);

/* 1 where `a` is not zero, else 0. */
const Node *truth(Graph *graph, const Node *a);
const Node *choose(Graph *graph, const Node *condition, const Node *then, const Node *otherwise);
const Node *limit(Graph *graph, const Node *a, const Node *lo, const Node *hi);
const Node *saturate(Graph *graph, const Node *a, Real lo, Real hi);
const Node *saturate_within(Graph *graph, const Node *a, Real lo, Real hi, Tolerance tolerance);
const Node *cast_to(Graph *graph, const Node *a, JitcvType type);

/* For a value that is known to fit 16 bits though its range does not show it, or is meant to wrap.
 */
const Node *wrap_to(Graph *graph, const Node *a, JitcvType type);

/* The word that stores a sample. One that was only decoded keeps its word, so its plane is a copy.
 */
const Node *encode(Graph *graph, const Node *sample, WordFormat format);

/* The entry at round(index), clamped to the table. The entries are copied. */
const Node *look_up(Graph *graph, const Node *index, const Real *entries, gsize size);

/* ceil(size / 2^shift) */
const Node *shrink_size(Graph *graph, const Node *size, guint shift);

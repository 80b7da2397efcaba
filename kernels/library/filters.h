/* Sums, extremes and medians over windows, in the cheapest form that the window allows. */
#pragma once

#include "graph/access.h"

enum {
    MOST_WINDOW = 63
};

/* Correlation with a matrix of uniform nodes, row by row. */
const Node *filter_matrix(Graph *graph, const Node *node, Grid grid, const Node *const *weights,
                          gint width, gint height);

/* The same for the matrix that is the product of a column and a row. */
const Node *filter_separable(Graph *graph, const Node *node, Grid grid, const Node *const *row,
                             gint width, const Node *const *column, gint height);

/* OP_ADD, OP_MIN or OP_MAX over a square. */
const Node *filter_box(Graph *graph, const Node *node, Grid grid, Op op, gint size);

const Node *filter_median(Graph *graph, const Node *node, Grid grid, gint size);

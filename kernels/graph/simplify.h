#pragma once

#include "graph/graph.h"

/* A node with the same values that is no dearer. Its arguments are already simple. */
const Node *simplify(Graph *graph, const Node *node);

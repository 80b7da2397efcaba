/* A chain's graph for given inputs, with its roots. The library builds it and the planner reads it.
 */
#pragma once

#include "graph/access.h"

#include <jitcv/chain.h>

/* A side of a large matrix, so that counts of samples times any sample still fit 128 bits. */
#define LARGEST_SIDE (G_GUINT64_CONSTANT(1) << 40)

/* Something that the sizes must satisfy. Each "{}" of the message stands for the next value. */
typedef struct {
    const Node *holds;
    const Node *values[6];
    char *message;
} Requirement;

typedef enum {
    PLACEMENT_SCALE,
    PLACEMENT_OFFSET = PLACEMENT_SCALE + 2, /* each by axis */
    PLACEMENT_ASPECT = PLACEMENT_OFFSET + 2,
    PLACEMENT_COUNT,
} Placement;

typedef struct {
    Graph *graph;
    JitcvSignature signature;
    JitcvResult result;
    guint inputs_read;
    Grid grid;
    const Node *woven; /* as for map_weave() */
    const Node *placement[PLACEMENT_COUNT];
    GArray *requirements;
    GPtrArray *measures; /* of uniform nodes */
    char *warning;

    /* Once bound to an output layout: the words to store, for each of its components. */
    JitcvLayout output;
    const Node **words;
} Outline;

void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* Adds the uniform nodes that outline_check() and outline_geometry() read. */
void outline_add_roots(const Outline *outline, GPtrArray *roots);

/* In these, `values` holds each uniform's value by id, and `variables` each Variable's. With NULL
 * values, the check fails only for what no size could satisfy. */
Real uniform_evaluate(const Node *node, const Real *variables, const Real *values);
gboolean outline_check(const Outline *outline, const Real *values, GError **error);
JitcvGeometry outline_geometry(const Outline *outline, const Real *values);

/* Checks the sizes of the inputs that are read, and copies them among the variables. */
gboolean outline_take_sizes(const Outline *outline, const JitcvImage *inputs, Real *variables,
                            GError **error);

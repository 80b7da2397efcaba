/* Values that gather many samples: reductions within a frame, and state between frames. */
#pragma once

#include "graph/access.h"

/* A batch may hold this many frames, so that sums over 8-bit frames fit 32 bits. */
#define MOST_BATCH_FRAMES (1 << 24)

/* `node` reduced by OP_ADD, OP_MIN or OP_MAX along `axes`, which become one sample long. */
const Node *reduce(Graph *graph, const Node *node, Grid grid, Op op, guint axes);

/* The frames so far in this batch, with the current one. */
const Node *batch_frames(Graph *graph);

/* The same along the frames of a batch. With OP_SELECT it is the batch's last frame. */
const Node *reduce_frames(Graph *graph, const Node *node, Grid grid, Op op);

/* Adds the samples of `bins` to the histogram `pool`, or to a new one. A sample that equals
 * `n_bins` is left out. */
const Source *histogram(Graph *graph, const Node *bins, Grid grid, guint n_bins,
                        const Source *pool);
const Node *percentile_bin(Graph *graph, const Source *pool, const Node *percent);

/* State is made in two steps, since its next value reads it. `first` is 1 while it is empty. */
typedef struct {
    Source *source;
    const Node *old;
    const Node *first;
} State;

State state_begin(Graph *graph, Grid grid, JitcvType type, Range range, gboolean closing);

/* Returns `next`. */
const Node *state_end(Graph *graph, State state, const Node *next);

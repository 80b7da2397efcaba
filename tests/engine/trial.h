/* Runs a chain on random frames and holds each result to the oracle. */
#pragma once

#include "oracle.h"

#include <jitcv/stream.h>

typedef struct {
    JitcvChain *chain;
    JitcvSignature signature;
    JitcvLayout output;
    gsize width;
    gsize height;
    guint n_frames;
} Trial;

/* What went wrong, to be freed, or NULL. A second stream sees the same samples at other strides,
 * against the other guard page and in place where it can, and must give the same bytes. */
char *trial_run(const Trial *trial, GRand *random, Coverage *coverage);

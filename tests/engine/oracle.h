/* Evaluates a chain's graph on whole pictures, with no plan, rows or lanes. For each sample it
 * gives the interval of results that the language's accuracy allows. On the way it checks that each
 * reference value lies within its node's inferred range. */
#pragma once

#include "frames.h"
#include "graph/outline.h"

typedef struct Oracle Oracle;

/* Takes the outline. `variables` holds the parameters, and stays the caller's. */
Oracle *oracle_new(Outline *outline, Real *variables);
void oracle_free(Oracle *oracle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Oracle, oracle_free)

/* Ends any frame or batch in hand, whose values become the state. */
void oracle_end(Oracle *oracle);

/* After that, moves on to a frame. The inputs must stay until the next call. */
void oracle_push(Oracle *oracle, Frame *const *inputs);

/* Moves on to the end of a batch. */
void oracle_finish(Oracle *oracle);

typedef struct {
    guint64 samples;
    guint64 tight; /* those that the oracle pins down closely */
} Coverage;

/* What is wrong with an output, to be freed, or NULL. */
char *oracle_judge(Oracle *oracle, const Frame *output, Coverage *coverage);
char *oracle_judge_measure(Oracle *oracle, guint index, double value);

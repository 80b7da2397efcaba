/* Feeds the frames of matrices to a stream. Functions and kernels are collections of runners. */
#pragma once

#include "shape.h"

#include <jitcv/kernel.h>

typedef struct JitcvRunner JitcvRunner;

/* It serves one thread at a time. */
struct JitcvRunner {
    JitcvRunner *next; /* for the list that its owner keeps */
    JitcvShaper shaper;
    JitcvStream *stream; /* NULL until it is bound */
    JitcvLayout output;
    guint n_parameters;
    guint n_measures;
    JitcvMatrix *copy; /* of an input frame that the output is about to overwrite */
};

JitcvRunner *jitcv_runner_new(const JitcvShaper *shaper);

/* Frees the runner and all that follow it. It accepts NULL. */
void jitcv_runner_free_list(JitcvRunner *runner);

gboolean jitcv_runner_stores(const JitcvRunner *runner, const JitcvLayout *output);

/* Gives the runner a new stream, which may compile. */
gboolean jitcv_runner_bind(JitcvRunner *runner, const JitcvLayout *output, GError **error);

/* The shaper must accept the inputs, the runner must store the output's layout, and `run` must
 * have parameters. All else is checked here. */
gboolean jitcv_runner_run(JitcvRunner *runner, const JitcvMatrix *inputs, const JitcvMatrix *output,
                          const JitcvRun *run, GError **error);

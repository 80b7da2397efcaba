/* The part of a function that a kernel copies. */
#pragma once

#include <jitcv/function.h>

typedef struct {
    JitcvChain *chain;
    double *parameters; /* one for each of the chain's */
    guint n_threads;
} JitcvSettings;

const JitcvSettings *jitcv_function_settings(const JitcvFunction *function);

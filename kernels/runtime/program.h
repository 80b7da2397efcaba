/* A chain made ready for given layouts, and the process's cache of those. */
#pragma once

#include "codegen/codegen.h"

/* Immutable, and shared between streams and threads. */
typedef struct {
    Plan *plan;
    guint *lanes; /* by stage; 0 where it is interpreted */
    Code *code;
    JitcvBackend backend;
    char *fallback;
    gsize pick_bytes; /* the largest block that picks can use */
} Program;

/* Returns a new reference. `compiled` tells whether the code was new to the cache. */
Program *program_get(const JitcvChain *chain, const JitcvSignature *signature,
                     const JitcvLayout *output, gboolean *compiled, GError **error);
void program_unref(Program *program);

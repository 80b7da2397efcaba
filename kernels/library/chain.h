#pragma once

#include "graph/outline.h"

const char *chain_text(const JitcvChain *chain);

/* The chain's graph, bound to `output` unless that is NULL. A precise one computes in f64 alone. */
Outline *chain_outline(const JitcvChain *chain, const JitcvSignature *signature,
                       const JitcvLayout *output, gboolean precise, GError **error);

gboolean chain_check_signature(const JitcvChain *chain, const JitcvSignature *signature,
                               const JitcvLayout *output, GError **error);

/* A value for each Variable, with the parameters at their defaults. To be freed. */
Real *chain_new_variables(const JitcvChain *chain);

/* Errors that point at the text. */
#pragma once

#include <jitcv/base.h>

/* An error with the line and column of byte `start`, and that line with [start, end) marked. */
GError *diagnostic_new(JitcvError code, const char *text, guint start, guint end,
                       const char *message);

/* "; did you mean 'x'?" for the candidate nearest to a mistyped name, or "". To be freed. */
char *diagnostic_suggest(const char *name, const char *const *candidates, guint n_candidates);

/* A cure if the comma before the argument at `start` may be a decimal one, and else "". */
const char *diagnostic_comma_hint(const char *text, guint start);

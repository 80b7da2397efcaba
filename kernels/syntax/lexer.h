#pragma once

#include "graph/sample.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_SYMBOL
} TokenKind;

typedef struct {
    TokenKind kind;
    guint start;
    guint end;
    const char *symbol; /* static */
    Real number;
} Token;

/* The tokens of valid UTF-8, ending with TOKEN_END, or NULL. */
GArray *tokenize(const char *text, GError **error);

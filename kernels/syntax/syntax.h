/* Chain text as a tree. The parser knows no kernel or function names. */
#pragma once

#include "graph/graph.h"

enum {
    MOST_TEXT_BYTES = 64 * 1024,
    MOST_NESTING = 64,
    MOST_OPERATORS = 16384,
};

typedef enum {
    SYNTAX_NUMBER,
    SYNTAX_NAME, /* with an optional `member` and, as two children, [dx,dy] */
    SYNTAX_CALL, /* a kernel, a function, or a prefix operator, `^` or `?:` by its symbol */
    SYNTAX_LIST,
    SYNTAX_OPERATORS, /* children of one precedence, joined from the left by each one's `joiner` */
} SyntaxKind;

typedef struct Syntax Syntax;
struct Syntax {
    SyntaxKind kind;
    const char *name; /* names are in lower case */
    const char *member;
    const char *label; /* of an argument written as label=value */
    const char *joiner;
    Real number;
    GPtrArray *children;
    guint start; /* the bytes of the text that it came from, with its label */
    guint end;
};

/* Owns the text and everything parsed from it. */
typedef struct {
    char *text;
    GPtrArray *nodes;
    GStringChunk *names;
    const Syntax *root; /* a list of the top-level expressions */
} SyntaxTree;

SyntaxTree *syntax_parse(const char *text, gsize length, GError **error);
void syntax_tree_free(SyntaxTree *tree);

static inline const Syntax *syntax_child(const Syntax *syntax, guint index)
{
    return syntax->children->pdata[index];
}

static inline gboolean syntax_is_name(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_NAME && !syntax->member && syntax->children->len == 0;
}

/* The rows of the kernel table, and a chain's steps bound to them. */
#pragma once

#include "syntax/syntax.h"

#include <jitcv/catalog.h>

typedef struct Builder Builder;
typedef struct Step Step;

typedef struct {
    JitcvKernelInfo info;
    /* A kernel that maps each value to a value needs only this expression of v and its arguments.
     */
    const char *formula;
    /* Any other kernel builds its own graph, and may use the formula to do so. */
    void (*build)(Builder *builder, const Step *step);
    Op op; /* tells apart the kernels that share a `build` */
} Kernel;

struct Step {
    const Kernel *kernel;
    const Syntax *syntax;
    const Syntax *args[JITCV_MAX_ARGUMENTS]; /* with defaults filled in; NULL if left out */
    const Syntax *on;
    const Syntax *formula;
};

const Kernel *kernel_get(guint index);

/* The tree of an expression from the kernel table, which lives as long as the process. */
const Syntax *kernel_expression(const char *text);

/* The steps of a chain, with `stitch` flattened and each argument in its place, or NULL. */
GArray *steps_bind(const SyntaxTree *tree, GError **error);

/* The index among `choices` of a name, or -1. */
gint choice_index(const char *const *choices, const Syntax *syntax);

/* A component as the text names it: a letter, or else the N of cN. */
typedef struct {
    char letter;
    gint number;
} ComponentName;

/* Reads names run together, such as "bgr" or "c0c5", or returns NULL. */
GArray *component_names_parse(const char *text);

/* The same for an argument, which may also be a list of them. */
GArray *component_names_of(const Syntax *syntax);

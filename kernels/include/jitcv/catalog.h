/* The kernels that a chain can use. Everything here is static and never changes. */
#pragma once

#include <jitcv/base.h>

G_BEGIN_DECLS

typedef enum {
    JITCV_ARGUMENT_NUMBER,     /* an expression, or a list with one for each component */
    JITCV_ARGUMENT_PER_FRAME,  /* an expression that is one number for each frame */
    JITCV_ARGUMENT_SIZE,       /* a whole number made of constants, width and height */
    JITCV_ARGUMENT_CONSTANT,   /* a constant */
    JITCV_ARGUMENT_FLAG,       /* true or false */
    JITCV_ARGUMENT_CHOICE,     /* one of `choices` */
    JITCV_ARGUMENT_CHOICES,    /* one of `choices`, or a list of them */
    JITCV_ARGUMENT_COMPONENTS, /* component names, such as bgr or [c0,c5] */
    JITCV_ARGUMENT_TABLE,      /* a list of numbers, or of lists of numbers */
} JitcvArgumentKind;

typedef struct {
    const char *name;
    JitcvArgumentKind kind;
    const char *fallback; /* the default, as chain text; NULL if required, "" if simply optional */
    const char *help;
    const char *const *choices; /* ends with NULL */
} JitcvArgumentInfo;

#define JITCV_MAX_ARGUMENTS 5

typedef struct {
    const char *name;
    const char *group; /* "Core", "Tone", "Measuring and time", ... */
    const char *help;
    const char *example; /* a whole chain that works on any video at least 64 pixels square */
    JitcvArgumentInfo arguments[JITCV_MAX_ARGUMENTS + 1]; /* ends with a NULL name */
    gboolean takes_on;                                    /* it takes `on=` as well */
    gboolean mixing; /* it converts no colour, and acts on each plane at its own resolution */
    gboolean named;  /* its arguments are any number of name=value pairs */
} JitcvKernelInfo;

/* The kernel at `index`, or NULL past the last. Kernels of one group are adjacent. `stitch` is
 * syntax and is not listed. */
JITCV_API const JitcvKernelInfo *jitcv_catalog_get(guint index);

G_END_DECLS

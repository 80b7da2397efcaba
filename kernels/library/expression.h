/* From the syntax of an expression to a node. */
#pragma once

#include "library/builder.h"

/* What an expression is computed for. */
typedef struct {
    Builder *builder;
    const Picture *picture;
    const Channel *channel; /* which `v` means, and whose grid the result is on */
    guint index;            /* of that channel among the `count` acted on, for lists */
    guint count;
    gboolean pooled;         /* a statistic of a bare `v` covers every picture component */
    gboolean windowed;       /* the step reads neighbours, so its input is in rows anyway */
    const Node *const *args; /* within a formula: the values that it reads by name */
    const JitcvArgumentInfo *arg_names;
} Scope;

const Node *expression(const Scope *scope, const Syntax *syntax);

/* A scope for the picture as a whole, with `picture` as the storage for its converted form. */
Scope scope_for_frame(Builder *builder, Picture *picture);

/* The scope of a value for each pixel, and of each picture component in turn. */
Scope scope_for_pixel(const Scope *scope);
GArray *scopes_for_components(const Scope *scope);

/* The same, with an error unless it is of the argument kind: per frame, a size or a constant. */
const Node *expression_as(Builder *builder, const Syntax *syntax, JitcvArgumentKind kind);
const Node *step_argument(Builder *builder, guint index);
gint step_choice(const Builder *builder, guint index);

typedef enum {
    USES_BARE = 1 << 0,      /* a picture without a component, outside any statistic */
    USES_PIXELS = 1 << 1,    /* anything that differs between pixels */
    USES_COMPONENT = 1 << 2, /* anything else that differs between components */
    USES_NEIGHBOURS = 1 << 3,
} Uses;

/* What the text mentions. Raises `list_length`, if it is not NULL, to that of the longest list. */
guint syntax_uses(const Syntax *syntax, guint *list_length);

gboolean name_is_built_in(const char *name);

/* pictures.c: v, prev and the inputs. */
gboolean name_is_picture(const char *name);
const Node *picture_expression(const Scope *scope, const Syntax *syntax);

/* statistics.c: the frame_ and running_ functions. */
typedef enum {
    STATISTIC_SUM,
    STATISTIC_MEAN,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_STDDEV,
    STATISTIC_PERCENTILE,
} Statistic;

/* Over the samples of `value` for which `where`, which may be NULL, holds. */
const Node *statistic(const Scope *scope, Statistic which, const Syntax *value, const Syntax *where,
                      const Node *percent);

/* OP_ADD is the running mean. */
const Node *running(const Scope *scope, Op op, const Node *value, const Node *alpha);
const Node *previous(Builder *builder, const Node *value, Grid grid);

/* Each counts a term against its limit, once however often it is built. */
void count_statistic(Builder *builder, const Syntax *term);
void count_stateful(Builder *builder, const Syntax *term);

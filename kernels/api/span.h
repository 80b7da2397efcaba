/* The bytes that a matrix covers: whether its description is sound, and whether two share any. */
#pragma once

#include <jitcv/layout.h>
#include <jitcv/matrix.h>

/* Stands for the output where a matrix is named by its place among the inputs. */
#define JITCV_ROLE_OUTPUT JITCV_MAX_INPUTS
#define JITCV_ROLE_NEW (JITCV_ROLE_OUTPUT + 1)

const char *jitcv_role_name(guint role);

static inline gboolean jitcv_span_is_planar(const JitcvMatrix *matrix)
{
    return matrix->plane_stride != 0 && matrix->channels > 1;
}

static inline JitcvType jitcv_span_type(const JitcvMatrix *matrix)
{
    return (JitcvType)(matrix->hash & JITCV_HASH_TYPE);
}

/* Rows of `run` adjacent bytes, repeated along up to three axes. */
typedef struct {
    guintptr start; /* the lowest address */
    gsize extent;   /* from there to the end of the last byte */
    gsize run;
    guint n_axes;
    struct {
        gsize count;
        gsize stride;
    } axes[3]; /* by rising stride, and each at least 2 long */
} JitcvSpan;

/* Checks the type, order and sizes alone. */
gboolean jitcv_span_check_shape(const JitcvMatrix *matrix, guint role, GError **error);

/* For a matrix whose shape is sound: checks the data and strides too. */
gboolean jitcv_span_init(JitcvSpan *span, const JitcvMatrix *matrix, guint role, GError **error);

/* Exact, so that two windows side by side in one picture do not overlap. */
gboolean jitcv_span_overlaps(const JitcvSpan *a, const JitcvSpan *b);

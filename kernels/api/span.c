#include "span.h"

const char *jitcv_role_name(guint role)
{
    static const char *const names[] = {"in0", "in1", "in2", "in3",        "in4",
                                        "in5", "in6", "in7", "the output", "the matrix"};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == JITCV_ROLE_NEW + 1);
    return names[role];
}

static gboolean dense_size_fits(const JitcvMatrix *matrix)
{
    gsize bytes = jitcv_type_size(jitcv_span_type(matrix)) * matrix->channels;
    return g_size_checked_mul(&bytes, bytes, matrix->columns) &&
           g_size_checked_mul(&bytes, bytes, matrix->rows) &&
           g_size_checked_mul(&bytes, bytes, matrix->frames) && bytes <= G_MAXSSIZE / 2;
}

gboolean jitcv_span_check_shape(const JitcvMatrix *matrix, guint role, GError **error)
{
    if (!jitcv_type_name(jitcv_span_type(matrix))) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "the hash of %s, 0x%04x, names no sample type", jitcv_role_name(role),
                    matrix->hash);
        return FALSE;
    }
    if (matrix->order != JITCV_ORDER_RGB && matrix->order != JITCV_ORDER_BGR) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "the order of %s is neither RGB nor BGR", jitcv_role_name(role));
        return FALSE;
    }
    if (matrix->channels > JITCV_MAX_CHANNELS) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_LIMIT,
                    "%s has %zu channels, and the limit is %d", jitcv_role_name(role),
                    matrix->channels, JITCV_MAX_CHANNELS);
        return FALSE;
    }

    const gboolean empty =
        !matrix->channels || !matrix->columns || !matrix->rows || !matrix->frames;
    if (empty || !dense_size_fits(matrix)) {
        g_set_error(error, JITCV_ERROR, empty ? JITCV_ERROR_ARGUMENT : JITCV_ERROR_LIMIT,
                    "%s is %s: %zu channels, %zu columns, %zu rows, %zu frames",
                    jitcv_role_name(role), empty ? "empty" : "too large to address",
                    matrix->channels, matrix->columns, matrix->rows, matrix->frames);
        return FALSE;
    }
    return TRUE;
}

static void add_axis(JitcvSpan *span, gsize count, gssize stride)
{
    if (count == 1)
        return;
    const gsize distance = stride < 0 ? -(gsize)stride : (gsize)stride;
    if (stride < 0)
        span->start -= (count - 1) * distance;

    guint place = span->n_axes++;
    for (; place > 0 && span->axes[place - 1].stride > distance; place--)
        span->axes[place] = span->axes[place - 1];
    span->axes[place].count = count;
    span->axes[place].stride = distance;
}

/* Fails unless each axis steps over all of the axes inside it. */
static gboolean measure_extent(JitcvSpan *span)
{
    span->extent = span->run;
    for (guint i = 0; i < span->n_axes; i++) {
        gsize reach = 0;
        if (span->axes[i].stride < span->extent ||
            !g_size_checked_mul(&reach, span->axes[i].count - 1, span->axes[i].stride) ||
            !g_size_checked_add(&span->extent, span->extent, reach))
            return FALSE;
    }
    return span->extent <= G_MAXSSIZE && span->start + span->extent > span->start;
}

gboolean jitcv_span_init(JitcvSpan *span, const JitcvMatrix *matrix, guint role, GError **error)
{
    if (!matrix->data) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, "the data of %s is NULL",
                    jitcv_role_name(role));
        return FALSE;
    }

    span->start = (guintptr)matrix->data;
    span->run = jitcv_type_size(jitcv_span_type(matrix)) * matrix->columns;
    span->n_axes = 0;
    add_axis(span, matrix->rows, matrix->row_stride);
    if (jitcv_span_is_planar(matrix))
        add_axis(span, matrix->channels, matrix->plane_stride);
    else
        span->run *= matrix->channels;
    add_axis(span, matrix->frames, matrix->frame_stride);

    if (!measure_extent(span)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "the strides of %s (row %zd, plane %zd, frame %zd) do not suit %zu rows of %zu "
                    "bytes",
                    jitcv_role_name(role), matrix->row_stride, matrix->plane_stride,
                    matrix->frame_stride, matrix->rows, span->run);
        return FALSE;
    }
    return TRUE;
}

/* The `count` slices from `first` on, along the outermost axis. */
static JitcvSpan take_slices(const JitcvSpan *span, gsize first, gsize count)
{
    JitcvSpan part = *span;
    const guint outer = span->n_axes - 1;
    part.start += first * span->axes[outer].stride;
    part.extent -= (span->axes[outer].count - count) * span->axes[outer].stride;
    part.axes[outer].count = count;
    if (count == 1)
        part.n_axes--;
    return part;
}

gboolean jitcv_span_overlaps(const JitcvSpan *a, const JitcvSpan *b)
{
    if (a->start >= b->start + b->extent || b->start >= a->start + a->extent)
        return FALSE;
    if (a->n_axes == 0 && b->n_axes == 0)
        return TRUE;
    if (a->n_axes == 0 || (b->n_axes > 0 && b->extent > a->extent))
        return jitcv_span_overlaps(b, a);

    const gsize count = a->axes[a->n_axes - 1].count;
    const JitcvSpan low = take_slices(a, 0, count / 2);
    const JitcvSpan high = take_slices(a, count / 2, count - count / 2);
    return jitcv_span_overlaps(&low, b) || jitcv_span_overlaps(&high, b);
}

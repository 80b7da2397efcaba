#include "span.h"

#define DATA_ALIGNMENT 64

static guint16 make_hash(JitcvType type, const JitcvMatrix *sizes)
{
    return (type & JITCV_HASH_TYPE) | (sizes->channels == 1 ? JITCV_HASH_SINGLE_CHANNEL : 0) |
           (sizes->columns == 1 ? JITCV_HASH_SINGLE_COLUMN : 0) |
           (sizes->rows == 1 ? JITCV_HASH_SINGLE_ROW : 0) |
           (sizes->frames == 1 ? JITCV_HASH_SINGLE_FRAME : 0);
}

JitcvMatrix jitcv_matrix_wrap(void *data, JitcvType type, gsize channels, gsize columns, gsize rows,
                              gsize frames)
{
    const gsize row_bytes = jitcv_type_size(type) * channels * columns;
    JitcvMatrix matrix = {
        .data = data,
        .channels = channels,
        .columns = columns,
        .rows = rows,
        .frames = frames,
        .row_stride = (gssize)row_bytes,
        .frame_stride = (gssize)(row_bytes * rows),
    };
    matrix.hash = make_hash(type, &matrix);
    return matrix;
}

JitcvMatrix jitcv_matrix_wrap_planar(void *data, JitcvType type, gsize channels, gsize columns,
                                     gsize rows, gsize frames)
{
    JitcvMatrix matrix = jitcv_matrix_wrap(data, type, channels, columns, rows, frames);
    const gsize row_bytes = jitcv_type_size(type) * columns;
    matrix.row_stride = (gssize)row_bytes;
    matrix.plane_stride = (gssize)(row_bytes * rows);
    return matrix;
}

JitcvMatrix *jitcv_matrix_new(JitcvType type, gsize channels, gsize columns, gsize rows,
                              gsize frames, GError **error)
{
    const JitcvMatrix shape = jitcv_matrix_wrap(NULL, type, channels, columns, rows, frames);
    return jitcv_matrix_new_like(&shape, error);
}

JitcvMatrix *jitcv_matrix_new_like(const JitcvMatrix *shape, GError **error)
{
    g_return_val_if_fail(shape, NULL);

    if (!jitcv_span_check_shape(shape, JITCV_ROLE_NEW, error))
        return NULL;
    JitcvMatrix dense = (shape->plane_stride ? jitcv_matrix_wrap_planar : jitcv_matrix_wrap)(
        NULL, jitcv_span_type(shape), shape->channels, shape->columns, shape->rows, shape->frames);
    dense.order = shape->order;

    /* One block, so that freeing does not depend on fields that the caller may change. */
    const gsize bytes = (gsize)dense.frame_stride * dense.frames;
    JitcvMatrix *matrix = g_try_malloc(sizeof *matrix + DATA_ALIGNMENT + bytes);
    if (!matrix) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_MEMORY,
                    "cannot allocate %zu bytes for a matrix", bytes);
        return NULL;
    }
    guint8 *after = (guint8 *)(matrix + 1);
    *matrix = dense;
    matrix->data = after + -(guintptr)after % DATA_ALIGNMENT;
    return matrix;
}

void jitcv_matrix_free(JitcvMatrix *matrix)
{
    g_free(matrix);
}

JitcvType jitcv_matrix_type(const JitcvMatrix *matrix)
{
    g_return_val_if_fail(matrix, JITCV_U8);

    return jitcv_span_type(matrix);
}

void *jitcv_matrix_at(const JitcvMatrix *matrix, gsize channel, gsize column, gsize row,
                      gsize frame)
{
    g_return_val_if_fail(matrix && matrix->data, NULL);
    g_return_val_if_fail(channel < matrix->channels && column < matrix->columns, NULL);
    g_return_val_if_fail(row < matrix->rows && frame < matrix->frames, NULL);

    const gsize size = jitcv_type_size(jitcv_span_type(matrix));
    guint8 *line = (guint8 *)matrix->data + (gssize)frame * matrix->frame_stride +
                   (gssize)row * matrix->row_stride;
    if (jitcv_span_is_planar(matrix))
        return line + (gssize)channel * matrix->plane_stride + column * size;
    return line + (column * matrix->channels + channel) * size;
}

JitcvMatrix jitcv_matrix_region(const JitcvMatrix *matrix, gsize column, gsize row, gsize columns,
                                gsize rows)
{
    JitcvMatrix region = {0};
    g_return_val_if_fail(matrix, region);
    g_return_val_if_fail(column < matrix->columns && columns <= matrix->columns - column, region);
    g_return_val_if_fail(row < matrix->rows && rows <= matrix->rows - row, region);

    region = *matrix;
    region.data = jitcv_matrix_at(matrix, 0, column, row, 0);
    region.columns = columns;
    region.rows = rows;
    region.hash = make_hash(jitcv_span_type(matrix), &region);
    return region;
}

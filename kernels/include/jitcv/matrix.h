/* A four-dimensional array of samples: channels, columns, rows and frames. */
#pragma once

#include <jitcv/base.h>

G_BEGIN_DECLS

/* The fields of a matrix hash. */
typedef enum {
    JITCV_HASH_BITS = 0x00FF,
    JITCV_HASH_FLOATING = 0x0100,
    JITCV_HASH_SIGNED = 0x0200, /* set for floats too */
    JITCV_HASH_TYPE = 0x03FF,   /* the three above, which make a JitcvType */
    JITCV_HASH_SINGLE_CHANNEL = 0x1000,
    JITCV_HASH_SINGLE_COLUMN = 0x2000,
    JITCV_HASH_SINGLE_ROW = 0x4000,
    JITCV_HASH_SINGLE_FRAME = 0x8000,
} JitcvHashField;

/* The names that three or four channels answer to, besides c0, c1, ... */
typedef enum {
    JITCV_ORDER_RGB,
    JITCV_ORDER_BGR,
} JitcvOrder;

/* A description of memory, which it does not own: copy it and change its fields freely. Samples
 * are in the machine's byte order and need no alignment. Strides are in bytes and may be negative;
 * that of an axis which is 1 long is ignored. */
typedef struct {
    void *data; /* the first sample of the top row of the first frame */
    gsize channels;
    gsize columns;
    gsize rows;
    gsize frames;
    guint16 hash; /* the library writes all of it, and reads only JITCV_HASH_TYPE */
    JitcvOrder order;
    gssize row_stride;
    gssize frame_stride;
    gssize plane_stride; /* 0 if channels vary fastest; else each channel is a plane (nchw) */
} JitcvMatrix;

/* Describes dense memory, in RGB order, where channels vary fastest. `data` may be NULL if only the
 * shape matters. Nothing is checked until the matrix is used. */
JITCV_API JitcvMatrix jitcv_matrix_wrap(void *data, JitcvType type, gsize channels, gsize columns,
                                        gsize rows, gsize frames);

/* The same for dense memory where each channel of a frame is a plane. */
JITCV_API JitcvMatrix jitcv_matrix_wrap_planar(void *data, JitcvType type, gsize channels,
                                               gsize columns, gsize rows, gsize frames);

/* A dense matrix with its own samples, which are not initialised and start on a 64-byte boundary.
 * Free it with jitcv_matrix_free(). Fails if a size is zero or the memory cannot be had. */
JITCV_API JitcvMatrix *jitcv_matrix_new(JitcvType type, gsize channels, gsize columns, gsize rows,
                                        gsize frames, GError **error);

/* The same, with the type, sizes, order and arrangement of `shape`, whose data is not read. */
JITCV_API JitcvMatrix *jitcv_matrix_new_like(const JitcvMatrix *shape, GError **error);

/* Frees a matrix that this library returned by pointer, and its samples. It accepts NULL. */
JITCV_API void jitcv_matrix_free(JitcvMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitcvMatrix, jitcv_matrix_free)

JITCV_API JitcvType jitcv_matrix_type(const JitcvMatrix *matrix);

/* The address of one sample, which must be inside the matrix. */
JITCV_API void *jitcv_matrix_at(const JitcvMatrix *matrix, gsize channel, gsize column, gsize row,
                                gsize frame);

/* A window on every frame, sharing the matrix's samples. It must be inside the matrix. */
JITCV_API JitcvMatrix jitcv_matrix_region(const JitcvMatrix *matrix, gsize column, gsize row,
                                          gsize columns, gsize rows);

G_END_DECLS

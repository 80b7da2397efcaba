/* How pictures lie in memory. A layout is what code is compiled for; an image is what it runs on.
 */
#pragma once

#include <jitcv/base.h>

G_BEGIN_DECLS

#define JITCV_MAX_PLANES 4
#define JITCV_MAX_INPUTS 8
#define JITCV_MAX_CHANNELS 65536

typedef enum {
    JITCV_MODEL_PLAIN, /* a matrix or tensor: c0, c1, ... */
    JITCV_MODEL_GRAY,  /* y, always full range */
    JITCV_MODEL_RGB,   /* r, g, b and perhaps a, always full range */
    JITCV_MODEL_YUV,   /* y, u, v and perhaps a */
} JitcvModel;

/* Where one component of a video format lies. A row of a plane is a run of equal groups of bytes,
 * and sample i is at byte (i / per_group) * group_bytes + offsets[i % per_group]. */
typedef struct {
    guint8 plane;
    guint8 x_shift; /* log2 of the subsampling: the component is ceil(width / 2^x_shift) wide */
    guint8 y_shift;
    guint8 per_group; /* 1, except for luma in packed YUV: 2 in YUY2, 4 in IYU1 */
    guint8 offsets[4];
} JitcvComponent;

/* Start from a zeroed structure: fields that do not apply must be zero. */
typedef struct {
    JitcvType type; /* video is JITCV_U8 or JITCV_U16 */
    JitcvModel model;
    guint channels; /* components, with alpha and without padding */

    /* Video alone. Components are in the order r g b a or y u v a. Padding is written as ones. */
    guint depth; /* 8 to 16 */
    guint shift; /* of the value within its word: 6 in P010 */
    gboolean big_endian;
    JitcvComponent components[4];
    guint8 group_bytes[JITCV_MAX_PLANES]; /* zero for a plane that does not exist */

    /* YUV alone. */
    gboolean full_range;
    double kr; /* the matrix's luma weights: 0.299 and 0.114 for BT.601 */
    double kb;

    /* Plain alone. Samples are dense within a row, in the machine's byte order. */
    gboolean planar; /* each channel is a plane (nchw), rather than varying fastest (nhwc) */

    union {
        gboolean bgr;        /* plain: three or four channels answer to b g r a, as in OpenCV */
        gboolean interlaced; /* input video: rows alternate between two fields, in chroma too */
    };
} JitcvLayout;

/* One frame. The library never owns, frees or keeps this memory, and needs no alignment of it.
 * A row holds whole groups: ceil(samples / per_group) * group_bytes bytes of it may be touched. */
typedef struct {
    gsize width;
    gsize height;
    guint8 *data[JITCV_MAX_PLANES];  /* a plain layout uses data[0] and stride[0] alone */
    gssize stride[JITCV_MAX_PLANES]; /* bytes from a row to the next; may be negative */
    gssize channel_stride;           /* plain and planar alone: bytes from a plane to the next */
} JitcvImage;

/* The bytes in one row of a plane, and the rows in it, for a picture of the given size. */
JITCV_API gsize jitcv_layout_row_bytes(const JitcvLayout *layout, guint plane, gsize width);
JITCV_API gsize jitcv_layout_rows(const JitcvLayout *layout, guint plane, gsize height);

G_END_DECLS

/* What fixed caps say about the buffers on one pad. */
#pragma once

#include "caps/formats.h"

typedef struct {
    const GstJitcvFormat *format; /* NULL for a tensor */
    GstVideoInfo video;           /* unless it is a tensor */
    JitcvLayout layout;
    /* The picture that the chain sees: one field of alternate video, and the crop window of a
     * buffer whose GstVideoCropMeta disagrees with the caps. */
    gsize width;
    gsize height;
    gsize frames; /* in one buffer: more than 1 only in a batched tensor */
    gsize size;   /* of one buffer, in bytes */
    int rate_n;   /* buffers a second, or 0 */
    int rate_d;
} GstJitcvPort;

/* `planar` says that a tensor is nchw. */
gboolean gst_jitcv_port_from_caps(GstJitcvPort *port, const GstCaps *caps, gboolean planar,
                                  GError **error);

/* Whether each buffer is one field of a frame. */
gboolean gst_jitcv_port_is_alternate(const GstJitcvPort *port);

/* The value of the type-hash property. `frames` is the number that form one matrix. */
guint64 gst_jitcv_port_hash(const GstJitcvPort *port, gsize frames);

/* Appends words such as "640x480 NV12". */
void gst_jitcv_port_describe(const GstJitcvPort *port, GString *text);

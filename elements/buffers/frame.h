/* A mapped buffer, as the engine's images. */
#pragma once

#include "caps/port.h"

/* The part of a buffer that holds the picture. */
typedef struct {
    gsize x;
    gsize y;
    gsize width;
    gsize height;
} GstJitcvWindow;

typedef struct {
    GstBuffer *buffer;
    GstVideoMeta *meta; /* set if each plane is mapped through it */
    GstMapInfo maps[JITCV_MAX_PLANES];
    guint n_maps;

    JitcvImage image;
    gsize frame_bytes; /* from one frame of a tensor to the next */
    GstJitcvWindow window;
    /* Pixels to the left of the window that the image includes, because a pointer cannot start
     * inside a group of packed YUV. */
    guint skew;
    gboolean woven; /* its rows alternate between fields, from the first */
} GstJitcvFrame;

/* The GstVideoCropMeta's window, or else the size in the caps. */
GstJitcvWindow gst_jitcv_buffer_window(GstBuffer *buffer, const GstJitcvPort *port);

/* Whether a reader that knows only the caps finds the planes of this buffer. */
gboolean gst_jitcv_buffer_has_default_layout(GstBuffer *buffer, const GstJitcvPort *port);

/* Whether writing to the buffer would reach its present memory, and copy nothing. */
gboolean gst_jitcv_buffer_is_exclusive(GstBuffer *buffer);

/* An empty buffer that only marks time without a picture. */
gboolean gst_jitcv_buffer_is_gap(GstBuffer *buffer);

/* Fails unless every byte of the image lies within the buffer. The frame borrows the buffer. */
gboolean gst_jitcv_frame_map(GstJitcvFrame *frame, GstBuffer *buffer, const GstJitcvPort *port,
                             GstMapFlags flags, GError **error);
void gst_jitcv_frame_unmap(GstJitcvFrame *frame);

/* One of the frames of a batched tensor. */
JitcvImage gst_jitcv_frame_slot(const GstJitcvFrame *frame, gsize index);

/* At heights such as 486, GStreamer gives the second field a last row of chroma that lies past the
 * picture. This fills it from the row above, in a frame that has just been written. */
void gst_jitcv_frame_complete_fields(const GstJitcvFrame *frame, const GstJitcvPort *port);

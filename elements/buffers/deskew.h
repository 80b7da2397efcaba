/* Crops packed YUV whose GstVideoCropMeta starts inside a group, where no pointer can. */
#pragma once

#include "buffers/frame.h"

#include <jitcv/stream.h>

/* Start from a zeroed structure, and clear it when the layout changes. */
typedef struct {
    JitcvStream *stream;
    guint skew;
    guint8 *pixels;
    gsize size;
} GstJitcvDeskew;

/* Points the frame's image at a copy of its window, which lasts until the next call. */
gboolean gst_jitcv_deskew(GstJitcvDeskew *self, GstJitcvFrame *frame, const JitcvLayout *layout,
                          GError **error);
void gst_jitcv_deskew_clear(GstJitcvDeskew *self);

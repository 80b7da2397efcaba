/* The video formats that the engine can address, and where their samples lie. */
#pragma once

#include <gst/video/video.h>
#include <jitcv/layout.h>

typedef struct GstJitcvFormat {
    const GstVideoFormatInfo *info;
    JitcvLayout layout; /* YUV is limited-range BT.601 here */
    /* The first format with this colour model, depth and number of components. */
    const struct GstJitcvFormat *archetype;
} GstJitcvFormat;

/* The format at `index`, or NULL past the last. */
const GstJitcvFormat *gst_jitcv_format_get(guint index);

/* NULL if the name is unknown, or if the format's samples do not each fill a byte or a word. */
const GstJitcvFormat *gst_jitcv_format_find(const char *name);

gboolean gst_jitcv_format_has_alpha(const GstJitcvFormat *format);

/* The format's layout, with the matrix and range of `colorimetry` if it is YUV. */
void gst_jitcv_format_layout(const GstJitcvFormat *format, const GstVideoColorimetry *colorimetry,
                             JitcvLayout *layout);

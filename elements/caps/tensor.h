/* NNStreamer's caps for one static tensor. */
#pragma once

#include "caps/port.h"

/* A tensor's extents, whichever order they lie in. */
typedef struct {
    gsize channels;
    gsize width;
    gsize height;
    gsize frames;
} GstJitcvShape;

gboolean gst_jitcv_is_tensor(const GstStructure *structure);

/* Any tensor that the elements take or give. */
GstStructure *gst_jitcv_tensor_template(void);

/* The value of the `types` field. */
const char *gst_jitcv_tensor_type_name(JitcvType type);

/* Reads one value of the `dimensions` field, in any of its spellings. */
gboolean gst_jitcv_tensor_read_shape(const GValue *dimensions, gboolean planar,
                                     GstJitcvShape *shape);

/* Fills a zeroed port from fixed caps. */
gboolean gst_jitcv_tensor_read(GstJitcvPort *port, const GstStructure *structure, gboolean planar,
                               GError **error);

/* Sets the port's size from its layout and extents. Fails on overflow. */
gboolean gst_jitcv_tensor_measure(GstJitcvPort *port);

/* The port's caps. Without `dimensions`, they meet every spelling of that field. */
GstStructure *gst_jitcv_tensor_write(const GstJitcvPort *port, gboolean dimensions);

/* The port's caps as `wanted` spells them, or NULL if `wanted` rules the port out. */
GstCaps *gst_jitcv_tensor_fixate(const GstJitcvPort *port, const GstStructure *wanted);

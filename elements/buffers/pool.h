/* Both ends of the allocation query. */
#pragma once

#include "caps/port.h"

/* Where output buffers come from, and what downstream said that it can read. */
typedef struct {
    GstBufferPool *pool; /* the base class deactivates it */
    gboolean active;
    gboolean reads_video_meta;
    guint buffers_held; /* by downstream */
} GstJitcvOutlet;

/* Chooses and configures a pool, and leaves it first in `query`. With `own_pool`, downstream's is
 * left for upstream to use. */
gboolean gst_jitcv_outlet_decide(GstJitcvOutlet *outlet, const GstJitcvPort *port,
                                 gboolean own_pool, GstQuery *query);

/* The first call activates the pool, so an element that works in place allocates no frames. */
GstFlowReturn gst_jitcv_outlet_acquire(GstJitcvOutlet *outlet, GstBuffer **buffer);

void gst_jitcv_outlet_clear(GstJitcvOutlet *outlet);

/* Tells upstream that any strides and crop will do, and how many of its buffers may be held. */
gboolean gst_jitcv_propose_allocation(GstQuery *query, guint buffers_held);

/* System memory whose allocation can fail. GStreamer's own allocator aborts the process instead,
 * and a chain can ask for gigabytes. */
#pragma once

#include <gst/gst.h>

#define GST_TYPE_JITCV_ALLOCATOR (gst_jitcv_allocator_get_type())
G_DECLARE_FINAL_TYPE(GstJitcvAllocator, gst_jitcv_allocator, GST, JITCV_ALLOCATOR, GstAllocator)

/* Returns a full reference. */
GstAllocator *gst_jitcv_allocator_new(void);

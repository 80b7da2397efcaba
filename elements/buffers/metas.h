/* Carries to a new buffer the metas that are still true of it. */
#pragma once

#include "buffers/frame.h"
#include "caps/route.h"

/* `geometry` is this frame's, which parameters may have moved. */
void gst_jitcv_copy_metas(GstBuffer *output, const GstJitcvFrame *input, const GstJitcvRoute *route,
                          const JitcvGeometry *geometry);

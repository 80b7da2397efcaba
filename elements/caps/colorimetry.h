/* The colorimetry of video output. */
#pragma once

#include "caps/port.h"

#include <jitcv/chain.h>

/* What is true of `result` stored in `output`, whose own colorimetry is the default for its format
 * and size. Transfer function and primaries are the input's, since no chain converts them. */
GstVideoColorimetry gst_jitcv_output_colorimetry(const GstJitcvPort *input,
                                                 const JitcvResult *result,
                                                 const GstVideoInfo *output);

/* The first value of the `colorimetry` field of `wanted` that the engine can write in `format`, or
 * NULL. */
const char *gst_jitcv_writable_colorimetry(const GstStructure *wanted,
                                           const GstJitcvFormat *format);

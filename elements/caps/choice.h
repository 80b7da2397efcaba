/* Which video format suits a chain's result best. */
#pragma once

#include "caps/formats.h"

#include <jitcv/chain.h>

/* Whether `format` can store the result, perhaps in another colour model. */
gboolean gst_jitcv_format_can_store(const GstJitcvFormat *format, const JitcvResult *result);

/* Whether storing the result would drop its colour or its alpha. */
gboolean gst_jitcv_format_is_lossy(const GstJitcvFormat *format, const JitcvResult *result);

/* Whether the result leaves as a tensor when downstream does not mind. */
gboolean gst_jitcv_result_is_tensor(const JitcvResult *result);

/* The best format that the `format` field of `wanted` allows, or NULL. `input` is NULL for a
 * tensor, and `wanted` is NULL to allow any. */
const GstJitcvFormat *gst_jitcv_choose_format(const GstJitcvFormat *input,
                                              const JitcvResult *result,
                                              const GstStructure *wanted);

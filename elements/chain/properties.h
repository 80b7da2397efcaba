/* The properties that the elements share. Each function also sets the class's property handlers,
 * which need the element to have a GstJitcvSettings. */
#pragma once

#include <gst/gst.h>

/* kernels and location. */
void gst_jitcv_install_chain_properties(GObjectClass *klass);

/* n-threads, batch-size, tensor-layout, post-messages, type-hash and stats. */
void gst_jitcv_install_common_properties(GObjectClass *klass);

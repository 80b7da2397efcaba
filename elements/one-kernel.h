/* jitcvscale, jitcvadd and the rest: an element for each core kernel, made from the kernel table.
 */
#pragma once

#include <gst/gst.h>

gboolean gst_jitcv_register_one_kernel_elements(GstPlugin *plugin);

/* One `param` of a chain, as a child object with a controllable `value`. */
#pragma once

#include <gst/gst.h>

#define GST_TYPE_JITCV_PARAMETER (gst_jitcv_parameter_get_type())
G_DECLARE_FINAL_TYPE(GstJitcvParameter, gst_jitcv_parameter, GST, JITCV_PARAMETER, GstObject)

/* `declared` is the number in the chain's text. Returns a full reference. */
GstJitcvParameter *gst_jitcv_parameter_new(const char *name, double declared);

/* A new chain declares the parameter. Another number than before replaces the value, and the same
 * number leaves it. */
void gst_jitcv_parameter_declare(GstJitcvParameter *self, double declared);

/* The chain that declared `declared` is in force again, and gets its value back. */
void gst_jitcv_parameter_restore(GstJitcvParameter *self, double declared);

/* The value for the chain that declared `declared`. A frame of the old chain that is already under
 * way does not see the new chain's number. */
double gst_jitcv_parameter_read(GstJitcvParameter *self, double declared);

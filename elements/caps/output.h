/* Agrees an output with downstream: video or a tensor. */
#pragma once

#include "caps/route.h"

/* Sets the route's offer, caps and output port from its inputs, result and geometry. */
gboolean gst_jitcv_choose_output(GstJitcvRoute *route, GstPad *source_pad, GError **error);

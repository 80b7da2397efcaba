/* The caps of video output. */
#pragma once

#include "caps/route.h"

/* Every format that can store the route's result, at its size and rate. May be empty. */
GstCaps *gst_jitcv_video_offer(const GstJitcvRoute *route);

/* The best fixed caps within `wanted`, which lies within the offer, or NULL. Only with `lossy` may
 * they drop the result's colour or alpha. */
GstCaps *gst_jitcv_video_fixate(const GstJitcvRoute *route, const GstStructure *wanted,
                                gboolean lossy);

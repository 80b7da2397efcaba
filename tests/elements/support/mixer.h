/* A pipeline of appsrcs, a jitcvcombine named `combine` and an appsink named `out`. */
#pragma once

#include "rig.h"

#include <gst/app/gstappsrc.h>

/* `properties` are jitcvcombine's. The pipeline is playing. */
Pipeline *mixer_new(const char *properties, guint inputs, gboolean live);
void mixer_add_input(Pipeline *mixer, guint index, gboolean live);
void mixer_remove_input(Pipeline *mixer, guint index);
GstAppSrc *mixer_input(Pipeline *mixer, guint index);

/* These queue their data, and do not wait. The buffer is taken. */
void mixer_feed(Pipeline *mixer, guint index, const char *caps, GstBuffer *buffer,
                GstClockTime time);
/* A flat frame in the caps MIXER_GRAY. */
void mixer_feed_gray(Pipeline *mixer, guint index, int value, GstClockTime time);
void mixer_end(Pipeline *mixer, guint index);

void mixer_seek(Pipeline *mixer, GstClockTime time);

/* The next output must be flat gray of this value and time. */
void mixer_expect(Pipeline *mixer, int value, GstClockTime time);
void mixer_expect_end(Pipeline *mixer);

#define MIXER_GRAY video("GRAY8", 20, 3)

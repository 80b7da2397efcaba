/* One outcome of negotiation: a recipe, its inputs, and the output that downstream agreed to. */
#pragma once

#include "caps/port.h"
#include "chain/recipe.h"

/* What has arrived on a sink pad. */
typedef struct {
    GstCaps *caps; /* NULL if nothing has */
    gsize width;   /* of its crop window, or 0 for the size in the caps */
    gsize height;
} GstJitcvInput;

typedef struct {
    GstJitcvRecipe *recipe;
    guint inputs_read; /* a bit for each input; the other entries of these arrays are zero */
    GstCaps *input_caps[JITCV_MAX_INPUTS];
    GstJitcvPort inputs[JITCV_MAX_INPUTS];
    gsize batch_frames; /* input frames for one output buffer */

    JitcvSignature signature;
    JitcvResult result;
    JitcvGeometry geometry;

    GstCaps *offer; /* every output that was possible */
    GstCaps *caps;
    GstJitcvPort output;
} GstJitcvRoute;

/* Asks the peer of `source_pad` what it takes, and compiles nothing. The error says why the chain,
 * the inputs and downstream do not go together. */
GstJitcvRoute *gst_jitcv_route_find(GstJitcvRecipe *recipe,
                                    const GstJitcvInput inputs[JITCV_MAX_INPUTS],
                                    GstPad *source_pad, GError **error);
void gst_jitcv_route_free(GstJitcvRoute *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstJitcvRoute, gst_jitcv_route_free)

gboolean gst_jitcv_route_reads(const GstJitcvRoute *route, guint input);

/* Whether one stream serves both routes. */
gboolean gst_jitcv_route_same_code(const GstJitcvRoute *a, const GstJitcvRoute *b);

/* Whether both routes have the same caps and picture sizes on every pad. */
gboolean gst_jitcv_route_same_caps(const GstJitcvRoute *a, const GstJitcvRoute *b);

/* How long the first frame of a batch waits for the last. */
GstClockTime gst_jitcv_route_latency(const GstJitcvRoute *route);

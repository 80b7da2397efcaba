#include "caps/route.h"

#include "caps/output.h"

#include <string.h>

gboolean gst_jitcv_route_reads(const GstJitcvRoute *route, guint input)
{
    return (route->inputs_read >> input & 1) != 0;
}

static gboolean read_input(GstJitcvRoute *route, guint index, const GstJitcvInput *input,
                           GError **error)
{
    GstJitcvPort *port = &route->inputs[index];
    if (input->caps == NULL) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "the chain reads in%u, but no pad sink_%u of a jitcvcombine has given a frame",
                    index, index);
        return FALSE;
    }
    if (!gst_jitcv_port_from_caps(port, input->caps, route->recipe->planar, error))
        return FALSE;
    if (port->frames != 1 && port->frames != route->inputs[0].frames) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "a buffer of sink_%u holds %zu frames, and one of sink_0 holds %zu", index,
                    port->frames, route->inputs[0].frames);
        return FALSE;
    }
    if (input->width > 0) {
        port->width = input->width;
        port->height = input->height;
    }
    route->input_caps[index] = gst_caps_ref(input->caps);
    return TRUE;
}

static gboolean apply_chain(GstJitcvRoute *route, const GstJitcvInput *inputs, GError **error)
{
    JitcvSignature *signature = &route->signature;
    JitcvImage sizes[JITCV_MAX_INPUTS] = {0};
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++) {
        const GstJitcvPort *port = &route->inputs[i];
        if (!gst_jitcv_route_reads(route, i))
            continue;
        if (!read_input(route, i, &inputs[i], error))
            return FALSE;
        signature->n_inputs = i + 1;
        memcpy(&signature->inputs[i], &port->layout, sizeof port->layout);
        signature->large |= MAX(port->width, port->height) > JITCV_SMALL_SIDE;
        sizes[i] = (JitcvImage){.width = port->width, .height = port->height};
    }
    route->batch_frames = route->inputs[0].frames * route->recipe->batch_size;
    signature->batched = route->batch_frames > 1;
    signature->keep_video_type = route->inputs[0].format != NULL;

    if (!gst_jitcv_recipe_infer(route->recipe, signature, &route->result, error) ||
        !jitcv_chain_geometry(route->recipe->chain, signature, sizes, &route->geometry, error))
        return FALSE;
    signature->large |= MAX(route->geometry.width, route->geometry.height) > JITCV_SMALL_SIDE;
    return TRUE;
}

/* The engine's errors speak of in0 and in1; this adds what the pads carry. */
static void name_inputs(const GstJitcvInput *inputs, gboolean planar, GstPad *source_pad,
                        GError **error)
{
    g_autoptr(GstPad) only_pad = gst_element_get_static_pad(GST_PAD_PARENT(source_pad), "sink");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++) {
        GstJitcvPort port;
        if (inputs[i].caps == NULL ||
            !gst_jitcv_port_from_caps(&port, inputs[i].caps, planar, NULL))
            continue;
        g_string_append(text, text->len > 0 ? ", " : "");
        if (only_pad != NULL)
            g_string_append(text, "the input is ");
        else
            g_string_append_printf(text, "sink_%u is ", i);
        gst_jitcv_port_describe(&port, text);
    }
    if (text->len > 0)
        g_prefix_error(error, "When %s: ", text->str);
}

GstJitcvRoute *gst_jitcv_route_find(GstJitcvRecipe *recipe,
                                    const GstJitcvInput inputs[JITCV_MAX_INPUTS],
                                    GstPad *source_pad, GError **error)
{
    g_autoptr(GstJitcvRoute) route = g_new0(GstJitcvRoute, 1);
    route->recipe = gst_jitcv_recipe_ref(recipe);
    route->inputs_read = jitcv_chain_inputs_read(recipe->chain);
    if (apply_chain(route, inputs, error) && gst_jitcv_choose_output(route, source_pad, error))
        return g_steal_pointer(&route);
    name_inputs(inputs, recipe->planar, source_pad, error);
    return NULL;
}

void gst_jitcv_route_free(GstJitcvRoute *route)
{
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++)
        gst_clear_caps(&route->input_caps[i]);
    gst_clear_caps(&route->offer);
    gst_clear_caps(&route->caps);
    gst_jitcv_recipe_unref(route->recipe);
    g_free(route);
}

static gboolean same_bytes(const void *a, const void *b, gsize size)
{
    return memcmp(a, b, size) == 0;
}

gboolean gst_jitcv_route_same_code(const GstJitcvRoute *a, const GstJitcvRoute *b)
{
    /* Signatures and layouts start zeroed, padding too. */
    return a->recipe == b->recipe &&
           same_bytes(&a->signature, &b->signature, sizeof a->signature) &&
           same_bytes(&a->output.layout, &b->output.layout, sizeof a->output.layout);
}

gboolean gst_jitcv_route_same_caps(const GstJitcvRoute *a, const GstJitcvRoute *b)
{
    if (a->inputs_read != b->inputs_read)
        return FALSE;
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++) {
        if (gst_jitcv_route_reads(a, i) && (a->inputs[i].width != b->inputs[i].width ||
                                            a->inputs[i].height != b->inputs[i].height ||
                                            !gst_caps_is_equal(a->input_caps[i], b->input_caps[i])))
            return FALSE;
    }
    return gst_caps_is_equal(a->caps, b->caps);
}

GstClockTime gst_jitcv_route_latency(const GstJitcvRoute *route)
{
    const GstJitcvPort *input = &route->inputs[0];
    if (input->rate_n <= 0)
        return 0;
    return gst_util_uint64_scale_int_ceil((route->recipe->batch_size - 1) * GST_SECOND,
                                          input->rate_d, input->rate_n);
}

#include "caps/output.h"

#include "caps/choice.h"
#include "caps/tensor.h"
#include "caps/video.h"

#include <string.h>

/* A buffer pool counts bytes in 32 bits. */
#define MAX_OUTPUT_BYTES G_MAXUINT32

enum {
    MAX_QUOTED_CAPS = 400,
};

static gboolean refuse_size(const GstJitcvPort *port, GError **error)
{
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_LIMIT,
                "an output of %zu frames of %zux%zu is past the limit of 4 GiB for a buffer",
                port->frames, port->width, port->height);
    return FALSE;
}

static gboolean describe_tensor(const GstJitcvRoute *route, GstJitcvPort *port, GError **error)
{
    const GstJitcvPort *input = &route->inputs[0];
    memset(port, 0, sizeof *port);
    memcpy(&port->layout, &route->result.plain, sizeof port->layout);
    port->width = route->geometry.width;
    port->height = route->geometry.height;
    port->frames = route->result.reduces_frames ? 1 : route->batch_frames;
    port->rate_d = 1;
    gst_util_fraction_multiply(input->rate_n, input->rate_d, 1, (int)route->recipe->batch_size,
                               &port->rate_n, &port->rate_d);
    return (gst_jitcv_tensor_measure(port) && port->size <= MAX_OUTPUT_BYTES) ||
           refuse_size(port, error);
}

typedef enum {
    TRY_TENSOR,
    TRY_LOSSLESS_VIDEO,
    TRY_ANY_VIDEO,
} Attempt;

/* Downstream lists first what it would rather have: a videoconvert, the format that leaves it
 * nothing to do. */
static GstCaps *first_accepted(const GstJitcvRoute *route, const GstJitcvPort *tensor,
                               const GstCaps *wanted, Attempt attempt, GstPad *source_pad)
{
    for (guint i = 0; i < gst_caps_get_size(wanted); i++) {
        const GstStructure *structure = gst_caps_get_structure(wanted, i);
        if (gst_jitcv_is_tensor(structure) != (attempt == TRY_TENSOR))
            continue;
        g_autoptr(GstCaps) caps =
            attempt == TRY_TENSOR
                ? gst_jitcv_tensor_fixate(tensor, structure)
                : gst_jitcv_video_fixate(route, structure, attempt == TRY_ANY_VIDEO);
        if (caps != NULL && gst_pad_peer_query_accept_caps(source_pad, caps))
            return g_steal_pointer(&caps);
    }
    return NULL;
}

static void explain_refusal(const GstJitcvRoute *route, const GstJitcvPort *tensor,
                            GstPad *source_pad, GError **error)
{
    g_autoptr(GstStructure) structure = gst_jitcv_tensor_write(tensor, TRUE);
    g_autofree char *as_tensor = gst_structure_to_string(structure);
    g_autoptr(GString) text = g_string_new("the chain gives ");
    if (gst_caps_get_size(route->offer) > 1) {
        g_string_append_printf(text, "%zux%zu video of depth %u (bitdepth changes that), or %s",
                               tensor->width, tensor->height, route->result.depth, as_tensor);
    } else {
        g_string_append_printf(text, "%s which no video format holds (%s)", as_tensor,
                               tensor->frames > 1 ? "a batch is video only after a reduction such "
                                                    "as mean(over=frames)"
                                                  : "video is u8 or u16 with 1, 3 or 4 channels: "
                                                    "try ending with cast(u8)");
    }

    g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(source_pad, NULL);
    g_autofree char *quoted = gst_caps_to_string(wanted);
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE, "%s, but downstream takes only %.*s%s",
                text->str, MAX_QUOTED_CAPS, quoted, strlen(quoted) > MAX_QUOTED_CAPS ? "..." : "");
}

gboolean gst_jitcv_choose_output(GstJitcvRoute *route, GstPad *source_pad, GError **error)
{
    static const Attempt video_first[] = {TRY_LOSSLESS_VIDEO, TRY_ANY_VIDEO, TRY_TENSOR};
    static const Attempt tensor_first[] = {TRY_TENSOR, TRY_LOSSLESS_VIDEO, TRY_ANY_VIDEO};

    GstJitcvPort tensor;
    if (!describe_tensor(route, &tensor, error))
        return FALSE;
    route->offer = tensor.frames == 1 ? gst_jitcv_video_offer(route) : gst_caps_new_empty();
    gst_caps_append_structure(route->offer, gst_jitcv_tensor_write(&tensor, FALSE));

    g_autoptr(GstCaps) answer = gst_pad_peer_query_caps(source_pad, route->offer);
    g_autoptr(GstCaps) wanted =
        gst_caps_intersect_full(answer, route->offer, GST_CAPS_INTERSECT_FIRST);
    const Attempt *attempts =
        gst_jitcv_result_is_tensor(&route->result) ? tensor_first : video_first;
    for (guint i = 0; i < G_N_ELEMENTS(video_first) && route->caps == NULL; i++)
        route->caps = first_accepted(route, &tensor, wanted, attempts[i], source_pad);
    if (route->caps == NULL) {
        explain_refusal(route, &tensor, source_pad, error);
        return FALSE;
    }

    if (gst_jitcv_is_tensor(gst_caps_get_structure(route->caps, 0))) {
        memcpy(&route->output, &tensor, sizeof tensor);
        return TRUE;
    }
    return gst_jitcv_port_from_caps(&route->output, route->caps, FALSE, error) &&
           (route->output.size <= MAX_OUTPUT_BYTES || refuse_size(&route->output, error));
}

#include "caps/port.h"

#include "caps/tensor.h"

#include <string.h>

static gboolean read_video(GstJitcvPort *port, const GstCaps *caps, GError **error)
{
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    port->format = gst_jitcv_format_find(gst_structure_get_string(structure, "format"));
    if (port->format == NULL || !gst_video_info_from_caps(&port->video, caps) ||
        port->video.width < 1 || port->video.height < 1) {
        g_autofree char *text = gst_caps_to_string(caps);
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "these video caps are incomplete, unsupported or too large: %s", text);
        return FALSE;
    }
    gst_jitcv_format_layout(port->format, &port->video.colorimetry, &port->layout);
    port->layout.interlaced = port->video.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
                              port->video.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED;
    port->width = port->video.width;
    port->height = GST_VIDEO_INFO_FIELD_HEIGHT(&port->video);
    port->frames = 1;
    port->size = port->video.size;
    if (port->video.fps_n > 0)
        gst_util_fraction_multiply(port->video.fps_n, port->video.fps_d,
                                   gst_jitcv_port_is_alternate(port) ? 2 : 1, 1, &port->rate_n,
                                   &port->rate_d);
    return TRUE;
}

gboolean gst_jitcv_port_from_caps(GstJitcvPort *port, const GstCaps *caps, gboolean planar,
                                  GError **error)
{
    memset(port, 0, sizeof *port);
    port->rate_d = 1;
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    return gst_jitcv_is_tensor(structure) ? gst_jitcv_tensor_read(port, structure, planar, error)
                                          : read_video(port, caps, error);
}

gboolean gst_jitcv_port_is_alternate(const GstJitcvPort *port)
{
    return port->format != NULL && port->video.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

guint64 gst_jitcv_port_hash(const GstJitcvPort *port, gsize frames)
{
    const JitcvLayout *layout = &port->layout;
    guint64 hash = layout->type;
    hash |= layout->channels == 1 ? 0x1000 : 0;
    hash |= port->width == 1 ? 0x2000 : 0;
    hash |= port->height == 1 ? 0x4000 : 0;
    hash |= frames == 1 ? 0x8000 : 0;

    if (port->format != NULL)
        hash |= (guint64)port->format->info->format << 16;
    hash |= (guint64)layout->depth << 28;
    if (layout->model == JITCV_MODEL_YUV)
        hash |= (guint64)port->video.colorimetry.matrix << 36;
    hash |= (guint64)layout->full_range << 40;
    hash |= (guint64)layout->planar << 41;
    return hash | (guint64)layout->channels << 44;
}

void gst_jitcv_port_describe(const GstJitcvPort *port, GString *text)
{
    g_string_append_printf(text, "%" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT " ", port->width,
                           port->height);
    if (port->format != NULL)
        g_string_append(text, port->format->info->name);
    else
        g_string_append_printf(text, "%sx%u", jitcv_type_name(port->layout.type),
                               port->layout.channels);
}

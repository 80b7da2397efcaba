#include "buffers/frame.h"

#include <stdlib.h>
#include <string.h>

GstJitcvWindow gst_jitcv_buffer_window(GstBuffer *buffer, const GstJitcvPort *port)
{
    if (port->format == NULL)
        return (GstJitcvWindow){0, 0, port->width, port->height};
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
    if (crop == NULL || crop->width == 0 || crop->height == 0)
        return (GstJitcvWindow){0, 0, port->video.width, GST_VIDEO_INFO_FIELD_HEIGHT(&port->video)};
    const guint fields = gst_jitcv_port_is_alternate(port) ? 2 : 1;
    return (GstJitcvWindow){crop->x, crop->y / fields, crop->width,
                            ((gsize)crop->height + fields - 1) / fields};
}

gboolean gst_jitcv_buffer_has_default_layout(GstBuffer *buffer, const GstJitcvPort *port)
{
    if (port->format == NULL)
        return gst_buffer_get_size(buffer) == port->size;
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    for (guint plane = 0; meta != NULL && plane < port->format->info->n_planes; plane++) {
        if (meta->stride[plane] != port->video.stride[plane] ||
            meta->offset[plane] != port->video.offset[plane])
            return FALSE;
    }
    return TRUE;
}

gboolean gst_jitcv_buffer_is_exclusive(GstBuffer *buffer)
{
    if (!gst_buffer_is_writable(buffer))
        return FALSE;
    for (guint i = 0; i < gst_buffer_n_memory(buffer); i++) {
        GstMemory *memory = gst_buffer_peek_memory(buffer, i);
        if (GST_MEMORY_IS_READONLY(memory) || !gst_memory_is_writable(memory))
            return FALSE;
    }
    return TRUE;
}

gboolean gst_jitcv_buffer_is_gap(GstBuffer *buffer)
{
    return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

void gst_jitcv_frame_unmap(GstJitcvFrame *frame)
{
    for (guint i = 0; i < frame->n_maps; i++) {
        if (frame->meta != NULL)
            gst_video_meta_unmap(frame->meta, i, &frame->maps[i]);
        else
            gst_buffer_unmap(frame->buffer, &frame->maps[i]);
    }
    frame->n_maps = 0;
    frame->meta = NULL;
}

static gboolean refuse_short(const GstJitcvFrame *frame, const GstJitcvPort *port, GError **error)
{
    g_autoptr(GString) picture = g_string_new(NULL);
    gst_jitcv_port_describe(port, picture);
    if (port->format != NULL && gst_buffer_get_video_meta(frame->buffer) != NULL)
        g_string_append(picture, " with the strides and offsets of its GstVideoMeta");
    else
        g_string_append_printf(picture, ", which takes %zu", port->size);
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE, "A buffer of %zu bytes is too short for %s",
                gst_buffer_get_size(frame->buffer), picture->str);
    return FALSE;
}

static gboolean map_whole(GstJitcvFrame *frame, GstMapFlags flags, GError **error)
{
    if (!gst_buffer_map(frame->buffer, &frame->maps[0], flags)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_MEMORY, "A buffer's memory cannot be mapped");
        return FALSE;
    }
    frame->n_maps = 1;
    return TRUE;
}

static gboolean map_tensor(GstJitcvFrame *frame, const GstJitcvPort *port, GstMapFlags flags,
                           GError **error)
{
    if (!map_whole(frame, flags, error))
        return FALSE;
    if (frame->maps[0].size < port->size)
        return refuse_short(frame, port, error);
    frame->frame_bytes = port->size / port->frames;
    const gsize plane_bytes =
        frame->frame_bytes / (port->layout.planar ? port->layout.channels : 1);
    frame->image.data[0] = frame->maps[0].data;
    frame->image.stride[0] = (gssize)(plane_bytes / port->height);
    frame->image.channel_stride = port->layout.planar ? (gssize)plane_bytes : 0;
    return TRUE;
}

/* Whether the rows of a plane, down to the window's last, lie within `size` bytes when the first is
 * at `offset`. */
static gboolean plane_fits(const GstJitcvFrame *frame, const JitcvLayout *layout, guint plane,
                           gsize offset, gsize size)
{
    const GstJitcvWindow *window = &frame->window;
    const gsize row_bytes = jitcv_layout_row_bytes(layout, plane, window->x + window->width);
    const gsize rows = jitcv_layout_rows(layout, plane, window->y + window->height);
    const gssize stride = frame->image.stride[plane];
    const gsize pitch = labs(stride);
    const gsize span = (rows - 1) * pitch;
    if (offset > size || (rows > 1 && pitch < row_bytes))
        return FALSE;
    return stride < 0 ? span <= offset && row_bytes <= size - offset
                      : span + row_bytes <= size - offset;
}

/* Maps each plane where it lies, which copies nothing when planes have memories of their own. */
static gboolean map_planes(GstJitcvFrame *frame, const GstJitcvPort *port, GstVideoMeta *meta,
                           GstMapFlags flags)
{
    frame->meta = meta;
    for (guint plane = 0; plane < meta->n_planes; plane++) {
        GstMapInfo *map = &frame->maps[plane];
        gpointer data = NULL;
        int stride = 0;
        map->data = NULL;
        if (!gst_video_meta_map(meta, plane, map, &data, &stride, flags))
            return FALSE;
        frame->n_maps++;
        frame->image.data[plane] = data;
        frame->image.stride[plane] = stride;
        /* A meta with its own way of mapping need not say how much it mapped. */
        if (map->data != NULL && !plane_fits(frame, &port->layout, plane,
                                             frame->image.data[plane] - map->data, map->size))
            return FALSE;
    }
    return TRUE;
}

static gboolean map_contiguous(GstJitcvFrame *frame, const GstJitcvPort *port,
                               const GstVideoMeta *meta, GstMapFlags flags, GError **error)
{
    if (!map_whole(frame, flags, error))
        return FALSE;
    const GstMapInfo *map = &frame->maps[0];
    if (meta == NULL && map->size < port->size)
        return refuse_short(frame, port, error);
    for (guint plane = 0; plane < port->format->info->n_planes; plane++) {
        const gsize offset = meta != NULL ? meta->offset[plane] : port->video.offset[plane];
        frame->image.stride[plane] = meta != NULL ? meta->stride[plane] : port->video.stride[plane];
        if (!plane_fits(frame, &port->layout, plane, offset, map->size))
            return refuse_short(frame, port, error);
        frame->image.data[plane] = map->data + offset;
    }
    return TRUE;
}

static gboolean check_window(const GstJitcvWindow *window, const GstJitcvPort *port,
                             const GstVideoMeta *meta, GError **error)
{
    const GstVideoFormatInfo *info = port->format->info;
    if (meta != NULL && (meta->format != info->format || meta->n_planes != info->n_planes)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "A buffer's GstVideoMeta does not describe %s, the format in the caps",
                    info->name);
        return FALSE;
    }
    const gsize width = meta != NULL ? meta->width : (gsize)port->video.width;
    const gsize height = meta != NULL ? meta->height : (gsize)port->video.height;
    if (window->x + window->width > width || window->y + window->height > height) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                    "A picture of %zux%zu at %zu,%zu does not fit in a buffer of %zux%zu",
                    window->width, window->height, window->x, window->y, width, height);
        return FALSE;
    }
    return TRUE;
}

/* Chroma starts at the sample that covers the corner, as it does after `crop`. */
static void move_to_window(GstJitcvFrame *frame, const JitcvLayout *layout)
{
    guint moved = 0;
    for (guint c = 0; c < layout->channels; c++) {
        const JitcvComponent *component = &layout->components[c];
        const guint plane = component->plane;
        if ((moved >> plane & 1) != 0)
            continue;
        moved |= 1U << plane;
        const gsize groups = (frame->window.x >> component->x_shift) / component->per_group;
        const gsize rows =
            frame->window.y >> component->y_shift & (frame->woven ? ~(gsize)1 : ~(gsize)0);
        frame->image.data[plane] +=
            (gssize)rows * frame->image.stride[plane] + (gssize)groups * layout->group_bytes[plane];
    }
    frame->skew = frame->window.x % layout->components[0].per_group;
    frame->image.width += frame->skew;
}

static gboolean map_video(GstJitcvFrame *frame, const GstJitcvPort *port, GstMapFlags flags,
                          GError **error)
{
    GstVideoMeta *meta = gst_buffer_get_video_meta(frame->buffer);
    if (!check_window(&frame->window, port, meta, error))
        return FALSE;
    if (meta == NULL || !map_planes(frame, port, meta, flags)) {
        /* A plane may span several memories. */
        gst_jitcv_frame_unmap(frame);
        if (!map_contiguous(frame, port, meta, flags, error))
            return FALSE;
    }
    frame->woven = port->layout.interlaced && frame->window.y % 2 == 0 &&
                   (port->video.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED ||
                    GST_BUFFER_FLAG_IS_SET(frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
    if (frame->window.x > 0 || frame->window.y > 0)
        move_to_window(frame, &port->layout);
    return TRUE;
}

gboolean gst_jitcv_frame_map(GstJitcvFrame *frame, GstBuffer *buffer, const GstJitcvPort *port,
                             GstMapFlags flags, GError **error)
{
    frame->buffer = buffer;
    frame->meta = NULL;
    frame->n_maps = 0;
    frame->frame_bytes = 0;
    frame->skew = 0;
    frame->woven = FALSE;
    frame->window = gst_jitcv_buffer_window(buffer, port);
    frame->image = (JitcvImage){.width = frame->window.width, .height = frame->window.height};
    if ((port->format != NULL ? map_video : map_tensor)(frame, port, flags, error))
        return TRUE;
    gst_jitcv_frame_unmap(frame);
    return FALSE;
}

JitcvImage gst_jitcv_frame_slot(const GstJitcvFrame *frame, gsize index)
{
    JitcvImage image = frame->image;
    image.data[0] += index * frame->frame_bytes;
    return image;
}

void gst_jitcv_frame_complete_fields(const GstJitcvFrame *frame, const GstJitcvPort *port)
{
    if (port->format == NULL || !port->layout.interlaced || frame->window.x > 0 ||
        !gst_jitcv_buffer_has_default_layout(frame->buffer, port))
        return;
    const GstVideoInfo *info = &port->video;
    for (guint plane = 1; plane < info->finfo->n_planes; plane++) {
        const gsize rows = jitcv_layout_rows(&port->layout, plane, port->height);
        const gsize stride = (gsize)info->stride[plane];
        const gsize end = plane + 1 < info->finfo->n_planes ? info->offset[plane + 1] : info->size;
        if (rows % 2 == 0 || rows == port->height || frame->window.height != port->height ||
            info->offset[plane] + (rows + 1) * stride >
                MIN(end, gst_buffer_get_size(frame->buffer)))
            continue;
        guint8 *last = frame->image.data[plane] + (rows - 1) * stride;
        memcpy(last + stride, last, jitcv_layout_row_bytes(&port->layout, plane, port->width));
    }
}

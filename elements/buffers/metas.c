#include "buffers/metas.h"

#include <math.h>

typedef struct {
    GstBuffer *output;
    const GstJitcvRoute *route;
    JitcvGeometry geometry; /* from the input buffer, not from its crop window */
    gboolean pixels_stay;
    gboolean only_scales;
} Transfer;

/* An edge that rounding error puts a hair past a whole pixel still counts as on it. */
#define EDGE_SLACK 1e-6

/* The pixels that a span covers after scaling, within 0..limit. */
static void move_span(guint *start, guint *length, double scale, double offset, gsize limit)
{
    const double first = floor(*start * scale + offset + EDGE_SLACK);
    const double end = ceil(((double)*start + *length) * scale + offset - EDGE_SLACK);
    *start = (guint)CLAMP(first, 0, (double)limit);
    *length = (guint)CLAMP(end, *start, (double)limit) - *start;
}

static void move_region(const Transfer *transfer, const GstVideoRegionOfInterestMeta *region)
{
    const JitcvGeometry *geometry = &transfer->geometry;
    guint x = region->x;
    guint y = region->y;
    guint width = region->w;
    guint height = region->h;
    move_span(&x, &width, geometry->scale_x, geometry->offset_x, geometry->width);
    move_span(&y, &height, geometry->scale_y, geometry->offset_y, geometry->height);
    if (width == 0 || height == 0)
        return;

    GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id(
        transfer->output, region->roi_type, x, y, width, height);
    moved->id = region->id;
    moved->parent_id = region->parent_id;
    for (const GList *item = region->params; item != NULL; item = item->next)
        gst_video_region_of_interest_meta_add_param(moved, gst_structure_copy(item->data));
}

static gboolean has_tag(const GstMeta *meta, const char *tag)
{
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

static gboolean transfer_meta(GstBuffer *input, GstMeta **item, gpointer data)
{
    const Transfer *transfer = data;
    const GstJitcvPort *from = &transfer->route->inputs[0];
    const GstJitcvPort *to = &transfer->route->output;
    GstMeta *meta = *item;
    const GType api = meta->info->api;
    if (meta->info->transform_func == NULL || api == GST_VIDEO_META_API_TYPE ||
        api == GST_VIDEO_CROP_META_API_TYPE || has_tag(meta, GST_META_TAG_MEMORY_STR) ||
        has_tag(meta, GST_META_TAG_MEMORY_REFERENCE_STR) ||
        (has_tag(meta, GST_META_TAG_VIDEO_COLORSPACE_STR) && from->format != to->format))
        return TRUE;

    if (transfer->pixels_stay || !has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR)) {
        GstMetaTransformCopy copy = {.region = FALSE, .size = (gsize)-1};
        meta->info->transform_func(transfer->output, meta, input, _gst_meta_transform_copy, &copy);
    } else if (transfer->route->result.reduced) {
        return TRUE;
    } else if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
        move_region(transfer, (const GstVideoRegionOfInterestMeta *)meta);
    } else if (transfer->only_scales && from->format != NULL && to->format != NULL) {
        GstVideoInfo before = from->video;
        GstVideoInfo after = to->video;
        GstVideoMetaTransform scale = {&before, &after};
        meta->info->transform_func(transfer->output, meta, input,
                                   gst_video_meta_transform_scale_get_quark(), &scale);
    }
    return TRUE;
}

void gst_jitcv_copy_metas(GstBuffer *output, const GstJitcvFrame *input, const GstJitcvRoute *route,
                          const JitcvGeometry *geometry)
{
    const GstJitcvWindow *window = &input->window;
    Transfer transfer = {output, route, *geometry};
    JitcvGeometry *moved = &transfer.geometry;
    moved->offset_x -= (double)window->x * moved->scale_x;
    moved->offset_y -= (double)window->y * moved->scale_y;
    transfer.only_scales =
        moved->offset_x == 0 && moved->offset_y == 0 &&
        fabs((double)window->width * moved->scale_x - (double)moved->width) < 0.5 &&
        fabs((double)window->height * moved->scale_y - (double)moved->height) < 0.5;
    transfer.pixels_stay =
        transfer.only_scales && moved->width == window->width && moved->height == window->height;
    gst_buffer_foreach_meta(input->buffer, transfer_meta, &transfer);
}

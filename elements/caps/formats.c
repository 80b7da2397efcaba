#include "caps/formats.h"

#include <string.h>

/* Where GstVideoFormatInfo is wrong or silent. Each row is the truth for the formats whose names
 * start with `prefix`, and all of them keep their samples in the high bits of a word. */
typedef struct {
    const char *prefix;
    guint8 offsets[4]; /* of the first y, u, v and a, in bytes */
} Correction;

static const Correction corrections[] = {
    {"P01", {0, 0, 2}}, {"VYUY", {1, 2, 0}},    {"IYU1", {1, 0, 3}},
    {"Y21", {0, 2, 6}}, {"Y412", {2, 0, 4, 6}}, {"Y416", {2, 0, 4, 6}},
};

static gboolean has_uniform_samples(const GstVideoFormatInfo *info)
{
    const GstVideoFormatFlags unusable =
        GST_VIDEO_FORMAT_FLAG_COMPLEX | GST_VIDEO_FORMAT_FLAG_TILED | GST_VIDEO_FORMAT_FLAG_PALETTE;
    if ((info->flags & unusable) != 0 || info->n_components == 0)
        return FALSE;
    for (guint c = 0; c < info->n_components; c++) {
        if (info->depth[c] != info->depth[0])
            return FALSE;
    }
    return info->depth[0] >= 8 && info->depth[0] <= 16;
}

/* Formats such as r210 claim whole depths, but pack several samples into one word. */
static gboolean samples_share_bytes(const JitcvLayout *layout)
{
    gsize used[JITCV_MAX_PLANES] = {0};
    for (guint c = 0; c < layout->channels; c++) {
        const JitcvComponent *component = &layout->components[c];
        used[component->plane] += component->per_group * jitcv_type_size(layout->type);
        if (used[component->plane] > layout->group_bytes[component->plane])
            return TRUE;
    }
    return FALSE;
}

static void place_components(const GstVideoFormatInfo *info, const Correction *correction,
                             JitcvLayout *layout)
{
    for (guint c = 0; c < info->n_components; c++) {
        guint8 *group_bytes = &layout->group_bytes[info->plane[c]];
        *group_bytes = MAX(*group_bytes, info->pixel_stride[c]);
    }
    for (guint c = 0; c < info->n_components; c++) {
        JitcvComponent *component = &layout->components[c];
        const guint stride = info->pixel_stride[c];
        component->plane = info->plane[c];
        component->x_shift = info->w_sub[c];
        component->y_shift = info->h_sub[c];
        component->per_group = stride > 0 ? layout->group_bytes[info->plane[c]] / stride : 1;
        for (guint i = 0; i < component->per_group; i++)
            component->offsets[i] =
                (correction != NULL ? correction->offsets[c] : info->poffset[c]) + i * stride;
    }
    if (info->format == GST_VIDEO_FORMAT_IYU1) {
        /* U Y Y V Y Y: the one format whose luma samples are not evenly spaced. */
        layout->group_bytes[0] = 6;
        layout->components[0] = (JitcvComponent){.per_group = 4, .offsets = {1, 2, 4, 5}};
    }
}

static void describe(const GstVideoFormatInfo *info, JitcvLayout *layout)
{
    const Correction *correction = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(corrections); i++) {
        if (g_str_has_prefix(info->name, corrections[i].prefix))
            correction = &corrections[i];
    }

    layout->model = GST_VIDEO_FORMAT_INFO_IS_YUV(info)   ? JITCV_MODEL_YUV
                    : GST_VIDEO_FORMAT_INFO_IS_RGB(info) ? JITCV_MODEL_RGB
                                                         : JITCV_MODEL_GRAY;
    layout->channels = info->n_components;
    layout->depth = info->depth[0];
    layout->type = layout->depth > 8 ? JITCV_U16 : JITCV_U8;
    if (layout->type == JITCV_U16) {
        layout->shift = correction != NULL ? 16 - layout->depth : info->shift[0];
        /* These two are little-endian, but lack the flag. */
        layout->big_endian = !GST_VIDEO_FORMAT_INFO_IS_LE(info) &&
                             info->format != GST_VIDEO_FORMAT_v216 &&
                             info->format != GST_VIDEO_FORMAT_Y210;
    }
    if (layout->model == JITCV_MODEL_YUV)
        gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, &layout->kr, &layout->kb);
    place_components(info, correction, layout);
}

static int compare_age(gconstpointer first, gconstpointer second)
{
    const GstJitcvFormat *a = first;
    const GstJitcvFormat *b = second;
    return (int)a->info->format - (int)b->info->format;
}

static gpointer list_formats(G_GNUC_UNUSED gpointer unused)
{
    guint count = 0;
    const GstVideoFormat *raw = gst_video_formats_raw(&count);
    GArray *formats = g_array_new(FALSE, TRUE, sizeof(GstJitcvFormat));
    for (guint i = 0; i < count; i++) {
        GstJitcvFormat format;
        memset(&format, 0, sizeof format);
        format.info = gst_video_format_get_info(raw[i]);
        if (!has_uniform_samples(format.info))
            continue;
        describe(format.info, &format.layout);
        if (!samples_share_bytes(&format.layout))
            g_array_append_val(formats, format);
    }
    /* The oldest formats are the most widely supported, so they win ties. */
    g_array_sort(formats, compare_age);

    for (guint i = 0; i < formats->len; i++) {
        GstJitcvFormat *format = &g_array_index(formats, GstJitcvFormat, i);
        const GstJitcvFormat *other = &g_array_index(formats, GstJitcvFormat, 0);
        while (other->layout.model != format->layout.model ||
               other->layout.depth != format->layout.depth ||
               other->layout.channels != format->layout.channels)
            other++;
        format->archetype = other;
    }
    return formats;
}

const GstJitcvFormat *gst_jitcv_format_get(guint index)
{
    static GOnce once = G_ONCE_INIT;
    const GArray *formats = g_once(&once, list_formats, NULL);
    return index < formats->len ? &g_array_index(formats, GstJitcvFormat, index) : NULL;
}

static gpointer index_formats(G_GNUC_UNUSED gpointer unused)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const GstJitcvFormat *format = NULL;
    for (guint i = 0; (format = gst_jitcv_format_get(i)) != NULL; i++)
        g_hash_table_insert(by_name, (gpointer)format->info->name, (gpointer)format);
    return by_name;
}

const GstJitcvFormat *gst_jitcv_format_find(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    return name != NULL ? g_hash_table_lookup(g_once(&once, index_formats, NULL), name) : NULL;
}

gboolean gst_jitcv_format_has_alpha(const GstJitcvFormat *format)
{
    return format->layout.channels == 4;
}

void gst_jitcv_format_layout(const GstJitcvFormat *format, const GstVideoColorimetry *colorimetry,
                             JitcvLayout *layout)
{
    memcpy(layout, &format->layout, sizeof *layout);
    if (layout->model != JITCV_MODEL_YUV)
        return;
    double kr = 0;
    double kb = 0;
    if (gst_video_color_matrix_get_Kr_Kb(colorimetry->matrix, &kr, &kb)) {
        layout->kr = kr;
        layout->kb = kb;
    }
    layout->full_range = colorimetry->range == GST_VIDEO_COLOR_RANGE_0_255;
}

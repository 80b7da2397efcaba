#include "caps/video.h"

#include "caps/choice.h"
#include "caps/colorimetry.h"
#include "caps/fields.h"

/* The height in the caps, which for alternate video is that of both fields. */
static gsize frame_height(const GstJitcvRoute *route)
{
    const GstJitcvPort *input = &route->inputs[0];
    if (!gst_jitcv_port_is_alternate(input))
        return route->geometry.height;
    return route->geometry.height == (gsize)GST_VIDEO_INFO_FIELD_HEIGHT(&input->video)
               ? (gsize)input->video.height
               : 2 * route->geometry.height;
}

static void frame_rate(const GstJitcvRoute *route, int *numerator, int *denominator)
{
    const GstJitcvPort *input = &route->inputs[0];
    const int buffers = (int)route->recipe->batch_size * (gst_jitcv_port_is_alternate(input) + 1);
    *numerator = 0;
    *denominator = 1;
    gst_util_fraction_multiply(input->rate_n, input->rate_d, 1, buffers, numerator, denominator);
}

GstCaps *gst_jitcv_video_offer(const GstJitcvRoute *route)
{
    g_autoptr(GArray) formats = g_array_new(FALSE, FALSE, sizeof(GstVideoFormat));
    const GstJitcvFormat *format = NULL;
    for (guint i = 0; (format = gst_jitcv_format_get(i)) != NULL; i++) {
        if (gst_jitcv_format_can_store(format, &route->result))
            g_array_append_val(formats, format->info->format);
    }
    if (formats->len == 0 || MAX(route->geometry.width, frame_height(route)) > G_MAXINT)
        return gst_caps_new_empty();

    GstCaps *caps = gst_video_make_raw_caps_with_features(
        &g_array_index(formats, GstVideoFormat, 0), formats->len,
        gst_jitcv_port_is_alternate(&route->inputs[0])
            ? gst_caps_features_new(GST_CAPS_FEATURE_FORMAT_INTERLACED, NULL)
            : NULL);
    int rate_n = 0;
    int rate_d = 1;
    frame_rate(route, &rate_n, &rate_d);
    gst_caps_set_simple(caps, "width", G_TYPE_INT, (int)route->geometry.width, "height", G_TYPE_INT,
                        (int)frame_height(route), "framerate", GST_TYPE_FRACTION, rate_n, rate_d,
                        NULL);
    return caps;
}

/* The rest of this file edits a copy of the input's caps. A field that neither side mentions stays
 * out while its default is true, so that an unchanged picture has unchanged caps. */
static gboolean is_mentioned(const GstStructure *ours, const GstStructure *wanted,
                             const char *field)
{
    return gst_structure_has_field(ours, field) || gst_structure_has_field(wanted, field);
}

static void set_aspect_ratio(GstStructure *ours, const GstStructure *wanted,
                             const GstJitcvRoute *route)
{
    static const char field[] = "pixel-aspect-ratio";
    int n = 1;
    int d = 1;
    gst_structure_get_fraction(ours, field, &n, &d);
    if (route->geometry.aspect == 1) {
        if (is_mentioned(ours, wanted, field))
            gst_structure_set(ours, field, GST_TYPE_FRACTION, n, d, NULL);
        return;
    }

    /* Stretched pixels are labelled so, unless downstream asks to see the stretch. */
    gst_util_double_to_fraction(route->geometry.aspect * n / d, &n, &d);
    gst_structure_set(ours, field, GST_TYPE_FRACTION, MAX(n, 1), d, NULL);
    gst_jitcv_field_copy(ours, wanted, field);
    gst_structure_fixate_field_nearest_fraction(ours, field, MAX(n, 1), d);
}

static void set_interlacing(GstStructure *ours, const GstStructure *wanted,
                            const GstJitcvRoute *route)
{
    const JitcvGeometry *geometry = &route->geometry;
    const GstJitcvPort *input = &route->inputs[0];
    const gboolean rows_stay = geometry->scale_y == 1 && (gint64)geometry->offset_y % 2 == 0;
    const gboolean keeps_fields = gst_jitcv_port_is_alternate(input) || rows_stay;
    if (keeps_fields && gst_structure_has_field(ours, "interlace-mode"))
        return;
    if (is_mentioned(ours, wanted, "interlace-mode"))
        gst_structure_set(ours, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
    gst_structure_remove_field(ours, "field-order");
}

static void set_chroma_site(GstStructure *ours, const GstStructure *wanted,
                            const GstJitcvPort *input, const GstJitcvFormat *format)
{
    const JitcvComponent *before = &input->layout.components[1];
    const JitcvComponent *after = &format->layout.components[1];
    const char *site = gst_structure_get_string(ours, "chroma-site");
    if (site != NULL && (before->x_shift != after->x_shift || before->y_shift != after->y_shift ||
                         !gst_jitcv_field_allows(wanted, "chroma-site", site)))
        gst_structure_remove_field(ours, "chroma-site");
}

static gboolean set_colorimetry(GstStructure *ours, const GstStructure *wanted,
                                const GstJitcvRoute *route, const GstJitcvFormat *format)
{
    static const char field[] = "colorimetry";
    GstVideoInfo defaults;
    /* Only the height bears on the default. */
    gst_video_info_set_format(&defaults, format->info->format, 1,
                              MIN(frame_height(route), G_MAXINT16));
    const GstVideoColorimetry truth =
        gst_jitcv_output_colorimetry(&route->inputs[0], &route->result, &defaults);
    if (!is_mentioned(ours, wanted, field) &&
        gst_video_colorimetry_is_equal(&truth, &defaults.colorimetry))
        return TRUE;

    const char *spelling = gst_structure_get_string(ours, field);
    const gboolean unchanged =
        spelling != NULL && route->inputs[0].layout.model == format->layout.model &&
        gst_video_colorimetry_is_equal(&truth, &route->inputs[0].video.colorimetry);
    g_autofree char *name =
        unchanged ? g_strdup(spelling) : gst_video_colorimetry_to_string(&truth);
    const char *chosen = name != NULL && gst_jitcv_field_allows(wanted, field, name)
                             ? name
                             : gst_jitcv_writable_colorimetry(wanted, format);
    if (chosen != NULL)
        gst_structure_set(ours, field, G_TYPE_STRING, chosen, NULL);
    else
        gst_structure_remove_field(ours, field);
    return chosen != NULL || !gst_structure_has_field(wanted, field);
}

GstCaps *gst_jitcv_video_fixate(const GstJitcvRoute *route, const GstStructure *wanted,
                                gboolean lossy)
{
    const GstJitcvPort *input = &route->inputs[0];
    const GstJitcvFormat *format = gst_jitcv_choose_format(input->format, &route->result, wanted);
    if (format == NULL || (!lossy && gst_jitcv_format_is_lossy(format, &route->result)))
        return NULL;

    g_autoptr(GstStructure) ours =
        input->format != NULL ? gst_structure_copy(gst_caps_get_structure(route->input_caps[0], 0))
                              : gst_structure_new_empty("video/x-raw");
    gst_structure_set(ours, "format", G_TYPE_STRING, format->info->name, NULL);
    gst_jitcv_field_copy(ours, wanted, "width");
    gst_jitcv_field_copy(ours, wanted, "height");
    gst_jitcv_field_copy(ours, wanted, "framerate");
    set_aspect_ratio(ours, wanted, route);
    set_interlacing(ours, wanted, route);
    set_chroma_site(ours, wanted, input, format);
    if (!set_colorimetry(ours, wanted, route, format))
        return NULL;
    return gst_jitcv_fixate_within(ours, wanted, gst_caps_get_features(route->offer, 0));
}

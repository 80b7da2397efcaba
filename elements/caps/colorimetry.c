#include "caps/colorimetry.h"

#include "caps/fields.h"

#include <math.h>

static GstVideoColorMatrix matrix_with_weights(double kr, double kb)
{
    for (GstVideoColorMatrix matrix = GST_VIDEO_COLOR_MATRIX_FCC;
         matrix <= GST_VIDEO_COLOR_MATRIX_BT2020; matrix++) {
        double r = 0;
        double b = 0;
        if (gst_video_color_matrix_get_Kr_Kb(matrix, &r, &b) && fabs(r - kr) + fabs(b - kb) < 1e-6)
            return matrix;
    }
    return GST_VIDEO_COLOR_MATRIX_BT601;
}

GstVideoColorimetry gst_jitcv_output_colorimetry(const GstJitcvPort *input,
                                                 const JitcvResult *result,
                                                 const GstVideoInfo *output)
{
    const JitcvModel model = gst_jitcv_format_find(output->finfo->name)->layout.model;
    GstVideoColorimetry colorimetry = output->colorimetry;
    if (input->layout.model == model) {
        colorimetry = input->video.colorimetry;
    } else if (input->format != NULL &&
               input->video.colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN) {
        colorimetry.transfer = input->video.colorimetry.transfer;
        colorimetry.primaries = input->video.colorimetry.primaries;
    }

    const gboolean same_yuv = input->layout.kr == result->kr && input->layout.kb == result->kb &&
                              input->layout.full_range == result->full_range;
    if (model == JITCV_MODEL_YUV && result->model == JITCV_MODEL_YUV && !same_yuv) {
        colorimetry.matrix = matrix_with_weights(result->kr, result->kb);
        colorimetry.range =
            result->full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
    }
    return colorimetry;
}

static gboolean can_write(const char *name, const GstJitcvFormat *format)
{
    GstVideoColorimetry colorimetry;
    double kr = 0;
    double kb = 0;
    if (name == NULL || !gst_video_colorimetry_from_string(&colorimetry, name))
        return FALSE;
    if (format->layout.model == JITCV_MODEL_YUV)
        return gst_video_color_matrix_get_Kr_Kb(colorimetry.matrix, &kr, &kb);
    return colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235;
}

const char *gst_jitcv_writable_colorimetry(const GstStructure *wanted, const GstJitcvFormat *format)
{
    const GValue *option = NULL;
    for (guint i = 0; (option = gst_jitcv_field_option(wanted, "colorimetry", i)) != NULL; i++) {
        if (G_VALUE_HOLDS_STRING(option) && can_write(g_value_get_string(option), format))
            return g_value_get_string(option);
    }
    return NULL;
}

#include "caps/choice.h"

#include "caps/fields.h"

#include <stdlib.h>

/* Each fault of a format outweighs all those after it together. */
enum {
    COST_LOSS = 1 << 14,
    COST_FOREIGN_MODEL = 1 << 13, /* neither the result's nor the input's */
    COST_OTHER_MODEL = 1 << 12,
    COST_SPARE_ALPHA = 1 << 11,
    COST_OTHER_FORMAT = 1 << 10,
    COST_COARSER_CHROMA = 1 << 9,
    COST_UNFLAGGED_ALPHA = 1 << 8, /* other elements would not see the alpha of AV12 or Y412 */
    COST_OTHER_CHROMA = 1 << 7,
    COST_OTHER_BYTE_ORDER = 1 << 6,
    COST_EACH_PLANE = 1 << 3,
    COST_OTHER_ORDER = 1 << 2,
    COST_PADDING = 1 << 1,
    COST_LEADING_ALPHA = 1 << 0,
};

/* The colour model of the result as video. A matrix is gray, RGB or RGBA by its channels. */
static JitcvModel video_model(const JitcvResult *result)
{
    if (result->model != JITCV_MODEL_PLAIN)
        return result->model;
    return result->channels == 1 ? JITCV_MODEL_GRAY : JITCV_MODEL_RGB;
}

static gboolean has_alpha(const JitcvResult *result)
{
    return result->model == JITCV_MODEL_PLAIN ? result->channels == 4 : result->alpha;
}

gboolean gst_jitcv_format_can_store(const GstJitcvFormat *format, const JitcvResult *result)
{
    if (format->layout.type != result->type || format->layout.depth != result->depth)
        return FALSE;
    return result->model != JITCV_MODEL_PLAIN || result->channels == 1 || result->channels == 3 ||
           result->channels == 4;
}

gboolean gst_jitcv_format_is_lossy(const GstJitcvFormat *format, const JitcvResult *result)
{
    return (has_alpha(result) && !gst_jitcv_format_has_alpha(format)) ||
           (format->layout.model == JITCV_MODEL_GRAY && video_model(result) != JITCV_MODEL_GRAY);
}

gboolean gst_jitcv_result_is_tensor(const JitcvResult *result)
{
    if (result->tensor || result->model == JITCV_MODEL_PLAIN)
        return TRUE;
    const GstJitcvFormat *format = NULL;
    for (guint i = 0; (format = gst_jitcv_format_get(i)) != NULL; i++) {
        if (gst_jitcv_format_can_store(format, result))
            return FALSE;
    }
    return TRUE;
}

static int count_colour_planes(const JitcvLayout *layout)
{
    int last = 0;
    for (guint c = 0; c < MIN(layout->channels, 3); c++)
        last = MAX(last, layout->components[c].plane);
    return last + 1;
}

/* Tells RGB from BGR, and NV12 from NV21. */
static gboolean is_reversed(const JitcvLayout *layout)
{
    const JitcvComponent *second = &layout->components[1];
    const JitcvComponent *third = &layout->components[2];
    return second->plane != third->plane ? second->plane > third->plane
                                         : second->offsets[0] > third->offsets[0];
}

static guint cost_of_arrangement(const JitcvLayout *layout, const JitcvLayout *like)
{
    const JitcvComponent *chroma = &layout->components[1];
    const JitcvComponent *wanted = &like->components[1];
    guint cost = 0;
    if (chroma->x_shift > wanted->x_shift || chroma->y_shift > wanted->y_shift)
        cost += COST_COARSER_CHROMA;
    if (chroma->x_shift != wanted->x_shift || chroma->y_shift != wanted->y_shift)
        cost += COST_OTHER_CHROMA;
    if (layout->big_endian != like->big_endian)
        cost += COST_OTHER_BYTE_ORDER;
    cost += COST_EACH_PLANE * abs(count_colour_planes(layout) - count_colour_planes(like));
    if (is_reversed(layout) != is_reversed(like))
        cost += COST_OTHER_ORDER;
    if (layout->group_bytes[0] > layout->channels * jitcv_type_size(layout->type))
        cost += COST_PADDING;
    if (layout->channels == 4 && layout->components[3].offsets[0] == 0)
        cost += COST_LEADING_ALPHA;
    return cost;
}

static guint cost_of(const GstJitcvFormat *format, const GstJitcvFormat *input,
                     const JitcvResult *result)
{
    const JitcvModel model = format->layout.model;
    const gboolean like_input = input != NULL && input->layout.model == model;
    guint cost = gst_jitcv_format_is_lossy(format, result) ? COST_LOSS : 0;
    if (model != video_model(result))
        cost += like_input ? COST_OTHER_MODEL : COST_FOREIGN_MODEL;
    if (gst_jitcv_format_has_alpha(format) && !has_alpha(result))
        cost += COST_SPARE_ALPHA;
    if (format == input)
        return cost;

    if (gst_jitcv_format_has_alpha(format) && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(format->info))
        cost += COST_UNFLAGGED_ALPHA;
    const GstJitcvFormat *like =
        like_input ? input : gst_jitcv_format_find(model == JITCV_MODEL_YUV ? "Y444" : "RGB");
    return cost + COST_OTHER_FORMAT + cost_of_arrangement(&format->layout, &like->layout);
}

const GstJitcvFormat *gst_jitcv_choose_format(const GstJitcvFormat *input,
                                              const JitcvResult *result, const GstStructure *wanted)
{
    /* The usual answer, which a caps query needs for every format. */
    if (wanted == NULL && input != NULL && gst_jitcv_format_can_store(input, result) &&
        cost_of(input, input, result) == 0)
        return input;

    const GstJitcvFormat *best = NULL;
    guint least = G_MAXUINT;
    const GstJitcvFormat *format = NULL;
    for (guint i = 0; (format = gst_jitcv_format_get(i)) != NULL; i++) {
        if (!gst_jitcv_format_can_store(format, result))
            continue;
        const guint cost = cost_of(format, input, result);
        if (cost < least &&
            (wanted == NULL || gst_jitcv_field_allows(wanted, "format", format->info->name))) {
            best = format;
            least = cost;
        }
    }
    return best;
}

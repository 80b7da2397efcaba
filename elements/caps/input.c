#include "caps/input.h"

#include "caps/choice.h"
#include "caps/fields.h"
#include "caps/tensor.h"

#include <string.h>

static gpointer make_template(G_GNUC_UNUSED gpointer unused)
{
    GstCaps *caps = gst_caps_new_empty();
    for (int deep = FALSE; deep <= TRUE; deep++) {
        g_autoptr(GArray) formats = g_array_new(FALSE, FALSE, sizeof(GstVideoFormat));
        const GstJitcvFormat *format = NULL;
        for (guint i = 0; (format = gst_jitcv_format_get(i)) != NULL; i++) {
            if ((format->layout.depth > 8) == deep)
                g_array_append_val(formats, format->info->format);
        }
        const GstVideoFormat *list = &g_array_index(formats, GstVideoFormat, 0);
        GstCaps *fields = gst_video_make_raw_caps_with_features(
            list, formats->len, gst_caps_features_new(GST_CAPS_FEATURE_FORMAT_INTERLACED, NULL));
        gst_caps_set_simple(fields, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
        gst_caps_append(caps, gst_video_make_raw_caps(list, formats->len));
        gst_caps_append(caps, fields);
    }
    gst_caps_append_structure(caps, gst_jitcv_tensor_template());
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    return caps;
}

GstCaps *gst_jitcv_template_caps(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, make_template, NULL);
}

/* An input format that the chain takes, and what the chain makes of it. */
typedef struct {
    const GstJitcvFormat *format;
    JitcvResult result;
    const GstJitcvFormat *output; /* what it gives unasked; NULL for a tensor */
} Candidate;

static GArray *list_candidates(GstJitcvRecipe *recipe)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    JitcvSignature signature;
    memset(&signature, 0, sizeof signature);
    signature.n_inputs = g_bit_storage(jitcv_chain_inputs_read(recipe->chain));
    signature.batched = recipe->batch_size > 1;
    signature.keep_video_type = TRUE;

    Candidate candidate = {0};
    for (guint i = 0; (candidate.format = gst_jitcv_format_get(i)) != NULL; i++) {
        for (guint input = 0; input < signature.n_inputs; input++)
            memcpy(&signature.inputs[input], &candidate.format->archetype->layout,
                   sizeof(JitcvLayout));
        if (!gst_jitcv_recipe_infer(recipe, &signature, &candidate.result, NULL))
            continue;
        candidate.output = gst_jitcv_result_is_tensor(&candidate.result)
                               ? NULL
                               : gst_jitcv_choose_format(candidate.format, &candidate.result, NULL);
        g_array_append_val(candidates, candidate);
    }
    return candidates;
}

typedef enum {
    FIT_DIRECT,    /* downstream takes what the chain gives unasked */
    FIT_CONVERTED, /* it takes something else that can store the result */
    FIT_NONE,
} Fit;

static gboolean read_wanted_shape(const GstStructure *wanted, const JitcvResult *result,
                                  GstJitcvShape *shape)
{
    return gst_jitcv_tensor_read_shape(gst_structure_get_value(wanted, "dimensions"),
                                       result->plain.planar, shape);
}

static GPtrArray *list_wanted_formats(const GstStructure *wanted)
{
    GPtrArray *formats = g_ptr_array_new();
    const GValue *name = NULL;
    for (guint i = 0; !gst_jitcv_is_tensor(wanted) &&
                      (name = gst_jitcv_field_option(wanted, "format", i)) != NULL;
         i++)
        g_ptr_array_add(formats, (gpointer)gst_jitcv_format_find(g_value_get_string(name)));
    return formats;
}

static Fit fit_of(const Candidate *candidate, const GstStructure *wanted, GPtrArray *wanted_formats)
{
    const JitcvResult *result = &candidate->result;
    if (gst_jitcv_is_tensor(wanted)) {
        GstJitcvShape shape;
        if (!gst_jitcv_field_allows(wanted, "types", gst_jitcv_tensor_type_name(result->type)) ||
            (read_wanted_shape(wanted, result, &shape) && shape.channels != result->channels))
            return FIT_NONE;
        return candidate->output == NULL ? FIT_DIRECT : FIT_CONVERTED;
    }

    if (g_ptr_array_find(wanted_formats, candidate->output, NULL))
        return FIT_DIRECT;
    for (guint i = 0; i < wanted_formats->len; i++) {
        if (gst_jitcv_format_can_store(g_ptr_array_index(wanted_formats, i), result))
            return FIT_CONVERTED;
    }
    return FIT_NONE;
}

/* Passes upstream those of downstream's wishes that the chain leaves alone. */
static void pass_on_fields(GstStructure *ours, const GstStructure *wanted,
                           const JitcvResult *result, guint batch_size)
{
    int rate_n = 0;
    int rate_d = 1;
    if (batch_size == 1)
        gst_jitcv_field_copy(ours, wanted, "framerate");
    else if (gst_structure_get_fraction(wanted, "framerate", &rate_n, &rate_d) &&
             gst_util_fraction_multiply(rate_n, rate_d, (int)batch_size, 1, &rate_n, &rate_d))
        gst_structure_set(ours, "framerate", GST_TYPE_FRACTION, rate_n, rate_d, NULL);
    if (result->resizes || result->reduced)
        return;

    GstJitcvShape shape;
    if (read_wanted_shape(wanted, result, &shape) && MAX(shape.width, shape.height) <= G_MAXINT)
        gst_structure_set(ours, "width", G_TYPE_INT, (int)shape.width, "height", G_TYPE_INT,
                          (int)shape.height, NULL);
    gst_jitcv_field_copy(ours, wanted, "width");
    gst_jitcv_field_copy(ours, wanted, "height");
    gst_jitcv_field_copy(ours, wanted, "pixel-aspect-ratio");
    gst_jitcv_field_copy(ours, wanted, "interlace-mode");
}

/* The video inputs of one depth class that fit structure `index` of `downstream` in one way. */
static GstCaps *inputs_that_fit(const GArray *candidates, gboolean deep, Fit fit,
                                const GstCaps *downstream, guint index, guint batch_size)
{
    const GstStructure *wanted = gst_caps_get_structure(downstream, index);
    g_autoptr(GArray) formats = g_array_new(FALSE, FALSE, sizeof(GstVideoFormat));
    g_autoptr(GPtrArray) wanted_formats = list_wanted_formats(wanted);
    const JitcvResult *result = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if ((candidate->format->layout.depth > 8) == deep &&
            fit_of(candidate, wanted, wanted_formats) <= fit) {
            g_array_append_val(formats, candidate->format->info->format);
            result = &candidate->result;
        }
    }
    if (result == NULL)
        return gst_caps_new_empty();

    GstCaps *caps = gst_video_make_raw_caps_with_features(
        &g_array_index(formats, GstVideoFormat, 0), formats->len,
        gst_caps_features_copy(gst_caps_get_features(downstream, index)));
    GstStructure *ours = gst_caps_get_structure(caps, 0);
    pass_on_fields(ours, wanted, result, batch_size);
    if (fit == FIT_DIRECT && !result->model_is_written)
        gst_jitcv_field_copy(ours, wanted, "colorimetry");
    return caps;
}

static GstCaps *narrow(GstJitcvRecipe *recipe, GstPad *source_pad)
{
    g_autoptr(GstCaps) answer = gst_pad_peer_query_caps(source_pad, NULL);
    g_autoptr(GstCaps) downstream =
        gst_caps_intersect_full(answer, gst_jitcv_template_caps(), GST_CAPS_INTERSECT_FIRST);
    g_autoptr(GArray) candidates = list_candidates(recipe);

    GstCaps *caps = gst_caps_new_empty();
    for (int deep = FALSE; deep <= TRUE; deep++) {
        for (Fit fit = FIT_DIRECT; fit < FIT_NONE; fit++) {
            for (guint i = 0; i < gst_caps_get_size(downstream); i++)
                caps = gst_caps_merge(caps, inputs_that_fit(candidates, deep, fit, downstream, i,
                                                            recipe->batch_size));
        }
    }
    gst_caps_append_structure(caps, gst_jitcv_tensor_template());
    return caps;
}

void gst_jitcv_answer_caps(GstCaps *caps, GstQuery *query)
{
    GstCaps *filter = NULL;
    gst_query_parse_caps(query, &filter);
    if (filter == NULL) {
        gst_query_set_caps_result(query, caps);
        return;
    }
    GstCaps *ours = gst_caps_can_intersect(caps, filter) ? caps : gst_jitcv_template_caps();
    g_autoptr(GstCaps) both = gst_caps_intersect_full(ours, filter, GST_CAPS_INTERSECT_FIRST);
    gst_query_set_caps_result(query, both);
}

void gst_jitcv_answer_input_caps(GstJitcvRecipe *recipe, GstPad *source_pad, GstQuery *query)
{
    g_autoptr(GstCaps) caps = recipe->chain != NULL ? narrow(recipe, source_pad) : NULL;
    const gboolean takes_video = caps != NULL && gst_caps_get_size(caps) > 1;
    gst_jitcv_answer_caps(takes_video ? caps : gst_jitcv_template_caps(), query);
}

void gst_jitcv_answer_accept_caps(GstQuery *query)
{
    GstCaps *caps = NULL;
    gst_query_parse_accept_caps(query, &caps);
    gst_query_set_accept_caps_result(query,
                                     gst_caps_can_intersect(caps, gst_jitcv_template_caps()));
}

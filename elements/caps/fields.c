#include "caps/fields.h"

const GValue *gst_jitcv_field_option(const GstStructure *structure, const char *field, guint index)
{
    const GValue *value = gst_structure_get_value(structure, field);
    if (value == NULL || !GST_VALUE_HOLDS_LIST(value))
        return index == 0 ? value : NULL;
    return index < gst_value_list_get_size(value) ? gst_value_list_get_value(value, index) : NULL;
}

gboolean gst_jitcv_field_allows(const GstStructure *structure, const char *field,
                                const char *string)
{
    g_auto(GValue) ours = G_VALUE_INIT;
    g_value_set_static_string(g_value_init(&ours, G_TYPE_STRING), string);
    const GValue *theirs = gst_structure_get_value(structure, field);
    return theirs == NULL || gst_value_intersect(NULL, &ours, theirs);
}

void gst_jitcv_field_copy(GstStructure *to, const GstStructure *from, const char *field)
{
    const GValue *value = gst_structure_get_value(from, field);
    if (value != NULL)
        gst_structure_set_value(to, field, value);
}

GstCaps *gst_jitcv_fixate_within(const GstStructure *ours, const GstStructure *wanted,
                                 const GstCapsFeatures *features)
{
    GstStructure *both = gst_structure_intersect(ours, wanted);
    if (both == NULL)
        return NULL;
    GstCaps *caps = gst_caps_new_empty();
    gst_caps_append_structure_full(caps, both,
                                   features != NULL ? gst_caps_features_copy(features) : NULL);
    return gst_caps_fixate(caps);
}

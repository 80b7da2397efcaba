/* Small questions about the fields of caps that may not be fixed. */
#pragma once

#include <gst/gst.h>

/* One of the values that a field lists, or its only value. NULL past the last. */
const GValue *gst_jitcv_field_option(const GstStructure *structure, const char *field, guint index);

/* Whether a field is absent, is `string`, or lists it. */
gboolean gst_jitcv_field_allows(const GstStructure *structure, const char *field,
                                const char *string);

/* Copies a field if `from` has it. */
void gst_jitcv_field_copy(GstStructure *to, const GstStructure *from, const char *field);

/* Fixed caps that satisfy both structures, or NULL. `features` may be NULL. */
GstCaps *gst_jitcv_fixate_within(const GstStructure *ours, const GstStructure *wanted,
                                 const GstCapsFeatures *features);

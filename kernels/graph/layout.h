/* Finding samples in a JitcvLayout. */
#pragma once

#include <jitcv/layout.h>

/* Where one component's samples lie within the rows of a plane. */
typedef struct {
    guint plane;
    JitcvType type;
    guint group_bytes;
    guint per_group;
    guint offsets[4];
} Location;

static inline gsize location_offset(const Location *location, gsize index)
{
    return index / location->per_group * location->group_bytes +
           location->offsets[index % location->per_group];
}

Location layout_locate(const JitcvLayout *layout, guint component);
guint layout_count_planes(const JitcvLayout *layout);
gboolean layout_check(const JitcvLayout *layout, GError **error);

/* Appends all that decides where samples lie and what they hold, which leaves out colorimetry. */
void layout_describe(const JitcvLayout *layout, GString *text);
gboolean layouts_match(const JitcvLayout *a, const JitcvLayout *b);

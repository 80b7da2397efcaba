#include "graph/layout.h"

#include "graph/sample.h"

static gsize shrink(gsize size, guint shift)
{
    return (size + (1U << shift) - 1) >> shift;
}

/* The first component in a plane of video, which tells the plane's size. */
static const JitcvComponent *resident(const JitcvLayout *layout, guint plane)
{
    for (guint c = 0; c < layout->channels; c++)
        if (layout->components[c].plane == plane)
            return &layout->components[c];
    return NULL;
}

gsize jitcv_layout_row_bytes(const JitcvLayout *layout, guint plane, gsize width)
{
    g_return_val_if_fail(layout != NULL, 0);
    if (layout->model == JITCV_MODEL_PLAIN)
        return width * jitcv_type_size(layout->type) * (layout->planar ? 1 : layout->channels);
    const JitcvComponent *component = resident(layout, plane);
    if (!component)
        return 0;
    const gsize samples = shrink(width, component->x_shift);
    return (samples + component->per_group - 1) / component->per_group * layout->group_bytes[plane];
}

gsize jitcv_layout_rows(const JitcvLayout *layout, guint plane, gsize height)
{
    g_return_val_if_fail(layout != NULL, 0);
    if (layout->model == JITCV_MODEL_PLAIN)
        return height;
    const JitcvComponent *component = resident(layout, plane);
    return component ? shrink(height, component->y_shift) : 0;
}

Location layout_locate(const JitcvLayout *layout, guint component)
{
    const guint size = (guint)jitcv_type_size(layout->type);
    Location at = {.type = layout->type, .group_bytes = size, .per_group = 1};
    if (layout->model != JITCV_MODEL_PLAIN) {
        const JitcvComponent *video = &layout->components[component];
        at.plane = video->plane;
        at.group_bytes = layout->group_bytes[video->plane];
        at.per_group = video->per_group;
        for (guint i = 0; i < at.per_group; i++)
            at.offsets[i] = video->offsets[i];
    } else if (layout->planar) {
        at.plane = component;
    } else {
        at.group_bytes = size * layout->channels;
        at.offsets[0] = size * component;
    }
    return at;
}

guint layout_count_planes(const JitcvLayout *layout)
{
    guint planes = 0;
    for (guint c = 0; c < layout->channels; c++)
        planes = MAX(planes, layout_locate(layout, c).plane + 1);
    return planes;
}

static gboolean component_is_sound(const JitcvLayout *layout, guint c)
{
    const JitcvComponent *component = &layout->components[c];
    const gsize size = jitcv_type_size(layout->type);
    const guint most_shift = layout->model == JITCV_MODEL_YUV && (c == 1 || c == 2) ? 2 : 0;
    if (component->plane >= JITCV_MAX_PLANES || component->x_shift > most_shift ||
        component->y_shift > most_shift ||
        (component->per_group != 1 && component->per_group != 2 && component->per_group != 4))
        return FALSE;
    const guint group_bytes = layout->group_bytes[component->plane];
    for (guint i = 0; i < component->per_group; i++)
        if (component->offsets[i] % size || component->offsets[i] + size > group_bytes)
            return FALSE;
    const JitcvComponent *first = resident(layout, component->plane);
    return group_bytes % size == 0 && first->y_shift == component->y_shift &&
           first->per_group << first->x_shift == component->per_group << component->x_shift;
}

static const char *find_fault(const JitcvLayout *layout)
{
    if (!jitcv_type_name(layout->type))
        return "its type is none of the twelve";
    if (layout->channels == 0 || layout->channels > JITCV_MAX_CHANNELS)
        return "it needs from 1 to 65,536 channels";
    if (layout->model == JITCV_MODEL_PLAIN)
        return NULL;
    if (layout->model == JITCV_MODEL_GRAY ? layout->channels != 1
                                          : layout->channels != 3 && layout->channels != 4)
        return "its colour model does not have that many components";
    if ((layout->type != JITCV_U8 && layout->type != JITCV_U16) || layout->depth < 8 ||
        layout->depth + layout->shift > type_bits(layout->type))
        return "video is u8 or u16, with a depth from 8 to 16 that fits the type";
    if (layout->model == JITCV_MODEL_YUV &&
        !(layout->kr > 0 && layout->kb > 0 && layout->kr + layout->kb < 1))
        return "YUV needs its matrix's kr and kb";
    for (guint c = 0; c < layout->channels; c++)
        if (!component_is_sound(layout, c))
            return "a component does not fit its plane";
    return NULL;
}

gboolean layout_check(const JitcvLayout *layout, GError **error)
{
    const char *fault = find_fault(layout);
    if (fault)
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, "the layout is not valid: %s", fault);
    return fault == NULL;
}

void layout_describe(const JitcvLayout *layout, GString *text)
{
    const guint shared[] = {layout->type, layout->model, layout->channels};
    const guint plain[] = {layout->planar != 0, layout->bgr != 0};
    const guint video[] = {layout->depth, layout->shift, layout->big_endian != 0};
    g_string_append_len(text, (const char *)shared, sizeof shared);
    if (layout->model == JITCV_MODEL_PLAIN) {
        g_string_append_len(text, (const char *)plain, sizeof plain);
        return;
    }
    g_string_append_len(text, (const char *)video, sizeof video);
    g_string_append_len(text, (const char *)layout->group_bytes, sizeof layout->group_bytes);
    g_string_append_len(text, (const char *)layout->components,
                        (gssize)(layout->channels * sizeof(JitcvComponent)));
}

gboolean layouts_match(const JitcvLayout *a, const JitcvLayout *b)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    layout_describe(a, first);
    layout_describe(b, second);
    return g_string_equal(first, second);
}

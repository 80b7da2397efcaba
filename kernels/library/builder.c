#include "library/builder.h"

#include "syntax/diagnostic.h"

#include <string.h>

enum {
    MOST_NODES = 1 << 21,
    MOST_RADIUS = 255
};

const Node *builder_fail(Builder *builder, JitcvError code, const Syntax *at, const char *format,
                         ...)
{
    /* A fault of the text itself says more than one that only these inputs cause. */
    if (builder->error && builder->error->code == JITCV_ERROR_TYPE && code != JITCV_ERROR_TYPE)
        g_clear_error(&builder->error);
    if (!builder->error) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        /* A default argument has no place of its own in the text. */
        const Syntax *step = builder->step ? builder->step->syntax : NULL;
        if (step && (!at || at->start < step->start || at->end > step->end))
            at = step;
        builder->error = at ? diagnostic_new(code, builder->text, at->start, at->end, message)
                            : g_error_new_literal(JITCV_ERROR, (gint)code, message);
    }
    return constant(builder->graph, 1);
}

gboolean builder_is_full(Builder *builder)
{
    if (graph_count_nodes(builder->graph) <= MOST_NODES)
        return FALSE;
    builder_fail(builder, JITCV_ERROR_LIMIT, NULL,
                 "a chain is limited to 2,097,152 operations, over all of its channels");
    return TRUE;
}

void builder_require(Builder *builder, const Node *holds, const Syntax *at, const char *message,
                     const Node *const *values)
{
    if (node_is(holds, 1))
        return;
    g_autoptr(GError) placed =
        diagnostic_new(JITCV_ERROR_SIZE, builder->text, at->start, at->end, message);
    Requirement requirement = {holds, .message = g_strdup(placed->message)};
    for (guint i = 0; values[i]; i++)
        requirement.values[i] = values[i];
    g_array_append_val(builder->outline->requirements, requirement);
}

void builder_measure(Builder *builder, const char *name, const Node *value)
{
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(builder->measure_names, name, g_str_equal, &index)) {
        builder->outline->measures->pdata[index] = (gpointer)value;
        return;
    }
    g_ptr_array_add(builder->measure_names, (gpointer)name);
    g_ptr_array_add(builder->outline->measures, (gpointer)value);
}

void builder_warn(Builder *builder, const char *message)
{
    if (!builder->outline->warning)
        builder->outline->warning = g_strdup(message);
}

void builder_reach(Builder *builder, guint radius, const Syntax *at)
{
    builder->step_radius = MAX(builder->step_radius, radius);
    if (builder->radius + builder->step_radius > MOST_RADIUS)
        builder_fail(builder, JITCV_ERROR_LIMIT, at,
                     "the radii of a chain's windows are limited to a sum of 255");
}

Grid builder_input_grid(Builder *builder, guint input)
{
    const Range range = {1, builder->outline->signature.large ? LARGEST_SIDE : JITCV_SMALL_SIDE,
                         FALSE};
    const guint first = VARIABLE_SIZES + 2 * input;
    return (Grid){{variable(builder->graph, first, range, KIND_INTEGER),
                   variable(builder->graph, first + 1, range, KIND_INTEGER)}};
}

gboolean builder_has_colour(Builder *builder, const Picture *picture, const Syntax *at)
{
    if (picture->model == JITCV_MODEL_PLAIN)
        builder_fail(builder, JITCV_ERROR_TYPE, at,
                     "this needs gray, RGB or YUV, but the picture has %u other channels here",
                     picture->n_channels);
    return picture->model != JITCV_MODEL_PLAIN;
}

Channel *builder_claim(Builder *builder, ComponentName name, const Syntax *at)
{
    Picture *picture = &builder->picture;
    if (!name.letter) {
        *picture = colour_for_step(picture);
        Channel *channel = picture_find_number(picture, name.number);
        if (!channel)
            builder_fail(builder, JITCV_ERROR_TYPE, at,
                         "there is no c%d: the picture has %u channel%s here", name.number,
                         picture->n_channels, picture->n_channels == 1 ? "" : "s");
        return channel;
    }
    const gboolean of_yuv = strchr("yuv", name.letter) != NULL;
    if (!picture_find(picture, name.letter)) {
        if (!builder_has_colour(builder, picture, at))
            return NULL;
        if (name.letter == 'a')
            return picture_ensure_alpha(picture);
        *picture =
            of_yuv ? colour_to_yuv(picture, picture->colorimetry, NULL) : colour_to_rgb(picture);
    }
    picture->as_yuv |= of_yuv && picture->model == JITCV_MODEL_YUV;
    return picture_find(picture, name.letter);
}

static void add_named_targets(Builder *builder, const GArray *names, const Syntax *at,
                              GPtrArray *targets)
{
    /* Claiming one component can move the others, so all are claimed before any is taken. */
    for (guint i = 0; i < names->len; i++)
        builder_claim(builder, g_array_index(names, ComponentName, i), at);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < names->len; i++) {
        const ComponentName name = g_array_index(names, ComponentName, i);
        Channel *channel = name.letter ? picture_find(&builder->picture, name.letter)
                                       : picture_find_number(&builder->picture, name.number);
        if (!channel && !builder->error)
            builder_fail(builder, JITCV_ERROR_SYNTAX, at,
                         "one step cannot act on components of both RGB and YUV");
        else if (channel && g_hash_table_add(taken, channel))
            g_ptr_array_add(targets, channel);
        else if (channel)
            builder_fail(builder, JITCV_ERROR_TYPE, at, "this names one component twice");
    }
}

GPtrArray *builder_targets(Builder *builder, guint list_length)
{
    Picture *picture = &builder->picture;
    const Syntax *on = builder->step->on;
    GPtrArray *targets = g_ptr_array_new();
    g_autoptr(GArray) names = on ? component_names_of(on) : NULL;
    if (names) {
        add_named_targets(builder, names, on, targets);
    } else {
        *picture = colour_for_step(picture);
        if (picture->model == JITCV_MODEL_GRAY && (list_length == 3 || list_length == 4))
            *picture = colour_to_rgb(picture);
        const gboolean with_alpha = picture->model == JITCV_MODEL_RGB && list_length == 4 &&
                                    builder->origin != JITCV_MODEL_PLAIN;
        if (with_alpha)
            picture_ensure_alpha(picture);
        for (guint c = 0; c < picture->n_channels; c++)
            if (on || with_alpha || picture->channels[c].pictorial)
                g_ptr_array_add(targets, &picture->channels[c]);
    }
    if (targets->len == 0) /* only after an error */
        g_ptr_array_add(targets, &picture->channels[0]);
    return targets;
}

GPtrArray *builder_all_channels(const Builder *builder)
{
    GPtrArray *channels = g_ptr_array_new();
    for (guint c = 0; c < builder->picture.n_channels; c++)
        g_ptr_array_add(channels, &builder->picture.channels[c]);
    return channels;
}

void channel_write(Channel *channel, const Node *value, gboolean mixing)
{
    channel->sample = channel->sample && value == channel->value;
    channel->value = value;
    channel->written = channel->written || !mixing;
}

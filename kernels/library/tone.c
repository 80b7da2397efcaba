/* Kernels that map each value to a value. */
#include "library/colormaps.h"
#include "library/expression.h"
#include "library/kernels.h"

/* Every new value is built before any is stored, since one component may read another. */
void map_channels(Builder *builder, const Step *step, guint list_length, gboolean mixing,
                  ChannelBuild build)
{
    guint uses = 0;
    for (guint i = 0; i < JITCV_MAX_ARGUMENTS; i++)
        if (step->args[i] && step->kernel->info.arguments[i].kind == JITCV_ARGUMENT_NUMBER)
            uses |= syntax_uses(step->args[i], &list_length);
    Picture *picture = &builder->picture;
    if (uses & USES_PIXELS && !(uses & USES_NEIGHBOURS))
        picture_settle(picture);
    g_autoptr(GPtrArray) targets =
        mixing ? builder_all_channels(builder) : builder_targets(builder, list_length);
    g_autofree const Node **values = g_new(const Node *, targets->len);
    for (guint i = 0; i < targets->len; i++) {
        const Scope scope = {builder, picture,      targets->pdata[i],
                             i,       targets->len, .windowed = (uses & USES_NEIGHBOURS) != 0};
        values[i] = build(&scope, step);
    }
    for (guint i = 0; i < targets->len; i++)
        channel_write(targets->pdata[i], values[i], mixing);
}

static const Node *apply_formula(const Scope *scope, const Step *step)
{
    const Node *args[JITCV_MAX_ARGUMENTS] = {NULL};
    for (guint i = 0; step->kernel->info.arguments[i].name; i++)
        args[i] = expression(scope, step->args[i]);
    Scope inner = *scope;
    inner.args = args;
    inner.arg_names = step->kernel->info.arguments;
    return expression(&inner, step->formula);
}

void build_formula(Builder *builder, const Step *step)
{
    map_channels(builder, step, 0, FALSE, apply_formula);
}

static const Node *apply_clamp(const Scope *scope, const Step *step)
{
    const Node *lo = expression(scope, step->args[0]);
    const Node *hi = expression(scope, step->args[1]);
    /* Levels such as `peak` depend on the format, so another format may still suit. */
    const guint uses = syntax_uses(step->args[0], NULL) | syntax_uses(step->args[1], NULL);
    if (node_is_constant(lo) && node_is_constant(hi) && lo->value > hi->value)
        builder_fail(scope->builder, uses ? JITCV_ERROR_TYPE : JITCV_ERROR_SYNTAX, step->syntax,
                     "clamp's min is above its max; swap them");
    return limit(scope->builder->graph, scope->channel->value, lo, hi);
}

void build_clamp(Builder *builder, const Step *step)
{
    map_channels(builder, step, 0, FALSE, apply_clamp);
}

void change_type(Builder *builder, JitcvType type, guint depth)
{
    Picture *picture = &builder->picture;
    picture->type = type;
    if (type != JITCV_U8 && type != JITCV_U16)
        return;
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        if (!channel->pictorial && !channel->written)
            channel->value = channel_rescaled(picture, channel, depth);
    }
    picture->depth = depth;
}

static void cast_picture(Builder *builder, JitcvType type)
{
    Picture *picture = &builder->picture;
    *picture = colour_for_step(picture);
    change_type(builder, type, type_bits(type));
    for (guint c = 0; c < picture->n_channels; c++) {
        picture->channels[c].value = cast_to(builder->graph, picture->channels[c].value, type);
        picture->channels[c].sample = TRUE;
    }
}

void build_cast(Builder *builder, const Step *step G_GNUC_UNUSED)
{
    cast_picture(builder, sample_types[step_choice(builder, 0)]);
}

void build_quantize(Builder *builder, const Step *step)
{
    build_formula(builder, step);
    cast_picture(builder, JITCV_U8);
}

void build_fraction(Builder *builder, const Step *step)
{
    Picture *picture = &builder->picture;
    build_formula(builder, step);
    const gboolean stays = step->kernel->op == OP_POWER && builder_keeps_video(builder);
    if (!stays && picture->type != JITCV_F64)
        picture->type = JITCV_F32;
}

void build_levels(Builder *builder, const Step *step)
{
    warn_if_unit_scaled(builder);
    build_formula(builder, step);
}

static const Node *apply_lut(const Scope *scope, const Step *step)
{
    Graph *graph = scope->builder->graph;
    const GPtrArray *items = step->args[0]->children;
    g_autofree const Node **nodes = g_new(const Node *, items->len);
    g_autofree Real *entries = g_new(Real, items->len);
    gboolean fixed = TRUE;
    for (guint i = 0; i < items->len; i++) {
        nodes[i] = expression(scope, items->pdata[i]);
        entries[i] = nodes[i]->value;
        fixed = fixed && node_is_constant(nodes[i]);
    }
    if (fixed)
        return look_up(graph, scope->channel->value, entries, items->len);
    const Node *index = saturate(graph, scope->channel->value, 0, items->len - 1);
    const Node *result = nodes[0];
    for (guint i = 1; i < items->len; i++)
        result =
            choose(graph, binary(graph, OP_EQUAL, index, constant(graph, i)), nodes[i], result);
    return result;
}

void build_lut(Builder *builder, const Step *step)
{
    const Syntax *table = step->args[0];
    guint list_length = 0;
    if (table->kind != SYNTAX_LIST || table->children->len == 0) {
        builder_fail(builder, JITCV_ERROR_SYNTAX, table,
                     "lut takes a list of one or more entries, as in lut([0, 128, 255])");
        return;
    }
    FOR_EACH (const Syntax, entry, table->children)
        syntax_uses(entry, &list_length);
    map_channels(builder, step, list_length, FALSE, apply_lut);
}

void build_colormap(Builder *builder, const Step *step)
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    if (!builder_has_colour(builder, picture, step->syntax))
        return;
    Picture source = colour_to_gray(picture);
    if (step->on) {
        g_autoptr(GPtrArray) targets = builder_targets(builder, 0);
        source.channels[0] = *(Channel *)targets->pdata[0];
        if (targets->len != 1)
            builder_fail(builder, JITCV_ERROR_TYPE, step->on, "colormap reads one component");
    }
    const Channel *gray = &source.channels[0];
    const Levels levels = channel_levels(gray, source.depth);
    const Node *index = picture_regrid(picture, gray->value, gray->shift, full_resolution, FALSE);
    index = scale_by(graph, offset_by(graph, index, -levels.black),
                     255 / (levels.white - levels.black));
    source.channels[0] = (Channel){.value = index, .letter = 'y', .sample = TRUE};
    *picture = colour_to_rgb(&source);
    for (guint c = 0; c < 3; c++) {
        Real entries[COLORMAP_SIZE];
        colormap_read((guint)step_choice(builder, 0), c, entries);
        picture->channels[c].value = look_up(graph, index, entries, COLORMAP_SIZE);
    }
    picture->type = JITCV_U8;
    picture->depth = 8;
    builder->ordered = FALSE;
    builder->outline->result.model_is_written = TRUE;
}

void build_blend(Builder *builder, const Step *step)
{
    /* accumulate has only the alpha. */
    const Syntax *other = step->args[1] ? step->args[0] : NULL;
    const Syntax *alpha = step->args[other ? 1 : 0];
    const gboolean bare = !other || (syntax_is_name(other) && name_is_picture(other->name));
    map_channels(builder, step, 0, bare && !step->on && !syntax_uses(alpha, NULL), apply_formula);
}

static const Node *apply_stretch(const Scope *scope, const Step *step)
{
    Builder *builder = scope->builder;
    Graph *graph = builder->graph;
    const Node **ends = g_hash_table_lookup(builder->memo, step);
    if (!ends) {
        /* The components acted on are the ones that are pooled. */
        Picture picture = picture_resized(scope->picture, scope->picture->n_channels);
        g_autoptr(GPtrArray) targets = builder_targets(builder, scope->count);
        for (guint c = 0; c < picture.n_channels; c++)
            picture.channels[c].pictorial = FALSE;
        FOR_EACH (const Channel, target, targets)
            picture.channels[target - scope->picture->channels].pictorial = TRUE;
        const Scope pooled = {builder, &picture, &picture.channels[0], .pooled = TRUE};
        const Syntax *v = kernel_expression("v");
        const Node *clip = step_argument(builder, 2);
        const gboolean clipped = !node_is(clip, 0);
        if (node_is_constant(clip) && !(clip->value >= 0 && clip->value <= 50))
            builder_fail(builder, JITCV_ERROR_SYNTAX, step->args[2],
                         "clip is from 0 to 50 percent");
        ends = graph_allocate(graph, 2 * sizeof(const Node *));
        ends[0] = statistic(&pooled, clipped ? STATISTIC_PERCENTILE : STATISTIC_MIN, v,
                            step->args[3], clip);
        ends[1] = statistic(&pooled, clipped ? STATISTIC_PERCENTILE : STATISTIC_MAX, v,
                            step->args[3], subtract(graph, constant(graph, 100), clip));
        g_hash_table_insert(builder->memo, (gpointer)step, ends);
    }
    const Node *low = expression(scope, step->args[0]);
    const Node *high = expression(scope, step->args[1]);
    const Node *zero = constant(graph, 0);
    const Node *spread = binary(graph, OP_LESS, ends[0], ends[1]);
    const Node *per_level = choose(
        graph, spread, ratio(graph, constant(graph, 1), subtract(graph, ends[1], ends[0])), zero);
    const Node *above =
        subtract(graph, scope->channel->value, choose(graph, spread, ends[0], zero));
    const Node *gain = multiply(graph, subtract(graph, high, low), per_level);
    return limit(graph, add(graph, multiply(graph, above, gain), low),
                 binary(graph, OP_MIN, low, high), binary(graph, OP_MAX, low, high));
}

void build_stretch(Builder *builder, const Step *step)
{
    Picture *picture = &builder->picture;
    Real top = 0;
    count_statistic(builder, step->syntax);
    map_channels(builder, step, 0, FALSE, apply_stretch);
    g_autoptr(GPtrArray) targets = builder_targets(builder, 0);
    const gboolean is_list = step->args[1]->kind == SYNTAX_LIST;
    const guint count = is_list ? step->args[1]->children->len : targets->len;
    for (guint i = 0; i < count; i++) {
        const Scope scope = {builder, picture, targets->pdata[MIN(i, targets->len - 1)], i, count};
        const Node *high = expression(&scope, step->args[1]);
        top = node_is_constant(high) ? MAX(top, high->value) : top;
    }
    const gboolean holds = picture->depth > 8 && picture->depth <= 16 && top < 1U << picture->depth;
    if (top <= 255)
        change_type(builder, JITCV_U8, 8);
    else
        change_type(builder, JITCV_U16, holds && picture->type == JITCV_U16 ? picture->depth : 16);
}

void build_param(Builder *builder, const Step *step)
{
    FOR_EACH (const Syntax, pair, step->syntax->children) {
        const Parameter parameter = {
            pair->label, (double)expression_as(builder, pair, JITCV_ARGUMENT_CONSTANT)->value};
        if (name_is_built_in(pair->label))
            builder_fail(builder, JITCV_ERROR_SYNTAX, pair,
                         "'%s' is built in; give the parameter another name", pair->label);
        /* Names are interned, so equal ones are one pointer. */
        for (guint i = 0; i < builder->parameters->len; i++)
            if (g_array_index(builder->parameters, Parameter, i).name == pair->label)
                builder_fail(builder, JITCV_ERROR_SYNTAX, pair, "'%.64s' is declared twice",
                             pair->label);
        g_array_append_val(builder->parameters, parameter);
    }
}

void build_measure(Builder *builder, const Step *step)
{
    static const char *const reserved[] = {"timestamp", "duration", "result", NULL};
    FOR_EACH (const Syntax, pair, step->syntax->children) {
        if (g_strv_contains(reserved, pair->label))
            builder_fail(builder, JITCV_ERROR_SYNTAX, pair,
                         "'%s' is reserved in messages; give the measure another name",
                         pair->label);
        if (!g_ascii_isalpha(pair->label[0]))
            builder_fail(builder, JITCV_ERROR_SYNTAX, pair,
                         "a measure's name starts with a letter");
        if (g_ptr_array_find(builder->measure_names, pair->label, NULL))
            builder_fail(builder, JITCV_ERROR_SYNTAX, pair, "'%.64s' is measured twice",
                         pair->label);
        builder_measure(builder, pair->label,
                        expression_as(builder, pair, JITCV_ARGUMENT_PER_FRAME));
    }
}

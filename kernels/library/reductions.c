/* Kernels that reduce an axis to one sample. */
#include "graph/aggregate.h"
#include "graph/range.h"
#include "library/expression.h"
#include "library/kernels.h"

/* In the order of the arguments. */
typedef enum {
    OVER_CHANNELS,
    OVER_COLUMNS,
    OVER_ROWS,
    OVER_FRAMES,
    OVER_COUNT
} Over;

typedef struct {
    Op op; /* OP_DIVIDE is the mean */
    gboolean over[OVER_COUNT];
} Reduction;

static Reduction read_axes(Builder *builder, const Step *step)
{
    Reduction reduction = {step->kernel->op, {FALSE}};
    const Syntax *over = step->args[OVER_COUNT];
    const char *const *names = step->kernel->info.arguments[OVER_COUNT].choices;
    if (over && over->kind == SYNTAX_LIST) {
        FOR_EACH (const Syntax, name, over->children)
            reduction.over[choice_index(names, name)] = TRUE;
    } else if (over) {
        reduction.over[choice_index(names, over)] = TRUE;
    }
    for (guint axis = 0; axis < OVER_COUNT; axis++) {
        const gboolean allowed = step_argument(builder, axis)->value != 0;
        if (reduction.over[axis] && !allowed)
            builder_fail(builder, JITCV_ERROR_SYNTAX, over, "over names %s, but %s is false",
                         names[axis], names[axis]);
        reduction.over[axis] = (!over || reduction.over[axis]) && allowed;
    }
    return reduction;
}

static gboolean spans_batch(const Builder *builder, const Reduction *reduction)
{
    return reduction->over[OVER_FRAMES] && builder->outline->signature.batched && !builder->closing;
}

static Grid reduced_grid(Graph *graph, Grid grid, const Reduction *reduction)
{
    const Node *one = constant(graph, 1);
    return (Grid){{reduction->over[OVER_COLUMNS] ? one : grid.size[AXIS_X],
                   reduction->over[OVER_ROWS] ? one : grid.size[AXIS_Y]}};
}

/* Reduces `n` values on one grid to one value. */
static const Node *reduce_values(Builder *builder, const Reduction *reduction,
                                 const Node *const *values, guint n, Grid grid)
{
    Graph *graph = builder->graph;
    const Op op = reduction->op == OP_DIVIDE ? OP_ADD : reduction->op;
    const guint axes = (reduction->over[OVER_COLUMNS] ? REDUCE_COLUMNS : 0) |
                       (reduction->over[OVER_ROWS] ? REDUCE_ROWS : 0);
    /* Channels are joined last where that is free, so interleaved ones are never taken apart. */
    const gboolean apart = axes == (REDUCE_COLUMNS | REDUCE_ROWS) && n <= 4;
    const Node *result = NULL;
    const Node *count = constant(graph, 0);
    for (guint i = 0; i < n; i++) {
        const Node *value = values[i];
        if (op == OP_ADD && n > 1 && !apart && !node_is_integer(value))
            value = cast_to(graph, value, JITCV_F64);
        value = apart ? reduce(graph, value, grid, op, axes) : value;
        result = result ? binary(graph, op, result, value) : value;
        count = add(graph, count, reduce(graph, constant(graph, 1), grid, OP_ADD, axes));
    }
    result = apart ? result : reduce(graph, result, grid, op, axes);
    if (spans_batch(builder, reduction)) {
        result = reduce_frames(graph, result, reduced_grid(graph, grid, reduction), op);
        count = multiply(graph, count, batch_frames(graph));
    }
    if (reduction->op != OP_DIVIDE)
        return result;
    if (!builder_keeps_video(builder))
        result = cast_to(graph, result, JITCV_F64);
    return binary(graph, OP_DIVIDE, result, count);
}

static JitcvType sum_type(const Picture *picture, const GPtrArray *targets)
{
    JitcvType type = type_is_signed(picture->type) ? JITCV_S64 : JITCV_U64;
    FOR_EACH (const Channel, channel, targets) {
        if (!node_is_integer(channel->value) || type_is_float(picture->type))
            return JITCV_F64;
        type = channel->sample ? type : JITCV_S64;
    }
    return type;
}

/* Video stays video, so what the step does not act on comes from the batch's last frame. */
static void reduce_video(Builder *builder, const Reduction *reduction, const GPtrArray *targets)
{
    Picture *picture = &builder->picture;
    for (guint c = 0; c < picture->n_channels; c++) {
        Channel *channel = &picture->channels[c];
        const Grid grid = channel_grid(picture, channel);
        if (g_ptr_array_find((GPtrArray *)targets, channel, NULL))
            channel_write(channel, reduce_values(builder, reduction, &channel->value, 1, grid),
                          FALSE);
        else if (spans_batch(builder, reduction) && !node_is_constant(channel->value))
            channel->value = reduce_frames(builder->graph, channel->value, grid, OP_SELECT);
    }
}

static void reduce_matrix(Builder *builder, const Reduction *reduction, const GPtrArray *targets,
                          JitcvType type)
{
    Picture *picture = &builder->picture;
    const gboolean pooled = reduction->over[OVER_CHANNELS];
    g_autofree const Node **values = g_new0(const Node *, targets->len);
    Picture result = picture_resized(picture, pooled ? 1 : targets->len);
    for (guint i = 0; i < targets->len; i++) {
        const Channel *channel = targets->pdata[i];
        values[i] = picture_regrid(picture, channel->value, channel->shift, full_resolution, FALSE);
    }
    builder->outline->result.reduced = TRUE;
    for (guint c = 0; c < result.n_channels; c++) {
        const Channel *from = targets->pdata[c];
        /* Subsampled chroma on its own is counted once for each sample, not for each pixel. */
        const gboolean own = reduction->over[OVER_COLUMNS] && reduction->over[OVER_ROWS] &&
                             (!pooled || targets->len == 1);
        result.channels[c] = (Channel){
            own ? reduce_values(builder, reduction, &from->value, 1, channel_grid(picture, from))
                : reduce_values(builder, reduction, &values[c], pooled ? targets->len : 1,
                                picture->grid),
            .letter = (char)(pooled ? 'y' : from->letter), .number = pooled ? 0 : from->number,
            .pictorial = TRUE, .sample = type == JITCV_U64 || reduction->op != OP_ADD};
    }
    result.grid = reduced_grid(builder->graph, picture->grid, reduction);
    result.model = picture_find_model(&result);
    result.type = type;
    *picture = result;
}

static void reduce_picture(Builder *builder, const Reduction *reduction, const GPtrArray *targets,
                           JitcvType type)
{
    const gboolean *over = reduction->over;
    const gboolean only_frames = !over[OVER_CHANNELS] && !over[OVER_COLUMNS] && !over[OVER_ROWS];
    if (only_frames && reduction->op == OP_DIVIDE && builder_keeps_video(builder))
        type = builder->picture.type;
    if (only_frames && type == builder->picture.type && builder->picture.n_channels <= 4)
        reduce_video(builder, reduction, targets);
    else
        reduce_matrix(builder, reduction, targets, type);
    builder->closing |= spans_batch(builder, reduction);
    builder->reduced_axes |=
        (over[OVER_COLUMNS] ? REDUCE_COLUMNS : 0) | (over[OVER_ROWS] ? REDUCE_ROWS : 0);
}

void build_reduction(Builder *builder, const Step *step)
{
    const Reduction reduction = read_axes(builder, step);
    g_autoptr(GPtrArray) targets = builder_targets(builder, 0);
    const Picture *picture = &builder->picture;
    reduce_picture(builder, &reduction, targets,
                   reduction.op == OP_ADD      ? sum_type(picture, targets)
                   : reduction.op == OP_DIVIDE ? JITCV_F64
                                               : picture->type);
}

void build_count(Builder *builder, const Step *step)
{
    guint list_length = 0;
    const guint uses = syntax_uses(step->args[0], &list_length);
    g_autoptr(GPtrArray) targets = builder_targets(builder, list_length);
    const guint n = uses & USES_BARE || list_length ? targets->len : 1;
    g_autofree Channel *counted = g_new(Channel, n);
    for (guint i = 0; i < n; i++) {
        Scope scope = {builder,
                       &builder->picture,
                       targets->pdata[i],
                       i,
                       n,
                       .windowed = (uses & USES_NEIGHBOURS) != 0};
        scope = uses & USES_BARE ? scope : scope_for_pixel(&scope);
        counted[i] = *scope.channel;
        counted[i].value = truth(builder->graph, expression(&scope, step->args[0]));
        targets->pdata[i] = &counted[i];
    }
    g_ptr_array_set_size(targets, (gint)n);
    reduce_picture(builder, &(Reduction){OP_ADD, {TRUE, TRUE, TRUE, TRUE}}, targets, JITCV_U64);
}

void build_argmax(Builder *builder, const Step *step G_GNUC_UNUSED)
{
    Graph *graph = builder->graph;
    Picture *picture = &builder->picture;
    g_autoptr(GPtrArray) targets = builder_targets(builder, 0);
    const Node *index = constant(graph, 0);
    const Node *best = NULL;
    for (guint i = 0; i < targets->len; i++) {
        const Channel *channel = targets->pdata[i];
        const Node *value =
            picture_regrid(picture, channel->value, channel->shift, full_resolution, FALSE);
        const Node *larger = best ? binary(graph, OP_LESS, best, value) : constant(graph, 1);
        index = choose(graph, larger, constant(graph, i), index);
        best = choose(graph, larger, value, best ? best : value);
    }
    *picture = picture_resized(picture, 1);
    picture->channels[0] = (Channel){index, .letter = 'y', .pictorial = TRUE, .sample = TRUE};
    picture->model = JITCV_MODEL_GRAY;
    picture->as_yuv = FALSE;
    picture->type = targets->len > 256 ? JITCV_U16 : JITCV_U8;
    picture->depth = type_bits(picture->type);
    builder->outline->result.model_is_written = TRUE;
    builder->holds_indices = TRUE;
}

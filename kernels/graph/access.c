#include "graph/access.h"

#include "graph/arithmetic.h"
#include "graph/range.h"

#include <math.h>

/* Past this many operations, storing a row is cheaper than computing it twice. */
enum {
    DEAR_SIZE = 64
};

const Source *node_source(const Node *node)
{
    switch (node->op) {
    case OP_READ:
        return node_access(node)->source;
    case OP_TAPS:
        return ((const Taps *)node->ref)->source;
    case OP_TOTAL:
    case OP_PERCENTILE:
        return node->ref;
    default:
        return NULL;
    }
}

static Range totals_range(const Source *source)
{
    Range range = source->value->range;
    if (source->op != OP_ADD)
        return range;
    if (!node_is_integer(source->value))
        return range_of_type(JITCV_F64);
    const Real count = (source->axes & REDUCE_COLUMNS ? source->grid.size[AXIS_X]->range.hi : 1) *
                       (source->axes & REDUCE_ROWS ? source->grid.size[AXIS_Y]->range.hi : 1);
    return (Range){MIN(range.lo, 0) * count, MAX(range.hi, 0) * count, FALSE};
}

Range source_range(const Source *source)
{
    switch (source->kind) {
    case SOURCE_ROWS:
    case SOURCE_FORMULA:
        return source->value->range;
    case SOURCE_STATE:
    case SOURCE_BATCH:
        return *source->range;
    case SOURCE_TOTALS:
        return totals_range(source);
    case SOURCE_POSITION:
        return (Range){0, source->grid.size[source->axis]->range.hi - 1, FALSE};
    case SOURCE_WEIGHT:
        return (Range){0, type_is_float(source->type) ? 1 : WHOLE_WEIGHT - 1, FALSE};
    default:
        return range_of_type(source->type);
    }
}

static guint source_traits(const Source *source)
{
    if (source_is_listed(source))
        return source->axis == AXIS_X ? TRAIT_COLUMNS : TRAIT_ROWS;
    const gboolean wide = source->kind == SOURCE_TOTALS ||
                          (source->kind == SOURCE_ROWS && source->value->traits & TRAIT_WIDE);
    return TRAIT_COLUMNS | TRAIT_ROWS | (wide ? TRAIT_WIDE : 0);
}

const Node *read_source(Graph *graph, const Source *source, const Map *x, const Map *y)
{
    Node model = {.op = OP_READ, .traits = source_traits(source), .pass = source->pass};
    const Access access = {
        source, {model.traits & TRAIT_COLUMNS ? x : NULL, model.traits & TRAIT_ROWS ? y : NULL}};
    model.ref = graph_intern(graph, &access, sizeof access);
    model.range = source_range(source);
    model.kind = type_is_float(source->type) ? KIND_F32 : KIND_INTEGER;
    if (source->type == JITCV_F64)
        model.traits |= TRAIT_WIDE;
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const Map *first = access.maps[axis];
        if (first && first->kind == MAP_DOWN)
            model.traits |= TRAIT_PHASED;
        for (const Map *map = first; map; map = map->next)
            model.pass = MAX(model.pass, map->node ? map->node->pass : 0);
    }
    x = access.maps[AXIS_X];
    if (map_is_shift(x))
        model.traits |= TRAIT_WINDOW;
    if (x && x->kind == MAP_UP)
        model.traits |= x->a == 1 ? TRAIT_HALVED : TRAIT_QUARTERED;
    return graph_node(graph, &model);
}

const Node *read_like(Graph *graph, const Node *read, const Source *model)
{
    return read_source(graph, graph_intern(graph, model, sizeof *model),
                       node_access(read)->maps[AXIS_X], node_access(read)->maps[AXIS_Y]);
}

const Node *read_rows_of(Graph *graph, const Node *read, const Node *value)
{
    Source rows = *node_source(read);
    rows.value = value;
    rows.type = node_storage_type(value);
    return read_like(graph, read, &rows);
}

const Node *read_new(Graph *graph, const Source *model)
{
    return read_source(graph, graph_intern(graph, model, sizeof *model), NULL, NULL);
}

const Node *read_input(Graph *graph, guint input, guint component, JitcvType type)
{
    return read_new(
        graph,
        &(Source){.kind = SOURCE_INPUT, .type = type, .input = input, .component = component});
}

const Node *read_position(Graph *graph, Axis axis, const Node *size)
{
    if (size->range.hi <= 1)
        return constant(graph, 0);
    Source model = {.kind = SOURCE_POSITION, .axis = axis};
    model.grid.size[axis] = size;
    model.type = type_holding(source_range(&model));
    return read_new(graph, &model);
}

static gboolean is_plain_rows(const Node *node)
{
    return node_reads_rows(node) && !node_access(node)->maps[AXIS_X] &&
           !node_access(node)->maps[AXIS_Y];
}

const Node *keep_bordered(Graph *graph, const Node *node, Grid grid, MapKind border)
{
    if (is_plain_rows(node) && grids_equal(node_source(node)->grid, grid))
        node = node_source(node)->value;
    return read_new(graph, &(Source){.kind = SOURCE_ROWS,
                                     .type = node_storage_type(node),
                                     .pass = node->pass,
                                     .border = border,
                                     .grid = grid,
                                     .value = node});
}

const Node *keep(Graph *graph, const Node *node, Grid grid)
{
    return node_is_uniform(node) ? node : keep_bordered(graph, node, grid, MAP_REFLECT);
}

const Node *keep_unless_stored(Graph *graph, const Node *node, Grid grid)
{
    const Node *word = node->op == OP_DECODE ? node->args[0] : node;
    return word->op == OP_READ && !node_access(word)->maps[AXIS_X] ? node : keep(graph, node, grid);
}

gboolean node_is_dear(const Node *node)
{
    return node->traits & TRAIT_WINDOW || node->size > DEAR_SIZE;
}

const Map *map_new(Graph *graph, Map model, const Map *next)
{
    /* Every phase of a group reads the same sample of a grid that is at least as coarse. */
    if (model.kind == MAP_DOWN && next && next->kind == MAP_UP && next->a >= model.a)
        return map_new(graph, (Map){.kind = MAP_UP, .a = next->a - model.a}, next->next);
    if (model.kind == MAP_OFFSET && next && next->kind == MAP_OFFSET)
        return map_new(graph, (Map){.kind = MAP_OFFSET, .node = add(graph, model.node, next->node)},
                       next->next);
    if (model.kind == MAP_WEAVE && (model.a == 0 || node_is(model.node, 0)))
        return next;
    if (model.kind == MAP_WEAVE && next && next->kind == MAP_WEAVE && next->a == model.a &&
        next->b != model.b && next->node == model.node)
        return next->next;
    if (model.kind == MAP_OFFSET ? node_is(model.node, 0) : model.kind < MAP_OFFSET && model.a == 0)
        return next;
    model.next = next;
    return graph_intern(graph, &model, sizeof model);
}

Map map_down(guint shift, guint phase, const Node *size)
{
    return (Map){.kind = MAP_DOWN, .a = (gint)shift, .b = (gint)phase, .node = size};
}

Map map_weave(Graph *graph, guint shift, gboolean back, const Node *size, const Node *woven)
{
    return (Map){.kind = MAP_WEAVE,
                 .a = (gint)shift,
                 .b = back,
                 .node = woven ? multiply(graph, size, woven) : constant(graph, 0)};
}

typedef struct {
    Axis axis;
    Map map;
} Remapping;

static const Node *remap_leaf(Graph *graph, const Node *old, const Node *const *args, void *data)
{
    const Remapping *remapping = data;
    if (old->op != OP_READ)
        return apply(graph, old, args);
    Access access = *node_access(old);
    access.maps[remapping->axis] = map_new(graph, remapping->map, access.maps[remapping->axis]);
    return read_source(graph, access.source, access.maps[AXIS_X], access.maps[AXIS_Y]);
}

const Node *remap(Graph *graph, const Node *node, Grid grid, Axis axis, Map map)
{
    Remapping remapping = {axis, map};
    if (!map_new(graph, map, NULL))
        return node;
    if (node->traits & TRAIT_WINDOW)
        node = keep(graph, node, grid);
    return graph_rewrite(graph, node, remap_leaf, &remapping);
}

const Node *neighbour(Graph *graph, const Node *node, Grid grid, gint dx, gint dy, MapKind border)
{
    /* Rows above and below are only other pointers, but columns need a border around the row. */
    if (dx != 0 && !node_is_uniform(node))
        node = keep_bordered(graph, node, grid, border);
    else if (dy != 0)
        node = keep_unless_stored(graph, node, grid);
    node =
        remap(graph, node, grid, AXIS_Y, (Map){.kind = border, .a = dy, .node = grid.size[AXIS_Y]});
    return remap(graph, node, grid, AXIS_X,
                 (Map){.kind = border, .a = dx, .node = grid.size[AXIS_X]});
}

/* `bound` is a node with the sum's precision, pass and range. */
static const Node *taps_node(Graph *graph, const Taps *taps, const Node *bound)
{
    const Real rounding = range_magnitude(bound->range) * 0x1p-10L;
    const Node model = {
        .op = OP_TAPS,
        .ref = graph_intern(graph, taps, sizeof *taps),
        .kind = KIND_F32,
        .traits = TRAIT_COLUMNS | TRAIT_ROWS | TRAIT_WINDOW | (bound->traits & TRAIT_WIDE),
        .pass = bound->pass,
        .range = isinf(rounding) ? range_of_type(JITCV_F32) : range_widen(bound->range, rounding)};
    return graph_node(graph, &model);
}

const Node *window_sum(Graph *graph, const Node *node, Grid grid, const Node *const *weights,
                       gint width, gint height)
{
    const Node *rows = keep_bordered(graph, node, grid, MAP_REFLECT);
    const Node *bound = constant(graph, 0);
    for (gint i = 0; i < width * height; i++)
        bound = add(graph, bound, multiply(graph, rows, weights[i]));
    const gsize bytes = (gsize)width * (gsize)height * sizeof(const Node *);
    const Taps taps = {node_source(rows), .size = {width, height},
                       .weights = graph_intern(graph, weights, bytes)};
    return taps_node(graph, &taps, bound);
}

const Node *resample(Graph *graph, const Node *node, Grid grid, Axis axis, Resampling how)
{
    if (node_is_uniform(node))
        return node;
    const Resampling *resampling = graph_intern(graph, &how, sizeof how);
    if (how.method == METHOD_AREA || how.method == METHOD_ANTIALIAS) {
        const Node *rows = keep(graph, node, grid);
        return taps_node(graph, &(Taps){node_source(rows), resampling, .axis = axis}, rows);
    }
    Map tap = {.kind = MAP_SAMPLE, .resampling = resampling};
    if (how.method == METHOD_NEAREST)
        return remap(graph, node, grid, axis, tap);

    /* Neighbouring output rows share source rows, so those are computed once. */
    if (axis == AXIS_Y || node_is_dear(node))
        node = keep(graph, node, grid);
    const Node *first = remap(graph, node, grid, axis, tap);
    tap.a = 1;
    const Node *second = remap(graph, node, grid, axis, tap);
    if (first == second)
        return first;
    const JitcvType type = node_storage_type(scale_by(graph, first, 0.5L));
    const Node *weight = read_new(
        graph,
        &(Source){.kind = SOURCE_WEIGHT, .type = type, .axis = axis, .resampling = resampling});
    return add(graph, first, multiply(graph, subtract(graph, second, first), weight));
}

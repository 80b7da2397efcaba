/* Finds what a graph needs, and sorts it into passes and stages. */
#include "graph/arithmetic.h"
#include "plan/lower.h"
#include "plan/planner.h"

/* The sources and nodes that the roots need. */
typedef struct {
    Plan *plan;
    GHashTable *seen;
    GPtrArray *nodes;
    guint visited;
    GPtrArray *rows;    /* of Source */
    GHashTable *owners; /* of those */
    GHashTable *stages; /* by interned key */
    guint owner;
    GHashTable *recast; /* for recast(), or NULL if that is not wanted */
} Survey;

Plane *plan_add_plane(Plan *plan, Plane model)
{
    model.id = plan->planes->len;
    g_ptr_array_add(plan->planes, g_memdup2(&model, sizeof model));
    return plan->planes->pdata[model.id];
}

Stage *plan_add_stage(Plan *plan, StageKind kind, Grid grid, guint pass)
{
    Stage *stage = g_new(Stage, 1);
    *stage = (Stage){kind,
                     plan->stages->len,
                     pass,
                     .grid = grid,
                     .repeat = 1,
                     .sinks = g_array_new(FALSE, FALSE, sizeof(Sink)),
                     .operands = g_array_new(FALSE, FALSE, sizeof(Operand)),
                     .instructions = g_array_new(FALSE, FALSE, sizeof(Instruction)),
                     .slots = g_ptr_array_new()};
    g_ptr_array_add(plan->stages, stage);
    return stage;
}

static void free_stage(gpointer data)
{
    Stage *stage = data;
    for (guint i = 0; i < stage->operands->len; i++)
        if (stage_operand(stage, i)->elements)
            g_array_unref(stage_operand(stage, i)->elements);
    g_array_unref(stage->sinks);
    g_array_unref(stage->operands);
    g_array_unref(stage->instructions);
    g_ptr_array_unref(stage->slots);
    g_free(stage);
}

void plan_set_place(Plan *plan, const Source *source, Place place)
{
    g_hash_table_insert(plan->places, (gpointer)source, g_memdup2(&place, sizeof place));
}

static Place add_own_plane(Plan *plan, Plane model, JitcvType type, guint samples)
{
    model.pixel_bytes = samples * (guint)jitcv_type_size(type);
    return (Place){plan_add_plane(plan, model), {0, type, model.pixel_bytes, 1, {0}}};
}

Place plan_add_rows(Plan *plan, Stage *stage, const Source *source, guint samples)
{
    const Plane model = {PLANE_ROWS, .grid = source->grid, .producer = stage,
                         .border = source->border};
    return add_own_plane(plan, model, source->type, samples);
}

static Place place_input(Plan *plan, const Source *source)
{
    Location location =
        layout_locate(&plan->outline->signature.inputs[source->input], source->component);
    location.type = source->type;
    const gint64 name[] = {source->input, location.plane};
    const void *key = graph_intern(plan->outline->graph, name, sizeof name);
    const Place *known = g_hash_table_lookup(plan->places, key);
    if (known)
        return (Place){known->plane, location};
    const Place place = {
        plan_add_plane(plan, (Plane){PLANE_INPUT, .input = source->input, .index = location.plane}),
        location};
    plan_set_place(plan, key, place);
    return place;
}

Place plan_place(Plan *plan, const Source *source)
{
    if (source->kind == SOURCE_BATCH)
        return plan_place(plan, source->other);
    const Place *known = g_hash_table_lookup(plan->places, source);
    if (known)
        return *known;
    Plane model = {PLANE_STATE, .grid = source->grid, .closing = source->pass >= CLOSING_PASS};
    if (source->kind == SOURCE_TOTALS) {
        model.kind = PLANE_TOTALS;
        model.grid.size[source->axes == REDUCE_ROWS ? AXIS_Y : AXIS_X] =
            constant(plan->outline->graph, 1);
    }
    const Place place = source->kind == SOURCE_INPUT ? place_input(plan, source)
                                                     : add_own_plane(plan, model, source->type, 1);
    model.kind = PLANE_NEXT_STATE;
    if (source->kind == SOURCE_STATE)
        add_own_plane(plan, model, source->type, 1);
    plan_set_place(plan, source, place);
    return place;
}

/* Every sink goes through this, so that state and totals round just as the output does. */
static const Node *prepared(const Survey *survey, const Node *node)
{
    return survey->recast ? recast(survey->plan->outline->graph, node, survey->recast) : node;
}

static void need(Survey *survey, const Node *node)
{
    if (node && g_hash_table_add(survey->seen, (gpointer)node))
        g_ptr_array_add(survey->nodes, (gpointer)node);
}

static void need_grid(Survey *survey, Grid grid)
{
    need(survey, grid.size[AXIS_X]);
    need(survey, grid.size[AXIS_Y]);
}

static void need_resampling(Survey *survey, const Resampling *resampling)
{
    if (resampling) {
        need(survey, resampling->from);
        need(survey, resampling->to);
        need(survey, resampling->start);
    }
}

static void need_maps(Survey *survey, const Map *const maps[2])
{
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        for (const Map *map = maps[axis]; map; map = map->next) {
            if (map->node && map->node->traits & TRAIT_FRAME &&
                !g_ptr_array_find(survey->plan->offsets, map->node, NULL))
                g_ptr_array_add(survey->plan->offsets, (gpointer)map->node);
            need(survey, map->node);
            need_resampling(survey, map->resampling);
        }
    }
}

/* Sinks that run at the same time on the same grid share a stage. */
static Stage *shared_stage(Survey *survey, StageKind kind, Grid grid, guint pass, guint first,
                           guint second)
{
    const guint parts[] = {kind, grid.size[AXIS_X]->id, grid.size[AXIS_Y]->id, pass, first, second};
    const void *key = graph_intern(survey->plan->outline->graph, parts, sizeof parts);
    Stage *stage = g_hash_table_lookup(survey->stages, key);
    if (!stage) {
        stage = plan_add_stage(survey->plan, kind, grid, pass);
        g_hash_table_insert(survey->stages, (gpointer)key, stage);
    }
    return stage;
}

static void add_state_sink(Survey *survey, const Source *source)
{
    Plan *plan = survey->plan;
    Sink sink = {prepared(survey, source->value), source, plan_place(plan, source)};
    sink.place.plane = plan->planes->pdata[sink.place.plane->id + 1];
    /* The loop that reads the old state has most of the new one at hand. */
    Stage *stage = plan->stages->pdata[survey->owner];
    const guint pass = MAX(source->pass, source->value->pass);
    if (!stage->is_output || stage->kind != STAGE_STORE ||
        !grids_equal(stage->grid, source->grid) ||
        (pass >= CLOSING_PASS) != plan->outline->result.reduces_frames ||
        plan->outline->output.channels > 4)
        stage = shared_stage(survey, STAGE_STORE, source->grid, pass, 0, 0);
    g_array_append_val(stage->sinks, sink);
    need(survey, sink.value);
}

static void add_totals_sink(Survey *survey, const Source *source)
{
    Graph *graph = survey->plan->outline->graph;
    Sink sink = {prepared(survey, source->value), source, .lanes = {source}};
    StageKind kind = source->kind == SOURCE_HISTOGRAM ? STAGE_HISTOGRAM : STAGE_REDUCE;
    if (source->axes == REDUCE_COLUMNS || source->axes == REDUCE_ROWS)
        sink.place = plan_place(survey->plan, source);
    if (source->axes == REDUCE_ROWS) {
        /* Down the rows, each column's total is an ordinary sample that is read and written back.
         */
        const Range range = source_range(source);
        const Node *row = read_position(graph, AXIS_Y, source->grid.size[AXIS_Y]);
        kind = STAGE_STORE;
        sink.maps[AXIS_Y] = map_new(graph, (Map){.kind = MAP_FIRST}, NULL);
        const Node *so_far = read_source(graph, source, NULL, sink.maps[AXIS_Y]);
        sink.value = choose(graph, row, binary(graph, source->op, so_far, sink.value), sink.value);
        if (!type_is_float(source->type))
            sink.value = saturate(graph, sink.value, range.lo, range.hi);
    }
    Stage *stage = shared_stage(survey, kind, source->grid, source->pass - 1, source->axes, 0);
    stage->axes = source->axes;
    g_array_append_val(stage->sinks, sink);
    need(survey, sink.value);
}

static void need_source(Survey *survey, const Source *source)
{
    if (!source || !g_hash_table_add(survey->seen, (gpointer)source))
        return;
    need_grid(survey, source->grid);
    need_resampling(survey, source->resampling);
    if (source->kind == SOURCE_ROWS) {
        g_ptr_array_add(survey->rows, (gpointer)source);
        g_hash_table_insert(survey->owners, (gpointer)source, GUINT_TO_POINTER(survey->owner));
        need(survey, source->value);
    } else if (source->kind == SOURCE_FORMULA) {
        need(survey, source->value);
    } else if (source->kind == SOURCE_STATE) {
        add_state_sink(survey, source);
    } else if (source->kind == SOURCE_TOTALS || source->kind == SOURCE_HISTOGRAM) {
        add_totals_sink(survey, source);
    }
    need_source(survey, source->other);
}

static void follow_needs(Survey *survey)
{
    for (; survey->visited < survey->nodes->len; survey->visited++) {
        const Node *node = survey->nodes->pdata[survey->visited];
        for (guint i = 0; i < node->n_args; i++)
            need(survey, node->args[i]);
        need_source(survey, node_source(node));
        if (node->op == OP_READ)
            need_maps(survey, node_access(node)->maps);
        if (node_table(node))
            need(survey, node_table(node)->function);
        if (node->op == OP_TAPS) {
            const Taps *taps = node->ref;
            need_resampling(survey, taps->resampling);
            for (gint i = 0; i < taps->size[AXIS_X] * taps->size[AXIS_Y]; i++)
                need(survey, taps->weights[i]);
        }
    }
}

/* Rows that are equally deep and needed by the same root are computed together. */
static void add_rows_stages(Survey *survey)
{
    g_autofree guint *levels = g_new0(guint, graph_count_nodes(survey->plan->outline->graph));
    g_autoptr(GPtrArray) order =
        graph_order((const Node *const *)survey->nodes->pdata, survey->nodes->len, NULL);
    FOR_EACH (const Node, node, order) {
        const Source *source = node_source(node);
        if (source && source->kind == SOURCE_ROWS)
            levels[node->id] = levels[source->value->id] + 1;
        for (guint i = 0; i < node->n_args && !node_is_uniform(node); i++)
            levels[node->id] = MAX(levels[node->id], levels[node->args[i]->id]);
    }
    FOR_EACH (const Source, source, survey->rows) {
        const guint level = levels[source->value->id];
        Stage *stage = shared_stage(survey, STAGE_ROWS, source->grid, source->pass, level,
                                    GPOINTER_TO_UINT(g_hash_table_lookup(survey->owners, source)));
        const Sink sink = {source->value, source};
        stage->level = level;
        g_array_append_val(stage->sinks, sink);
    }
}

static void lay_out_stage(Survey *survey, Stage *stage, Lowerer *lowerer)
{
    Plan *plan = survey->plan;
    if (!stage_flatten(plan, stage)) {
        for (guint i = 0; stage->kind == STAGE_ROWS && i < stage->sinks->len; i++) {
            Sink *sink = &g_array_index(stage->sinks, Sink, i);
            sink->place = plan_add_rows(plan, stage, sink->source, 1);
            plan_set_place(plan, sink->source, sink->place);
        }
        if (stage->kind == STAGE_ROWS || stage->kind == STAGE_STORE)
            stage_split_columns(plan, stage);
    }
    g_autofree const Node **values = g_new(const Node *, stage->sinks->len);
    for (guint i = 0; i < stage->sinks->len; i++)
        values[i] = stage_sink(stage, i)->value;
    lower(lowerer, values, stage->sinks->len);
    for (guint i = 0; i < stage->sinks->len; i++) {
        g_array_index(stage->sinks, Sink, i).value = values[i];
        need_maps(survey, stage_sink(stage, i)->maps);
    }
    stage_assemble(plan, stage);

    need_grid(survey, stage->grid);
    for (guint i = 0; i < stage->instructions->len; i++)
        need(survey, stage_instruction(stage, i)->node);
}

static gint compare_levels(gconstpointer first, gconstpointer second)
{
    const Stage *a = *(const Stage *const *)first;
    const Stage *b = *(const Stage *const *)second;
    const guint rank_a = a->kind == STAGE_ROWS ? a->level : G_MAXUINT;
    const guint rank_b = b->kind == STAGE_ROWS ? b->level : G_MAXUINT;
    return rank_a != rank_b ? (rank_a > rank_b) - (rank_a < rank_b) : (gint)a->id - (gint)b->id;
}

Plan *plan_new(Outline *outline, Lowering lowering)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){outline,
                   g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(free_stage),
                   g_array_new(FALSE, FALSE, sizeof(Pass)),
                   g_ptr_array_new(),
                   g_ptr_array_new(),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stages = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GHashTable) done = lowering == LOWERING_NONE ? NULL : g_hash_table_new(NULL, NULL);
    Survey survey = {plan, seen, nodes, 0, rows, owners, stages, 0, done};

    for (guint c = 0; c < outline->output.channels; c++)
        outline->words[c] = prepared(&survey, outline->words[c]);
    plan_outputs(plan);
    for (const guint n_outputs = plan->stages->len; survey.owner < n_outputs; survey.owner++) {
        const Stage *stage = plan->stages->pdata[survey.owner];
        for (guint i = 0; i < stage->sinks->len; i++)
            need(&survey, stage_sink(stage, i)->value);
        follow_needs(&survey);
    }
    survey.owner--;
    g_autoptr(GPtrArray) numbers = g_ptr_array_copy(outline->measures, NULL, NULL);
    outline_add_roots(outline, numbers);
    FOR_EACH (const Node, node, numbers)
        need(&survey, node);
    follow_needs(&survey);
    add_rows_stages(&survey);

    /* From here on a stage's id is above that of every stage whose rows it reads. */
    g_ptr_array_sort(plan->stages, compare_levels);
    Lowerer *lowerer = lowerer_new(outline->graph, lowering);
    for (guint i = 0; i < plan->stages->len; i++) {
        Stage *stage = plan->stages->pdata[i];
        stage->id = i;
        lay_out_stage(&survey, stage, lowerer);
    }
    lowerer_free(lowerer);
    follow_needs(&survey);
    plan_schedule(plan, nodes);
    return plan;
}

void plan_free(Plan *plan)
{
    for (guint i = 0; i < plan->passes->len; i++) {
        g_ptr_array_unref(g_array_index(plan->passes, Pass, i).uniforms);
        g_ptr_array_unref(g_array_index(plan->passes, Pass, i).roots);
    }
    g_array_unref(plan->passes);
    g_ptr_array_unref(plan->planes);
    g_ptr_array_unref(plan->stages);
    g_ptr_array_unref(plan->fixed);
    g_ptr_array_unref(plan->offsets);
    g_hash_table_unref(plan->places);
    outline_free(plan->outline);
    g_free(plan);
}

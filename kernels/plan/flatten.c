/* When a stage treats the interleaved components of a pixel alike, it need not take them apart: it
 * can run over the row as samples of one component. */
#include "graph/arithmetic.h"
#include "plan/planner.h"

/* A flat loop repeats work that does not depend on the component, so there must be little. */
enum {
    MOST_REPEATED_WORK = 12
};

enum {
    LANE_ANY = -1,
    LANE_MIXED = -2
};

/* Two nodes have the same shape if they differ only in the lane that they read. */
typedef struct {
    const void *shape;
    gint lane;
} Form;

typedef struct {
    Plan *plan;
    GHashTable *forms;
    guint period; /* samples to a group, the same in every plane */
} Flattener;

/* The lane of a sample, with any map that only picks it from its group taken off `x`. */
static gint find_lane(Flattener *flattener, const Location *location, const Map **x)
{
    const guint size = (guint)jitcv_type_size(location->type);
    guint member = 0;
    if (location->per_group > 1) {
        if (!*x || (*x)->kind != MAP_DOWN || 1U << (*x)->a != location->per_group || (*x)->next)
            return LANE_MIXED;
        member = (guint)(*x)->b;
        *x = NULL;
    }
    if (flattener->period == 0)
        flattener->period = location->group_bytes / size;
    if (flattener->period != location->group_bytes / size || flattener->period == 1 ||
        (*x && (*x)->kind == MAP_DOWN))
        return LANE_MIXED;
    return (gint)(location->offsets[member] / size);
}

static Form leaf_form(Flattener *flattener, const Node *node)
{
    const Source *source = node_source(node);
    if (source_is_listed(source))
        return (Form){node, LANE_ANY};
    const Place place = plan_place(flattener->plan, source);
    const void *parts[4] = {place.plane};
    const Map *x = NULL;
    if (node->op == OP_TAPS) {
        Taps taps = *(const Taps *)node->ref;
        taps.source = NULL;
        parts[1] = graph_intern(flattener->plan->outline->graph, &taps, sizeof taps);
    } else {
        x = node_access(node)->maps[AXIS_X];
        parts[2] = node_access(node)->maps[AXIS_Y];
    }
    const gint lane = find_lane(flattener, &place.location, &x);
    parts[3] = x;
    return (Form){graph_intern(flattener->plan->outline->graph, parts, sizeof parts), lane};
}

static Form find_form(Flattener *flattener, const Node *node)
{
    if (node_is_uniform(node))
        return (Form){node, LANE_ANY};
    if (node->n_args == 0)
        return leaf_form(flattener, node);
    const void *parts[6] = {GINT_TO_POINTER(node->op), GINT_TO_POINTER(node->detail), node->ref};
    gint lane = LANE_ANY;
    for (guint i = 0; i < node->n_args; i++) {
        const Form *arg = g_hash_table_lookup(flattener->forms, node->args[i]);
        parts[3 + i] = arg->shape;
        if (arg->lane != LANE_ANY)
            lane = lane == LANE_ANY || lane == arg->lane ? arg->lane : LANE_MIXED;
    }
    return (Form){graph_intern(flattener->plan->outline->graph, parts, sizeof parts), lane};
}

static gboolean find_forms(Flattener *flattener, const Stage *stage)
{
    g_autofree const Node **roots = g_new(const Node *, stage->sinks->len);
    for (guint i = 0; i < stage->sinks->len; i++)
        roots[i] = stage_sink(stage, i)->value;
    g_autoptr(GPtrArray) order = graph_order(roots, stage->sinks->len, node_is_uniform);
    guint repeated = 0;
    FOR_EACH (const Node, node, order) {
        const Form form = find_form(flattener, node);
        repeated += form.lane == LANE_ANY && node->traits & TRAIT_COLUMNS;
        if (form.lane == LANE_MIXED || repeated > MOST_REPEATED_WORK)
            return FALSE;
        g_hash_table_insert(flattener->forms, (gpointer)node, g_memdup2(&form, sizeof form));
    }
    return flattener->period > 1;
}

/* The sinks of one shape, and for a store of one plane. */
typedef struct {
    Sink sink;
    guint count;
    guint mask; /* of its lanes, where the period is small */
} Family;

static gboolean is_trivial(const Node *node)
{
    return node_is_uniform(node) || node->op == OP_READ;
}

/* Each family but the first is chosen by its lanes, so the others must cost next to nothing. */
static gboolean merge_stores(const Flattener *flattener, Stage *stage, GPtrArray *families)
{
    Graph *graph = flattener->plan->outline->graph;
    Sink merged = ((Family *)families->pdata[0])->sink;
    guint dear = 0;
    FOR_EACH (const Family, family, families) {
        dear += !is_trivial(family->sink.value);
        if (dear > 1 || family->sink.place.plane != merged.place.plane ||
            family->sink.maps[AXIS_Y] != merged.maps[AXIS_Y] ||
            (families->len > 1 && flattener->period > MOST_LANE_PERIOD))
            return FALSE;
        const Node lanes = {.op = OP_LANES,
                            .detail = (gint)family->mask,
                            .traits = TRAIT_COLUMNS,
                            .range = {0, 1, FALSE}};
        merged.value = choose(graph, graph_node(graph, &lanes), family->sink.value, merged.value);
    }
    g_array_set_size(stage->sinks, 0);
    g_array_append_val(stage->sinks, merged);
    stage->periodic = families->len > 1;
    return TRUE;
}

static gboolean merge_sources(const Flattener *flattener, Stage *stage, GPtrArray *families,
                              Family *const *family_of)
{
    Plan *plan = flattener->plan;
    FOR_EACH (const Family, family, families)
        if (2 * family->count <= flattener->period)
            return FALSE;
    if (stage->kind == STAGE_REDUCE && flattener->period > MOST_LANE_PERIOD)
        return FALSE;
    for (guint i = 0; i < stage->sinks->len; i++) {
        const Source *source = stage_sink(stage, i)->source;
        const Form *form = g_hash_table_lookup(flattener->forms, stage_sink(stage, i)->value);
        const guint lane = (guint)form->lane;
        Place *shared = &family_of[i]->sink.place;
        if (stage->kind == STAGE_REDUCE) {
            family_of[i]->sink.lanes[lane] = source;
            continue;
        }
        const guint size = (guint)jitcv_type_size(source->type);
        if (!shared->plane)
            *shared = plan_add_rows(plan, stage, source, flattener->period);
        Place place = *shared;
        place.location.offsets[0] = lane * size;
        plan_set_place(plan, source, place);
    }
    g_array_set_size(stage->sinks, 0);
    FOR_EACH (const Family, family, families)
        g_array_append_val(stage->sinks, family->sink);
    stage->periodic = stage->kind == STAGE_REDUCE;
    return TRUE;
}

gboolean stage_flatten(Plan *plan, Stage *stage)
{
    g_autoptr(GHashTable) forms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_shape = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(g_free);
    g_autofree Family **family_of = g_new0(Family *, stage->sinks->len);
    Flattener flattener = {plan, forms, 0};
    if (stage->sinks->len < 2 || stage->kind == STAGE_HISTOGRAM || !find_forms(&flattener, stage))
        return FALSE;
    for (guint i = 0; i < stage->sinks->len; i++) {
        Sink sink = *stage_sink(stage, i);
        const Form *form = g_hash_table_lookup(forms, sink.value);
        const gboolean stores = stage->kind == STAGE_STORE;
        const gint lane =
            stores ? find_lane(&flattener, &sink.place.location, &sink.maps[AXIS_X]) : form->lane;
        if (lane < 0 || (form->lane != LANE_ANY && form->lane != lane))
            return FALSE;
        const void *parts[] = {
            form->shape, sink.place.plane, sink.maps[AXIS_Y],
            GINT_TO_POINTER(stores ? 0 : 2 * sink.source->op + sink.source->border)};
        const void *key = graph_intern(plan->outline->graph, parts, sizeof parts);
        Family *family = g_hash_table_lookup(by_shape, key);
        if (!family) {
            family = g_memdup2(&(Family){sink}, sizeof *family);
            family->sink.lanes[0] = NULL;
            g_hash_table_insert(by_shape, (gpointer)key, family);
            g_ptr_array_add(families, family);
        }
        family->count++;
        family->mask |= lane < MOST_LANE_PERIOD ? 1U << lane : 0;
        family_of[i] = family;
    }
    if (stage->kind == STAGE_STORE ? !merge_stores(&flattener, stage, families)
                                   : !merge_sources(&flattener, stage, families, family_of))
        return FALSE;
    stage->repeat = flattener.period;
    return TRUE;
}

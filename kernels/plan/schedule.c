/* The order in which a plan's parts run, and what that order allows. */
#include "plan/planner.h"

static Pass *find_pass(Plan *plan, guint number)
{
    guint at = 0;
    while (at < plan->passes->len && g_array_index(plan->passes, Pass, at).number < number)
        at++;
    if (at == plan->passes->len || g_array_index(plan->passes, Pass, at).number != number) {
        const Pass pass = {number, g_ptr_array_new(), g_ptr_array_new()};
        g_array_insert_val(plan->passes, at, pass);
    }
    return &g_array_index(plan->passes, Pass, at);
}

static void fill_passes(Plan *plan, const GPtrArray *nodes)
{
    g_autoptr(GPtrArray) order = graph_order((const Node *const *)nodes->pdata, nodes->len, NULL);
    find_pass(plan, plan->outline->result.reduces_frames ? CLOSING_PASS : 0);
    FOR_EACH (const Node, node, order)
        if (node_is_uniform(node))
            g_ptr_array_add(node->traits & TRAIT_FRAME ? find_pass(plan, node->pass)->uniforms
                                                       : plan->fixed,
                            (gpointer)node);
    FOR_EACH (Stage, stage, plan->stages) {
        if (stage->kind == STAGE_ROWS || stage->is_output)
            continue;
        g_ptr_array_add(find_pass(plan, stage->pass)->roots, stage);
        /* The output comes after whatever reads totals that only this pass completes. */
        if (stage->axes)
            find_pass(plan, stage->pass + 1);
    }
    Pass *last = &g_array_index(plan->passes, Pass, plan->passes->len - 1);
    FOR_EACH (Stage, stage, plan->stages) {
        if (stage->is_output) {
            stage->pass = last->number;
            g_ptr_array_add(last->roots, stage);
        }
    }
}

static guint vertical_reach(const Operand *operand)
{
    guint reach = operand->route == ROUTE_TAPS
                      ? (guint)((const Taps *)operand->node->ref)->size[AXIS_Y] / 2
                      : 0;
    for (const Map *map = operand->y; map; map = map->next)
        reach += map_is_shift(map) ? (guint)ABS(map->a) : map->kind == MAP_OFFSET ? 0 : 1;
    return reach;
}

/* A stage must hold the rows from the one that its most advanced reader wants to the one that its
 * least advanced reader wants. */
static void size_rings(Plan *plan)
{
    const guint n = plan->stages->len;
    g_autofree guint *lead = g_new0(guint, n);
    g_autofree gint *lag = g_new(gint, n);
    for (guint i = 0; i < n; i++)
        lag[i] = G_MAXINT;
    for (guint i = n; i-- > 0;) {
        Stage *stage = plan->stages->pdata[i];
        if (stage->kind == STAGE_ROWS)
            stage->ring_rows = lag[i] == G_MAXINT ? 1 : (guint)((gint)lead[i] - lag[i]) + 1;
        for (guint k = 0; k < stage->operands->len; k++) {
            const Operand *operand = stage_operand(stage, k);
            if (!operand_pulls(operand))
                continue;
            const guint producer = operand->plane->producer->id;
            lead[producer] = MAX(lead[producer], lead[i] + vertical_reach(operand));
            lag[producer] = MIN(lag[producer], (gint)lead[i] - (gint)vertical_reach(operand));
        }
    }
    FOR_EACH (Stage, stage, plan->stages) {
        for (guint k = 0; k < stage->operands->len; k++) {
            const Operand *operand = stage_operand(stage, k);
            if (operand_pulls(operand))
                stage->halo =
                    MAX(stage->halo, operand->plane->producer->halo + vertical_reach(operand));
        }
    }
}

static gboolean is_copied_onto_itself(const Stage *stage)
{
    const Plane *from = stage_operand(stage, 0)->plane;
    return stage->kind == STAGE_COPY && from->input == 0 &&
           from->index == stage_operand(stage, 1)->plane->index;
}

static gboolean covers_same_samples(const Operand *read, const Operand *write)
{
    return read->route == ROUTE_DIRECT && read->y == write->y && read->stride == write->stride &&
           !read->start;
}

/* Whether each sample of the first input that it reads is one that it alone overwrites, in the same
 * iteration, or else is in a plane that stays as it is. */
static gboolean reads_only_its_own(const Stage *stage, GHashTable *unchanged)
{
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *read = stage_operand(stage, i);
        gboolean safe = !read->plane || read->plane->kind != PLANE_INPUT ||
                        read->plane->input != 0 || g_hash_table_contains(unchanged, read->plane);
        for (guint k = 0; !safe && k < stage->operands->len; k++) {
            const Operand *write = stage_operand(stage, k);
            safe = stage->kind == STAGE_STORE && write->writes &&
                   write->plane->kind == PLANE_OUTPUT &&
                   write->plane->index == read->plane->index && covers_same_samples(read, write);
        }
        if (!safe)
            return FALSE;
    }
    return !stage->pulls;
}

static void find_shortcuts(Plan *plan)
{
    const Outline *outline = plan->outline;
    g_autoptr(GHashTable) unchanged = g_hash_table_new(NULL, NULL);
    plan->in_place = layouts_match(&outline->output, &outline->signature.inputs[0]) &&
                     !outline->result.resizes && !outline->result.reduces_frames;
    plan->passthrough = plan->in_place;
    FOR_EACH (const Stage, stage, plan->stages) {
        if (stage->is_output && is_copied_onto_itself(stage))
            g_hash_table_add(unchanged, stage_operand(stage, 0)->plane);
        else if (stage->is_output)
            plan->passthrough = FALSE;
    }
    FOR_EACH (const Stage, stage, plan->stages)
        if (stage->is_output && plan->in_place)
            plan->in_place = reads_only_its_own(stage, unchanged);
}

static Plane *next_state(const Plan *plan, const Operand *read)
{
    return read->plane && read->plane->kind == PLANE_STATE
               ? plan->planes->pdata[read->plane->id + 1]
               : NULL;
}

/* State that is read only as it is replaced needs no second copy, which halves its traffic. */
static void find_overwritten_state(const Plan *plan)
{
    FOR_EACH (Plane, plane, plan->planes)
        plane->overwrites = plane->kind == PLANE_NEXT_STATE;
    FOR_EACH (const Stage, stage, plan->stages) {
        for (guint i = 0; i < stage->operands->len; i++) {
            const Operand *read = stage_operand(stage, i);
            Plane *next = next_state(plan, read);
            gboolean replaced = FALSE;
            for (guint k = 0; next && k < stage->operands->len; k++)
                replaced |= stage_operand(stage, k)->plane == next &&
                            covers_same_samples(read, stage_operand(stage, k));
            if (next && !replaced)
                next->overwrites = FALSE;
        }
    }
}

void plan_schedule(Plan *plan, const GPtrArray *nodes)
{
    fill_passes(plan, nodes);
    size_rings(plan);
    find_shortcuts(plan);
    find_overwritten_state(plan);
    FOR_EACH (Stage, stage, plan->stages)
        stage->unrepeatable =
            stage->axes || (stage->is_output && plan->in_place) || stage_overwrites_state(stage);
}

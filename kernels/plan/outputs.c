/* Groups the output's planes into stages. */
#include "graph/arithmetic.h"
#include "plan/planner.h"

#include <string.h>

typedef struct {
    Plane *plane;
    GArray *components;
    guint cluster; /* another plane that it shares work with, or itself */
} OutputPlane;

static guint component_shift(const JitcvLayout *layout, guint c, Axis axis)
{
    if (layout->model != JITCV_MODEL_YUV)
        return 0;
    return axis == AXIS_X ? layout->components[c].x_shift : layout->components[c].y_shift;
}

static Grid shrunk(Graph *graph, Grid grid, guint x_shift, guint y_shift)
{
    return (Grid){{shrink_size(graph, grid.size[AXIS_X], x_shift),
                   shrink_size(graph, grid.size[AXIS_Y], y_shift)}};
}

void stage_add_phases(Plan *plan, Stage *stage, Sink sink, Grid grid, const guint shift[2])
{
    Graph *graph = plan->outline->graph;
    const Map weave =
        map_weave(graph, shift[AXIS_Y], FALSE, grid.size[AXIS_Y], plan->outline->woven);
    sink.value = remap(graph, sink.value, grid, AXIS_Y, weave);
    sink.maps[AXIS_Y] = map_new(graph, weave, sink.maps[AXIS_Y]);
    for (guint phase = 0; phase < 1U << (shift[AXIS_X] + shift[AXIS_Y]); phase++) {
        const guint phases[] = {phase & ((1U << shift[AXIS_X]) - 1), phase >> shift[AXIS_X]};
        Sink part = sink;
        for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
            const Map down = map_down(shift[axis], phases[axis], grid.size[axis]);
            part.value = remap(graph, part.value, grid, axis, down);
            part.maps[axis] = map_new(graph, down, part.maps[axis]);
        }
        g_array_append_val(stage->sinks, part);
    }
}

void stage_split_columns(Plan *plan, Stage *stage)
{
    guint traits = 0;
    gboolean dear = FALSE;
    for (guint i = 0; i < stage->sinks->len; i++) {
        const Sink *sink = stage_sink(stage, i);
        traits |= sink->value->traits;
        dear |= sink->value->traits & TRAIT_WINDOW || sink->maps[AXIS_X];
    }
    if (dear || !(traits & TRAIT_HALVED))
        return;
    g_autoptr(GArray) whole = stage->sinks;
    stage->sinks = g_array_new(FALSE, FALSE, sizeof(Sink));
    for (guint i = 0; i < whole->len; i++)
        stage_add_phases(plan, stage, g_array_index(whole, Sink, i), stage->grid,
                         (const guint[]){1, 0});
    stage->grid = shrunk(plan->outline->graph, stage->grid, 1, 0);
}

/* The input plane of which this one is a copy, or NULL. */
static Plane *copied_plane(Plan *plan, const OutputPlane *output)
{
    const Outline *outline = plan->outline;
    Plane *from = NULL;
    for (guint i = 0; i < output->components->len; i++) {
        const guint c = g_array_index(output->components, guint, i);
        const Node *word = outline->words[c];
        const Access *access = word->op == OP_READ ? node_access(word) : NULL;
        if (!access || access->source->kind != SOURCE_INPUT || access->maps[AXIS_X] ||
            access->maps[AXIS_Y])
            return NULL;
        const Place place = plan_place(plan, access->source);
        Location location = layout_locate(&outline->output, c);
        location.plane = place.location.plane;
        if ((from && from != place.plane) ||
            memcmp(&location, &place.location, sizeof location) != 0)
            return NULL;
        from = place.plane;
    }
    /* What is padding here must be padding there, or alpha would turn into it. */
    const JitcvLayout *input = &outline->signature.inputs[from->input];
    guint residents = 0;
    for (guint c = 0; c < MIN(input->channels, 4); c++)
        residents += layout_locate(input, c).plane == from->index;
    return residents <= output->components->len ? from : NULL;
}

static guint find_cluster(OutputPlane *planes, guint index)
{
    while (planes[index].cluster != index)
        index = planes[index].cluster = planes[planes[index].cluster].cluster;
    return index;
}

/* Planes that read the same memory go in one loop, so that it is read and converted once. */
static void join_sharers(Plan *plan, OutputPlane *planes, guint index, GHashTable *readers)
{
    const Outline *outline = plan->outline;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (guint i = 0; i < planes[index].components->len; i++)
        g_ptr_array_add(
            words, (gpointer)outline->words[g_array_index(planes[index].components, guint, i)]);
    g_autoptr(GPtrArray) order =
        graph_order((const Node *const *)words->pdata, words->len, node_is_uniform);
    FOR_EACH (const Node, node, order) {
        const Source *source = node_is_uniform(node) ? NULL : node_source(node);
        const void *memory = source;
        if (!source || source_is_listed(source))
            continue;
        if (source->kind == SOURCE_INPUT)
            memory = plan_place(plan, source).plane;
        else if (source->kind == SOURCE_ROWS && outline->output.channels <= 4)
            memory = source->grid.size[AXIS_X];
        const OutputPlane *other = g_hash_table_lookup(readers, memory);
        if (other)
            planes[find_cluster(planes, index)].cluster =
                find_cluster(planes, (guint)(other - planes));
        else
            g_hash_table_insert(readers, (gpointer)memory, &planes[index]);
    }
}

static void add_padding(Plan *plan, Stage *stage, const OutputPlane *output, const guint shift[2])
{
    const JitcvLayout *layout = &plan->outline->output;
    if (layout->model == JITCV_MODEL_PLAIN)
        return;
    guint64 used[4] = {0};
    Location location = {0};
    for (guint i = 0; i < output->components->len; i++) {
        location = layout_locate(layout, g_array_index(output->components, guint, i));
        for (guint k = 0; k < location.per_group; k++)
            used[location.offsets[k] / 64] |= G_GUINT64_CONSTANT(1) << location.offsets[k] % 64;
    }
    const guint c = g_array_index(output->components, guint, output->components->len - 1);
    const guint own[] = {component_shift(layout, c, AXIS_X) + g_bit_storage(location.per_group) - 1,
                         component_shift(layout, c, AXIS_Y)};
    location.per_group = 1;
    for (guint offset = 0; offset < location.group_bytes;
         offset += (guint)jitcv_type_size(layout->type)) {
        location.offsets[0] = offset;
        const Sink ones = {constant(plan->outline->graph, type_max(layout->type)),
                           .place = {output->plane, location}};
        if (!(used[offset / 64] >> offset % 64 & 1))
            stage_add_phases(
                plan, stage, ones,
                shrunk(plan->outline->graph, plan->outline->grid, own[AXIS_X], own[AXIS_Y]),
                (const guint[]){shift[AXIS_X] - own[AXIS_X], shift[AXIS_Y] - own[AXIS_Y]});
    }
}

static Stage *add_output_stage(Plan *plan, StageKind kind, const GPtrArray *members, guint shift[2])
{
    const Outline *outline = plan->outline;
    FOR_EACH (const OutputPlane, member, members)
        for (guint i = 0; i < member->components->len; i++)
            for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++)
                shift[axis] =
                    MAX(shift[axis],
                        component_shift(&outline->output,
                                        g_array_index(member->components, guint, i), axis));
    Stage *stage = plan_add_stage(
        plan, kind, shrunk(outline->graph, outline->grid, shift[AXIS_X], shift[AXIS_Y]), 0);
    stage->is_output = TRUE;
    return stage;
}

/* The loop runs on the coarsest grid among the planes, and stores the finer ones in phases. */
static void add_store_stage(Plan *plan, const GPtrArray *members)
{
    const Outline *outline = plan->outline;
    const JitcvLayout *layout = &outline->output;
    guint shift[2] = {0, 0};
    Stage *stage = add_output_stage(plan, STAGE_STORE, members, shift);
    FOR_EACH (const OutputPlane, member, members) {
        for (guint i = 0; i < member->components->len; i++) {
            const guint c = g_array_index(member->components, guint, i);
            const guint own[] = {component_shift(layout, c, AXIS_X),
                                 component_shift(layout, c, AXIS_Y)};
            stage_add_phases(
                plan, stage,
                (Sink){outline->words[c], .place = {member->plane, layout_locate(layout, c)}},
                shrunk(outline->graph, outline->grid, own[AXIS_X], own[AXIS_Y]),
                (const guint[]){shift[AXIS_X] - own[AXIS_X], shift[AXIS_Y] - own[AXIS_Y]});
        }
        add_padding(plan, stage, member, shift);
    }
}

static void add_copy_stage(Plan *plan, OutputPlane *output, Plane *from)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_ptr_array_add(members, output);
    Stage *stage = add_output_stage(plan, STAGE_COPY, members, (guint[]){0, 0});
    const Operand operands[] = {{.plane = from}, {.writes = TRUE, .plane = output->plane}};
    g_array_append_vals(stage->operands, operands, G_N_ELEMENTS(operands));
}

void plan_outputs(Plan *plan)
{
    const Outline *outline = plan->outline;
    const JitcvLayout *layout = &outline->output;
    const guint n_planes = layout_count_planes(layout);
    g_autofree OutputPlane *planes = g_new(OutputPlane, n_planes);
    g_autofree GPtrArray **clusters = g_new0(GPtrArray *, n_planes);
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) computed = g_ptr_array_new();
    for (guint p = 0; p < n_planes; p++)
        planes[p] = (OutputPlane){plan_add_plane(plan, (Plane){PLANE_OUTPUT, .index = p}),
                                  g_array_new(FALSE, FALSE, sizeof(guint)), p};
    for (guint c = 0; c < layout->channels; c++)
        g_array_append_val(planes[layout_locate(layout, c).plane].components, c);

    for (guint p = 0; p < n_planes; p++) {
        if (planes[p].components->len == 0)
            continue;
        Plane *from = copied_plane(plan, &planes[p]);
        if (from) {
            add_copy_stage(plan, &planes[p], from);
        } else {
            join_sharers(plan, planes, p, readers);
            g_ptr_array_add(computed, &planes[p]);
        }
    }
    FOR_EACH (OutputPlane, plane, computed) {
        GPtrArray **members = &clusters[find_cluster(planes, (guint)(plane - planes))];
        *members = *members ? *members : g_ptr_array_new();
        g_ptr_array_add(*members, plane);
    }
    for (guint p = 0; p < n_planes; p++)
        if (clusters[p])
            add_store_stage(plan, clusters[p]);
    for (guint p = 0; p < n_planes; p++) {
        g_clear_pointer(&clusters[p], g_ptr_array_unref);
        g_array_unref(planes[p].components);
    }
}

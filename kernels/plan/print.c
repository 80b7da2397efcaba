/* A plan as text, for people. */
#include "graph/evaluate.h"
#include "graph/range.h"
#include "plan/plan.h"

enum {
    MOST_LINES = 400
};

static void print_plane(GString *out, const Plane *plane)
{
    static const char *const names[] = {[PLANE_ROWS] = "rows", "state", "next state", "totals"};
    if (plane->kind == PLANE_INPUT)
        g_string_append_printf(out, "in%u plane %u", plane->input, plane->index);
    else if (plane->kind == PLANE_OUTPUT)
        g_string_append_printf(out, "output plane %u", plane->index);
    else
        g_string_append_printf(out, "%s #%u", names[plane->kind], plane->id);
    if (plane->producer)
        g_string_append_printf(out, " of region %u", plane->producer->id);
}

static void print_access(GString *out, const Stage *stage, guint index, gint offset)
{
    static const char *const maps[] = {"reflect", "repeat",   "up",    "down",
                                       "offset",  "resample", "first", "weave"};
    const Operand *operand = stage_operand(stage, index);
    if (operand->route == ROUTE_TABLE) {
        g_string_append_printf(out, "in a table of %" G_GSIZE_FORMAT "%s", operand->table->size,
                               operand->table->function ? ", filled when its numbers change" : "");
        return;
    }
    if (!operand->plane) {
        static const char *const lists[] = {[SOURCE_POSITION] = "position", "weight", "formula"};
        g_string_append_printf(out, "the %s of the %s", lists[node_source(operand->node)->kind],
                               operand->route == ROUTE_ROW ? "row" : "column");
        return;
    }
    print_plane(out, operand->plane);
    g_string_append_printf(out, ", %sbyte %d of %u",
                           operand->route == ROUTE_PICKED ? "picked, " : "", offset,
                           operand->stride);
    for (const Map *map = operand->y; map; map = map->next)
        g_string_append_printf(out, ", row %s %d", maps[map->kind],
                               map->kind == MAP_DOWN ? map->b : map->a);
}

static void print_value(GString *out, const Stage *stage, guint index)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const Node *node = stage_instruction(stage, index)->node;
    if (node_is_constant(node))
        g_string_append_printf(out, " %s", format_real(number, node->value));
    else
        g_string_append_printf(out, " %%%u", index);
}

static void print_instruction(GString *out, const Stage *stage, guint index)
{
    const Instruction *instruction = stage_instruction(stage, index);
    const Node *node = instruction->node;
    char lo[G_ASCII_DTOSTR_BUF_SIZE];
    char hi[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *range =
        g_strdup_printf("%s..%s%s", format_real(lo, node->range.lo),
                        format_real(hi, node->range.hi), node->range.nan ? " or NaN" : "");
    g_autofree char *type =
        node_is_integer(node)
            ? g_strdup_printf("%c%u", node->range.lo < 0 ? 's' : 'u', range_bits(node->range))
            : g_strdup(node->kind == KIND_F32 ? "f32" : "f64");
    g_string_append_printf(out, "    %%%-3u %-4s %-26s %s", index, type, range,
                           node_is_uniform(node) ? "uniform" : op_name(node->op));
    for (guint i = 0; i < instruction->n_args; i++)
        print_value(out, stage, instruction->args[i]);
    if (!node_is_uniform(node) && (node->op == OP_SHIFT_RIGHT || node->op == OP_LANES))
        g_string_append_printf(out, " %d", node->detail);
    if (!node_is_uniform(node) && (node_source(node) || node_table(node))) {
        g_string_append_c(out, ' ');
        print_access(out, stage, instruction->operand, instruction->offset);
    }
    g_string_append_c(out, '\n');
}

static void print_stage(GString *out, const Plan *plan, const Stage *stage, guint lanes)
{
    static const char *const kinds[] = {"rolling rows", "store", "copy", "reduction", "histogram"};
    g_string_append_printf(out, "  region %u: %s", stage->id, kinds[stage->kind]);
    if (stage->kind == STAGE_COPY) {
        g_string_append(out, " of ");
        print_plane(out, stage_operand(stage, 0)->plane);
    } else if (stage->kind != STAGE_HISTOGRAM) {
        g_string_append_printf(out, lanes ? ", %u lanes" : ", interpreted", lanes);
    }
    if (stage->repeat > 1)
        g_string_append_printf(out, ", %u interleaved components as one", stage->repeat);
    guint bytes = 0;
    FOR_EACH (const Plane, plane, plan->planes)
        bytes += plane->producer == stage ? plane->pixel_bytes : 0;
    if (bytes)
        g_string_append_printf(out, ", scratch of %u row%s x %u bytes a pixel", stage->ring_rows,
                               stage->ring_rows == 1 ? "" : "s", bytes);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < MIN(stage->instructions->len, MOST_LINES); i++)
        if (!node_is_constant(stage_instruction(stage, i)->node))
            print_instruction(out, stage, i);
    if (stage->instructions->len > MOST_LINES)
        g_string_append_printf(out, "    and %u more\n", stage->instructions->len - MOST_LINES);
    for (guint i = 0; i < MIN(stage->sinks->len, MOST_LINES); i++) {
        const Sink *sink = stage_sink(stage, i);
        const gboolean stores = stage->kind == STAGE_ROWS || stage->kind == STAGE_STORE;
        g_string_append_printf(out, "    %s",
                               stores                           ? "store"
                               : stage->kind == STAGE_HISTOGRAM ? "count"
                                                                : op_name(sink->source->op));
        print_value(out, stage, sink->instruction);
        if (stores) {
            g_string_append(out, " in ");
            print_access(out, stage, sink->operand, sink->offset);
        }
        g_string_append_c(out, '\n');
    }
}

char *plan_print(const Plan *plan, const guint *lanes)
{
    GString *out = g_string_new(plan->passthrough ? "passes through\n"
                                : plan->in_place  ? "can run in place\n"
                                                  : "");
    gboolean headed = FALSE;
    FOR_EACH (const Stage, stage, plan->stages) {
        if (stage->kind == STAGE_ROWS) {
            g_string_append(out, headed ? "" : "pulled by the passes:\n");
            headed = TRUE;
            print_stage(out, plan, stage, lanes[stage->id]);
        }
    }
    for (guint i = 0, shown = 0; i < plan->passes->len; i++) {
        const Pass *pass = &g_array_index(plan->passes, Pass, i);
        if (pass->roots->len)
            g_string_append_printf(out, "pass %u%s:\n", ++shown,
                                   pass->number >= CLOSING_PASS ? ", after each batch" : "");
        FOR_EACH (const Stage, stage, pass->roots)
            print_stage(out, plan, stage, lanes[stage->id]);
    }
    return g_string_free(out, FALSE);
}

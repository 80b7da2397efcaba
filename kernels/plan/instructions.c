/* Turns a stage's graph into numbered instructions, and its leaves and sinks into operands. */
#include "graph/range.h"
#include "plan/lower.h"
#include "plan/planner.h"

typedef struct {
    Plan *plan;
    Stage *stage;
    GHashTable *numbers;  /* by node, plus one */
    GHashTable *operands; /* by interned key, plus one */
} Assembler;

/* Finds or adds the operand that equals `model`, and that was given the same `tag`. */
static guint share_operand(const Assembler *assembler, Operand model, const void *tag)
{
    const void *parts[] = {GUINT_TO_POINTER(2 * model.route + (guint)model.writes),
                           model.plane,
                           model.y,
                           GUINT_TO_POINTER(model.stride),
                           model.start,
                           GUINT_TO_POINTER(model.start_bytes),
                           GUINT_TO_POINTER(model.type),
                           model.node,
                           tag};
    const void *key = graph_intern(assembler->plan->outline->graph, parts, sizeof parts);
    GArray *operands = assembler->stage->operands;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(assembler->operands, key));
    if (number == 0) {
        model.elements = g_array_new(FALSE, FALSE, sizeof(Element));
        assembler->stage->pulls |= operand_pulls(&model);
        number = g_array_append_val(operands, model)->len;
        g_hash_table_insert(assembler->operands, (gpointer)key, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

/* Packed luma is as good as a plane if its samples are evenly spaced. */
static gboolean make_even(Location *location)
{
    const guint spacing = location->group_bytes / location->per_group;
    for (guint i = 1; i < location->per_group; i++)
        if (location->offsets[i] != location->offsets[0] + i * spacing)
            return FALSE;
    location->group_bytes = spacing;
    location->per_group = 1;
    return TRUE;
}

static guint add_picked(const Assembler *assembler, Operand model, Element element, gint *offset)
{
    /* The two taps of a linear resize are picked together, as pairs. */
    Graph *graph = assembler->plan->outline->graph;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(parts,
                    (gpointer)graph_intern(graph, &element.location, sizeof element.location));
    gboolean paired = FALSE;
    for (const Map *map = element.x; map; map = map->next) {
        Map link = *map;
        link.next = NULL;
        if (!paired && link.kind == MAP_SAMPLE && link.resampling->method == METHOD_LINEAR) {
            paired = TRUE;
            link.a = 0;
        }
        g_ptr_array_add(parts, (gpointer)graph_intern(graph, &link, sizeof link));
    }
    model.route = ROUTE_PICKED;
    const guint number = share_operand(
        assembler, model, graph_intern(graph, parts->pdata, parts->len * sizeof(gpointer)));
    Operand *operand = &g_array_index(assembler->stage->operands, Operand, number);
    element.offset = operand->stride;
    operand->stride += (guint)jitcv_type_size(model.type);
    g_array_append_val(operand->elements, element);
    *offset = (gint)element.offset;
    return number;
}

/* In a flat stage a pixel's samples count as one, which starts its group. */
static Element make_element(const Stage *stage, Location location, const Map *x)
{
    if (stage->repeat == 1)
        return (Element){location, x, 0};
    return (Element){{location.plane, location.type, location.group_bytes, 1, {0}},
                     location.per_group > 1 ? NULL : x,
                     0};
}

static guint add_access(const Assembler *assembler, Place place, const Map *const maps[2],
                        gboolean writes, gint *offset)
{
    Element element = make_element(assembler->stage, place.location, maps[AXIS_X]);
    Operand model = {ROUTE_DIRECT, writes, place.plane, place.location.type, maps[AXIS_Y]};
    Location location = element.location;
    const Map *rest = element.x;
    guint factor = 1;
    guint phase = 0;
    gint shift = 0;
    if (map_is_shift(rest)) {
        shift = rest->a;
        place.plane->reach = MAX(place.plane->reach, (guint)ABS(shift));
        element.x = rest = NULL;
    } else if (rest && rest->kind == MAP_DOWN) {
        factor = 1U << rest->a;
        phase = (guint)rest->b;
        rest = rest->next;
    }
    const gboolean whole_groups = !rest && factor % location.per_group == 0;
    if ((rest && (rest->kind != MAP_OFFSET || rest->next)) ||
        (!whole_groups && !make_even(&location)))
        return add_picked(assembler, model, element, offset);

    model.stride = factor / location.per_group * location.group_bytes / assembler->stage->repeat;
    model.start = rest ? rest->node : NULL;
    model.start_bytes = rest ? location.group_bytes : 0;
    element.offset = (guint)location_offset(&location, phase);
    *offset = (gint)element.offset + shift * (gint)location.group_bytes;
    const guint number = share_operand(assembler, model, NULL);
    if (factor > 1)
        g_array_append_val(stage_operand(assembler->stage, number)->elements, element);
    return number;
}

static void find_operand(const Assembler *assembler, Instruction *instruction)
{
    const Node *node = instruction->node;
    const Source *source = node_source(node);
    if (node_table(node)) {
        const Operand model = {ROUTE_TABLE, .type = node_storage_type(node)};
        instruction->operand = share_operand(assembler, model, node->ref);
        g_array_index(assembler->stage->operands, Operand, instruction->operand).table = node->ref;
    } else if (source_is_listed(source)) {
        const gboolean across = source->axis == AXIS_X;
        const Operand model = {across ? ROUTE_COLUMNS : ROUTE_ROW, .type = source->type,
                               .stride = across ? (guint)jitcv_type_size(source->type) : 0,
                               .node = node};
        instruction->operand = share_operand(assembler, model, NULL);
    } else if (node->op == OP_TAPS) {
        const Taps *taps = node->ref;
        const Place place = plan_place(assembler->plan, source);
        const gboolean picked = taps->resampling && taps->axis == AXIS_X;
        const Element element = make_element(assembler->stage, place.location, NULL);
        const guint stride = picked ? (guint)jitcv_type_size(source->type)
                                    : place.location.group_bytes / assembler->stage->repeat;
        place.plane->reach = MAX(place.plane->reach, (guint)taps->size[AXIS_X] / 2);
        instruction->operand = share_operand(
            assembler,
            (Operand){ROUTE_TAPS, FALSE, place.plane, source->type, .stride = stride, .node = node},
            NULL);
        instruction->offset = picked ? 0 : (gint)element.location.offsets[0];
        g_array_append_val(stage_operand(assembler->stage, instruction->operand)->elements,
                           element);
    } else {
        instruction->operand = add_access(assembler, plan_place(assembler->plan, source),
                                          node_access(node)->maps, FALSE, &instruction->offset);
    }
}

static guint number_of(const Assembler *assembler, const Node *node)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(assembler->numbers, node));
}

static void add_instruction(const Assembler *assembler, const Node *node)
{
    Stage *stage = assembler->stage;
    Instruction instruction = {node, .n_args = node_is_uniform(node) ? 0 : node->n_args};
    for (guint i = 0; i < instruction.n_args; i++) {
        instruction.args[i] = number_of(assembler, node->args[i]) - 1;
        g_array_index(stage->instructions, Instruction, instruction.args[i]).uses++;
    }
    if (!node_is_uniform(node)) {
        stage->cost += node_cost(node);
        stage->taps_cost += node->op == OP_TAPS ? node_cost(node) : 0;
        if (node_table(node) || node_source(node))
            find_operand(assembler, &instruction);
    } else if (!node_is_constant(node)) {
        instruction.operand = stage->slots->len;
        g_ptr_array_add(stage->slots, (gpointer)node);
    }
    g_array_append_val(stage->instructions, instruction);
    g_hash_table_insert(assembler->numbers, (gpointer)node,
                        GUINT_TO_POINTER(stage->instructions->len));
}

/* Depth first, so that few values are live at once and like stages get like numbers. */
static guint add_value(const Assembler *assembler, const Node *root)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    if (!number_of(assembler, root))
        g_ptr_array_add(path, (gpointer)root);
    while (path->len) {
        const Node *node = path->pdata[path->len - 1];
        guint next = node_is_uniform(node) ? node->n_args : 0;
        while (next < node->n_args && number_of(assembler, node->args[next]))
            next++;
        if (next < node->n_args)
            g_ptr_array_add(path, (gpointer)node->args[next]);
        else
            add_instruction(assembler, g_ptr_array_remove_index(path, path->len - 1));
    }
    return number_of(assembler, root) - 1;
}

void stage_assemble(Plan *plan, Stage *stage)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) operands = g_hash_table_new(NULL, NULL);
    const Assembler assembler = {plan, stage, numbers, operands};
    for (guint i = 0; i < stage->sinks->len; i++) {
        Sink *sink = &g_array_index(stage->sinks, Sink, i);
        sink->instruction = add_value(&assembler, sink->value);
        g_array_index(stage->instructions, Instruction, sink->instruction).uses++;
    }
    for (guint i = 0; i < stage->sinks->len; i++) {
        Sink *sink = &g_array_index(stage->sinks, Sink, i);
        if (stage->kind == STAGE_ROWS || stage->kind == STAGE_STORE)
            sink->operand = add_access(&assembler, sink->place, sink->maps, TRUE, &sink->offset);
    }
}

guint sum_bits(Range range, gint64 *most_terms)
{
    enum {
        FAIR_NUMBER = 255,
        ENOUGH = 1 << 20
    };
    guint bits = 8;
    Real most = 0;
    while ((most = type_max(integer_type(bits, range.lo < 0)) / MAX(range_magnitude(range), 1)) <
               FAIR_NUMBER &&
           bits < 64)
        bits *= 2;
    if (most_terms)
        *most_terms = (gint64)MIN(most, ENOUGH);
    return bits;
}

gboolean stage_can_stream(const Stage *stage, guint lanes)
{
    /* A dear loop hides the cost of fetching the lines that it overwrites. */
    enum {
        MOST_COST = 64,
        MOST_COST_PER_BYTE = 8
    };
    guint bytes = 0;
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        if (operand->writes && operand->stride * lanes % (STREAMING_ALIGNMENT / 2) != 0)
            return FALSE;
        bytes += operand->writes ? operand->stride : 0;
    }
    return stage->is_output && lanes > 0 &&
           stage->cost <= MAX(MOST_COST, MOST_COST_PER_BYTE * bytes);
}

static void append_real(GString *key, Real value)
{
    const double high = (double)value;
    const double parts[] = {high, high - high == 0 ? (double)(value - high) : 0};
    g_string_append_len(key, (const char *)parts, sizeof parts);
}

#define APPEND_NUMBERS(key, ...)                                                                   \
    do {                                                                                           \
        const gint64 numbers[] = {__VA_ARGS__};                                                    \
        g_string_append_len(key, (const char *)numbers, sizeof numbers);                           \
    } while (0)

void stage_append_key(const Stage *stage, GString *key)
{
    APPEND_NUMBERS(key, stage->kind, stage->is_output, stage->unrepeatable,
                   stage->periodic ? stage->repeat : 0, stage->instructions->len,
                   stage->operands->len, stage->sinks->len);
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Instruction *instruction = stage_instruction(stage, i);
        const Node *node = instruction->node;
        const gboolean slot = node_is_uniform(node) && !node_is_constant(node);
        const Taps *taps = node->op == OP_TAPS ? node->ref : NULL;
        APPEND_NUMBERS(key, slot ? OP_VARIABLE : node->op, slot ? 0 : node->detail, node->kind,
                       node->range.nan, node->traits & (TRAIT_COLUMNS | TRAIT_ROWS),
                       instruction->args[0], instruction->args[1], instruction->args[2],
                       instruction->operand, instruction->offset,
                       taps && taps->resampling && taps->axis == AXIS_X);
        append_real(key, node->range.lo);
        append_real(key, node->range.hi);
        append_real(key, node->value);
    }
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        APPEND_NUMBERS(key, operand->route, operand->writes, operand->type, operand->stride,
                       operand->table ? (gint64)operand->table->size : 0);
    }
    for (guint i = 0; i < stage->sinks->len; i++) {
        const Sink *sink = stage_sink(stage, i);
        APPEND_NUMBERS(key, sink->instruction, sink->operand, sink->offset,
                       stage->kind == STAGE_REDUCE ? sink->source->op : 0);
    }
}

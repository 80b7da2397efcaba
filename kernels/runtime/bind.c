/* Binds a stream to the sizes of its inputs: how long each loop is, and the memory that it needs.
 */
#include "graph/evaluate.h"
#include "runtime/run.h"

/* Guesses at a core's speed, for deciding how many threads a frame is worth. */
#define BYTES_PER_NANOSECOND 40.0
#define OPERATIONS_PER_NANOSECOND 120.0
#define INTERPRETED_NANOSECONDS 8.0

enum {
    TASK_NANOSECONDS = 15000,
    MOST_TASKS = 64,
    ROWS_PER_HALO_ROW = 24,
    OVERHANG_PIXELS = 4,
    BAND_BYTES = 16 << 10,       /* within a first-level cache */
    MOST_BAND_BYTES = 96 << 10,  /* and well within any second-level one */
    MOST_SUMMED_GROUPS = 1 << 25 /* a band's totals of 32-bit samples then fit 64 bits */
};

static void size_plane(JitcvStream *stream, const Plane *plane)
{
    const Outline *outline = stream->plan->outline;
    PlaneMemory *memory = plane_memory(stream, plane);
    if (plane->kind == PLANE_INPUT || plane->kind == PLANE_OUTPUT) {
        const gboolean input = plane->kind == PLANE_INPUT;
        const JitcvLayout *layout =
            input ? &outline->signature.inputs[plane->input] : &outline->output;
        gsize size[2];
        for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++)
            size[axis] = input ? stream->sizes[plane->input][axis]
                               : (gsize)value_of(stream->wholes, outline->grid.size[axis]);
        memory->row_bytes = jitcv_layout_row_bytes(layout, plane->index, size[AXIS_X]);
        memory->rows = (gint64)jitcv_layout_rows(layout, plane->index, size[AXIS_Y]);
        stream->frame_bytes += memory->row_bytes * (gsize)memory->rows;
        return;
    }
    memory->width = value_of(stream->wholes, plane->grid.size[AXIS_X]);
    memory->rows = value_of(stream->wholes, plane->grid.size[AXIS_Y]);
    memory->row_bytes = (gsize)memory->width * plane->pixel_bytes;
    memory->stride = (gssize)memory->row_bytes;
    if (plane->overwrites)
        memory->data = memory[-1].data;
    else if (plane->kind != PLANE_ROWS)
        memory->data = stream_allocate(stream, (gsize)memory->rows, memory->row_bytes);
}

/* A table with a number for each column, which a loop may read from before its start. */
static guint8 *allocate_columns(JitcvStream *stream, const BoundStage *bound, gsize rows,
                                gsize size)
{
    const gsize margin = margin_bytes(bound, size);
    gsize count = 0;
    guint8 *table = stream_allocate(
        stream, g_size_checked_mul(&count, rows, (gsize)bound->width) ? count + margin : G_MAXSIZE,
        size);
    return table ? table + margin : NULL;
}

static void bind_taps(JitcvStream *stream, BoundStage *bound, const Operand *operand,
                      BoundOperand *own)
{
    const Taps *taps = operand->node->ref;
    const gsize size = jitcv_type_size(node_storage_type(operand->node));
    own->most_taps = taps->resampling ? resampling_most_taps(taps->resampling, stream->wholes)
                                      : (gint64)taps->size[AXIS_X] * taps->size[AXIS_Y];
    const gsize most = (gsize)own->most_taps;
    own->known = stream_allocate(stream, most, sizeof(Real));
    if (!taps->resampling) {
        own->table = stream_allocate(stream, most, size);
        bound->changes = TRUE;
    } else if (taps->axis == AXIS_X) {
        own->table = allocate_columns(stream, bound, most, size);
        own->n_picked = most * (gsize)bound->width;
    } else {
        guint *ring_rows = &stream->stages[operand->plane->producer->id].ring_rows;
        *ring_rows = MAX(*ring_rows, (guint)MIN(most, G_MAXUINT));
        own->table = stream_allocate(stream, (gsize)bound->rows, most * size);
        own->spans = stream_allocate(stream, (gsize)bound->rows, 2 * sizeof(gint64));
    }
}

static void bind_table(JitcvStream *stream, BoundStage *bound, const Operand *operand,
                       BoundOperand *own)
{
    const Table *table = operand->table;
    bound->changes |= table->function != NULL;
    /* Each plane's stage has the same function, and whichever is set up first refills its table. */
    const BoundOperand *twin = g_hash_table_lookup(stream->tables, table);
    if (twin) {
        *own = *twin;
        g_ptr_array_ref(own->numbers);
        return;
    }
    own->table = stream_allocate(stream, MAX(table_padded_size(table), BYTE_TABLE_SIZE),
                                 jitcv_type_size(operand->type));
    if (!table->function)
        return;
    g_hash_table_insert(stream->tables, (gpointer)table, own);
    g_autoptr(GPtrArray) order = graph_order(&table->function, 1, node_is_uniform);
    own->steps = table_steps_new(table->function);
    g_ptr_array_add(stream->memory, own->steps);
    own->numbers = g_ptr_array_new();
    FOR_EACH (const Node, node, order)
        if (node_is_uniform(node) && node->traits & TRAIT_FRAME)
            g_ptr_array_add(own->numbers, (gpointer)node);
    own->known = stream_allocate(stream, own->numbers->len + table->size, sizeof(Real));
}

static void bind_operand(JitcvStream *stream, BoundStage *bound, const Operand *operand,
                         BoundOperand *own)
{
    const gsize size = jitcv_type_size(operand->type);
    switch (operand->route) {
    case ROUTE_DIRECT:
        break;
    case ROUTE_PICKED:
        own->n_picked = (gsize)bound->width * operand->elements->len;
        break;
    case ROUTE_TAPS:
        bind_taps(stream, bound, operand, own);
        break;
    case ROUTE_COLUMNS:
        own->table = allocate_columns(stream, bound, 1, size);
        break;
    case ROUTE_ROW:
        own->table = stream_allocate(stream, (gsize)bound->rows, size);
        own->table_stride = (gssize)size;
        break;
    case ROUTE_TABLE:
        bind_table(stream, bound, operand, own);
        break;
    }
    if (operand->node && node_source(operand->node)->kind == SOURCE_FORMULA)
        own->known = stream_allocate(
            stream, (gsize)(operand->route == ROUTE_ROW ? bound->rows : bound->width),
            sizeof(Real));
    for (const Map *map = operand->y; map && !own->rows; map = map->next)
        if (map->kind == MAP_SAMPLE)
            own->rows = stream_allocate(stream, (gsize)bound->rows, sizeof(gint64));
    if (own->n_picked) {
        own->picked_bytes = (own->n_picked * size + 63) / 64 * 64;
        own->offsets = stream_allocate(stream, own->n_picked, sizeof(gsize));
        own->picker.orders =
            stream_allocate(stream, own->n_picked + WIDE_PICK_BYTES, stream->program->pick_bytes);
        own->picker.starts =
            stream_allocate(stream, own->n_picked + WIDE_PICK_BYTES, sizeof(gsize));
    }
    if (operand->plane && operand->plane->kind == PLANE_ROWS) {
        gsize *margin = &plane_memory(stream, operand->plane)->ring_offset;
        *margin = MAX(*margin, margin_bytes(bound, operand->stride));
    }
    bound->joins_rows = bound->joins_rows && !operand->y &&
                        (operand->route == ROUTE_DIRECT || operand->route == ROUTE_TABLE);
}

static void bind_reduction(JitcvStream *stream, const Stage *stage, BoundStage *bound)
{
    bound->longest = MOST_SUMMED_GROUPS * (gint64)stage->repeat;
    for (guint i = 0; i < stage->sinks->len; i++) {
        const Sink *sink = stage_sink(stage, i);
        gint64 terms = 0;
        /* Joining rows would move fractions to other lanes, and so let the stride change a sum, or
         * which zero or NaN an extreme is. */
        if (!node_is_integer(sink->value))
            bound->joins_rows = FALSE;
        else if (sink->source->op == OP_ADD && sum_bits(sink->value->range, &terms))
            bound->longest =
                MIN(bound->longest, terms * (bound->loop ? bound->lanes : stage->repeat));
    }
    bound->partials =
        stream_allocate(stream, (gsize)bound->n_tasks * stage_count_totals(stage), sizeof(Real));
}

static double guess_row_time(const JitcvStream *stream, const Stage *stage, const BoundStage *bound)
{
    if (stage->kind == STAGE_COPY)
        return 2 * (double)plane_memory(stream, stage_operand(stage, 1)->plane)->row_bytes /
               BYTES_PER_NANOSECOND;
    double bytes = 0;
    for (guint i = 0; i < stage->operands->len; i++)
        bytes += stage_operand(stage, i)->stride;
    const double arithmetic =
        bound->loop ? stage->cost / OPERATIONS_PER_NANOSECOND
                    : stage->instructions->len *
                          (stage->kind == STAGE_HISTOGRAM ? 1 : INTERPRETED_NANOSECONDS);
    return (double)bound->width * MAX(arithmetic, bytes / BYTES_PER_NANOSECOND);
}

/* Adds the time of every stage that a root pulls from, for each of the root's rows. */
static void add_pulled_time(const JitcvStream *stream, const Stage *root, BoundStage *bound)
{
    g_autofree gboolean *pulled = g_new0(gboolean, root->id + 1);
    for (guint id = root->id + 1; id-- > 0;) {
        const Stage *stage = stream->plan->stages->pdata[id];
        const BoundStage *other = &stream->stages[id];
        for (guint i = 0; (pulled[id] || stage == root) && i < stage->operands->len; i++)
            if (operand_pulls(stage_operand(stage, i)))
                pulled[stage_operand(stage, i)->plane->producer->id] = TRUE;
        if (pulled[id])
            bound->row_time += other->row_time * MIN((double)other->rows / (double)bound->rows, 2);
    }
}

static void bind_stage(JitcvStream *stream, const Stage *stage)
{
    BoundStage *bound = &stream->stages[stage->id];
    const guint lanes = stream->program->lanes[stage->id];
    *bound = (BoundStage){
        code_loop(stream->program->code, stage->id),
        MAX(lanes, 1),
        value_of(stream->wholes, stage->grid.size[AXIS_X]) * stage->repeat,
        .rows = value_of(stream->wholes, stage->grid.size[AXIS_Y]),
        .longest = G_MAXINT64,
        .joins_rows = !stage->pulls && stage->axes != REDUCE_COLUMNS,
        .can_stream = stage_can_stream(stage, lanes) && !stage_overwrites_state(stage),
        .slots = stream_allocate(stream, stage->slots->len, sizeof(Slot)),
        .operands = stream_allocate(stream, stage->operands->len, sizeof(BoundOperand)),
        .ring_rows = stage->ring_rows};
    for (guint i = 0; bound->operands && i < stage->operands->len; i++)
        bind_operand(stream, bound, stage_operand(stage, i), &bound->operands[i]);
    FOR_EACH (const Node, node, stage->slots)
        bound->changes |= (node->traits & TRAIT_FRAME) != 0;
    bound->row_time = guess_row_time(stream, stage, bound);
    if (stage->kind == STAGE_ROWS)
        return;
    if (stage->pulls)
        add_pulled_time(stream, stage, bound);

    /* Tasks depend on the size alone, so that any number of threads adds up the same blocks. */
    const double tasks = MIN(bound->row_time * (double)bound->rows / TASK_NANOSECONDS,
                             (double)bound->rows / MAX(stage->halo * ROWS_PER_HALO_ROW, 1));
    const gboolean halves = bound->rows >= 8 * (gint64)stage->halo + 2;
    bound->n_tasks =
        stage->axes == REDUCE_ROWS ? 1 : (guint)CLAMP(tasks, halves ? 2 : 1, MOST_TASKS);
    if (stage->kind == STAGE_REDUCE)
        bind_reduction(stream, stage, bound);
}

/* A slot of a ring holds one row of each of its stage's planes, between margins. */
static void place_in_ring(JitcvStream *stream, const Plane *plane)
{
    PlaneMemory *memory = plane_memory(stream, plane);
    BoundStage *producer = &stream->stages[plane->producer->id];
    const gsize border =
        ((gsize)(plane->reach + OVERHANG_PIXELS) * plane->pixel_bytes + 63) / 64 * 64;
    memory->ring_offset += producer->slot_bytes + border;
    producer->slot_bytes = memory->ring_offset + (memory->row_bytes + 63) / 64 * 64 + border;
}

/* As many rows as keep the scratch that they pass through in the cache. */
static void choose_bands(const JitcvStream *stream)
{
    gint64 fewest_rows = G_MAXINT64;
    double bytes = 1;
    gboolean picks = FALSE;
    FOR_EACH (const Stage, stage, stream->plan->stages)
        if (stage->pulls)
            fewest_rows = MIN(fewest_rows, stream->stages[stage->id].rows);
    FOR_EACH (const Stage, stage, stream->plan->stages) {
        const BoundStage *bound = &stream->stages[stage->id];
        bytes += (double)bound->slot_bytes *
                 MIN((double)bound->rows / (double)fewest_rows, bound->ring_rows);
        for (guint i = 0; i < stage->operands->len; i++) {
            bytes += (double)bound->operands[i].picked_bytes;
            picks |= bound->operands[i].n_picked != 0;
        }
    }
    /* Picks do four rows at a time. A row goes alone if that keeps it in the first-level cache. */
    const double fewest = picks ? 4 : bytes > 2 * BAND_BYTES ? 2 : 1;
    const gint64 fitting = (gint64)CLAMP(MOST_BAND_BYTES / bytes, 1, MOST_BAND);
    const gint64 enough = (gint64)CLAMP(BAND_BYTES / bytes, fewest, MOST_BAND);
    const gint64 wanted = MIN(fitting, enough);
    const gint64 band = wanted < 3 ? wanted : (wanted + 1) / 4 * 4;
    FOR_EACH (const Stage, stage, stream->plan->stages) {
        BoundStage *bound = &stream->stages[stage->id];
        bound->band = stage->axes == REDUCE_COLUMNS ? 1 : band;
        bound->ring_rows = (guint)MIN(bound->ring_rows + band - 1, bound->rows);
    }
}

gboolean stream_bind(JitcvStream *stream, const JitcvImage *inputs, GError **error)
{
    const Plan *plan = stream->plan;
    stream_release(stream);
    if (!outline_take_sizes(plan->outline, inputs, stream->variables, error))
        return FALSE;
    stream_evaluate(stream, plan->fixed);
    if (!outline_check(plan->outline, stream->values, error))
        return FALSE;
    for (guint i = 0; i < plan->outline->signature.n_inputs; i++) {
        stream->sizes[i][AXIS_X] = inputs[i].width;
        stream->sizes[i][AXIS_Y] = inputs[i].height;
    }
    stream->epoch++;
    stream->frame_bytes = 0;
    stream->planes = stream_allocate(stream, plan->planes->len, sizeof(PlaneMemory));
    stream->stages = stream_allocate(stream, plan->stages->len, sizeof(BoundStage));
    if (!stream_check_memory(stream, error))
        return FALSE;
    FOR_EACH (const Plane, plane, plan->planes)
        size_plane(stream, plane);
    FOR_EACH (const Stage, stage, plan->stages)
        bind_stage(stream, stage);
    FOR_EACH (const Plane, plane, plan->planes)
        if (plane->kind == PLANE_ROWS)
            place_in_ring(stream, plane);
    if (!stream_check_memory(stream, error))
        return FALSE;
    choose_bands(stream);
    stream_seat(stream, 0);
    return stream->bound = stream_check_memory(stream, error);
}

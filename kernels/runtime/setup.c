/* What the host works out before a pass: uniforms, lookup tables, weights and sample positions. */
#include "graph/evaluate.h"
#include "runtime/run.h"

#include <math.h>

void stream_evaluate(JitcvStream *stream, const GPtrArray *uniforms)
{
    FOR_EACH (const Node, node, uniforms) {
        const gboolean gathered = node->op == OP_TOTAL || node->op == OP_PERCENTILE;
        const Real value = gathered ? totals_value(stream, node)
                                    : uniform_evaluate(node, stream->variables, stream->values);
        stream->values[node->id] = value;
        stream->wholes[node->id] = fabsl(value) < 0x1p62L ? (gint64)value : 0;
    }
    for (guint i = 0; i < stream->plan->offsets->len; i++) {
        const gint64 offset = value_of(stream->wholes, stream->plan->offsets->pdata[i]);
        stream->epoch += offset != stream->offsets[i];
        stream->offsets[i] = offset;
    }
}

static void fill_table(const JitcvStream *stream, const Operand *operand, BoundOperand *own,
                       gboolean fresh)
{
    const Table *table = operand->table;
    const Real *entries = table->entries;
    for (guint i = 0; own->numbers && i < own->numbers->len; i++) {
        const Real value = stream->values[((const Node *)own->numbers->pdata[i])->id];
        fresh |= value != own->known[i];
        own->known[i] = value;
    }
    if (!fresh)
        return;
    if (own->numbers) {
        table_steps_run(own->steps, stream->values, NULL, NULL, table->size,
                        own->known + own->numbers->len);
        entries = own->known + own->numbers->len;
    }
    const gsize size = jitcv_type_size(operand->type);
    for (gsize i = 0; i < table->size; i++) {
        if (!table_is_bytewise(operand)) {
            sample_write(own->table + i * size, operand->type, entries[i]);
            continue;
        }
        const guint word = (guint)(gint)(double)entries[i];
        for (gsize byte = 0; byte < size; byte++)
            own->table[byte * BYTE_TABLE_SIZE + i] = (guint8)(word >> 8 * byte);
    }
}

static void fill_list(const JitcvStream *stream, const Stage *stage, const Operand *operand,
                      const BoundOperand *own)
{
    const BoundStage *bound = &stream->stages[stage->id];
    const Access *access = node_access(operand->node);
    const Source *source = access->source;
    const gboolean across = source->axis == AXIS_X;
    const gint64 repeat = across ? stage->repeat : 1;
    const gsize size = jitcv_type_size(source->type);
    const gint64 count = across ? bound->width / repeat : bound->rows;
    if (source->value) {
        g_autofree TableStep *steps = table_steps_new(source->value);
        table_steps_run(steps, stream->values, stream->wholes, access->maps[source->axis],
                        (gsize)count, own->known);
    }
    guint8 *table = own->table;
    for (gint64 i = 0; i < count; i++) {
        const Real value =
            source->value ? own->known[i] : coordinate_read(operand->node, i, stream->wholes);
        for (gint64 copy = 0; copy < repeat; copy++, table += size)
            sample_write(table, source->type, value);
    }
}

static void fill_window(const JitcvStream *stream, const Operand *operand, BoundOperand *own,
                        gboolean fresh)
{
    const Taps *taps = operand->node->ref;
    const JitcvType type = node_storage_type(operand->node);
    for (gint64 i = 0, used = 0; i < own->most_taps; i++) {
        const Node *weight = taps->weights[i];
        if (node_is(weight, 0))
            continue;
        if (fresh || weight->traits & TRAIT_FRAME)
            sample_write(own->table + (gsize)used * jitcv_type_size(type), type,
                         stream->values[weight->id]);
        used++;
    }
}

/* The bytes from a row's start to a sample, where a flat stage counts samples rather than pixels.
 */
static gsize sample_offset(const Stage *stage, const Location *location, gint64 pixel,
                           gint64 column)
{
    return location_offset(location, (gsize)pixel) +
           (gsize)(column % stage->repeat) * jitcv_type_size(location->type);
}

static void fill_resampling(const JitcvStream *stream, const Stage *stage, const Operand *operand,
                            BoundOperand *own)
{
    const BoundStage *bound = &stream->stages[stage->id];
    const Taps *taps = operand->node->ref;
    const JitcvType type = node_storage_type(operand->node);
    const Location *location = &g_array_index(operand->elements, Element, 0).location;
    const gboolean across = taps->axis == AXIS_X;
    double *weights = (double *)own->known;
    for (gint64 i = 0; i < (across ? bound->width : bound->rows); i++) {
        gint64 first = 0;
        const gint64 count = resampling_taps(taps->resampling, across ? i / stage->repeat : i,
                                             stream->wholes, &first, weights);
        for (gint64 tap = 0; tap < own->most_taps; tap++) {
            const gsize at = (gsize)(across ? tap * bound->width + i : i * own->most_taps + tap);
            sample_write(own->table + at * jitcv_type_size(type), type,
                         tap < count ? weights[tap] : 0);
            if (across)
                own->offsets[at] = sample_offset(stage, location, first + MIN(tap, count - 1), i);
        }
        if (!across) {
            own->spans[2 * i] = first;
            own->spans[2 * i + 1] = count;
        }
    }
}

static void fill_picks(const JitcvStream *stream, const Stage *stage, const Operand *operand,
                       BoundOperand *own)
{
    const guint k = operand->elements->len;
    for (gsize i = 0; i < own->n_picked; i++) {
        const Element *element = &g_array_index(operand->elements, Element, i % k);
        const gint64 column = (gint64)(i / k);
        own->offsets[i] =
            sample_offset(stage, &element->location,
                          map_index(element->x, column / stage->repeat, stream->wholes), column);
    }
}

static void place_direct(const JitcvStream *stream, BoundStage *bound, const Operand *operand,
                         BoundOperand *own)
{
    own->start =
        operand->start ? (gsize)value_of(stream->wholes, operand->start) * operand->start_bytes : 0;
    if (!operand_is_tight(operand))
        return;
    bound->whole =
        MIN(bound->whole, (gint64)((plane_memory(stream, operand->plane)->row_bytes - own->start) /
                                   operand->stride));
    for (guint i = 0; i < operand->elements->len; i++) {
        const Map *down = g_array_index(operand->elements, Element, i).x;
        bound->whole = MIN(bound->whole, value_of(stream->wholes, down->node) >> down->a);
    }
}

static void set_up_operand(JitcvStream *stream, const Stage *stage, guint index, gboolean moved)
{
    BoundStage *bound = &stream->stages[stage->id];
    const Operand *operand = stage_operand(stage, index);
    BoundOperand *own = &bound->operands[index];
    const gboolean fresh = bound->epoch == 0;
    const Taps *taps = operand->route == ROUTE_TAPS ? operand->node->ref : NULL;
    for (gint64 y = 0; moved && own->rows && y < bound->rows; y++)
        own->rows[y] = map_index(operand->y, y, stream->wholes);
    if (operand->route == ROUTE_TABLE)
        fill_table(stream, operand, own, fresh);
    else if (taps && !taps->resampling)
        fill_window(stream, operand, own, fresh);
    else if (taps ? !fresh : !moved)
        return;
    else if (taps)
        fill_resampling(stream, stage, operand, own);
    else if (operand->route == ROUTE_PICKED)
        fill_picks(stream, stage, operand, own);
    else if (operand->route == ROUTE_DIRECT)
        place_direct(stream, bound, operand, own);
    else if (fresh || node_source(operand->node)->kind != SOURCE_FORMULA)
        fill_list(stream, stage, operand, own);
    if (own->n_picked)
        picker_prepare(
            &own->picker, own->offsets, own->n_picked, (guint)jitcv_type_size(operand->type),
            plane_memory(stream, operand->plane)->row_bytes, stream->program->pick_bytes);
}

void stage_set_up(JitcvStream *stream, const Stage *stage)
{
    BoundStage *bound = &stream->stages[stage->id];
    const gboolean moved = bound->epoch != stream->epoch;
    if (stage->kind == STAGE_COPY || (!moved && !bound->changes))
        return;
    for (guint i = 0; i < stage->slots->len; i++) {
        const Node *node = stage->slots->pdata[i];
        const Real value = stream->values[node->id];
        bound->slots[i] = (Slot){.f64 = (double)value, .f32 = (float)value};
        if (node_is_integer(node))
            real_to_words(value, bound->slots[i].whole);
    }
    if (moved)
        bound->whole = bound->width;
    for (guint i = 0; i < stage->operands->len; i++)
        set_up_operand(stream, stage, i, moved);
    bound->epoch = stream->epoch;
}

/* Calls a stage's loop on a run of rows. The loop wants whole groups and a vector's worth of them,
 * so a short row, or the end of an odd one, goes through a padded copy. */
#include "runtime/run.h"

#include <string.h>

static inline void call_loop(Seat *seat, const Stage *stage, gint64 begin, gint64 end, gint64 rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    Call *call = &seat->stages[stage->id].call;
    call->rows = rows;
    for (call->begin = begin; call->begin < end; call->begin = call->end) {
        call->end = call->begin + MIN(end - call->begin, bound->longest);
        if (stage->kind == STAGE_REDUCE)
            totals_begin_call(stage, call->totals);
        if (bound->loop)
            bound->loop(call);
        else
            interpret(seat, stage);
        if (stage->kind == STAGE_REDUCE)
            totals_end_call(stage, call->totals, seat->partials);
    }
}

/* The bytes that a row holds of the groups from `begin` on. */
static gsize bytes_left(const Seat *seat, const Stage *stage, guint index, gint64 begin)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    const Operand *operand = stage_operand(stage, index);
    const gsize row =
        plane_memory(seat->stream, operand->plane)->row_bytes - bound->operands[index].start;
    return MIN(row, (gsize)bound->width * operand->stride) - (gsize)begin * operand->stride;
}

/* Fills out the last group with the samples that its maps repeat. */
static void complete_group(const Seat *seat, const Stage *stage, guint index, const guint8 *row,
                           guint8 *padded)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    const Operand *operand = stage_operand(stage, index);
    const gint64 last = bound->width - 1;
    for (guint i = 0; i < operand->elements->len; i++) {
        const Element *element = &g_array_index(operand->elements, Element, i);
        const gsize from = location_offset(
            &element->location, (gsize)map_index(element->x, last, seat->stream->wholes));
        memcpy(padded + last * operand->stride + element->offset,
               row - bound->operands[index].start + from, jitcv_type_size(operand->type));
    }
}

static void run_padded(Seat *seat, const Stage *stage, gint64 begin)
{
    SeatStage *own = &seat->stages[stage->id];
    const guint n = stage->operands->len;
    for (guint i = 0; i < n; i++) {
        const Operand *operand = stage_operand(stage, i);
        guint8 **pointer = call_pointer(&own->call, i, 0);
        own->saved[i] = *pointer;
        if (!operand_is_tight(operand))
            continue;
        *pointer = own->operands[i].buffer - begin * operand->stride;
        if (!operand->writes) {
            memcpy(own->operands[i].buffer, own->saved[i] + begin * operand->stride,
                   bytes_left(seat, stage, i, begin));
            complete_group(seat, stage, i, own->saved[i], *pointer);
        }
    }
    call_loop(seat, stage, begin, seat->stream->stages[stage->id].width, 1);
    for (guint i = 0; i < n; i++) {
        const Operand *operand = stage_operand(stage, i);
        if (operand->writes && operand_is_tight(operand))
            memcpy(own->saved[i] + begin * operand->stride, own->operands[i].buffer,
                   bytes_left(seat, stage, i, begin));
    }
}

static gboolean starts_lines(const Call *call, const Stage *stage, gint64 group)
{
    gsize bits = 0;
    for (guint i = stage->operands->len; i-- > 0 && stage_operand(stage, i)->writes;)
        bits |= (gsize)(*call_pointer(call, i, 0) + group * stage_operand(stage, i)->stride);
    return bits % STREAMING_ALIGNMENT == 0;
}

/* Stores that bypass the cache must be aligned, so the groups before the first whole vector of
 * lines, and after the last, go the usual way. */
static void stream_row(Seat *seat, const Stage *stage, gint64 width)
{
    const gint64 lanes = seat->stream->stages[stage->id].lanes;
    Call *call = &seat->stages[stage->id].call;
    const gint64 period = stage->periodic ? stage->repeat : 1;
    const gint64 most = STREAMING_ALIGNMENT * period;
    gint64 head = 0;
    while (head < most && !starts_lines(call, stage, head))
        head += period;
    if (head == most || width < most + 4 * lanes) {
        call_loop(seat, stage, 0, width, 1);
        return;
    }
    const gint64 tail = width - (width - head) % lanes;
    if (head || tail < width)
        prefetch_row_ends(call, stage, width, lanes);
    if (head)
        call_loop(seat, stage, 0, MAX(head, lanes), 1);
    call->streaming = TRUE;
    call_loop(seat, stage, head, tail, 1);
    call->streaming = FALSE;
    call_loop(seat, stage, tail, width, 1);
}

void run_span(Seat *seat, const Stage *stage, gint64 width, gint64 rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    Call *call = &seat->stages[stage->id].call;
    const gboolean streams = seat->stream->streaming && bound->can_stream;
    const gint64 whole = bound->whole < bound->width ? bound->whole : width;
    const gint64 direct = whole >= bound->lanes ? whole : 0;
    if (direct && !streams)
        call_loop(seat, stage, 0, direct, rows);
    if (direct == width && !streams)
        return;
    for (gint64 row = 0; row < rows; row++, call->pointers++) {
        if (direct && streams)
            stream_row(seat, stage, direct);
        if (direct < width)
            run_padded(seat, stage,
                       stage->unrepeatable ? direct : MIN(direct, MAX(width - bound->lanes, 0)));
    }
    call->pointers -= rows;
}

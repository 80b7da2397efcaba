/* Calls a stage's loop on a run of rows. The loop wants whole groups and a vector's worth of them,
 * so a short row, or the end of an odd one, goes through a padded copy. */
#include "runtime/run.h"

#include <string.h>

/* Totals of 32-bit samples then fit 64 bits. */
enum {
    MOST_SUMMED_GROUPS = 1 << 30
};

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

static void advance(const Stage *stage, const Call *call, gint64 rows)
{
    for (guint i = 0; i < stage->operands->len; i++)
        if (call->strides[i])
            call->pointers[i] += rows * call->strides[i];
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
    guint8 **pointers = own->call.pointers;
    const guint n = stage->operands->len;
    for (guint i = 0; i < n; i++) {
        const Operand *operand = stage_operand(stage, i);
        own->saved[i] = pointers[i];
        if (!operand_is_tight(operand))
            continue;
        pointers[i] = own->operands[i].buffer - begin * operand->stride;
        if (!operand->writes) {
            memcpy(own->operands[i].buffer, own->saved[i] + begin * operand->stride,
                   bytes_left(seat, stage, i, begin));
            complete_group(seat, stage, i, own->saved[i], pointers[i]);
        }
    }
    call_loop(seat, stage, begin, seat->stream->stages[stage->id].width, 1);
    for (guint i = 0; i < n; i++) {
        const Operand *operand = stage_operand(stage, i);
        pointers[i] = own->saved[i];
        if (operand->writes && operand_is_tight(operand))
            memcpy(pointers[i] + begin * operand->stride, own->operands[i].buffer,
                   bytes_left(seat, stage, i, begin));
    }
}

/* Stores that bypass the cache must be aligned, so the groups before a line starts go the usual
 * way. */
static void stream_row(Seat *seat, const Stage *stage, gint64 width)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    Call *call = &seat->stages[stage->id].call;
    const guint written = stage->operands->len - 1;
    const gint64 period = stage->periodic ? stage->repeat : 1;
    const gint64 most = STREAMING_ALIGNMENT * period;
    gint64 head = 0;
    while (head < most &&
           (gsize)(call->pointers[written] + head * stage_operand(stage, written)->stride) %
               STREAMING_ALIGNMENT)
        head += period;
    if (head == most || width < most + 4 * bound->lanes) {
        call_loop(seat, stage, 0, width, 1);
        return;
    }
    if (head)
        call_loop(seat, stage, 0, MAX(head, bound->lanes), 1);
    call->streaming = TRUE;
    call_loop(seat, stage, head, width, 1);
    call->streaming = FALSE;
}

static void run_whole(Seat *seat, const Stage *stage, gint64 width, gint64 rows)
{
    const Call *call = &seat->stages[stage->id].call;
    const gboolean streams = seat->stream->streaming && seat->stream->stages[stage->id].can_stream;
    const gint64 most = streams                       ? 1
                        : stage->kind == STAGE_REDUCE ? MAX(MOST_SUMMED_GROUPS / width, 1)
                                                      : rows;
    for (gint64 done = 0;; advance(stage, call, most)) {
        if (streams)
            stream_row(seat, stage, width);
        else
            call_loop(seat, stage, 0, width, MIN(most, rows - done));
        if (done + most >= rows) {
            if (done)
                advance(stage, call, -done);
            return;
        }
        done += most;
    }
}

/* Rows with nothing between them are one long row, or a few where a reduction's lanes would fill.
 */
static gint64 run_joined(Seat *seat, const Stage *stage, gint64 rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    const Call *call = &seat->stages[stage->id].call;
    const gint64 joined =
        bound->width * rows <= bound->longest ? rows : bound->longest / bound->width;
    if (!bound->joins_rows || joined < 2 || bound->whole < bound->width ||
        joined * bound->width < bound->lanes)
        return 0;
    for (guint i = 0; i < stage->operands->len; i++)
        if (call->strides[i] != bound->width * stage_operand(stage, i)->stride)
            return 0;
    for (guint i = 0; i < stage->operands->len; i++)
        call->strides[i] *= joined;
    run_whole(seat, stage, joined * bound->width, joined == rows ? 1 : rows / joined);
    if (joined == rows)
        return rows;
    for (guint i = 0; i < stage->operands->len; i++)
        call->strides[i] /= joined;
    advance(stage, call, rows - rows % joined);
    return rows - rows % joined;
}

void run_span(Seat *seat, const Stage *stage, gint64 rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    const gint64 direct = bound->whole >= bound->lanes ? bound->whole : 0;
    const Call *call = &seat->stages[stage->id].call;
    if (rows == 1 && direct == bound->width && stage->kind == STAGE_ROWS) {
        call_loop(seat, stage, 0, direct, 1);
        return;
    }
    if (rows > 1)
        rows -= run_joined(seat, stage, rows);
    if (direct == bound->width && rows)
        run_whole(seat, stage, direct, rows);
    /* A row's end goes with the row, while that is in the cache. */
    for (gint64 row = 0; direct < bound->width && row < rows; row++) {
        if (row)
            advance(stage, call, 1);
        if (direct)
            run_whole(seat, stage, direct, 1);
        run_padded(seat, stage, direct);
    }
}

/* A plan with rolling rows touches the frames in bursts, with other loops between them, so the CPU
 * does not fetch ahead by itself. Asking for the next band lets memory work while those loops do.
 */
#include "runtime/run.h"

static void prefetch(const guint8 *bytes, gsize size)
{
    for (gsize at = 0; at < size; at += LINE_BYTES)
        __builtin_prefetch(bytes + at);
}

void note_leader(const SeatOperand **leaders, const SeatOperand *own)
{
    if (!own->memory || own->ring)
        return;
    /* Neighbours reach the same rows in turn, but each phase of a finer grid has its own. */
    while (*leaders && ((*leaders)->memory != own->memory ||
                        (own->step > 1 && (*leaders)->shift != own->shift)))
        leaders++;
    if (!*leaders || own->shift > (*leaders)->shift)
        *leaders = own;
}

static void prefetch_rows(const Seat *seat, const BoundStage *stage, const SeatOperand *own,
                          gint64 y, gint64 end)
{
    const BoundOperand *bound = own->bound;
    const gsize first = bound->n_picked ? bound->offsets[0] : bound->start;
    const gsize past = bound->n_picked ? MAX(bound->offsets[bound->n_picked - 1], first) + 1
                                       : first + (gsize)stage->width * own->operand->stride;
    for (gint64 last = -1; y < end; y++) {
        const gint64 row = source_row(seat, own, y);
        if (row != last)
            prefetch(own->memory->data + row * own->memory->stride + first, past - first);
        last = row;
    }
}

void prefetch_next_band(const Seat *seat, const Stage *stage, const HeldRow *band, gint64 n)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    SeatStage *own = &seat->stages[stage->id];
    const gint64 next = band[n - 1].row + 1;
    /* Where a resize skips rows, the next band is not known. */
    const gboolean steady = next == own->next_row + n;
    const gboolean streams = seat->stream->streaming && bound->can_stream;
    own->next_row = next;
    for (const SeatOperand *const *leader = own->leaders; steady && *leader; leader++)
        if ((*leader)->memory->cold && !(streams && (*leader)->operand->writes))
            prefetch_rows(seat, bound, *leader, next, MIN(next + n, bound->rows));
}

void prefetch_row_ends(const Call *call, const Stage *stage, gint64 width, gint64 lanes)
{
    for (guint i = stage->operands->len; i-- > 0 && stage_operand(stage, i)->writes;) {
        const gint64 stride = stage_operand(stage, i)->stride;
        prefetch(*call_pointer(call, i, 0) + (width - lanes) * stride,
                 (gsize)(2 * lanes * stride) + LINE_BYTES);
    }
}

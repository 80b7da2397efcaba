/* Runs a root stage down its rows, pulling from other stages just the rows that it reads. */
#include "runtime/run.h"

#include <string.h>

static gboolean run_rows(Seat *seat, const Stage *stage, gint64 y, gint64 *rows);

static guint ring_slot(const SeatStage *producer, gint64 row)
{
    return (guint)row % producer->ring_rows;
}

static guint8 *ring_row(const Seat *seat, const Plane *plane, gint64 row)
{
    const guint id = plane->producer->id;
    return seat->stages[id].ring +
           ring_slot(&seat->stages[id], row) * seat->stream->stages[id].slot_bytes +
           plane_memory(seat->stream, plane)->ring_offset;
}

static void fill_margins(const Seat *seat, const Plane *plane, guint8 *row)
{
    const gint64 width = plane_memory(seat->stream, plane)->width;
    const gint64 size = plane->pixel_bytes;
    for (gint64 distance = 1; distance <= plane->reach; distance++) {
        const gint64 from = border_index(plane->border, -distance, width);
        const gint64 last = width - 1;
        for (gint64 byte = 0; byte < size; byte++) {
            row[-distance * size + byte] = row[from * size + byte];
            row[(last + distance) * size + byte] = row[(last - from) * size + byte];
        }
    }
}

/* Fails if the ring turned out too small. It is then larger, and the caller must start again. */
static gboolean compute_row(Seat *seat, const Stage *stage, gint64 row)
{
    SeatStage *own = &seat->stages[stage->id];
    gint64 *tag = &own->tags[ring_slot(own, row)];
    if (*tag > row) {
        seat->failed = !seat_size_ring(seat, stage, own->ring_rows + own->ring_rows / 2 + 1);
        return FALSE;
    }
    gint64 one = 1;
    if (!run_rows(seat, stage, row, &one))
        return FALSE;
    for (guint i = stage->operands->len; i-- > 0 && stage_operand(stage, i)->writes;)
        fill_margins(seat, stage_operand(stage, i)->plane, own->call.pointers[i]);
    *tag = row;
    return TRUE;
}

static void find_rows(const Seat *seat, const Operand *operand, const BoundOperand *bound, gint64 y,
                      gint64 rows[2])
{
    const Taps *taps = operand->route == ROUTE_TAPS ? operand->node->ref : NULL;
    if (!taps) {
        rows[0] = rows[1] = operand->y ? map_index(operand->y, y, seat->stream->wholes) : y;
    } else if (bound->spans) {
        rows[0] = bound->spans[2 * y];
        rows[1] = rows[0] + bound->spans[2 * y + 1] - 1;
    } else {
        rows[0] = MAX(y - taps->size[AXIS_Y] / 2, 0);
        rows[1] =
            MIN(y + taps->size[AXIS_Y] / 2, plane_memory(seat->stream, operand->plane)->rows - 1);
    }
}

/* The deepest stage goes first, and its rows from the top down, so that none is asked to go back.
 */
static gboolean pull_rows(Seat *seat, const Stage *stage)
{
    SeatOperand *operands = seat->stages[stage->id].operands;
    for (;;) {
        const Stage *deepest = NULL;
        gint64 missing[2] = {0, 0};
        for (guint i = 0; i < stage->operands->len; i++) {
            if (!operand_pulls(stage_operand(stage, i)))
                continue;
            const Stage *producer = stage_operand(stage, i)->plane->producer;
            const SeatStage *ring = &seat->stages[producer->id];
            gint64 row = operands[i].rows[0];
            while (row <= operands[i].rows[1] && ring->tags[ring_slot(ring, row)] == row)
                row++;
            if (row <= operands[i].rows[1] && (!deepest || producer->id > deepest->id ||
                                               (producer == deepest && row < missing[0]))) {
                deepest = producer;
                missing[0] = row;
                missing[1] = operands[i].rows[1];
            }
        }
        if (!deepest)
            return TRUE;
        const SeatStage *ring = &seat->stages[deepest->id];
        for (gint64 row = missing[0]; row <= missing[1]; row++)
            if (ring->tags[ring_slot(ring, row)] != row && !compute_row(seat, deepest, row))
                return FALSE;
    }
}

static void list_taps(const Seat *seat, const BoundStage *stage, const Operand *operand,
                      const BoundOperand *bound, SeatOperand *own, gint64 y)
{
    const Taps *taps = operand->node->ref;
    const Plane *plane = operand->plane;
    const gint64 size = operand->node->kind == KIND_F32 ? 4 : 8;
    TapList *list = &own->taps;
    *list = (TapList){0, list->rows, bound->table, size};
    if (bound->spans) {
        list->weights += y * bound->most_taps * size;
        for (gint64 row = own->rows[0]; row <= own->rows[1]; row++)
            list->rows[list->count++] = ring_row(seat, plane, row);
    } else if (taps->resampling) {
        picker_run(&bound->picker, ring_row(seat, plane, y), own->buffer);
        list->weight_stride *= stage->width;
        for (; list->count < bound->most_taps; list->count++)
            list->rows[list->count] = own->buffer + list->count * stage->width * operand->stride;
    }
    const Node *const *weight = taps->weights;
    for (gint dy = 0; dy < taps->size[AXIS_Y]; dy++) {
        const gint64 row = border_index(MAP_REFLECT, y + dy - taps->size[AXIS_Y] / 2,
                                        plane_memory(seat->stream, plane)->rows);
        const guint8 *centre = ring_row(seat, plane, row);
        for (gint64 dx = -(taps->size[AXIS_X] / 2); dx <= taps->size[AXIS_X] / 2; dx++, weight++)
            if (!node_is(*weight, 0))
                list->rows[list->count++] = centre + dx * plane->pixel_bytes;
    }
}

/* Points an operand at row `y`, and lowers `rows` to those that follow at a steady stride. */
static void aim(Seat *seat, const Stage *stage, guint index, gint64 y, gint64 *rows)
{
    const Operand *operand = stage_operand(stage, index);
    const BoundStage *bound = &seat->stream->stages[stage->id];
    const BoundOperand *shared = &bound->operands[index];
    SeatOperand *own = &seat->stages[stage->id].operands[index];
    const Call *call = &seat->stages[stage->id].call;
    guint8 *pointer = shared->table;
    gint64 stride = 0;
    if (operand->route == ROUTE_ROW) {
        stride = (gint64)jitcv_type_size(operand->type);
        pointer += y * stride;
    } else if (operand->route == ROUTE_TAPS) {
        list_taps(seat, bound, operand, shared, own, y);
        pointer = (guint8 *)&own->taps;
    } else if (operand->plane && operand->plane->kind == PLANE_ROWS) {
        pointer = ring_row(seat, operand->plane, own->rows[0]) + shared->start;
    } else if (operand->plane) {
        const PlaneMemory *memory = plane_memory(seat->stream, operand->plane);
        gint64 step = 1;
        if (*rows > 1 && operand->y)
            *rows = MIN(*rows, map_run(operand->y, y, seat->stream->wholes, &step));
        pointer = memory->data + own->rows[0] * memory->stride + shared->start;
        stride = step * memory->stride;
    }
    if (operand->route == ROUTE_PICKED) {
        /* Two rows of luma pick from one of chroma. */
        if (own->picked_row != own->rows[0])
            picker_run(&shared->picker, pointer, own->buffer);
        own->picked_row = own->rows[0];
        pointer = own->buffer;
        *rows = 1;
    }
    call->pointers[index] = pointer;
    call->strides[index] = stride;
}

/* Runs from row `y`, and lowers `rows` to the number that it ran. */
static gboolean run_rows(Seat *seat, const Stage *stage, gint64 y, gint64 *rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    for (guint i = 0; i < stage->operands->len; i++)
        find_rows(seat, stage_operand(stage, i), &bound->operands[i], y,
                  seat->stages[stage->id].operands[i].rows);
    if (stage->pulls && !pull_rows(seat, stage))
        return FALSE;
    if (stage->pulls || stage->axes == REDUCE_COLUMNS)
        *rows = 1;
    for (guint i = 0; i < stage->operands->len; i++)
        aim(seat, stage, i, y, rows);
    if (stage->kind == STAGE_HISTOGRAM)
        histogram_count_row(seat, stage);
    else
        run_span(seat, stage, *rows);
    if (stage->axes == REDUCE_COLUMNS)
        totals_store_row(seat, stage, y);
    return TRUE;
}

static void forget_rows(Seat *seat, const Stage *root)
{
    FOR_EACH (const Stage, stage, seat->stream->plan->stages) {
        SeatStage *own = &seat->stages[stage->id];
        if (stage->kind != STAGE_ROWS && stage != root)
            continue;
        for (guint slot = 0; slot < own->ring_rows; slot++)
            own->tags[slot] = -1;
        for (guint i = 0; i < stage->operands->len; i++)
            own->operands[i].picked_row = -1;
    }
}

static void copy_rows(const JitcvStream *stream, const Stage *stage, gint64 y, gint64 end)
{
    const PlaneMemory *from = plane_memory(stream, stage_operand(stage, 0)->plane);
    const PlaneMemory *to = plane_memory(stream, stage_operand(stage, 1)->plane);
    const gboolean dense = from->stride == to->stride && to->stride == (gssize)to->row_bytes;
    for (const gint64 rows = dense ? end - y : 1; y < end; y += rows)
        memcpy(to->data + y * to->stride, from->data + y * from->stride,
               (gsize)rows * to->row_bytes);
}

void seat_run(Seat *seat, const Stage *stage, gint64 y, gint64 end)
{
    if (stage->kind == STAGE_COPY) {
        copy_rows(seat->stream, stage, y, end);
        return;
    }
    if (seat->visit != seat->stream->visit)
        forget_rows(seat, stage);
    seat->visit = seat->stream->visit;
    while (y < end && !seat->failed) {
        gint64 rows = end - y;
        if (run_rows(seat, stage, y, &rows))
            y += rows;
        else
            forget_rows(seat, stage);
    }
}

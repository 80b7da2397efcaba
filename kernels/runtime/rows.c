/* Runs a root stage down its rows, pulling from other stages just the rows that it reads. */
#include "runtime/run.h"

#include <string.h>

static gboolean run_rows(Seat *seat, const Stage *stage, gint64 y, gint64 *rows);

static guint ring_slot(const Ring *ring, gint64 row)
{
    return (guint)((__uint128_t)(ring->reciprocal * (guint32)row) * ring->size >> 64);
}

static guint8 *ring_row(const SeatOperand *own, gint64 row)
{
    return own->ring->slots + ring_slot(own->ring, row) * own->ring->slot_bytes +
           own->memory->ring_offset;
}

static inline void copy_pixel(guint8 *to, const guint8 *from, gsize size)
{
    /* Constant sizes let the usual pixels be one move, where a call would cost more than the copy.
     */
    if (size == 1)
        *to = *from;
    else if (size == 2)
        memcpy(to, from, 2);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, size);
}

static void fill_margins(const Plane *plane, gint64 width, guint8 *row)
{
    const gint64 size = plane->pixel_bytes;
    const gint64 last = width - 1;
    for (gint64 distance = 1; distance <= plane->reach; distance++) {
        const gint64 from = plane->border == MAP_REFLECT && distance < width
                                ? distance
                                : border_index(plane->border, -distance, width);
        copy_pixel(row - distance * size, row + from * size, (gsize)size);
        copy_pixel(row + (last + distance) * size, row + (last - from) * size, (gsize)size);
    }
}

/* Fails if the ring turned out too small. It is then larger, and the caller must start again. */
static gboolean compute_row(Seat *seat, Ring *ring, gint64 row)
{
    const Stage *stage = ring->stage;
    const SeatStage *own = &seat->stages[stage->id];
    gint64 *tag = &ring->tags[ring_slot(ring, row)];
    if (*tag > row) {
        seat->failed = !ring_resize(seat->stream, ring, ring->size + ring->size / 2 + 1);
        return FALSE;
    }
    gint64 one = 1;
    if (!run_rows(seat, stage, row, &one))
        return FALSE;
    for (guint i = stage->operands->len; i-- > 0 && own->operands[i].operand->writes;)
        fill_margins(own->operands[i].operand->plane, own->operands[i].memory->width,
                     own->call.pointers[i]);
    *tag = row;
    return TRUE;
}

static void find_rows(const Seat *seat, SeatOperand *own, gint64 y)
{
    const Operand *operand = own->operand;
    if (operand->route != ROUTE_TAPS) {
        own->rows[0] = own->rows[1] = map_index(operand->y, y, seat->stream->wholes);
    } else if (own->bound->spans) {
        own->rows[0] = own->bound->spans[2 * y];
        own->rows[1] = own->rows[0] + own->bound->spans[2 * y + 1] - 1;
    } else {
        const gint radius = ((const Taps *)operand->node->ref)->size[AXIS_Y] / 2;
        own->rows[0] = MAX(y - radius, 0);
        own->rows[1] = MIN(y + radius, own->memory->rows - 1);
    }
}

/* The first row that it reads and that is not in the ring, or else one past the last. */
static gint64 first_missing(const SeatOperand *own)
{
    gint64 row = own->rows[0];
    if (*own->tag != row)
        return row;
    while (++row <= own->rows[1] && own->ring->tags[ring_slot(own->ring, row)] == row)
        continue;
    return row;
}

/* The deepest stage goes first, and its rows from the top down, so that none is asked to go back.
 */
static gboolean pull_rows(Seat *seat, const SeatOperand *operands, guint n)
{
    for (;;) {
        const SeatOperand *deepest = NULL;
        gint64 wanted = 0;
        for (const SeatOperand *own = operands; own < operands + n; own++) {
            const gint64 row = own->pulls ? first_missing(own) : G_MAXINT64;
            if (row <= own->rows[1] && (!deepest || own->ring > deepest->ring ||
                                        (own->ring == deepest->ring && row < wanted))) {
                deepest = own;
                wanted = row;
            }
        }
        if (!deepest)
            return TRUE;
        for (Ring *ring = deepest->ring; wanted <= deepest->rows[1]; wanted++)
            if (ring->tags[ring_slot(ring, wanted)] != wanted && !compute_row(seat, ring, wanted))
                return FALSE;
    }
}

static void list_taps(const BoundStage *stage, SeatOperand *own, gint64 y)
{
    const Operand *operand = own->operand;
    const BoundOperand *bound = own->bound;
    const Taps *taps = operand->node->ref;
    const gint64 size = operand->node->kind == KIND_F32 ? 4 : 8;
    TapList *list = &own->taps;
    *list = (TapList){0, list->rows, bound->table, size};
    if (bound->spans) {
        list->weights += y * bound->most_taps * size;
        for (gint64 row = own->rows[0]; row <= own->rows[1]; row++)
            list->rows[list->count++] = ring_row(own, row);
    } else if (taps->resampling) {
        picker_run(&bound->picker, ring_row(own, y), own->buffer);
        list->weight_stride *= stage->width;
        for (; list->count < bound->most_taps; list->count++)
            list->rows[list->count] = own->buffer + list->count * stage->width * operand->stride;
    }
    const Node *const *weight = taps->weights;
    for (gint dy = 0; dy < taps->size[AXIS_Y]; dy++) {
        const guint8 *centre = ring_row(
            own, border_index(MAP_REFLECT, y + dy - taps->size[AXIS_Y] / 2, own->memory->rows));
        for (gint64 dx = -(taps->size[AXIS_X] / 2); dx <= taps->size[AXIS_X] / 2; dx++, weight++)
            if (!node_is(*weight, 0))
                list->rows[list->count++] = centre + dx * operand->plane->pixel_bytes;
    }
}

/* What the loop reads in place of the row at `row`. */
static guint8 *redirect(const BoundStage *stage, SeatOperand *own, gint64 y, guint8 *row)
{
    switch (own->operand->route) {
    case ROUTE_TAPS:
        list_taps(stage, own, y);
        return (guint8 *)&own->taps;
    case ROUTE_PICKED:
        /* Two rows of luma pick from one of chroma. */
        if (own->picked_row != own->rows[0])
            picker_run(&own->bound->picker, row, own->buffer);
        own->picked_row = own->rows[0];
        return own->buffer;
    case ROUTE_ROW:
        return own->bound->table + (gsize)y * jitcv_type_size(own->operand->type);
    default:
        return own->bound->table;
    }
}

/* Lowers `rows` to those from `y` on that every operand steps through evenly, and sets the steps.
 */
static void find_strides(const Seat *seat, const Stage *stage, gint64 y, gint64 *rows)
{
    const SeatStage *own = &seat->stages[stage->id];
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = own->operands[i].operand;
        gint64 step = 1;
        if (operand->y || operand->route == ROUTE_PICKED)
            *rows = MIN(*rows, operand->route == ROUTE_PICKED
                                   ? 1
                                   : map_run(operand->y, y, seat->stream->wholes, &step));
        own->call.strides[i] = operand->plane ? step * own->operands[i].memory->stride
                               : operand->route == ROUTE_ROW
                                   ? (gssize)jitcv_type_size(operand->type)
                                   : 0;
    }
}

/* Runs from row `y`, and lowers `rows` to the number that it ran. */
static gboolean run_rows(Seat *seat, const Stage *stage, gint64 y, gint64 *rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    SeatOperand *operands = seat->stages[stage->id].operands;
    guint8 **pointers = seat->stages[stage->id].call.pointers;
    const guint n = stage->operands->len;
    gboolean all_plain = TRUE;
    for (guint i = 0; i < n; i++) {
        SeatOperand *own = &operands[i];
        own->rows[0] = own->rows[1] = y + own->shift;
        if ((guint64)own->rows[0] >= own->limit)
            find_rows(seat, own, y);
        if (own->ring) {
            own->tag = &own->ring->tags[ring_slot(own->ring, own->rows[0])];
            pointers[i] = ring_row(own, own->rows[0]) + own->bound->start;
        } else if (own->memory) {
            pointers[i] =
                own->memory->data + own->rows[0] * own->memory->stride + own->bound->start;
        }
        all_plain &= own->is_plain;
    }
    if (stage->pulls && !pull_rows(seat, operands, n))
        return FALSE;
    for (guint i = 0; !all_plain && i < n; i++)
        pointers[i] =
            operands[i].is_plain ? pointers[i] : redirect(bound, &operands[i], y, pointers[i]);
    if (stage->pulls || stage->axes == REDUCE_COLUMNS)
        *rows = 1;
    if (*rows > 1)
        find_strides(seat, stage, y, rows);
    if (stage->kind == STAGE_HISTOGRAM)
        histogram_count_row(seat, stage);
    else
        run_span(seat, stage, *rows);
    if (stage->axes == REDUCE_COLUMNS)
        totals_store_row(seat, stage, y);
    return TRUE;
}

static void forget_stage(const SeatStage *own)
{
    for (guint slot = 0; slot < own->ring.size; slot++)
        own->ring.tags[slot] = -1;
    for (guint i = 0; i < own->ring.stage->operands->len; i++)
        own->operands[i].picked_row = -1;
}

static void forget_rows(const Seat *seat, const Stage *root)
{
    /* The stages with rings come first. */
    for (const SeatStage *own = seat->stages; own->ring.stage->kind == STAGE_ROWS; own++)
        forget_stage(own);
    forget_stage(&seat->stages[root->id]);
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

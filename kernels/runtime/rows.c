/* Runs a root stage down its rows, pulling from other stages just the rows that it reads. Rows go
 * in bands, so that one call of a loop does several. */
#include "runtime/run.h"

#include <string.h>

static gboolean point_at_band(Seat *seat, const Stage *stage, const HeldRow *band, gint64 n);

static inline void mirror_pixels(guint8 *row, gint64 last, gint64 reach, gint64 step, gint64 size)
{
    for (gint64 distance = 1, from = step; distance <= reach; distance++, from += step) {
        memcpy(row - distance * size, row + from * size, (gsize)size);
        memcpy(row + (last + distance) * size, row + (last - from) * size, (gsize)size);
    }
}

static inline void fill_margins(const Plane *plane, gint64 width, guint8 *row, gint64 size)
{
    if (plane->reach < width) {
        mirror_pixels(row, width - 1, plane->reach, plane->border == MAP_REFLECT, size);
        return;
    }
    for (gint64 distance = 1; distance <= plane->reach; distance++) {
        const gint64 from = border_index(plane->border, -distance, width);
        memcpy(row - distance * size, row + from * size, (gsize)size);
        memcpy(row + (width - 1 + distance) * size, row + (width - 1 - from) * size, (gsize)size);
    }
}

static void fill_band_margins(const SeatOperand *own, const HeldRow *band, gint64 n)
{
    const Plane plane = *own->operand->plane;
    const gint64 width = own->memory->width;
    const gsize offset = own->memory->ring_offset;
    /* Constant sizes let the usual pixels be moves, where a call would cost more than the copy. */
#define FILL(size)                                                                                 \
    for (gint64 i = 0; i < n; i++)                                                                 \
    fill_margins(&plane, width, band[i].slot + offset, size)
    if (plane.pixel_bytes == 1)
        FILL(1);
    else if (plane.pixel_bytes == 2)
        FILL(2);
    else if (plane.pixel_bytes == 3)
        FILL(3);
    else if (plane.pixel_bytes == 4)
        FILL(4);
    else if (plane.pixel_bytes == 6)
        FILL(6);
    else
        FILL(plane.pixel_bytes);
}

static gboolean fill_band(Seat *seat, const Stage *stage, const HeldRow *band, gint64 n)
{
    const SeatOperand *operands = seat->stages[stage->id].operands;
    if (!point_at_band(seat, stage, band, n))
        return FALSE;
    run_span(seat, stage, seat->stream->stages[stage->id].width, n);
    if (seat->stream->cold)
        prefetch_next_band(seat, stage, band, n);
    for (guint i = stage->operands->len; i-- > 0 && operands[i].operand->writes;)
        if (operands[i].operand->plane->reach)
            fill_band_margins(&operands[i], band, n);
    return TRUE;
}

/* Computes the rows that have been claimed, from the top down. */
static gboolean fill_ring(Seat *seat, const Ring *ring)
{
    HeldRow *band = seat->stages[ring->stage->id].band;
    const gint64 most = seat->stream->stages[ring->stage->id].band;
    gint64 n = 0;
    for (gsize back = ring->size; back-- > 0;) {
        HeldRow *held = ring_at(ring, back);
        if (!held->filled)
            band[n++] = *held;
        held->filled = TRUE;
        if (n == most || (n && back == 0)) {
            if (!fill_band(seat, ring->stage, band, n))
                return FALSE;
            n = 0;
        }
    }
    return TRUE;
}

/* Lists the rows of a sum for the row `y`, and returns the lowest. */
static gint64 claim_taps(const SeatOperand *own, gint64 y, TapList *list)
{
    const BoundOperand *bound = own->bound;
    const Taps *taps = own->operand->node->ref;
    const gsize offset = own->memory->ring_offset;
    const gint64 size = own->operand->node->kind == KIND_F32 ? 4 : 8;
    *list = (TapList){0, list->rows, bound->table, size};
    if (bound->spans) {
        const gint64 *span = &bound->spans[2 * y];
        list->weights += y * bound->most_taps * size;
        for (; list->count < span[1]; list->count++)
            list->rows[list->count] = ring_claim(own->ring, span[0] + list->count) + offset;
        return span[0];
    }
    if (taps->resampling)
        list->rows[0] = ring_claim(own->ring, y) + offset;
    const Node *const *weight = taps->weights;
    for (gint dy = 0; dy < taps->size[AXIS_Y]; dy++) {
        const gint64 row = y + dy - taps->size[AXIS_Y] / 2;
        const guint8 *centre =
            ring_claim(own->ring, border_index(MAP_REFLECT, row, own->memory->rows)) + offset;
        for (gint64 dx = -(taps->size[AXIS_X] / 2); dx <= taps->size[AXIS_X] / 2; dx++, weight++)
            if (!node_is(*weight, 0))
                list->rows[list->count++] = centre + dx * own->operand->plane->pixel_bytes;
    }
    return MAX(y - taps->size[AXIS_Y] / 2, 0);
}

/* Points the operands from `first` to `end`, which share a ring, at its rows. Fails if the ring
 * turned out too small. It is then larger, and the caller must start again. */
static gboolean pull_band(Seat *seat, const SeatOperand *const *first,
                          const SeatOperand *const *end, const HeldRow *band, gint64 n)
{
    Ring *ring = (*first)->ring;
    gint64 lowest = G_MAXINT64;
    for (gint64 i = 0; i < n; i++) {
        for (const SeatOperand *const *reader = first; reader < end; reader++) {
            const SeatOperand *own = *reader;
            gint64 row = 0;
            if (own->taps) {
                row = claim_taps(own, band[i].row, &own->taps[i]);
            } else {
                row = source_row(seat, own, band[i].row);
                own->pointers[i] =
                    ring_claim(ring, row) + own->memory->ring_offset + own->bound->start;
            }
            lowest = MIN(lowest, row);
        }
    }
    if (lowest > ring->dropped)
        return fill_ring(seat, ring);
    seat->failed = !ring_resize(seat->stream, ring, ring->size + ring->size / 2 + 1);
    return FALSE;
}

static void point_at_rows(const Seat *seat, const SeatOperand *shared, const HeldRow *band,
                          gint64 n)
{
    /* A copy, since the compiler cannot tell that storing a pointer leaves it alone. */
    const SeatOperand own = *shared;
    const gboolean tabled = !own.memory;
    guint8 *first = tabled ? own.bound->table : own.memory->data;
    const gssize stride = tabled ? own.bound->table_stride : own.memory->stride;
    const gsize offset = own.bound->start + (own.ring ? own.memory->ring_offset : 0);
    for (gint64 i = 0; i < n; i++)
        own.pointers[i] =
            (own.ring ? band[i].slot : first + source_row(seat, &own, band[i].row) * stride) +
            offset;
}

/* Replaces the rows that an operand points at by the samples picked from them. */
static void pick_band(const BoundStage *stage, const SeatOperand *own, gint64 n)
{
    const guint8 *rows[MOST_BAND];
    gsize count = 0;
    for (gint64 i = 0; i < n; i++) {
        TapList *list = own->taps ? &own->taps[i] : NULL;
        const guint8 *row = list ? list->rows[0] : own->pointers[i];
        /* Two rows of luma pick from one of chroma. */
        if (count == 0 || row != rows[count - 1])
            rows[count++] = row;
        guint8 *picked = own->buffer + (count - 1) * own->bound->picked_bytes;
        if (!list) {
            own->pointers[i] = picked;
            continue;
        }
        list->weight_stride *= stage->width;
        for (; list->count < own->bound->most_taps; list->count++)
            list->rows[list->count] = picked + list->count * stage->width * own->operand->stride;
    }
    picker_run(&own->bound->picker, rows, count, own->buffer, own->bound->picked_bytes);
}

static gboolean point_at_band(Seat *seat, const Stage *stage, const HeldRow *band, gint64 n)
{
    const SeatStage *own = &seat->stages[stage->id];
    const SeatOperand *const *end = own->readers;
    for (const SeatOperand *const *first = end; *first; first = end) {
        while (*end && (*end)->ring == (*first)->ring)
            end++;
        if (!pull_band(seat, first, end, band, n))
            return FALSE;
    }
    for (guint i = 0; i < stage->operands->len; i++) {
        const SeatOperand *operand = &own->operands[i];
        if (!operand->pulls)
            point_at_rows(seat, operand, band, n);
        if (operand->bound->n_picked)
            pick_band(&seat->stream->stages[stage->id], operand, n);
    }
    return TRUE;
}

static void forget_rows(const Seat *seat)
{
    /* The stages with rings come first. */
    for (SeatStage *own = seat->stages; own->ring.stage->kind == STAGE_ROWS; own++)
        ring_clear(&own->ring);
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

/* Rows with nothing between them are one long row, or a few where a reduction's lanes would fill.
 * Returns how many of `rows` to take as one. */
static gint64 count_joined(const Seat *seat, const Stage *stage, gint64 rows)
{
    const BoundStage *bound = &seat->stream->stages[stage->id];
    if (!bound->joins_rows || bound->whole < bound->width)
        return 1;
    for (guint i = 0; i < stage->operands->len; i++) {
        const SeatOperand *own = &seat->stages[stage->id].operands[i];
        if (own->memory && own->memory->stride != bound->width * own->operand->stride)
            return 1;
    }
    const gint64 joined =
        bound->width * rows <= bound->longest ? rows : bound->longest / bound->width;
    return joined * bound->width < bound->lanes ? 1 : MAX(joined, 1);
}

void seat_run(Seat *seat, const Stage *stage, gint64 y, gint64 end)
{
    if (stage->kind == STAGE_COPY) {
        copy_rows(seat->stream, stage, y, end);
        return;
    }
    if (seat->visit != seat->stream->visit)
        forget_rows(seat);
    seat->visit = seat->stream->visit;
    const BoundStage *bound = &seat->stream->stages[stage->id];
    HeldRow *band = seat->stages[stage->id].band;
    while (y < end && !seat->failed) {
        const gint64 joined = count_joined(seat, stage, end - y);
        gint64 n = 0;
        for (; n < bound->band && y + (n + 1) * joined <= end; n++)
            band[n].row = y + n * joined;
        if (!point_at_band(seat, stage, band, n)) {
            forget_rows(seat);
            continue;
        }
        if (stage->kind == STAGE_HISTOGRAM)
            histogram_count(seat, stage, joined * bound->width, n);
        else
            run_span(seat, stage, joined * bound->width, n);
        if (stage->pulls && seat->stream->cold)
            prefetch_next_band(seat, stage, band, n);
        if (stage->axes == REDUCE_COLUMNS)
            totals_store_row(seat, stage, y);
        y += n * joined;
    }
}

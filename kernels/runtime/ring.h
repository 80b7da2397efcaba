/* Rolling rows. A ring holds the highest rows that have been claimed, which need not be adjacent,
 * since a resize skips those that it does not read. */
#pragma once

#include "plan/plan.h"

typedef struct {
    gint64 row;
    guint8 *slot;
    gboolean filled;
} HeldRow;

typedef struct {
    HeldRow *held; /* in order of row, around a circle of `mask` + 1 places */
    gsize mask;
    gsize last;
    gsize size;
    gsize slot_bytes;
    gint64 dropped; /* the highest row that has made way for another */
    const Stage *stage;
} Ring;

/* Gives the ring new, empty slots. */
gboolean ring_resize(JitcvStream *stream, Ring *ring, gsize size);
void ring_clear(Ring *ring);

/* The row that is `back` places before the highest. */
static inline HeldRow *ring_at(const Ring *ring, gsize back)
{
    return &ring->held[(ring->last - back) & ring->mask];
}

guint8 *ring_find_or_insert(Ring *ring, gint64 row);

/* The slot of a row. One that the ring lacks takes that of the lowest, and is not yet filled. */
static inline guint8 *ring_claim(Ring *ring, gint64 row)
{
    const gint64 back = ring_at(ring, 0)->row - row;
    if (back < 0) {
        const HeldRow lowest = *ring_at(ring, ring->size - 1);
        ring->dropped = lowest.row;
        ring->last++;
        *ring_at(ring, 0) = (HeldRow){row, lowest.slot, FALSE};
        return lowest.slot;
    }
    const HeldRow *likely = ring_at(ring, (gsize)back);
    return (gsize)back < ring->size && likely->row == row ? likely->slot
                                                          : ring_find_or_insert(ring, row);
}

#include "runtime/run.h"

void ring_clear(Ring *ring)
{
    for (gsize back = 0; back < ring->size; back++)
        *ring_at(ring, back) = (HeldRow){-1, ring_at(ring, back)->slot, TRUE};
    ring->dropped = -1;
}

gboolean ring_resize(JitcvStream *stream, Ring *ring, gsize size)
{
    ring->mask = ((gsize)1 << g_bit_storage(size)) - 1;
    ring->held = stream_allocate(stream, ring->mask + 1, sizeof(HeldRow));
    guint8 *slots = stream_allocate(stream, size, ring->slot_bytes);
    ring->size = ring->held && slots ? size : 0;
    for (gsize back = 0; back < ring->size; back++)
        ring_at(ring, back)->slot = slots + (size - 1 - back) * ring->slot_bytes;
    ring_clear(ring);
    return ring->size != 0;
}

guint8 *ring_find_or_insert(Ring *ring, gint64 row)
{
    gsize back = 0;
    while (back < ring->size && ring_at(ring, back)->row > row)
        back++;
    if (back < ring->size && ring_at(ring, back)->row == row)
        return ring_at(ring, back)->slot;
    const HeldRow lowest = *ring_at(ring, ring->size - 1);
    ring->dropped = lowest.row;
    /* With no room below the rows that it holds, the row counts as dropped at once. */
    if (back == ring->size)
        return lowest.slot;
    for (gsize place = ring->size - 1; place > back; place--)
        *ring_at(ring, place) = *ring_at(ring, place - 1);
    *ring_at(ring, back) = (HeldRow){row, lowest.slot, FALSE};
    return lowest.slot;
}

/* State and scratch, whose sizes users choose: running out is an error, not an abort. */
#include "runtime/run.h"

#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (G_GUINT64_CONSTANT(4) << 30)

void *stream_allocate(JitcvStream *stream, gsize count, gsize size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stream->memory_lock);
    gsize bytes = 0;
    if (!g_size_checked_mul(&bytes, count, size) || bytes > MOST_BYTES - stream->memory_bytes)
        stream->over_limit = TRUE;
    if (stream->over_limit || stream->out_of_memory)
        return NULL;
    guint8 *block = g_try_malloc0(bytes + LINE_BYTES);
    stream->out_of_memory = block == NULL;
    if (!block)
        return NULL;
    stream->memory_bytes += bytes;
    g_ptr_array_add(stream->memory, block);
    return block + (LINE_BYTES - (gsize)block % LINE_BYTES) % LINE_BYTES;
}

gboolean stream_check_memory(const JitcvStream *stream, GError **error)
{
    if (stream->over_limit)
        g_set_error_literal(
            error, JITCV_ERROR, JITCV_ERROR_LIMIT,
            "a chain's state and scratch are limited to 4 GiB, and this size needs more");
    else if (stream->out_of_memory)
        g_set_error_literal(
            error, JITCV_ERROR, JITCV_ERROR_MEMORY,
            "there is not enough memory for the chain's state and scratch at this size");
    return !stream->over_limit && !stream->out_of_memory;
}

void stream_release(JitcvStream *stream)
{
    for (guint i = 0; stream->stages && i < stream->plan->stages->len; i++) {
        const Stage *stage = stream->plan->stages->pdata[i];
        for (guint k = 0; stream->stages[i].operands && k < stage->operands->len; k++)
            g_clear_pointer(&stream->stages[i].operands[k].numbers, g_ptr_array_unref);
    }
    g_hash_table_remove_all(stream->tables);
    g_ptr_array_set_size(stream->memory, 0);
    memset(stream->seats, 0, sizeof stream->seats);
    stream->stages = NULL;
    stream->memory_bytes = 0;
    stream->bound = stream->over_limit = stream->out_of_memory = FALSE;
}

static void find_steps(const JitcvStream *stream, SeatOperand *own)
{
    const Map *y = own->operand->y;
    own->step = 1;
    own->limit = y ? 0 : G_MAXUINT64;
    if (!y || y->next)
        return;
    if (y->kind == MAP_UP) {
        own->up = y->a;
        own->limit = G_MAXUINT64;
    } else if (y->kind == MAP_DOWN || map_is_shift(y)) {
        own->step <<= y->kind == MAP_DOWN ? y->a : 0;
        own->shift = y->kind == MAP_DOWN ? y->b : y->a;
        own->limit = (guint64)value_of(stream->wholes, y->node);
    }
}

static void equip_taps(JitcvStream *stream, const BoundStage *bound, SeatOperand *own)
{
    const gint64 most = own->bound->most_taps;
    const guint8 **rows = stream_allocate(stream, (gsize)most, (gsize)bound->band * sizeof *rows);
    own->taps = stream_allocate(stream, (gsize)bound->band, sizeof(TapList));
    for (gint64 i = 0; rows && own->taps && i < bound->band; i++) {
        own->taps[i].rows = rows + i * most;
        own->pointers[i] = (guint8 *)&own->taps[i];
    }
}

static void equip_operand(const Seat *seat, const Stage *stage, guint index)
{
    JitcvStream *stream = seat->stream;
    const BoundStage *bound = &stream->stages[stage->id];
    const Operand *operand = stage_operand(stage, index);
    const Plane *plane = operand->plane;
    SeatOperand *own = &seat->stages[stage->id].operands[index];
    *own = (SeatOperand){operand,
                         &bound->operands[index],
                         plane ? plane_memory(stream, plane) : NULL,
                         plane && plane->producer ? &seat->stages[plane->producer->id].ring : NULL,
                         operand_pulls(operand),
                         .pointers = call_pointer(&seat->stages[stage->id].call, index, 0)};
    find_steps(stream, own);
    const gsize margin = margin_bytes(bound, operand->stride);
    const gsize bytes = operand_is_tight(operand) ? (gsize)(bound->lanes + 4) * operand->stride
                                                  : (gsize)bound->band * own->bound->picked_bytes;
    guint8 *buffer = bytes ? stream_allocate(stream, 1, margin + bytes) : NULL;
    own->buffer = buffer ? buffer + margin : NULL;
    if (operand->route == ROUTE_TAPS)
        equip_taps(stream, bound, own);
}

/* The deepest stage goes first, so that no ring is asked to go back. */
static int compare_readers(const void *first, const void *second)
{
    const SeatOperand *a = *(const SeatOperand *const *)first;
    const SeatOperand *b = *(const SeatOperand *const *)second;
    return a->ring != b->ring     ? (a->ring < b->ring) - (a->ring > b->ring)
           : a->shift != b->shift ? (a->shift > b->shift) - (a->shift < b->shift)
                                  : (a > b) - (a < b);
}

static void equip_stage(Seat *seat, const Stage *stage)
{
    JitcvStream *stream = seat->stream;
    const BoundStage *bound = &stream->stages[stage->id];
    SeatStage *own = &seat->stages[stage->id];
    const guint n = stage->kind == STAGE_COPY ? 0 : stage->operands->len;
    own->call = (Call){stream_allocate(stream, n, sizeof(guint8 *[MOST_BAND])), bound->slots,
                       stream_allocate(stream, stage_count_totals(stage), sizeof(Total)),
                       .library = call_c_library};
    own->saved = stream_allocate(stream, n, sizeof(guint8 *));
    own->operands = stream_allocate(stream, n, sizeof(SeatOperand));
    own->readers = stream_allocate(stream, n + 1, sizeof(SeatOperand *));
    own->leaders = stream_allocate(stream, n + 1, sizeof(SeatOperand *));
    own->band = stream_allocate(stream, (gsize)bound->band, sizeof(HeldRow));
    if (!stream_check_memory(stream, NULL))
        return;
    gsize n_readers = 0;
    for (guint i = 0; i < n; i++) {
        equip_operand(seat, stage, i);
        if (own->operands[i].pulls)
            own->readers[n_readers++] = &own->operands[i];
        note_leader(own->leaders, &own->operands[i]);
    }
    qsort(own->readers, n_readers, sizeof(SeatOperand *), compare_readers);
    own->ring = (Ring){.slot_bytes = bound->slot_bytes, .stage = stage};
    if (stage->kind == STAGE_ROWS)
        ring_resize(stream, &own->ring, bound->ring_rows);
    if (stage->kind == STAGE_HISTOGRAM)
        own->counts = stream_allocate(stream, stage->sinks->len, sizeof(guint64 *));
    for (guint i = 0; own->counts && i < stage->sinks->len; i++)
        own->counts[i] =
            stream_allocate(stream, stage_sink(stage, i)->source->n_bins + 1, sizeof(guint64));
    if (!bound->loop)
        own->registers =
            stream_allocate(stream, stage->instructions->len, INTERPRETER_LANES * sizeof(Real));
}

Seat *stream_seat(JitcvStream *stream, guint index)
{
    if (stream->seats[index])
        return stream->seats[index];
    Seat *seat = stream_allocate(stream, 1, sizeof *seat);
    SeatStage *stages = stream_allocate(stream, stream->plan->stages->len, sizeof *stages);
    if (!seat || !stages)
        return NULL;
    *seat = (Seat){stream, stages};
    FOR_EACH (const Stage, stage, stream->plan->stages)
        equip_stage(seat, stage);
    return stream->seats[index] = stream_check_memory(stream, NULL) ? seat : NULL;
}

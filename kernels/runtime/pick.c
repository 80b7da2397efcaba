#include "runtime/pick.h"

#include <string.h>

#if defined(__x86_64__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    PICK_NOTHING = 0x80, /* which both pshufb and tbl turn into zero */
    MOST_TOGETHER = 4
};

/* Covers a block's `n` samples from the left, and returns how many windows that takes. */
static gsize cover_block(const gsize *offsets, gsize n, guint size, gsize row_bytes,
                         PickWindow *windows)
{
    gsize count = 0;
    for (guint left = (1U << n) - 1; left; count++) {
        gsize lowest = G_MAXSIZE;
        for (gsize i = 0; i < n; i++)
            lowest = left >> i & 1 ? MIN(lowest, offsets[i]) : lowest;
        PickWindow *window = &windows[count];
        window->from = MIN(lowest, MAX(row_bytes, PICK_BYTES) - PICK_BYTES);
        memset(window->order, PICK_NOTHING, PICK_BYTES);
        for (gsize i = 0; i < n; i++) {
            if (!(left >> i & 1) || offsets[i] + size > lowest + PICK_BYTES)
                continue;
            left &= ~(1U << i);
            for (guint part = 0; part < size; part++)
                window->order[i * size + part] = (guint8)(offsets[i] - window->from + part);
        }
    }
    return count;
}

void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes)
{
    const gsize samples = PICK_BYTES / size;
    *picker = (Picker){picker->windows, (n + samples - 1) / samples, 1, row_bytes};
    for (gsize block = 0; block < picker->n_blocks;) {
        PickWindow *windows = &picker->windows[block * picker->per_block];
        const gsize count = cover_block(
            offsets + block * samples, MIN(samples, n - block * samples), size, row_bytes, windows);
        for (gsize spare = count; spare < picker->per_block; spare++) {
            windows[spare].from = windows[0].from;
            memset(windows[spare].order, PICK_NOTHING, PICK_BYTES);
        }
        /* All blocks have as many, so one that needs more starts the list again. */
        block = count > picker->per_block ? 0 : block + 1;
        picker->per_block = MAX(picker->per_block, count);
    }
}

typedef guint8 Block __attribute__((vector_size(PICK_BYTES), aligned(1), may_alias));

#if defined(__x86_64__)
#define CAN_SHUFFLE __builtin_cpu_supports("ssse3")
#define SHUFFLES __attribute__((target("ssse3")))
#define SHUFFLE(bytes, order) ((Block)_mm_shuffle_epi8((__m128i)(bytes), (__m128i)(order)))
#elif defined(__aarch64__)
#define CAN_SHUFFLE TRUE
#define SHUFFLES
#define SHUFFLE(bytes, order) ((Block)vqtbl1q_u8((uint8x16_t)(bytes), (uint8x16_t)(order)))
#else
#define CAN_SHUFFLE FALSE
#define SHUFFLES
#define SHUFFLE(bytes, order) ((bytes) & (order))
#endif

/* Rows go together, since loading a window takes as long as using it. */
SHUFFLES G_ALWAYS_INLINE static inline void shuffle_together(Picker picker,
                                                             const guint8 *const *rows,
                                                             gsize n_rows, guint8 *picked,
                                                             gsize stride)
{
    const guint8 *own[MOST_TOGETHER];
    memcpy(own, rows, n_rows * sizeof *rows);
    const PickWindow *window = picker.windows;
    for (const guint8 *end = picked + picker.n_blocks * PICK_BYTES; picked < end;
         picked += PICK_BYTES) {
        Block blocks[MOST_TOGETHER] = {{0}};
        for (gsize k = 0; k < picker.per_block; k++, window++) {
#pragma GCC unroll 4
            for (gsize i = 0; i < n_rows; i++)
                blocks[i] |=
                    SHUFFLE(*(const Block *)(own[i] + window->from), *(const Block *)window->order);
        }
#pragma GCC unroll 4
        for (gsize i = 0; i < n_rows; i++)
            *(Block *)(picked + i * stride) = blocks[i];
    }
}

SHUFFLES static void shuffle_rows(Picker picker, const guint8 *const *rows, gsize n_rows,
                                  guint8 *picked, gsize stride)
{
    const Picker single = {picker.windows, picker.n_blocks, 1, picker.row_bytes};
    gsize i = 0;
    for (; i + MOST_TOGETHER <= n_rows; i += MOST_TOGETHER) {
        if (picker.per_block == 1)
            shuffle_together(single, rows + i, MOST_TOGETHER, picked + i * stride, stride);
        else
            shuffle_together(picker, rows + i, MOST_TOGETHER, picked + i * stride, stride);
    }
    for (; i + 2 <= n_rows; i += 2)
        shuffle_together(picker, rows + i, 2, picked + i * stride, stride);
    if (i < n_rows)
        shuffle_together(picker, rows + i, 1, picked + i * stride, stride);
}

static void copy_bytes(const Picker *picker, const guint8 *row, guint8 *picked)
{
    for (gsize i = 0; i < picker->n_blocks * picker->per_block; i++) {
        const PickWindow *window = &picker->windows[i];
        for (guint byte = 0; byte < PICK_BYTES; byte++)
            if (window->order[byte] != PICK_NOTHING)
                picked[i / picker->per_block * PICK_BYTES + byte] =
                    row[window->from + window->order[byte]];
    }
}

void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride)
{
    if (picker->row_bytes >= PICK_BYTES && CAN_SHUFFLE)
        shuffle_rows(*picker, rows, n_rows, picked, stride);
    else
        for (gsize i = 0; i < n_rows; i++)
            copy_bytes(picker, rows[i], picked + i * stride);
}

#include "runtime/pick.h"

#include <string.h>

#if defined(__x86_64__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    MOST_TOGETHER = 4
};

void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes)
{
    picker->n_runs = 0;
    picker->row_bytes = row_bytes;
    for (gsize first = 0, end = 0; first < n; first = end) {
        gsize lo = offsets[first];
        gsize hi = lo;
        for (; end < n && (end - first + 1) * size <= PICK_BYTES; end++) {
            if (MAX(hi, offsets[end]) - MIN(lo, offsets[end]) + size > PICK_BYTES)
                break;
            lo = MIN(lo, offsets[end]);
            hi = MAX(hi, offsets[end]);
        }
        /* A store that starts off a word boundary can take five times as long. */
        const gsize spare = end * size % 4 / size;
        end -= end < n && spare < end - first ? spare : 0;
        PickRun *run = &picker->runs[picker->n_runs++];
        *run =
            (PickRun){.from = MIN(lo, MAX(row_bytes, PICK_BYTES) - PICK_BYTES), .to = first * size};
        for (gsize sample = first, byte = 0; sample < end; sample++)
            for (guint part = 0; part < size; part++)
                run->order[byte++] = (guint8)(offsets[sample] - run->from + part);
    }
}

#if defined(__x86_64__)
#define CAN_SHUFFLE __builtin_cpu_supports("ssse3")
#define SHUFFLES __attribute__((target("ssse3")))
#define SHUFFLE(to, from, order)                                                                   \
    _mm_storeu_si128((void *)(to), _mm_shuffle_epi8(_mm_loadu_si128((const void *)(from)),         \
                                                    _mm_loadu_si128((const void *)(order))))
#elif defined(__aarch64__)
#define CAN_SHUFFLE TRUE
#define SHUFFLES
#define SHUFFLE(to, from, order) vst1q_u8(to, vqtbl1q_u8(vld1q_u8(from), vld1q_u8(order)))
#else
#define CAN_SHUFFLE FALSE
#define SHUFFLES
#define SHUFFLE(to, from, order)
#endif

/* Rows go together, since loading a run takes as long as using it. */
SHUFFLES static inline void shuffle_together(const Picker *picker, const guint8 *const *rows,
                                             gsize n_rows, guint8 *picked, gsize stride)
{
    const guint8 *own[MOST_TOGETHER];
    memcpy(own, rows, n_rows * sizeof *rows);
    const PickRun *end = picker->runs + picker->n_runs;
#pragma GCC unroll 2
    for (const PickRun *next = picker->runs; next < end; next++) {
        const PickRun run = *next;
#pragma GCC unroll 4
        for (gsize i = 0; i < n_rows; i++)
            SHUFFLE(picked + i * stride + run.to, own[i] + run.from, run.order);
    }
}

SHUFFLES static void shuffle_rows(const Picker *picker, const guint8 *const *rows, gsize n_rows,
                                  guint8 *picked, gsize stride)
{
    gsize i = 0;
    for (; i + MOST_TOGETHER <= n_rows; i += MOST_TOGETHER)
        shuffle_together(picker, rows + i, MOST_TOGETHER, picked + i * stride, stride);
    for (; i + 2 <= n_rows; i += 2)
        shuffle_together(picker, rows + i, 2, picked + i * stride, stride);
    if (i < n_rows)
        shuffle_together(picker, rows + i, 1, picked + i * stride, stride);
}

void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride)
{
    if (picker->row_bytes >= PICK_BYTES && CAN_SHUFFLE) {
        shuffle_rows(picker, rows, n_rows, picked, stride);
        return;
    }
    for (gsize i = 0; i < n_rows; i++)
        for (const PickRun *run = picker->runs; run < picker->runs + picker->n_runs; run++)
            for (guint byte = 0; byte < PICK_BYTES; byte++)
                picked[i * stride + run->to + byte] = rows[i][run->from + run->order[byte]];
}

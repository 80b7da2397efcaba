#include "runtime/pick.h"

#if defined(__x86_64__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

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

SHUFFLES static void shuffle_runs(const PickRun *run, const PickRun *end, const guint8 *row,
                                  guint8 *picked)
{
#pragma GCC unroll 4
    for (; run < end; run++)
        SHUFFLE(picked + run->to, row + run->from, run->order);
}

void picker_run(const Picker *picker, const guint8 *row, guint8 *picked)
{
    const PickRun *end = picker->runs + picker->n_runs;
    if (picker->row_bytes >= PICK_BYTES && CAN_SHUFFLE) {
        shuffle_runs(picker->runs, end, row, picked);
        return;
    }
    for (const PickRun *run = picker->runs; run < end; run++)
        for (guint byte = 0; byte < PICK_BYTES; byte++)
            picked[run->to + byte] = row[run->from + run->order[byte]];
}

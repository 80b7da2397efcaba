#include "runtime/pick.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    PICK_NOTHING = 0x80 /* for which pshufb gives zero, and tbx nothing */
};

static guint8 *open_window(const Picker *picker, gsize window, gsize start)
{
    picker->starts[window] = start;
    return memset(picker->orders + window * picker->block_bytes, PICK_NOTHING, picker->block_bytes);
}

/* Covers a block's `n` samples from the left, and returns how many windows that takes. */
static gsize cover_block(const Picker *picker, gsize first, const gsize *offsets, gsize n,
                         guint size)
{
    const gsize bytes = picker->block_bytes;
    gsize count = 0;
    for (guint64 left = G_MAXUINT64 >> (64 - n); left; count++) {
        gsize lowest = G_MAXSIZE;
        for (gsize i = 0; i < n; i++)
            lowest = left >> i & 1 ? MIN(lowest, offsets[i]) : lowest;
        const gsize start = MIN(lowest, MAX(picker->row_bytes, bytes) - bytes);
        guint8 *order = open_window(picker, first + count, start);
        for (gsize i = 0; i < n; i++) {
            if (!(left >> i & 1) || offsets[i] + size > lowest + bytes)
                continue;
            left &= ~(G_GUINT64_CONSTANT(1) << i);
            for (guint part = 0; part < size; part++)
                order[i * size + part] = (guint8)(offsets[i] - start + part);
        }
    }
    return count;
}

void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes,
                    gsize most_bytes)
{
    /* Permuting words is slower than shuffling, so it pays only if a window holds many samples. */
    const gboolean suits = most_bytes != WORD_PICK_BYTES || (size >= 4 && n * size >= row_bytes);
    const gsize bytes = suits && row_bytes >= most_bytes ? most_bytes : PICK_BYTES;
    const gsize samples = bytes / size;
    *picker =
        (Picker){picker->orders, picker->starts, bytes, (n + samples - 1) / samples, 1, row_bytes};
    for (gsize block = 0; block < picker->n_blocks;) {
        const gsize first = block * picker->per_block;
        const gsize count = cover_block(picker, first, offsets + block * samples,
                                        MIN(samples, n - block * samples), size);
        for (gsize spare = count; spare < picker->per_block; spare++)
            open_window(picker, first + spare, picker->starts[first]);
        /* All blocks have as many, so one that needs more starts the list again. */
        block = count > picker->per_block ? 0 : block + 1;
        picker->per_block = MAX(picker->per_block, count);
    }
}

/* Runs `together` rows at a time, since loading a window takes as long as using it. */
#define SHUFFLE_ROWS(Block, merge, together, n_windows)                                            \
    for (; n_rows >= (together);                                                                   \
         n_rows -= (together), rows += (together), picked += stride * (together)) {                \
        const guint8 *own[together];                                                               \
        memcpy(own, rows, sizeof own);                                                             \
        for (gsize block = 0, window = 0; block < picker.n_blocks; block++) {                      \
            Block blocks[together] = {{0}};                                                        \
            for (gsize k = 0; k < (n_windows); k++, window++) {                                    \
                _Pragma("GCC unroll 4") for (gsize i = 0; i < (together); i++) blocks[i] =         \
                    merge(blocks[i], *(const Block *)(own[i] + picker.starts[window]),             \
                          ((const Block *)picker.orders)[window]);                                 \
            }                                                                                      \
            _Pragma("GCC unroll 4") for (gsize i = 0; i < (together);                              \
                                         i++)((Block *)(picked + i * stride))[block] = blocks[i];  \
        }                                                                                          \
    }

#define DEFINE_SHUFFLER(name, bytes, merge, cpu)                                                   \
    __attribute__((cpu)) static void name(Picker picker, const guint8 *const *rows, gsize n_rows,  \
                                          guint8 *picked, gsize stride)                            \
    {                                                                                              \
        typedef guint8 Block __attribute__((vector_size(bytes), aligned(1), may_alias));           \
        if (picker.per_block == 1)                                                                 \
            SHUFFLE_ROWS(Block, merge, 4, 1)                                                       \
        SHUFFLE_ROWS(Block, merge, 4, picker.per_block)                                            \
        SHUFFLE_ROWS(Block, merge, 2, picker.per_block)                                            \
        SHUFFLE_ROWS(Block, merge, 1, picker.per_block)                                            \
    }

#if defined(__x86_64__)
#define MERGE(block, bytes, order)                                                                 \
    ((block) | (Block)_mm_shuffle_epi8((__m128i)(bytes), (__m128i)(order)))
#define MERGE_WORDS(block, bytes, order)                                                           \
    (Block) _mm256_blendv_ps(                                                                      \
        _mm256_permutevar8x32_ps((__m256)(bytes), _mm256_srli_epi32((__m256i)(order), 2)),         \
        (__m256)(block), (__m256)(order))
#define MERGE_WIDE(block, bytes, order)                                                            \
    (Block) _mm512_mask_permutexvar_epi8((__m512i)(block), _mm512_movepi8_mask(~(__m512i)(order)), \
                                         (__m512i)(order), (__m512i)(bytes))
DEFINE_SHUFFLER(shuffle_rows, PICK_BYTES, MERGE, target("ssse3"))
DEFINE_SHUFFLER(permute_words, WORD_PICK_BYTES, MERGE_WORDS, target("avx2"))
DEFINE_SHUFFLER(permute_rows, WIDE_PICK_BYTES, MERGE_WIDE, target("avx512bw,avx512vbmi"))
#elif defined(__aarch64__)
#define MERGE(block, bytes, order)                                                                 \
    (Block) vqtbx1q_u8((uint8x16_t)(block), (uint8x16_t)(bytes), (uint8x16_t)(order))
DEFINE_SHUFFLER(shuffle_rows, PICK_BYTES, MERGE, target("+simd"))
#endif

static void copy_bytes(Picker picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                       gsize stride)
{
    for (gsize y = 0; y < n_rows; y++, picked += stride) {
        for (gsize i = 0; i < picker.n_blocks * picker.per_block; i++) {
            const guint8 *order = picker.orders + i * PICK_BYTES;
            for (guint byte = 0; byte < PICK_BYTES; byte++)
                if (order[byte] != PICK_NOTHING)
                    picked[i / picker.per_block * PICK_BYTES + byte] =
                        rows[y][picker.starts[i] + order[byte]];
        }
    }
}

void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride)
{
    void (*run)(Picker, const guint8 *const *, gsize, guint8 *, gsize) = copy_bytes;
#if defined(__x86_64__)
    if (picker->row_bytes >= PICK_BYTES && __builtin_cpu_supports("ssse3"))
        run = picker->block_bytes == WIDE_PICK_BYTES   ? permute_rows
              : picker->block_bytes == WORD_PICK_BYTES ? permute_words
                                                       : shuffle_rows;
#elif defined(__aarch64__)
    if (picker->row_bytes >= PICK_BYTES)
        run = shuffle_rows;
#endif
    run(*picker, rows, n_rows, picked, stride);
}

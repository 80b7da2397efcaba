/* Copies chosen samples of a row into a dense one. Sizes decide which, so it is data, not code:
 * each block of the result is put together from windows on the row, with a byte shuffle each. */
#pragma once

#include <glib.h>

enum {
    PICK_BYTES = 16,
    WORD_PICK_BYTES = 32, /* AVX2 permutes this many, but only in fours */
    WIDE_PICK_BYTES = 64  /* with AVX-512 VBMI */
};

/* The arrays have room for a window for each sample, and for WIDE_PICK_BYTES more. */
typedef struct {
    guint8 *orders; /* a block for each window, whose top bits mark what other windows give */
    gsize *starts;
    gsize block_bytes;
    gsize n_blocks;
    gsize per_block;
    gsize row_bytes;
} Picker;

/* Sample i is `size` bytes at offsets[i], in a row of which `row_bytes` can be read. `most_bytes`
 * is the largest block that the CPU can permute. */
void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes,
                    gsize most_bytes);

/* Each row's samples go `stride` after the last one's. Only whole blocks are written. */
void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride);

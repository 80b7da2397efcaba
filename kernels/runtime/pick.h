/* Copies chosen samples of a row into a dense one. Sizes decide which, so it is data, not code:
 * each block of the result is put together from windows on the row, with a byte shuffle each. */
#pragma once

#include <glib.h>

enum {
    PICK_BYTES = 16
};

typedef struct {
    guint8 order[PICK_BYTES]; /* PICK_NOTHING for a byte that another window gives */
    gsize from;
} PickWindow;

typedef struct {
    PickWindow *windows; /* with room for one for each sample, and PICK_BYTES more */
    gsize n_blocks;
    gsize per_block;
    gsize row_bytes;
} Picker;

/* Sample i is `size` bytes at offsets[i], in a row of which `row_bytes` can be read. */
void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes);

/* Each row's samples go `stride` after the last one's. Only whole blocks are written. */
void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride);

/* Copies chosen samples of a row into a dense one. Sizes decide which, so it is data, not code:
 * runs of samples that lie within 16 bytes of each other take one byte shuffle each. */
#pragma once

#include <glib.h>

enum {
    PICK_BYTES = 16
};

typedef struct {
    guint8 order[PICK_BYTES];
    gsize from;
    gsize to;
} PickRun;

typedef struct {
    PickRun *runs; /* with room for one for each sample */
    gsize n_runs;
    gsize row_bytes;
} Picker;

/* Sample i is `size` bytes at offsets[i], in a row of which `row_bytes` can be read. */
void picker_prepare(Picker *picker, const gsize *offsets, gsize n, guint size, gsize row_bytes);

/* Each row's samples go `stride` after the last one's. May write PICK_BYTES past them. */
void picker_run(const Picker *picker, const guint8 *const *rows, gsize n_rows, guint8 *picked,
                gsize stride);

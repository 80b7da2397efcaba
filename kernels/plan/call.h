/* What a stage's loop receives, whether it is machine code or interpreted. */
#pragma once

#include <glib.h>

/* A uniform in every form that a loop may want. */
typedef struct {
    guint64 whole[2]; /* two's complement, low half first */
    double f64;
    float f32;
} Slot;

typedef struct {
    gint64 count;
    const guint8 **rows;
    const guint8 *weights; /* f32 or f64, as the sum is */
    gint64 weight_stride; /* from tap to tap; each column has a weight in a horizontal resampling */
} TapList;

typedef union {
    gint64 whole;
    double fraction;
} Total;

/* The most rows that one call covers. */
enum {
    MOST_BAND = 32
};

/* The loop covers groups `begin` to `end` of `rows` rows. It has no scalar tail: its last vector
 * ends at `end`, so it may read a vector's groups before `end`. It writes those before `begin` back
 * unchanged if its stage is unrepeatable, and otherwise computes them. */
typedef struct {
    guint8 **pointers; /* MOST_BAND for each operand, of which the first `rows` are in use */
    const Slot *slots;
    Total *totals; /* by sink and lane, to be combined with */
    gint64 begin;
    gint64 end;
    gint64 rows;
    gint64 streaming; /* stores should bypass the cache; the groups are whole, aligned vectors */
    /* Sets a[i] to the C library's Op of a[i] and b[i]. A loop links to no symbol. */
    void (*library)(gint op, double *a, const double *b, gint n);
} Call;

typedef void (*Loop)(const Call *call);

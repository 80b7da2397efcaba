/* The three kinds of memory that running a program takes are kept apart: the Program is immutable
 * and shared, the stream holds one sequence's tables and state, and a Seat is one thread's scratch.
 */
#pragma once

#include "graph/coordinates.h"
#include "runtime/pick.h"
#include "runtime/pool.h"
#include "runtime/program.h"
#include "runtime/ring.h"

enum {
    LINE_BYTES = 64 /* of the cache */
};

typedef struct {
    guint8 *data; /* NULL for rolling rows, which each seat has its own of */
    gssize stride;
    gsize row_bytes;
    gint64 width;
    gint64 rows;
    gsize ring_offset; /* of the first pixel, within a slot of the producer's ring */
    gboolean cold;     /* a frame that is unlikely to be in the cache */
} PlaneMemory;

typedef struct {
    gsize start;         /* of the first group in a row */
    guint8 *table;       /* positions, weights or entries */
    gssize table_stride; /* from row to row */
    gint64 *rows;        /* that each row reads, where a resize makes that slow to work out */
    Picker picker;
    gsize picked_bytes; /* from one row's samples to the next's */
    gsize *offsets;     /* from which the picker is prepared */
    gsize n_picked;
    gint64 most_taps;
    gint64 *spans;      /* the first source row and the count, for each row of a resampling */
    GPtrArray *numbers; /* the uniforms that a table is filled from */
    Real *known;        /* their values when it last was, then its entries; or a formula's values */
    struct TableStep *steps;
} BoundOperand;

typedef struct {
    Loop loop; /* NULL if it is interpreted */
    gint64 lanes;
    gint64 width; /* in groups */
    gint64 whole; /* the groups that lie wholly in every operand's row */
    gint64 rows;
    gint64 band;    /* the most rows that it runs at a time */
    gint64 longest; /* the most groups that a reduction's lanes can take in */
    gboolean joins_rows;
    gboolean can_stream;
    gboolean changes; /* something that it reads can differ from frame to frame */
    guint epoch;
    Slot *slots;
    BoundOperand *operands;
    gsize slot_bytes; /* of its ring */
    guint ring_rows;
    double row_time; /* a guess, in nanoseconds, with the rows that it pulls */
    guint n_tasks;
    Real *partials; /* of a reduction, by task */
} BoundStage;

/* What the per-row work needs of an operand, in one place. */
typedef struct {
    const Operand *operand;
    const BoundOperand *bound;
    const PlaneMemory *memory;
    Ring *ring;
    gboolean pulls;
    /* Row y reads row (y * step + shift) >> up, if the sum is from zero to below `limit`. */
    gint64 step;
    gint64 shift;
    gint up;
    guint64 limit;
    guint8 **pointers; /* its part of the call's */
    guint8 *buffer;    /* for picked samples, or for groups that are cut short */
    TapList *taps;     /* for each row of a band */
} SeatOperand;

typedef struct {
    Call call;
    SeatOperand *operands;
    const SeatOperand **readers; /* those that pull, from the deepest stage first; NULL ends it */
    const SeatOperand **leaders; /* the first to reach each row of a frame; NULL ends it */
    gint64 next_row;             /* after its last band */
    guint8 **saved;              /* a row's pointers, while some are redirected */
    HeldRow *band;
    Ring ring;
    guint64 **counts; /* of a histogram, by sink */
    Real *registers;  /* of the interpreter */
} SeatStage;

typedef struct {
    JitcvStream *stream;
    SeatStage *stages;
    Real *partials; /* of the task in hand */
    guint64 visit;  /* of the root stage that its rings hold rows for */
    gboolean failed;
} Seat;

/* What a finished reduction or histogram holds. */
typedef struct {
    Real total;
    const guint64 *counts;
} Gathered;

struct JitcvStream {
    Program *program;
    const Plan *plan;
    JitcvStreamInfo info;
    guint n_parameters;
    guint n_threads;
    Real *variables;
    Real *values;    /* of uniforms, by id */
    gint64 *wholes;  /* the same, for coordinates */
    gint64 *offsets; /* as the maps were last worked out for */
    guint epoch;     /* counts changes to those */
    guint64 visit;
    guint64 frame_number;
    guint batch_frames;
    gboolean streaming;
    gboolean cold;        /* some plane is */
    GHashTable *gathered; /* by Source */
    Real *totals;         /* a single-pixel result's channels */

    /* The rest depends on the sizes. */
    gboolean bound;
    gsize sizes[JITCV_MAX_INPUTS][2];
    GMutex memory_lock;
    GPtrArray *memory;
    gsize memory_bytes;
    gboolean over_limit;
    gboolean out_of_memory;
    GHashTable *tables; /* the first BoundOperand of each Table that has a function */
    PlaneMemory *planes;
    BoundStage *stages;
    Seat *seats[MOST_THREADS];
    gsize frame_bytes; /* of the inputs and the output */
};

static inline PlaneMemory *plane_memory(const JitcvStream *stream, const Plane *plane)
{
    return &stream->planes[plane->id];
}

static inline guint8 **call_pointer(const Call *call, guint operand, gint64 row)
{
    return &call->pointers[(gint64)operand * MOST_BAND + row];
}

static inline gint64 source_row(const Seat *seat, const SeatOperand *own, gint64 y)
{
    const gint64 row = y * own->step + own->shift;
    if (G_LIKELY((guint64)row < own->limit))
        return row >> own->up;
    return own->bound->rows ? own->bound->rows[y]
                            : map_index(own->operand->y, y, seat->stream->wholes);
}

/* memory.c. Blocks are zeroed and aligned to a cache line, and go when the sizes change. A failure
 * gives NULL and is remembered for stream_check_memory(). */
void *stream_allocate(JitcvStream *stream, gsize count, gsize size);
gboolean stream_check_memory(const JitcvStream *stream, GError **error);
void stream_release(JitcvStream *stream);
Seat *stream_seat(JitcvStream *stream, guint index);

/* bind.c: all that follows from the sizes. */
gboolean stream_bind(JitcvStream *stream, const JitcvImage *inputs, GError **error);

/* Room before a row for a loop's last vector to reach back into. */
static inline gsize margin_bytes(const BoundStage *bound, gsize stride)
{
    return ((gsize)bound->lanes * stride + 63) / 64 * 64;
}

/* Whether the row in memory may be too short for a vector, or lack part of its last group. */
static inline gboolean operand_is_tight(const Operand *operand)
{
    return operand->route == ROUTE_DIRECT &&
           (operand->plane->kind != PLANE_ROWS || (!operand->writes && operand->elements->len));
}

/* setup.c: once a frame, on the calling thread. */
void stream_evaluate(JitcvStream *stream, const GPtrArray *uniforms);
void stage_set_up(JitcvStream *stream, const Stage *stage);

/* passes.c */
gboolean stream_run_passes(JitcvStream *stream, gboolean closing, GError **error);

/* rows.c: runs rows `y` to `end` of a root stage. */
void seat_run(Seat *seat, const Stage *stage, gint64 y, gint64 end);

/* spans.c: runs the rows that the call points at. `width` is the stage's, or that of joined rows.
 */
void run_span(Seat *seat, const Stage *stage, gint64 width, gint64 rows);

/* prefetch.c */
void note_leader(const SeatOperand **leaders, const SeatOperand *own);
void prefetch_next_band(const Seat *seat, const Stage *stage, const HeldRow *band, gint64 n);

/* The end of a streamed row and the start of the next, whose usual stores would wait for memory. */
void prefetch_row_ends(const Call *call, const Stage *stage, gint64 width, gint64 lanes);

/* totals.c */
guint stage_count_totals(const Stage *stage);
JitcvType total_type(const Sink *sink);
Real totals_combine(const Sink *sink, Real a, Real b);
void totals_reset(const Stage *stage, Real *totals);
void totals_begin_call(const Stage *stage, Total *totals);
void totals_end_call(const Stage *stage, const Total *from, Real *totals);
void totals_store_row(Seat *seat, const Stage *stage, gint64 y);
void histogram_clear(const Seat *seat, const Stage *stage);
void histogram_count(Seat *seat, const Stage *stage, gint64 width, gint64 rows);
void totals_gather(JitcvStream *stream, const Stage *stage, guint n_seats);
Real totals_value(const JitcvStream *stream, const Node *node);

/* interpreter.c */
enum {
    INTERPRETER_LANES = 16
};
void interpret(Seat *seat, const Stage *stage);
void call_c_library(gint op, double *a, const double *b, gint n);

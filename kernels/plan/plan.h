/* How a graph runs. A plan is a list of passes over the frame; a statistic ends one. A pass has
 * root stages, which write the output, state and totals, and they pull rolling rows from other
 * stages. A stage is one region between barriers, and becomes one vector loop. */
#pragma once

#include "graph/layout.h"
#include "graph/outline.h"

typedef struct Stage Stage;

typedef enum {
    PLANE_INPUT,
    PLANE_OUTPUT,
    PLANE_ROWS,
    PLANE_STATE, /* the plane with the next id receives the next frame's, and then they swap */
    PLANE_NEXT_STATE,
    PLANE_TOTALS,
} PlaneKind;

typedef struct {
    PlaneKind kind;
    guint id;
    guint input;
    guint index; /* within its input or the output */

    /* The rest describes planes that the runtime allocates. */
    Grid grid;
    guint pixel_bytes;
    gboolean closing;
    gboolean overwrites; /* next state that can take the very memory of the state before */
    Stage *producer;
    MapKind border;
    guint reach; /* the pixels read beyond each end of a row */
} Plane;

typedef struct {
    Plane *plane;
    Location location;
} Place;

typedef enum {
    ROUTE_DIRECT,  /* evenly spaced groups of bytes in a plane's row */
    ROUTE_PICKED,  /* samples that the runtime first picks from a row into groups */
    ROUTE_TAPS,    /* a TapList */
    ROUTE_COLUMNS, /* a number for each column, worked out when sizes are known */
    ROUTE_ROW,     /* one for each row */
    ROUTE_TABLE,   /* a lookup table */
} Route;

/* One sample of an operand's group. */
typedef struct {
    Location location;
    const Map *x;
    guint offset;
} Element;

/* A pointer that a stage's loop receives. */
typedef struct {
    Route route;
    gboolean writes;
    Plane *plane;
    JitcvType type;
    const Map *y;
    guint stride;      /* bytes from one iteration's group to the next */
    const Node *start; /* the row starts this many times `start_bytes` in, unless it is NULL */
    guint start_bytes;
    GArray *elements; /* those that are picked, or that the edge can cut from a group */
    const Node *node; /* for positions, weights and taps */
    const Table *table;
} Operand;

/* A node in a stage's own numbering. A uniform has no arguments here: `operand` is its slot. */
typedef struct {
    const Node *node;
    guint args[3];
    guint n_args;
    guint operand;
    gint offset; /* of a sample, in bytes from its group */
    guint uses;
} Instruction;

enum {
    MOST_LANE_PERIOD = 4
};

typedef struct {
    const Node *value;
    const Source *source; /* that it fills, unless it is output */
    Place place;
    const Map *maps[2];

    const Source *lanes[MOST_LANE_PERIOD]; /* in a reduction: the totals, by interleaved lane */
    guint instruction;
    guint operand;
    gint offset;
} Sink;

typedef enum {
    STAGE_ROWS,
    STAGE_STORE,
    STAGE_COPY,
    STAGE_REDUCE,
    STAGE_HISTOGRAM
} StageKind;

struct Stage {
    StageKind kind;
    guint id;
    guint pass;
    guint axes;  /* of a reduction */
    guint level; /* above that of any stage whose rows it reads */
    gboolean is_output;
    Grid grid;

    /* Interleaved components that are all treated alike run as one long row of samples, `repeat`
     * to a pixel, and are never taken apart. `periodic` is set if lanes must line up with them. */
    guint repeat;
    gboolean periodic;

    GArray *sinks;
    GArray *operands;
    GArray *instructions;
    GPtrArray *slots;      /* the uniforms that it reads, other than constants */
    gboolean unrepeatable; /* it may read what it writes, so no group can be done twice */
    gboolean pulls;        /* it reads rolling rows */
    guint ring_rows;       /* enough for its readers, unless they resize */
    guint halo;            /* rows that a root's stages compute beyond each end of a strip */
    guint cost;            /* of one iteration, in simple operations */
    guint taps_cost;       /* the part of that which loops over taps */
};

typedef struct {
    guint number;
    GPtrArray *uniforms; /* that become known in it and change between frames, arguments first */
    GPtrArray *roots;    /* with the output's last, so that it can overwrite the input */
} Pass;

typedef struct {
    Outline *outline;
    GPtrArray *planes;
    GPtrArray *stages;
    GArray *passes;
    GPtrArray *fixed;   /* the uniforms that only sizes change */
    GPtrArray *offsets; /* those that move a map between frames */
    GHashTable *places; /* by Source */
    gboolean passthrough;
    gboolean in_place;
} Plan;

typedef enum {
    LOWERING_NONE, /* keep the reference arithmetic */
    LOWERING_ARITHMETIC,
    LOWERING_SMALL_TABLES, /* for a CPU that quickly looks up sixteen f32 */
    LOWERING_TABLES,       /* and 256 bytes as fast as it multiplies */
} Lowering;

/* Takes the outline, which must be bound to an output. */
Plan *plan_new(Outline *outline, Lowering lowering);
void plan_free(Plan *plan);

/* Appends all that a stage's machine code depends on. */
void stage_append_key(const Stage *stage, GString *key);

/* The narrowest lanes that can add up a fair number of such integers, and that number. */
guint sum_bits(Range range, gint64 *most_terms);

/* Whether its loop has a form whose stores bypass the cache, if they are aligned to this. */
enum {
    STREAMING_ALIGNMENT = 64
};
gboolean stage_can_stream(const Stage *stage, guint lanes);

char *plan_print(const Plan *plan, const guint *lanes);

static inline const Instruction *stage_instruction(const Stage *stage, guint index)
{
    return &g_array_index(stage->instructions, Instruction, index);
}

static inline const Operand *stage_operand(const Stage *stage, guint index)
{
    return &g_array_index(stage->operands, Operand, index);
}

static inline const Sink *stage_sink(const Stage *stage, guint index)
{
    return &g_array_index(stage->sinks, Sink, index);
}

/* A small table of small integers is kept as one run of bytes for each byte of its entries. */
enum {
    BYTE_TABLE_SIZE = 256
};

static inline gboolean table_is_bytewise(const Operand *operand)
{
    return operand->table->size <= BYTE_TABLE_SIZE && type_bits(operand->type) <= 16;
}

/* A loop may load this many entries, or BYTE_TABLE_SIZE if that is more. */
static inline gsize table_padded_size(const Table *table)
{
    return (gsize)1 << g_bit_storage(table->size - 1);
}

/* A power with a table has a third argument, a u16 that is m * 2^e as an f32, with m from 1 to 2.
 * For an exponent above 0 and up to the most, the power is the entry at the low bits of that f32's
 * exponent field, times the polynomial in m whose terms follow those entries, lowest first. */
enum {
    POWER_OCTAVES = 16,
    POWER_TERMS = 6,
    POWER_MOST_EXPONENT = 4
};

static inline gboolean stage_overwrites_state(const Stage *stage)
{
    for (guint i = 0; i < stage->operands->len; i++)
        if (stage_operand(stage, i)->writes && stage_operand(stage, i)->plane->overwrites)
            return TRUE;
    return FALSE;
}

static inline gboolean operand_pulls(const Operand *operand)
{
    return !operand->writes && operand->plane && operand->plane->kind == PLANE_ROWS;
}

/* The graph's leaves: where samples come from, and the coordinate maps through which they are read.
 * Chroma, neighbours, crop and resize are all maps, and a map moves through arithmetic down to the
 * leaves, so only the samples that are read are ever computed. */
#pragma once

#include "graph/graph.h"

typedef enum {
    AXIS_X,
    AXIS_Y
} Axis;

/* Uniform integers, by axis. */
typedef struct {
    const Node *size[2];
} Grid;

static inline gboolean grids_equal(Grid a, Grid b)
{
    return a.size[AXIS_X] == b.size[AXIS_X] && a.size[AXIS_Y] == b.size[AXIS_Y];
}

typedef enum {
    METHOD_NEAREST,
    METHOD_LINEAR,
    METHOD_AREA,
    METHOD_ANTIALIAS
} Method;

/* `from` samples become `to` samples, which start at `start` in the output and repeat beyond. */
typedef struct {
    gint64 method;
    const Node *from;
    const Node *to;
    const Node *start;
} Resampling;

typedef enum {
    MAP_REFLECT, /* i + a, mirrored at the ends of `node` samples */
    MAP_REPEAT,  /* i + a, clamped to `node` samples */
    MAP_UP,      /* i >> a */
    MAP_DOWN,    /* (i << a) + b, clamped to `node` samples */
    MAP_OFFSET,  /* i + node */
    MAP_SAMPLE,  /* tap a of `resampling` */
    MAP_FIRST,   /* 0 */
    /* In each whole run of 2 << a rows among the first `node`, from an order that has one field
     * after the other to the woven one, or back if `b` is set. */
    MAP_WEAVE,
} MapKind;

/* A function from a reader's coordinate to its source's. NULL is the identity. */
typedef struct Map Map;
struct Map {
    gint64 kind;
    gint a;
    gint b;
    const Node *node;
    const Resampling *resampling;
    const Map *next; /* applied to this one's result */
};

static inline gboolean map_is_shift(const Map *map)
{
    return map && (map->kind == MAP_REFLECT || map->kind == MAP_REPEAT);
}

typedef enum {
    SOURCE_INPUT,
    SOURCE_ROWS,      /* `value`, kept in a few rolling rows: a barrier between regions */
    SOURCE_STATE,     /* what `value` was on the previous frame */
    SOURCE_BATCH,     /* what the state `other` holds when a batch ends */
    SOURCE_TOTALS,    /* `value` reduced by `op` along columns, rows or both */
    SOURCE_HISTOGRAM, /* the counts of each `value`, pooled with those of `other` */
    SOURCE_POSITION,  /* the coordinate along `axis` */
    SOURCE_WEIGHT,    /* of a linear `resampling`'s second tap; an integer is of WHOLE_WEIGHT */
    SOURCE_FORMULA,   /* `value`, which only sizes and the coordinate along `axis` decide */
} SourceKind;

typedef enum {
    REDUCE_COLUMNS = 1,
    REDUCE_ROWS = 2
} ReducedAxes;

typedef struct Source Source;
struct Source {
    SourceKind kind;
    JitcvType type;
    guint input;
    guint component;
    Op op;
    guint axes; /* of ReducedAxes */
    Axis axis;
    guint pass;     /* the first in which it can be read */
    MapKind border; /* what fills the margins of rows */
    guint n_bins;
    Grid grid; /* of `value` */
    const Node *value;
    const Source *other;
    const Resampling *resampling;
    const Range *range; /* of state, which is read before its `value` exists */
};

/* Whether the host lists its values, one for each column or row. */
static inline gboolean source_is_listed(const Source *source)
{
    return source->kind >= SOURCE_POSITION;
}

typedef struct {
    const Source *source;
    const Map *maps[2];
} Access;

/* A weighted sum of rolling rows: a window of constant size, or one axis of a resampling. */
typedef struct {
    const Source *source;
    const Resampling *resampling;
    gint64 axis;
    gint size[2];
    const Node *const *weights; /* uniform, row by row */
} Taps;

static inline const Access *node_access(const Node *node)
{
    return node->ref;
}

/* The source that a node reads, or NULL. */
const Source *node_source(const Node *node);

static inline gboolean node_reads_rows(const Node *node)
{
    return node->op == OP_READ && node_source(node)->kind == SOURCE_ROWS;
}

Range source_range(const Source *source);

const Node *read_source(Graph *graph, const Source *source, const Map *x, const Map *y);
/* The same read, of a source like the model, or of rolling rows that hold another value. */
const Node *read_like(Graph *graph, const Node *read, const Source *model);
const Node *read_rows_of(Graph *graph, const Node *read, const Node *value);

const Node *read_new(Graph *graph, const Source *model);
const Node *read_input(Graph *graph, guint input, guint component, JitcvType type);
const Node *read_position(Graph *graph, Axis axis, const Node *size);

/* The same values, computed once into rolling rows. */
const Node *keep(Graph *graph, const Node *node, Grid grid);

/* Keeps even a uniform, and says what fills the margins: MAP_REFLECT or MAP_REPEAT. */
const Node *keep_bordered(Graph *graph, const Node *node, Grid grid, MapKind border);

/* The same values, in a form that can be read at other rows without being computed again. */
const Node *keep_unless_stored(Graph *graph, const Node *node, Grid grid);

/* Whether keep() should come before reading the node several times over. */
gboolean node_is_dear(const Node *node);

const Map *map_new(Graph *graph, Map model, const Map *next);
Map map_down(guint shift, guint phase, const Node *size);

/* Rows that share chroma are neighbours only within their field. `woven` is 0 or 1, or NULL for 0.
 */
Map map_weave(Graph *graph, guint shift, gboolean back, const Node *size, const Node *woven);

/* The node, which is on `grid`, as read through a map along one axis. */
const Node *remap(Graph *graph, const Node *node, Grid grid, Axis axis, Map map);

/* The node's value at (x + dx, y + dy). `border` is MAP_REFLECT or MAP_REPEAT. */
const Node *neighbour(Graph *graph, const Node *node, Grid grid, gint dx, gint dy, MapKind border);

/* Correlation with a centred window, as a loop rather than unrolled. */
const Node *window_sum(Graph *graph, const Node *node, Grid grid, const Node *const *weights,
                       gint width, gint height);

const Node *resample(Graph *graph, const Node *node, Grid grid, Axis axis, Resampling how);

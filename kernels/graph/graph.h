/* The expression graph. A node is a real number for each position of a grid. Nodes are immutable
 * and interned, so equal expressions are the same pointer, and arguments have lower ids than their
 * users. Arithmetic is pointwise: all geometry sits in the leaves (see access.h). */
#pragma once

#include "graph/sample.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name to declare */
#define FOR_EACH(Type, item, array)                                                                \
    for (Type * item, **item##_at = (Type **)(array)->pdata;                                       \
         item##_at && item##_at != (Type **)(array)->pdata + (array)->len &&                       \
         (item = *item##_at, TRUE);                                                                \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef enum {
    OP_CONSTANT,
    OP_VARIABLE,    /* a number from the host; `detail` is a Variable */
    OP_TOTAL,       /* a reduction over rows and columns; `ref` is its Source */
    OP_PERCENTILE,  /* the bin at a percentile; `ref` is the histogram's Source */
    OP_READ,        /* `ref` is an Access */
    OP_TAPS,        /* a weighted sum that runs as a loop; `ref` is a Taps */
    OP_LANES,       /* 1 in those interleaved components whose bit is set in `detail` */
    OP_PLACEHOLDER, /* the index of a table while it is filled */

    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE, /* `detail` is TRUE if multiplying by the reciprocal would do */
    OP_MODULO,
    OP_POWER, /* if `ref` is a Table, see POWER_OCTAVES */
    OP_ABS,
    OP_MIN,
    OP_MAX,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_SELECT,   /* the condition is 0 or 1 */
    OP_SATURATE, /* round, take NaN as 0, limit to two constants; `detail` is a Tolerance */
    OP_TO_FLOAT, /* `detail` is the JitcvType */
    OP_DECODE,   /* from a word in memory to its sample; `detail` is from word_format() */
    OP_ENCODE,
    OP_LOOKUP, /* `ref` is a Table */

    /* Integers alone. */
    OP_SHIFT_RIGHT,   /* floor(a / 2^detail) */
    OP_BIT_AND,       /* with a mask that is not negative */
    OP_BIT_XOR,       /* of two that are not negative */
    OP_WRAP,          /* into the 16-bit JitcvType in `detail` */
    OP_MULTIPLY_HIGH, /* floor(a * b / 2^16), of two u16 or two s16 */
    OP_INTERPOLATE,   /* a + (b - a) * c / WHOLE_WEIGHT with halves rounded up, of three u15 */
    OP_DISTANCE,      /* abs(a - b) */
    OP_ADD_LIMITED,   /* saturating to the JitcvType in `detail`, which holds both arguments */
    OP_SUBTRACT_LIMITED,
} Op;

typedef enum {
    VARIABLE_FRAME_NUMBER,
    VARIABLE_TIME,
    VARIABLE_FIRST_FRAME,  /* 1 while state is empty */
    VARIABLE_FIRST_BATCH,  /* the same for steps after a reduction over frames */
    VARIABLE_BATCH_FRAMES, /* so far in this batch, with the current one */
    VARIABLE_PROGRESSIVE,  /* a bit for each interlaced input whose frame is not */
    VARIABLE_SIZES,        /* the width and height of each input in turn */
    VARIABLE_PARAMETERS = VARIABLE_SIZES + 16,
} Variable;

enum {
    WHOLE_WEIGHT = 1 << 15
};

/* Where `n` wraps. */
#define FRAME_NUMBERS (G_GUINT64_CONSTANT(1) << 48)

/* How far past one half a rounding may be off, as the power of two that divides 1. */
typedef enum {
    TOLERANCE_DEEP_YUV = 2,
    TOLERANCE_YUV = 3,
    TOLERANCE_USUAL = 5,
} Tolerance;

typedef enum {
    KIND_INTEGER, /* exact */
    KIND_F32,     /* generated code may use f32; the host always uses f64 */
    KIND_F64,
} Kind;

/* What a node depends on. Users inherit these from their arguments. */
typedef enum {
    TRAIT_COLUMNS = 1 << 0,
    TRAIT_ROWS = 1 << 1,
    TRAIT_SIZES = 1 << 2,
    TRAIT_FRAME = 1 << 3,  /* parameters, time or statistics */
    TRAIT_WINDOW = 1 << 4, /* horizontal neighbours or taps, which no other map can go through */
    TRAIT_WIDE = 1 << 5,   /* 64-bit samples, so that fractions need f64 */
    TRAIT_HALVED = 1 << 6, /* a read that two neighbouring columns share */
    TRAIT_QUARTERED = 1 << 7,
    TRAIT_PHASED = 1 << 8, /* a read of a finer grid */
} Trait;

/* Every value that a node can take, even when computed in f32. */
typedef struct {
    Real lo;
    Real hi;
    gboolean nan;
} Range;

/* Steps after a reduction over frames run in passes from here on, once for each batch. */
#define CLOSING_PASS 0x10000U

typedef struct Node Node;
struct Node {
    Op op;
    gint detail;
    const void *ref;
    const Node *args[3];
    Real value; /* of a constant */

    guint id;
    guint n_args;
    Kind kind;
    guint traits;
    guint pass; /* the first in which all that it reads is known */
    guint size; /* of its expression written as a tree, roughly, and capped */
    Range range;
};

/* The entries are either listed, or `function` of `index` for each value in the index's range. */
typedef struct {
    gsize size;
    const Real *entries;
    const Node *function;
    const Node *index;
} Table;

typedef struct Graph Graph;

/* In a precise graph every fraction is KIND_F64. */
Graph *graph_new(gboolean precise);
void graph_free(Graph *graph);
guint graph_count_nodes(const Graph *graph);

/* Zeroed memory that lives as long as the graph. */
void *graph_allocate(Graph *graph, gsize size);

/* The one copy of these bytes, so that pointers can be compared. They must hold no padding. */
const void *graph_intern(Graph *graph, const void *bytes, gsize size);

/* The one node with the op, detail, ref, args and value of `model`, without simplifying. For a leaf
 * the model also gives the kind, traits, pass and range. */
const Node *graph_node(Graph *graph, const Node *model);

/* The nodes that `roots` reach, arguments first. Stops at those for which `stop` holds. */
GPtrArray *graph_order(const Node *const *roots, guint n_roots, gboolean (*stop)(const Node *));

/* Rebuilds a node with new arguments. */
typedef const Node *(*Rewriter)(Graph *graph, const Node *old, const Node *const *args, void *data);

/* Rewrites arguments before their users. Uniform nodes stay as they are. */
const Node *graph_rewrite(Graph *graph, const Node *root, Rewriter rewriter, void *data);

/* `root` with `new` in place of `old`, not simplified. Every other leaf of it must be uniform. */
const Node *graph_substitute(Graph *graph, const Node *root, const Node *old, const Node *new);

static inline gboolean node_is_uniform(const Node *node)
{
    return !(node->traits & (TRAIT_COLUMNS | TRAIT_ROWS));
}

static inline gboolean node_is_constant(const Node *node)
{
    return node->op == OP_CONSTANT;
}

static inline gboolean node_is(const Node *node, Real value)
{
    return node->op == OP_CONSTANT && node->value == value;
}

static inline gboolean node_is_integer(const Node *node)
{
    return node->kind == KIND_INTEGER;
}

static inline const Table *node_table(const Node *node)
{
    return node->op == OP_LOOKUP || node->op == OP_POWER ? node->ref : NULL;
}

/* The narrowest type that holds the node's values. */
JitcvType node_storage_type(const Node *node);

typedef struct {
    guint depth;
    guint shift;
    gboolean swapped;
} WordFormat;

static inline gint word_format(WordFormat format)
{
    return (gint)(format.depth | format.shift << 8 | (format.swapped ? 1U : 0) << 16);
}

static inline WordFormat word_format_of(const Node *node)
{
    return (WordFormat){node->detail & 0xFF, (node->detail >> 8) & 0xFF, node->detail >> 16};
}

#include "oracle.h"

#include "graph/coordinates.h"
#include "graph/evaluate.h"
#include "graph/range.h"

#include <math.h>

typedef struct {
    Real reference;
    Range allowed;
} Sample;

typedef struct {
    const Node *node;
    gint64 width;
    gint64 height;
    Sample samples[];
} Field;

struct Oracle {
    Outline *outline;
    Real *variables;
    gint64 *wholes;
    Frame *const *inputs;
    GHashTable *fields; /* of this frame */
    GHashTable *states; /* a Field by Source */
    GPtrArray *sources; /* of state */
    gboolean closing;
};

static const Field *field_of(Oracle *oracle, const Node *node, gint64 width, gint64 height);

static guint hash_field(gconstpointer field)
{
    return ((const Field *)field)->node->id;
}

static gboolean same_field(gconstpointer first, gconstpointer second)
{
    const Field *a = first;
    const Field *b = second;
    return a->node == b->node && a->width == b->width && a->height == b->height;
}

static Sample exactly(Real value)
{
    return (Sample){value, isnan(value) ? range_of_type(JITCV_F32) : (Range){value, value, FALSE}};
}

static Sample sample_at(const Field *field, gint64 x, gint64 y)
{
    return field->samples[node_is_uniform(field->node) ? 0 : y * field->width + x];
}

static Sample uniform(Oracle *oracle, const Node *node)
{
    return field_of(oracle, node, 1, 1)->samples[0];
}

static gint64 whole(Oracle *oracle, const Node *node)
{
    return node ? oracle->wholes[node->id] = (gint64)uniform(oracle, node).reference : 0;
}

static void learn_resampling(Oracle *oracle, const Resampling *resampling)
{
    for (guint i = 0; resampling && i < 3; i++)
        whole(oracle, (const Node *[]){resampling->from, resampling->to, resampling->start}[i]);
}

static const Field *value_field(Oracle *oracle, const Source *source)
{
    return field_of(oracle, source->value, whole(oracle, source->grid.size[AXIS_X]),
                    whole(oracle, source->grid.size[AXIS_Y]));
}

/* sum + weight * term, with room for the roundings of an f32 sum. */
static Sample accumulate(Sample sum, Sample term, Real weight, Real slack)
{
    const Real ends[] = {term.allowed.lo * weight, term.allowed.hi * weight};
    const Real room = slack ? slack * MAX(fabsl(ends[0]), fabsl(ends[1])) + 1e-44L : 0;
    sum.reference += term.reference * weight;
    sum.allowed.lo += MIN(ends[0], ends[1]) - room;
    sum.allowed.hi += MAX(ends[0], ends[1]) + room;
    if (term.allowed.nan || sum.allowed.nan ||
        !(MAX(fabsl(sum.allowed.lo), fabsl(sum.allowed.hi)) < FLT_MAX))
        sum.allowed = range_of_type(JITCV_F32);
    return sum;
}

static Sample reduce_part(Oracle *oracle, const Source *source, gint64 x, gint64 y)
{
    const Field *field = value_field(oracle, source);
    const gint64 width = source->axes & REDUCE_COLUMNS ? field->width : 1;
    const gint64 count = width * (source->axes & REDUCE_ROWS ? field->height : 1);
    const Node extreme = {.op = source->op, .n_args = 2, .kind = source->value->kind};
    Sample total = source->op == OP_ADD ? exactly(0) : sample_at(field, x, y);
    for (gint64 i = 0; i < count; i++) {
        const Sample term = sample_at(field, x + i % width, y + i / width);
        if (source->op == OP_ADD) {
            total = accumulate(total, term, 1, node_is_integer(source->value) ? 0 : 1e-7L);
            continue;
        }
        total.reference = evaluate(&extreme, (Real[]){total.reference, term.reference});
        total.allowed = (Range){evaluate(&extreme, (Real[]){total.allowed.lo, term.allowed.lo}),
                                evaluate(&extreme, (Real[]){total.allowed.hi, term.allowed.hi}),
                                total.allowed.nan || term.allowed.nan};
    }
    return total;
}

static gint compare_reals(gconstpointer a, gconstpointer b)
{
    return (*(const Real *)a > *(const Real *)b) - (*(const Real *)a < *(const Real *)b);
}

static Sample percentile(Oracle *oracle, const Node *node)
{
    Real found[3] = {0};
    for (guint which = 0; which < 3; which++) {
        g_autoptr(GArray) bins = g_array_new(FALSE, FALSE, sizeof(Real));
        for (const Source *part = node->ref; part; part = part->other) {
            const Field *field = value_field(oracle, part);
            for (gint64 i = 0; i < field->width * field->height; i++) {
                const Sample bin = field->samples[i];
                const Real values[] = {bin.reference, bin.allowed.lo, bin.allowed.hi};
                if (which && bin.allowed.lo < part->n_bins && bin.allowed.hi >= part->n_bins)
                    return (Sample){found[0], node->range};
                if (values[which] < part->n_bins)
                    g_array_append_val(bins, values[which]);
            }
        }
        g_array_sort(bins, compare_reals);
        const double percent = CLAMP((double)uniform(oracle, node->args[0]).reference, 0, 100);
        found[which] =
            bins->len
                ? g_array_index(bins, Real, (gsize)floor(percent * (bins->len - 1) / 100 + 0.5))
                : node->range.hi;
    }
    return (Sample){found[0], {found[1], found[2], FALSE}};
}

static Sample read_sample(Oracle *oracle, const Access *access, gint64 x, gint64 y)
{
    const Source *source = access->source;
    const gint64 at[] = {map_index(access->maps[AXIS_X], x, oracle->wholes),
                         map_index(access->maps[AXIS_Y], y, oracle->wholes)};
    const Field *state =
        g_hash_table_lookup(oracle->states, source->kind == SOURCE_BATCH ? source->other : source);
    switch (source->kind) {
    case SOURCE_INPUT:
        return exactly(sample_read(
            frame_sample(oracle->inputs[source->input], source->component, at[0], at[1]),
            source->type));
    case SOURCE_ROWS:
        return sample_at(value_field(oracle, source), at[0], at[1]);
    case SOURCE_TOTALS:
        return reduce_part(oracle, source, at[0], at[1]);
    case SOURCE_POSITION:
        return exactly((Real)at[source->axis]);
    case SOURCE_WEIGHT:
        return exactly(resampling_weight(source->resampling, at[source->axis], oracle->wholes));
    default:
        return state ? sample_at(state, at[0], at[1])
                     : exactly(CLAMP(0, source->range->lo, source->range->hi));
    }
}

static Sample sum_taps(Oracle *oracle, const Taps *taps, gint64 x, gint64 y)
{
    const Field *rows = value_field(oracle, taps->source);
    const gint width = taps->size[AXIS_X];
    Sample sum = exactly(0);
    for (gint i = 0; i < width * taps->size[AXIS_Y]; i++)
        if (!node_is(taps->weights[i], 0))
            sum = accumulate(
                sum,
                sample_at(rows, border_index(MAP_REFLECT, x + i % width - width / 2, rows->width),
                          border_index(MAP_REFLECT, y + i / width - taps->size[AXIS_Y] / 2,
                                       rows->height)),
                uniform(oracle, taps->weights[i]).reference, 2e-6L);
    if (!taps->resampling)
        return sum;
    gint64 first = 0;
    g_autofree double *weights =
        g_new(double, (gsize)resampling_most_taps(taps->resampling, oracle->wholes));
    const gboolean across = taps->axis == AXIS_X;
    const gint64 count =
        resampling_taps(taps->resampling, across ? x : y, oracle->wholes, &first, weights);
    for (gint64 i = 0; i < count; i++)
        sum = accumulate(sum, sample_at(rows, across ? first + i : x, across ? y : first + i),
                         weights[i], 2e-6L);
    return sum;
}

/* Range analysis on intervals this small is the error bound of f32 arithmetic. */
static Sample operate(const Node *node, const Sample *args)
{
    Real references[3] = {0};
    Range ranges[3] = {{0}};
    gboolean certain = TRUE;
    for (guint i = 0; i < node->n_args; i++) {
        references[i] = args[i].reference;
        ranges[i] = args[i].allowed;
        certain = certain && node_is_integer(node->args[i]) && ranges[i].lo == ranges[i].hi;
    }
    const Real reference = evaluate(node, references);
    if (certain && node_is_integer(node) && fabsl(reference) <= 0x1p64L)
        return exactly(reference);
    if (node->op == OP_SATURATE && !node_is_integer(node->args[0]))
        ranges[0] = range_widen(range_of(&(Node){OP_TO_FLOAT, JITCV_F32, .args = {node->args[0]},
                                                 .n_args = 1, .kind = KIND_F32},
                                         ranges),
                                ldexpl(1, -node->detail) + 1e-6L);
    const Real spread = ranges[0].hi - ranges[0].lo + fabsl(references[0]) * 0x1p-23L;
    if ((node->op == OP_SIN || node->op == OP_COS) && spread < 1)
        return (Sample){reference, range_widen(exactly(reference).allowed, spread + 1e-5L)};
    const Real room = spread + (ranges[1].hi - ranges[1].lo + fabsl(references[1]) * 0x1p-23L) *
                                   fabsl(references[0] / references[1]) * 2;
    if (node->op == OP_MODULO && !node_is_integer(node) && fabsl(reference) > room &&
        fabsl(reference) + room < MAX(ranges[1].lo, -ranges[1].hi))
        return (Sample){reference, range_widen(exactly(reference).allowed, room)};
    return (Sample){reference, range_of(node, ranges)};
}

static Sample compute(Oracle *oracle, const Node *node, const Field *const *args, gint64 x,
                      gint64 y)
{
    Sample values[3] = {{0}};
    switch (node->op) {
    case OP_CONSTANT:
        return exactly(node->value);
    case OP_VARIABLE:
        return exactly(oracle->variables[node->detail]);
    case OP_TOTAL:
        return reduce_part(oracle, node->ref, 0, 0);
    case OP_PERCENTILE:
        return percentile(oracle, node);
    case OP_READ:
        return read_sample(oracle, node_access(node), x, y);
    case OP_TAPS:
        return sum_taps(oracle, node->ref, x, y);
    default:
        for (guint i = 0; i < node->n_args; i++)
            values[i] = sample_at(args[i], x, y);
        return operate(node, values);
    }
}

static void prepare(Oracle *oracle, const Node *node)
{
    const Source *source = node_source(node);
    if (source)
        learn_resampling(oracle, node->op == OP_TAPS ? ((const Taps *)node->ref)->resampling
                                                     : source->resampling);
    for (Axis axis = AXIS_X; node->op == OP_READ && axis <= AXIS_Y; axis++) {
        for (const Map *map = node_access(node)->maps[axis]; map; map = map->next) {
            whole(oracle, map->node);
            learn_resampling(oracle, map->resampling);
        }
    }
}

static const Field *field_of(Oracle *oracle, const Node *node, gint64 width, gint64 height)
{
    const Field *known = g_hash_table_lookup(oracle->fields, &(Field){node, width, height});
    if (known)
        return known;
    const Field *args[3] = {NULL};
    for (guint i = 0; i < node->n_args; i++)
        args[i] = node_is_uniform(node->args[i]) ? field_of(oracle, node->args[i], 1, 1)
                                                 : field_of(oracle, node->args[i], width, height);
    prepare(oracle, node);
    const gint64 count = width * height;
    Field *field = g_malloc(sizeof(Field) + (gsize)count * sizeof(Sample));
    *field = (Field){node, width, height};
    for (gint64 i = 0; i < count; i++) {
        const Real value =
            (field->samples[i] = compute(oracle, node, args, i % width, i / width)).reference;
        if (isnan(value) ? !node->range.nan : !range_holds(node->range, value))
            g_error("%s gives %Lg, outside its range %Lg..%Lg", op_name(node->op), value,
                    node->range.lo, node->range.hi);
    }
    g_hash_table_add(oracle->fields, field);
    return field;
}

static void find_states(Oracle *oracle, const Node *node, GHashTable *seen)
{
    if (!node || !g_hash_table_add(seen, (gpointer)node))
        return;
    for (guint i = 0; i < node->n_args; i++)
        find_states(oracle, node->args[i], seen);
    for (const Source *source = node_source(node); source; source = source->other) {
        if (source->kind == SOURCE_STATE && g_hash_table_add(seen, (gpointer)source))
            g_ptr_array_add(oracle->sources, (gpointer)source);
        find_states(oracle, source->value, seen);
    }
}

Oracle *oracle_new(Outline *outline, Real *variables)
{
    Oracle *oracle = g_new(Oracle, 1);
    *oracle = (Oracle){outline,
                       variables,
                       g_new0(gint64, graph_count_nodes(outline->graph)),
                       NULL,
                       g_hash_table_new_full(hash_field, same_field, g_free, NULL),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint c = 0; c < outline->output.channels; c++)
        find_states(oracle, outline->words[c], seen);
    FOR_EACH (const Node, measure, outline->measures)
        find_states(oracle, measure, seen);
    return oracle;
}

void oracle_free(Oracle *oracle)
{
    g_hash_table_unref(oracle->fields);
    g_hash_table_unref(oracle->states);
    g_ptr_array_unref(oracle->sources);
    outline_free(oracle->outline);
    g_free(oracle->wholes);
    g_free(oracle);
}

void oracle_end(Oracle *oracle)
{
    g_autoptr(GPtrArray) next = g_ptr_array_new();
    FOR_EACH (const Source, source, oracle->sources) {
        const Field *field = oracle->inputs && (source->pass >= CLOSING_PASS) == oracle->closing
                                 ? value_field(oracle, source)
                                 : NULL;
        g_ptr_array_add(
            next, field ? g_memdup2(field, sizeof *field + (gsize)(field->width * field->height) *
                                                               sizeof(Sample))
                        : NULL);
    }
    for (guint i = 0; i < next->len; i++)
        if (next->pdata[i])
            g_hash_table_insert(oracle->states, oracle->sources->pdata[i], next->pdata[i]);
    g_hash_table_remove_all(oracle->fields);
}

void oracle_push(Oracle *oracle, Frame *const *inputs)
{
    Real *variables = oracle->variables;
    variables[VARIABLE_FRAME_NUMBER] += oracle->inputs ? 1 : 0;
    variables[VARIABLE_FIRST_FRAME] = oracle->inputs == NULL;
    variables[VARIABLE_BATCH_FRAMES] =
        oracle->inputs && !oracle->closing ? variables[VARIABLE_BATCH_FRAMES] + 1 : 1;
    variables[VARIABLE_FIRST_BATCH] =
        !oracle->inputs || (variables[VARIABLE_FIRST_BATCH] != 0 && !oracle->closing);
    for (guint i = 0; i < oracle->outline->signature.n_inputs; i++) {
        variables[VARIABLE_SIZES + 2 * i] = (Real)inputs[i]->image.width;
        variables[VARIABLE_SIZES + 2 * i + 1] = (Real)inputs[i]->image.height;
    }
    oracle->inputs = inputs;
    oracle->closing = FALSE;
}

void oracle_finish(Oracle *oracle)
{
    oracle_end(oracle);
    oracle->closing = TRUE;
}

static gboolean allows(Range allowed, Real value)
{
    return isnan(value) ? allowed.nan : range_holds(allowed, value);
}

char *oracle_judge(Oracle *oracle, const Frame *output, Coverage *coverage)
{
    for (guint c = 0; c < output->layout.channels; c++) {
        gint64 size[2];
        frame_component_size(output, c, size);
        const Node *word = oracle->outline->words[c];
        const Node decode = {OP_DECODE, word->detail, .n_args = 1};
        const Field *field =
            field_of(oracle, word->op == OP_ENCODE ? word->args[0] : word, size[0], size[1]);
        for (gint64 i = 0; i < size[0] * size[1]; i++) {
            const Sample wanted = field->samples[i];
            const Real stored =
                sample_read(frame_sample(output, c, i % size[0], i / size[0]), output->layout.type);
            const Real value = word->op == OP_ENCODE ? evaluate(&decode, &stored) : stored;
            if (!allows(wanted.allowed, value) ||
                (word->op == OP_ENCODE && evaluate(word, &value) != stored))
                return g_strdup_printf("component %u at %" G_GINT64_FORMAT ",%" G_GINT64_FORMAT
                                       " is %.21Lg, not %.21Lg (%.21Lg..%.21Lg)",
                                       c, i % size[0], i / size[0], value, wanted.reference,
                                       wanted.allowed.lo, wanted.allowed.hi);
            coverage->samples++;
            coverage->tight +=
                wanted.allowed.hi - wanted.allowed.lo <= 2 + 1e-3L * fabsl(wanted.reference);
        }
    }
    return NULL;
}

char *oracle_judge_measure(Oracle *oracle, guint index, double value)
{
    const Sample wanted = uniform(oracle, oracle->outline->measures->pdata[index]);
    const Range allowed = {(double)wanted.allowed.lo, (double)wanted.allowed.hi,
                           wanted.allowed.nan};
    return allows(allowed, value)
               ? NULL
               : g_strdup_printf("measure %u is %.17g, not %.17Lg", index, value, wanted.reference);
}

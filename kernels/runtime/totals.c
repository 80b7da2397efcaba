/* The host's part in reductions and histograms. */
#include "runtime/run.h"

#include <math.h>
#include <string.h>

guint stage_count_totals(const Stage *stage)
{
    return stage->kind == STAGE_REDUCE ? stage->sinks->len * stage->repeat : 0;
}

static const Sink *sink_of_total(const Stage *stage, guint total)
{
    return stage_sink(stage, total / stage->repeat);
}

static Real neutral(const Sink *sink)
{
    const Op op = sink->source->op;
    const Range range =
        node_is_integer(sink->value) ? sink->value->range : (Range){-INFINITY, INFINITY};
    return op == OP_ADD ? 0 : op == OP_MIN ? range.hi : range.lo;
}

Real totals_combine(const Sink *sink, Real a, Real b)
{
    const Op op = sink->source->op;
    return op == OP_ADD ? a + b : (op == OP_MIN ? a < b : a > b) || isnan(a) ? a : b;
}

JitcvType total_type(const Sink *sink)
{
    return !node_is_integer(sink->value) ? JITCV_F64
           : sink->value->range.lo < 0   ? JITCV_S64
                                         : JITCV_U64;
}

void totals_reset(const Stage *stage, Real *totals)
{
    for (guint i = 0; i < stage_count_totals(stage); i++)
        totals[i] = neutral(sink_of_total(stage, i));
}

void totals_begin_call(const Stage *stage, Total *totals)
{
    for (guint i = 0; i < stage_count_totals(stage); i++)
        sample_write(&totals[i], total_type(sink_of_total(stage, i)),
                     neutral(sink_of_total(stage, i)));
}

void totals_end_call(const Stage *stage, const Total *from, Real *totals)
{
    for (guint i = 0; i < stage_count_totals(stage); i++) {
        const Sink *sink = sink_of_total(stage, i);
        totals[i] = totals_combine(sink, totals[i], sample_read(&from[i], total_type(sink)));
    }
}

static const Source *source_of_total(const Stage *stage, guint total)
{
    return sink_of_total(stage, total)->lanes[total % stage->repeat];
}

void totals_store_row(Seat *seat, const Stage *stage, gint64 y)
{
    for (guint i = 0; i < stage_count_totals(stage); i++) {
        const Source *source = source_of_total(stage, i);
        const Place *place =
            source ? g_hash_table_lookup(seat->stream->plan->places, source) : NULL;
        if (place)
            sample_write(plane_memory(seat->stream, place->plane)->data +
                             y * place->plane->pixel_bytes,
                         source->type, seat->partials[i]);
    }
    totals_reset(stage, seat->partials);
}

#define COUNT(Sample)                                                                              \
    for (gint64 x = 0; x < width; x++)                                                             \
    counts[*(const Sample *)(row + x * operand->stride)]++

void histogram_count(Seat *seat, const Stage *stage, gint64 width, gint64 rows)
{
    const SeatStage *own = &seat->stages[stage->id];
    for (guint turn = 0; turn < stage->sinks->len * rows; turn++) {
        const guint i = turn % stage->sinks->len;
        const Instruction *read = stage_instruction(stage, stage_sink(stage, i)->instruction);
        const Operand *operand = stage_operand(stage, read->operand);
        const guint8 *row =
            *call_pointer(&own->call, read->operand, turn / stage->sinks->len) + read->offset;
        guint64 *restrict counts = own->counts[i];
        if (operand->type == JITCV_U8)
            COUNT(guint8);
        else if (operand->type == JITCV_U16)
            COUNT(guint16);
        else
            COUNT(guint32);
    }
}

static Gathered *gathered_for(JitcvStream *stream, const Source *source)
{
    Gathered *gathered = g_hash_table_lookup(stream->gathered, source);
    if (!gathered)
        g_hash_table_insert(stream->gathered, (gpointer)source, gathered = g_new0(Gathered, 1));
    return gathered;
}

void totals_gather(JitcvStream *stream, const Stage *stage, guint n_seats)
{
    const BoundStage *bound = &stream->stages[stage->id];
    const guint n = stage_count_totals(stage);
    for (guint i = 0; i < n; i++) {
        Real total = bound->partials[i];
        for (guint task = 1; task < bound->n_tasks; task++)
            total = totals_combine(sink_of_total(stage, i), total, bound->partials[task * n + i]);
        if (source_of_total(stage, i))
            gathered_for(stream, source_of_total(stage, i))->total =
                total_type(sink_of_total(stage, i)) == JITCV_F64 ? (double)total : total;
    }
    for (guint i = 0; stage->kind == STAGE_HISTOGRAM && i < stage->sinks->len; i++) {
        const Source *source = stage_sink(stage, i)->source;
        guint64 *counts = stream->seats[0]->stages[stage->id].counts[i];
        for (guint seat = 1; seat < n_seats; seat++)
            for (guint bin = 0; bin < source->n_bins; bin++)
                counts[bin] += stream->seats[seat]->stages[stage->id].counts[i][bin];
        gathered_for(stream, source)->counts = counts;
    }
}

void histogram_clear(const Seat *seat, const Stage *stage)
{
    for (guint i = 0; i < stage->sinks->len; i++)
        memset(seat->stages[stage->id].counts[i], 0,
               stage_sink(stage, i)->source->n_bins * sizeof(guint64));
}

/* The samples of a pool that are in the bins from `first` to below `end`. */
static guint64 count_between(const JitcvStream *stream, const Source *pool, guint first, guint end)
{
    guint64 count = 0;
    for (; pool; pool = pool->other) {
        const guint64 *counts =
            ((const Gathered *)g_hash_table_lookup(stream->gathered, pool))->counts;
        for (guint bin = first; bin < end; bin++)
            count += counts[bin];
    }
    return count;
}

Real totals_value(const JitcvStream *stream, const Node *node)
{
    const Source *source = node->ref;
    if (node->op == OP_TOTAL)
        return ((const Gathered *)g_hash_table_lookup(stream->gathered, source))->total;
    const double wanted = (double)stream->values[node->args[0]->id];
    const double percent = wanted > 0 ? MIN(wanted, 100) : 0;
    const guint64 count = count_between(stream, source, 0, source->n_bins);
    guint64 rank = count ? (guint64)floor(percent * (double)(count - 1) / 100 + 0.5) : 0;
    guint first = 0;
    for (guint end = source->n_bins; end - first > 1;) {
        const guint middle = (first + end) / 2;
        const guint64 below = count_between(stream, source, first, middle);
        *(rank < below ? &end : &first) = middle;
        rank -= rank < below ? 0 : below;
    }
    return first;
}

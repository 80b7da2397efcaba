/* The ends of a loop's body: stores and accumulators. Both go from block to block in pieces whose
 * length is a power of two, since LLVM would carry any other vector one lane at a time. */
#include "codegen/emitter.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

void add_stores(Emitter *e, GArray *stores)
{
    for (guint i = 0; i < e->stage->operands->len; i++) {
        const Operand *operand = stage_operand(e->stage, i);
        Value groups = operand->writes ? emit_groups(e, i) : NULL;
        const guint n = groups ? lanes_of(groups) : 0;
        const guint piece = n & -n;
        for (guint first = 0; first < n; first += piece) {
            const Store part = {slice(e, groups, first, piece), i,
                                e->first_lane * (n / e->lanes) + first};
            g_array_append_val(stores, part);
        }
    }
}

/* Whether each lane, of samples from `first` on with `k` to a group, is in one of `count` groups.
 */
static Value among_first(const Emitter *e, Value vector, guint first, guint k, Value count)
{
    const guint lanes = lanes_of(vector);
    LLVMTypeRef type = whole_type(e, MIN(bits_of(vector), 32));
    g_autofree Value *groups = g_new(Value, lanes);
    for (guint i = 0; i < lanes; i++)
        groups[i] = LLVMConstInt(type, (first + i) / k, FALSE);
    return compare_whole(e, LLVMIntULT, LLVMConstVector(groups, lanes),
                         splat(e, LLVMBuildTrunc(e->builder, count, type, ""), lanes));
}

void emit_stores(const Emitter *e, const GArray *stores, StoreKind kind, Value done)
{
    for (guint i = 0; i < stores->len; i++) {
        const Store *part = &g_array_index(stores, Store, i);
        const guint stride = stage_operand(e->stage, part->operand)->stride;
        const guint size = bits_of(part->value) / 8;
        const gint64 offset = (gint64)part->first * size;
        Value at = address(e, e->pointers[part->operand], build_with(e, LLVMMul, e->x, stride));
        Value value = part->value;
        if (kind == STORE_PART)
            value = pick(e, among_first(e, value, part->first, stride / size, done),
                         load(e, LLVMTypeOf(value), at, offset), value);
        Value stored = store(e, value, at, offset);
        if (kind == STORE_STREAMING) {
            LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(whole_type(e, 32), 1, FALSE));
            LLVMSetAlignment(stored, MIN(lanes_of(value) * size, STREAMING_ALIGNMENT));
            LLVMSetMetadata(
                stored, LLVMGetMDKindIDInContext(e->context, "nontemporal", strlen("nontemporal")),
                LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, &one, 1)));
        }
    }
}

static Value combine(const Emitter *e, const Sink *sink, Value a, Value b)
{
    const Op op = sink->source->op;
    const gboolean whole = node_is_integer(sink->value);
    if (op == OP_ADD)
        return build(e, whole ? LLVMAdd : LLVMFAdd, a, b);
    return whole ? extreme_whole(e, op, sink->value->range.lo < 0, a, b)
                 : extreme_fraction(e, op, a, b, TRUE);
}

Value accumulator_begin(const Emitter *e, const Sink *sink)
{
    const Range range = sink->value->range;
    const Op op = sink->source->op;
    const guint own = e->bits[sink->instruction];
    if (node_is_integer(sink->value))
        return splat_whole(e, e->lanes, op == OP_ADD ? sum_bits(range, NULL) : own,
                           op == OP_ADD   ? 0
                           : op == OP_MIN ? range.hi
                                          : range.lo);
    return splat(e,
                 LLVMConstReal(fraction_type(e, op == OP_ADD ? 64 : own), op == OP_ADD ? 0
                                                                          : op == OP_MIN
                                                                              ? INFINITY
                                                                              : -INFINITY),
                 e->lanes);
}

/* Bytes that are summed in words go in as the even ones and then the odd, which takes no shuffle.
 */
static gboolean sums_in_pairs(const Emitter *e, const Sink *sink, Value running)
{
    return e->target->isa >= ISA_SSE2 && e->bits[sink->instruction] == 8 && bits_of(running) == 16;
}

Value accumulator_add(Emitter *e, const Sink *sink, Value running)
{
    if (!sums_in_pairs(e, sink, running))
        return combine(e, sink, running,
                       (node_is_integer(sink->value) ? get_whole : get_fraction)(
                           e, sink->instruction, bits_of(running)));
    Value halves[2];
    for (guint member = 0; member < 2; member++)
        halves[member] = deinterleave(e, get_whole(e, sink->instruction, 8), 2, member, 16,
                                      sink->value->range.lo < 0);
    return combine(e, sink, running, concatenate(e, halves, 2));
}

Value accumulator_in_order(const Emitter *e, const Sink *sink, Value running)
{
    const guint half = e->lanes / 2;
    return sums_in_pairs(e, sink, running)
               ? interleave(e, (Value[]){slice(e, running, 0, half), slice(e, running, half, half)},
                            2)
               : running;
}

Value accumulator_skip(const Emitter *e, const Sink *sink, Value running, Value added, guint first,
                       Value done)
{
    return pick(e, among_first(e, added, first, 1, done), accumulator_in_order(e, sink, running),
                accumulator_in_order(e, sink, added));
}

void accumulator_flush(const Emitter *e, guint index, Value vector)
{
    const Sink *sink = stage_sink(e->stage, index);
    const guint period = e->stage->repeat;
    const gboolean whole = node_is_integer(sink->value);
    const gboolean is_signed = sink->value->range.lo < 0;
    if (whole && sink->source->op == OP_ADD)
        vector =
            resize_whole(e, vector, bits_of(vector) < 32 ? 2 * bits_of(vector) : 64, is_signed);
    while (lanes_of(vector) > period) {
        const guint half = lanes_of(vector) / 2;
        vector = combine(e, sink, slice(e, vector, 0, half), slice(e, vector, half, half));
    }
    vector = whole ? resize_whole(e, vector, 64, is_signed) : resize_fraction(e, vector, 64);
    Value totals = load(e, pointer_type(e), e->call, offsetof(Call, totals));
    const gint64 offset = (gint64)((gsize)index * period * sizeof(Total));
    store(e, combine(e, sink, load(e, LLVMTypeOf(vector), totals, offset), vector), totals, offset);
}

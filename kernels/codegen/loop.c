/* The loops around a stage's instructions. A row's last vector overlaps the one before it and runs
 * through the same instructions, so there is no scalar tail and no second rounding of anything. */
#include "codegen/emitter.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    Op op;
    gboolean whole;
    gboolean is_signed;
    Value neutral;
    Value running; /* at the top of the body */
    Value term;
    Value ends[2]; /* after a whole vector, and after the last part of one */
} Accumulator;

static Value combine(const Emitter *e, const Accumulator *accumulator, Value a, Value b)
{
    if (accumulator->op == OP_ADD)
        return build(e, accumulator->whole ? LLVMAdd : LLVMFAdd, a, b);
    return accumulator->whole ? extreme_whole(e, accumulator->op, accumulator->is_signed, a, b)
                              : extreme_fraction(e, accumulator->op, a, b, TRUE);
}

static Accumulator begin_accumulator(const Emitter *e, const Sink *sink)
{
    const Node *value = sink->value;
    const Op op = sink->source->op;
    Accumulator accumulator = {op, node_is_integer(value), value->range.lo < 0};
    guint bits = op == OP_ADD ? 64 : e->bits[sink->instruction];
    if (accumulator.whole) {
        bits = op == OP_ADD ? sum_bits(value->range, NULL) : bits;
        accumulator.neutral = splat_whole(e, e->lanes, bits,
                                          op == OP_ADD   ? 0
                                          : op == OP_MIN ? value->range.hi
                                                         : value->range.lo);
    } else {
        const double neutral = op == OP_ADD ? 0 : op == OP_MIN ? INFINITY : -INFINITY;
        accumulator.neutral = splat(e, LLVMConstReal(fraction_type(e, bits), neutral), e->lanes);
    }
    accumulator.running = add_phi(e, accumulator.neutral, e->row);
    return accumulator;
}

/* Folds the lanes to one for each interleaved component, and combines those with the totals. */
static void flush(const Emitter *e, const Accumulator *accumulator, Value vector, guint sink)
{
    const guint period = e->stage->repeat;
    if (accumulator->whole && accumulator->op == OP_ADD)
        vector = resize_whole(e, vector, bits_of(vector) < 32 ? 2 * bits_of(vector) : 64,
                              accumulator->is_signed);
    while (lanes_of(vector) > period) {
        const guint half = lanes_of(vector) / 2;
        vector = combine(e, accumulator, slice(e, vector, 0, half), slice(e, vector, half, half));
    }
    vector = accumulator->whole ? resize_whole(e, vector, 64, accumulator->is_signed)
                                : resize_fraction(e, vector, 64);
    Value totals = load(e, pointer_type(e), e->call, offsetof(Call, totals));
    const gint64 offset = (gint64)((gsize)sink * period * sizeof(Total));
    store(e, combine(e, accumulator, load(e, LLVMTypeOf(vector), totals, offset), vector), totals,
          offset);
}

/* Whether each lane of `vector` belongs to one of the first `count` groups. */
static Value among_first(const Emitter *e, Value vector, Value count)
{
    const guint lanes = lanes_of(vector);
    LLVMTypeRef type = whole_type(e, MIN(bits_of(vector), 32));
    g_autofree Value *groups = g_new(Value, lanes);
    for (guint i = 0; i < lanes; i++)
        groups[i] = LLVMConstInt(type, i / (lanes / e->lanes), FALSE);
    return compare_whole(e, LLVMIntULT, LLVMConstVector(groups, lanes),
                         splat(e, LLVMBuildTrunc(e->builder, count, type, ""), lanes));
}

typedef enum {
    STORE_WHOLE,
    STORE_PART,
    STORE_STREAMING
} StoreKind;

static void emit_stores(const Emitter *e, const Value *groups, StoreKind kind, Value done)
{
    for (guint i = 0; i < e->stage->operands->len; i++) {
        if (!groups[i])
            continue;
        Value at = address(e, e->pointers[i],
                           build_with(e, LLVMMul, e->x, stage_operand(e->stage, i)->stride));
        Value value = groups[i];
        if (kind == STORE_PART)
            value = pick(e, among_first(e, value, done), load(e, LLVMTypeOf(value), at, 0), value);
        Value stored = store(e, value, at, 0);
        if (kind == STORE_STREAMING) {
            LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(whole_type(e, 32), 1, FALSE));
            LLVMSetAlignment(stored, STREAMING_ALIGNMENT);
            LLVMSetMetadata(
                stored, LLVMGetMDKindIDInContext(e->context, "nontemporal", strlen("nontemporal")),
                LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, &one, 1)));
        }
    }
}

static Value call_field(const Emitter *e, gsize offset)
{
    return load(e, whole_type(e, 64), e->call, (gint64)offset);
}

static void add_attribute(const Emitter *e, const char *key, const char *value)
{
    const unsigned kind = value ? 0 : LLVMGetEnumAttributeKindForName(key, strlen(key));
    LLVMAddAttributeAtIndex(e->function, LLVMAttributeFunctionIndex,
                            value
                                ? LLVMCreateStringAttribute(e->context, key, (unsigned)strlen(key),
                                                            value, (unsigned)strlen(value))
                                : LLVMCreateEnumAttribute(e->context, kind, 0));
}

static void begin_function(Emitter *e, const char *name)
{
    LLVMTypeRef parameter = pointer_type(e);
    e->function = LLVMAddFunction(
        e->module, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), &parameter, 1, FALSE));
    e->call = LLVMGetParam(e->function, 0);
    add_attribute(e, "nounwind", NULL);
    if (e->target->isa >= ISA_AVX512) {
        add_attribute(e, "prefer-vector-width", "512");
        add_attribute(e, "min-legal-vector-width", "512");
    }
    e->entry = add_block(e, "entry");
    e->row = add_block(e, "row");
}

static void load_pointers(const Emitter *e, Value y)
{
    for (guint i = 0; i < e->stage->operands->len; i++) {
        const gboolean moves = stage_operand(e->stage, i)->route != ROUTE_TABLE;
        LLVMBasicBlockRef resume = moves ? e->row : hoist_to(e, e->entry);
        Value pointer =
            load(e, pointer_type(e), load(e, pointer_type(e), e->call, offsetof(Call, pointers)),
                 (gint64)(i * sizeof(void *)));
        if (moves) {
            Value stride = load(e, whole_type(e, 64),
                                load(e, pointer_type(e), e->call, offsetof(Call, strides)),
                                (gint64)(i * sizeof(gssize)));
            pointer = address(e, pointer, build(e, LLVMMul, y, stride));
        }
        e->pointers[i] = pointer;
        LLVMPositionBuilderAtEnd(e->builder, resume);
    }
}

typedef struct {
    Value end;
    Value last; /* where the vector that ends the row starts */
    Value done; /* the groups at the start of this vector that are not to be done again */
    LLVMBasicBlockRef body;
    LLVMBasicBlockRef finish;
} RowLoop;

static void emit_row(Emitter *e, const RowLoop *loop)
{
    const Stage *stage = e->stage;
    const guint n_totals = stage->kind == STAGE_REDUCE ? stage->sinks->len : 0;
    g_autofree Accumulator *totals = g_new(Accumulator, n_totals + 1);
    g_autofree Value *groups = g_new0(Value, stage->operands->len + 1);
    for (guint i = 0; i < n_totals; i++)
        totals[i] = begin_accumulator(e, stage_sink(stage, i));
    emit_instructions(e);
    for (guint i = 0; i < n_totals; i++)
        totals[i].term = (totals[i].whole ? get_whole : get_fraction)(
            e, stage_sink(stage, i)->instruction, bits_of(totals[i].neutral));
    for (guint i = 0; i < stage->operands->len; i++)
        groups[i] = stage_operand(stage, i)->writes ? emit_groups(e, i) : NULL;
    for (guint i = 0; i < n_totals; i++)
        totals[i].ends[0] = combine(e, &totals[i], totals[i].running, totals[i].term);

    LLVMBasicBlockRef whole = add_block(e, "whole");
    LLVMBasicBlockRef unusual = add_block(e, "unusual");
    LLVMBasicBlockRef advance = add_block(e, "advance");
    LLVMBasicBlockRef rest = add_block(e, "rest");
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntEQ, loop->done, index_constant(e, 0)),
                    whole, unusual);
    LLVMPositionBuilderAtEnd(e->builder, whole);
    if (stage_can_stream(stage, e->lanes)) {
        LLVMBasicBlockRef streaming = add_block(e, "streaming");
        LLVMBasicBlockRef cached = add_block(e, "cached");
        hoist_to(e, e->entry);
        Value wanted = compare_whole(e, LLVMIntNE, call_field(e, offsetof(Call, streaming)),
                                     index_constant(e, 0));
        LLVMPositionBuilderAtEnd(e->builder, whole);
        LLVMBuildCondBr(e->builder, wanted, streaming, cached);
        LLVMPositionBuilderAtEnd(e->builder, streaming);
        emit_stores(e, groups, STORE_STREAMING, NULL);
        LLVMBuildBr(e->builder, advance);
        LLVMPositionBuilderAtEnd(e->builder, cached);
    }
    emit_stores(e, groups, STORE_WHOLE, NULL);
    LLVMBuildBr(e->builder, advance);

    LLVMPositionBuilderAtEnd(e->builder, advance);
    Value next = build_with(e, LLVMAdd, e->x, e->lanes);
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntSLE, next, loop->last), loop->body, rest);
    LLVMPositionBuilderAtEnd(e->builder, rest);
    extend_phi(e->x, next, advance);
    extend_phi(e->x, loop->last, rest);
    extend_phi(loop->done, index_constant(e, 0), advance);
    extend_phi(loop->done, build(e, LLVMSub, next, loop->last), rest);
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntSLT, next, loop->end), loop->body,
                    loop->finish);

    LLVMPositionBuilderAtEnd(e->builder, unusual);
    emit_stores(e, groups, STORE_PART, loop->done);
    for (guint i = 0; i < n_totals; i++) {
        totals[i].ends[1] = pick(e, among_first(e, totals[i].term, loop->done), totals[i].running,
                                 totals[i].ends[0]);
        extend_phi(totals[i].running, totals[i].ends[0], advance);
        extend_phi(totals[i].running, totals[i].ends[0], rest);
    }
    LLVMBuildBr(e->builder, loop->finish);

    LLVMPositionBuilderAtEnd(e->builder, loop->finish);
    for (guint i = 0; i < n_totals; i++) {
        totals[i].term = add_phi(e, totals[i].ends[0], rest);
        extend_phi(totals[i].term, totals[i].ends[1], unusual);
    }
    for (guint i = 0; i < n_totals; i++)
        flush(e, &totals[i], totals[i].term, i);
}

void emit_loop(LLVMModuleRef module, const char *name, const Target *target, const Stage *stage,
               guint lanes)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    g_autofree Value *pointers = g_new0(Value, stage->operands->len + 1);
    g_autofree Forms *forms = g_new0(Forms, stage->instructions->len);
    g_autofree guint *bits = natural_bits(stage);
    Emitter emitter = {target,
                       stage,
                       lanes,
                       context,
                       module,
                       LLVMCreateBuilderInContext(context),
                       .pointers = pointers,
                       .forms = forms,
                       .bits = bits};
    Emitter *e = &emitter;
    begin_function(e, name);
    RowLoop loop = {.body = add_block(e, "body"), .finish = add_block(e, "finish")};

    LLVMPositionBuilderAtEnd(e->builder, e->entry);
    Value begin = call_field(e, offsetof(Call, begin));
    loop.end = call_field(e, offsetof(Call, end));
    loop.last = build_with(e, LLVMSub, loop.end, lanes);
    Value first = extreme_whole(e, OP_MIN, TRUE, begin, loop.last);
    Value skipped = build(e, LLVMSub, begin, first);
    LLVMBuildBr(e->builder, e->row);

    LLVMPositionBuilderAtEnd(e->builder, e->row);
    Value y = add_phi(e, index_constant(e, 0), e->entry);
    load_pointers(e, y);
    LLVMBuildBr(e->builder, loop.body);

    LLVMPositionBuilderAtEnd(e->builder, loop.body);
    e->x = add_phi(e, first, e->row);
    loop.done = add_phi(e, skipped, e->row);
    emit_row(e, &loop);

    LLVMBasicBlockRef exit = add_block(e, "exit");
    Value below = build_with(e, LLVMAdd, y, 1);
    extend_phi(y, below, loop.finish);
    LLVMBuildCondBr(e->builder,
                    compare_whole(e, LLVMIntSLT, below, call_field(e, offsetof(Call, rows))),
                    e->row, exit);
    LLVMPositionBuilderAtEnd(e->builder, exit);
    LLVMBuildRetVoid(e->builder);
    LLVMDisposeBuilder(e->builder);
}

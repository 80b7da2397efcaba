/* The loops around a stage's instructions. A row's last vector overlaps the one before it and runs
 * through the same instructions, so there is no scalar tail and no second rounding of anything. */
#include "codegen/emitter.h"

#include <stddef.h>
#include <string.h>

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
    /* Only with a frame pointer does LLVM align its spills, which otherwise straddle cache lines.
     */
    add_attribute(e, "frame-pointer", "all");
    if (e->target->isa >= ISA_AVX512) {
        add_attribute(e, "prefer-vector-width", "512");
        add_attribute(e, "min-legal-vector-width", "512");
    }
    e->entry = add_block(e, "entry");
    e->row = add_block(e, "row");
}

static void load_pointers(const Emitter *e, Value y)
{
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value first = load(e, pointer_type(e), e->call, offsetof(Call, pointers));
    LLVMPositionBuilderAtEnd(e->builder, resume);
    Value current = address(e, first, build_with(e, LLVMMul, y, sizeof(void *)));
    for (guint i = 0; i < e->stage->operands->len; i++) {
        const gboolean moves = stage_operand(e->stage, i)->route != ROUTE_TABLE;
        if (!moves)
            hoist_to(e, e->entry);
        e->pointers[i] = load(e, pointer_type(e), moves ? current : first,
                              (gint64)(i * sizeof(void *[MOST_BAND])));
        LLVMPositionBuilderAtEnd(e->builder, resume);
    }
}

typedef struct {
    guint copies; /* of the body, so that each holds whole periods between them */
    Value end;
    Value last; /* where the iteration that ends the row starts */
    Value done; /* the groups at the start of this iteration that are not to be done again */
    LLVMBasicBlockRef body;
    LLVMBasicBlockRef finish;
} RowLoop;

/* One for each copy of each sink. */
typedef struct {
    Value running;
    Value added;
    Value skipped;
} Accumulator;

static void emit_body(Emitter *e, const RowLoop *loop, GArray *stores, Accumulator *totals,
                      guint n_totals)
{
    const Stage *stage = e->stage;
    Value x = e->x;
    for (guint i = 0; i < n_totals; i++)
        totals[i].running =
            add_phi(e, accumulator_begin(e, stage_sink(stage, i / loop->copies)), e->row);
    for (guint copy = 0; copy < loop->copies; copy++) {
        memset(e->forms, 0, 3 * (gsize)stage->instructions->len * sizeof(Forms));
        memset(e->groups, 0, stage->operands->len * sizeof(Value));
        e->first_lane = copy * e->lanes;
        e->x = copy ? build_with(e, LLVMAdd, x, e->first_lane) : x;
        for (guint member = 0; e->halves && member < 2; member++) {
            Emitter *half = &e->halves[member];
            *half = *e;
            half->lanes /= 2;
            half->forms += (gsize)(member + 1) * stage->instructions->len;
            half->halves = NULL;
            half->bytes = e;
            half->member = member;
        }
        emit_instructions(e);
        add_stores(e, stores);
        for (guint i = copy; i < n_totals; i += loop->copies)
            totals[i].added =
                accumulator_add(e, stage_sink(stage, i / loop->copies), totals[i].running);
    }
    e->x = x;
}

static void emit_whole_stores(const Emitter *e, const RowLoop *loop, const GArray *stores,
                              LLVMBasicBlockRef next)
{
    if (stage_can_stream(e->stage, loop->copies * e->lanes)) {
        LLVMBasicBlockRef streaming = add_block(e, "streaming");
        LLVMBasicBlockRef cached = add_block(e, "cached");
        LLVMBasicBlockRef resume = hoist_to(e, e->entry);
        Value wanted = call_field(e, offsetof(Call, streaming));
        LLVMPositionBuilderAtEnd(e->builder, resume);
        branch_rarely(e, compare_whole(e, LLVMIntNE, wanted, index_constant(e, 0)), streaming,
                      cached);
        LLVMPositionBuilderAtEnd(e->builder, streaming);
        emit_stores(e, stores, STORE_STREAMING, NULL);
        LLVMBuildBr(e->builder, next);
        LLVMPositionBuilderAtEnd(e->builder, cached);
    }
    emit_stores(e, stores, STORE_WHOLE, NULL);
    LLVMBuildBr(e->builder, next);
}

static void emit_row(Emitter *e, const RowLoop *loop)
{
    const guint n_totals = e->stage->kind == STAGE_REDUCE ? e->stage->sinks->len * loop->copies : 0;
    g_autofree Accumulator *totals = g_new(Accumulator, n_totals + 1);
    g_autofree Value *finals = g_new(Value, n_totals + 1);
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Store));
    emit_body(e, loop, stores, totals, n_totals);

    LLVMBasicBlockRef whole = add_block(e, "whole");
    LLVMBasicBlockRef advance = add_block(e, "advance");
    LLVMBasicBlockRef rest = add_block(e, "rest");
    LLVMBasicBlockRef overlap = add_block(e, "overlap");
    LLVMBasicBlockRef part = e->stage->unrepeatable ? add_block(e, "part") : NULL;
    if (part)
        branch_rarely(e, compare_whole(e, LLVMIntNE, loop->done, index_constant(e, 0)), part,
                      whole);
    else
        LLVMBuildBr(e->builder, whole);
    LLVMPositionBuilderAtEnd(e->builder, whole);
    emit_whole_stores(e, loop, stores, advance);

    LLVMPositionBuilderAtEnd(e->builder, advance);
    Value next = isa_opaque_index(e, build_with(e, LLVMAdd, e->x, loop->copies * e->lanes));
    branch_rarely(e, compare_whole(e, LLVMIntSGT, next, loop->last), rest, loop->body);
    LLVMPositionBuilderAtEnd(e->builder, rest);
    for (guint i = 0; i < n_totals; i++)
        finals[i] =
            accumulator_in_order(e, stage_sink(e->stage, i / loop->copies), totals[i].added);
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntSLT, next, loop->end), overlap,
                    loop->finish);
    LLVMPositionBuilderAtEnd(e->builder, overlap);
    extend_phi(e->x, next, advance);
    extend_phi(e->x, loop->last, overlap);
    extend_phi(loop->done, loop->done, advance);
    extend_phi(loop->done, build(e, LLVMSub, next, loop->last), overlap);
    LLVMBuildBr(e->builder, loop->body);

    LLVMPositionBuilderAtEnd(e->builder, part ? part : loop->finish);
    if (!part)
        return;
    emit_stores(e, stores, STORE_PART, loop->done);
    for (guint i = 0; i < n_totals; i++) {
        Accumulator *total = &totals[i];
        total->skipped = accumulator_skip(e, stage_sink(e->stage, i / loop->copies), total->running,
                                          total->added, i % loop->copies * e->lanes, loop->done);
        extend_phi(total->running, total->added, advance);
        extend_phi(total->running, total->added, overlap);
    }
    LLVMBuildBr(e->builder, loop->finish);

    LLVMPositionBuilderAtEnd(e->builder, loop->finish);
    for (guint i = 0; i < n_totals; i++) {
        finals[i] = add_phi(e, finals[i], rest);
        extend_phi(finals[i], totals[i].skipped, part);
    }
    for (guint i = 0; i < n_totals; i += loop->copies)
        accumulator_flush(e, i / loop->copies, concatenate(e, &finals[i], loop->copies));
}

void emit_loop(LLVMModuleRef module, const char *name, const Target *target, const Stage *stage,
               guint lanes)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    g_autofree Value *pointers = g_new0(Value, stage->operands->len + 1);
    g_autofree Value *groups = g_new0(Value, stage->operands->len + 1);
    g_autofree Forms *forms = g_new0(Forms, 3 * (gsize)stage->instructions->len);
    Emitter halves[2];
    g_autofree guint *bits = natural_bits(stage);
    const guint copies = lanes % 3 == 0 ? 3 : 1;
    Emitter emitter = {target,
                       stage,
                       lanes / copies,
                       0,
                       stage_is_unordered(stage, target),
                       context,
                       module,
                       LLVMCreateBuilderInContext(context),
                       .pointers = pointers,
                       .groups = groups,
                       .forms = forms,
                       .bits = bits,
                       .halves = stage_is_paired(stage, target) ? halves : NULL};
    Emitter *e = &emitter;
    begin_function(e, name);
    RowLoop loop = {copies, .body = add_block(e, "body"), .finish = add_block(e, "finish")};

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
    Value below = isa_opaque_index(e, build_with(e, LLVMAdd, y, 1));
    extend_phi(y, below, loop.finish);
    LLVMBuildCondBr(e->builder,
                    compare_whole(e, LLVMIntSLT, below, call_field(e, offsetof(Call, rows))),
                    e->row, exit);
    LLVMPositionBuilderAtEnd(e->builder, exit);
    LLVMBuildRetVoid(e->builder);
    LLVMDisposeBuilder(e->builder);
}

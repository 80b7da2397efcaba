/* Runs a stage's instructions through evaluate(), with the same Call as its machine code takes. */
#include "graph/evaluate.h"
#include "runtime/run.h"

#include <math.h>

void call_c_library(gint op, double *a, const double *b, gint n)
{
    static double (*const unary[])(double) = {
        [OP_EXP] = exp, [OP_LOG] = log, [OP_SIN] = sin, [OP_COS] = cos};
    for (gint i = 0; i < n; i++)
        a[i] = op == OP_POWER    ? pow(a[i], b[i])
               : op == OP_MODULO ? fmod(a[i], b[i])
                                 : unary[op](a[i]);
}

static Real sum_taps(const Instruction *instruction, const Operand *operand, const TapList *list,
                     gint64 x)
{
    const Taps *taps = instruction->node->ref;
    const JitcvType type = node_storage_type(instruction->node);
    const gint64 column =
        taps->resampling && taps->axis == AXIS_X ? x * (gint64)jitcv_type_size(type) : 0;
    double sum = 0;
    for (gint64 i = 0; i < list->count; i++)
        sum += (double)sample_read(list->rows[i] + x * operand->stride + instruction->offset,
                                   operand->type) *
               (double)sample_read(list->weights + i * list->weight_stride + column, type);
    return sum;
}

static Real read_entry(const Operand *operand, const guint8 *table, gsize index)
{
    const gsize size = jitcv_type_size(operand->type);
    if (!table_is_bytewise(operand))
        return sample_read(table + index * size, operand->type);
    const guint8 bytes[] = {table[index], size > 1 ? table[BYTE_TABLE_SIZE + index] : 0};
    return sample_read(bytes, operand->type);
}

static void run_instruction(const Seat *seat, const Stage *stage, guint index, gint64 row, gint64 x,
                            guint n)
{
    const SeatStage *own = &seat->stages[stage->id];
    const Instruction *instruction = stage_instruction(stage, index);
    const Node *node = instruction->node;
    const gboolean reads = node->op == OP_READ || node->op == OP_TAPS || node->op == OP_LOOKUP;
    const Operand *operand = reads ? stage_operand(stage, instruction->operand) : NULL;
    const guint8 *memory = reads ? *call_pointer(&own->call, instruction->operand, row) : NULL;
    Real *result = &own->registers[(gsize)index * INTERPRETER_LANES];
    for (guint lane = 0; lane < n; lane++, x++) {
        Real args[3];
        for (guint i = 0; i < 3; i++)
            args[i] = own->registers[(gsize)instruction->args[i] * INTERPRETER_LANES + lane];
        if (node->op == OP_LANES)
            result[lane] = node->detail >> x % stage->repeat & 1;
        else if (!operand)
            result[lane] = evaluate(node, args);
        else if (node->op == OP_READ)
            result[lane] =
                sample_read(memory + x * operand->stride + instruction->offset, operand->type);
        else if (node->op == OP_TAPS)
            result[lane] = sum_taps(instruction, operand, (const TapList *)memory, x);
        else
            result[lane] = read_entry(operand, memory, (gsize)args[0]);
    }
}

static void run_sink(const Seat *seat, const Stage *stage, guint index, gint64 row, gint64 x,
                     guint n)
{
    const SeatStage *own = &seat->stages[stage->id];
    const Call *call = &own->call;
    const Sink *sink = stage_sink(stage, index);
    for (guint lane = 0; lane < n; lane++, x++) {
        const Real value = own->registers[(gsize)sink->instruction * INTERPRETER_LANES + lane];
        if (stage->kind == STAGE_REDUCE) {
            Total *total = &call->totals[(gint64)index * stage->repeat + x % stage->repeat];
            sample_write(total, total_type(sink),
                         totals_combine(sink, sample_read(total, total_type(sink)), value));
            continue;
        }
        const Operand *operand = stage_operand(stage, sink->operand);
        sample_write(*call_pointer(call, sink->operand, row) + x * operand->stride + sink->offset,
                     operand->type, value);
    }
}

void interpret(Seat *seat, const Stage *stage)
{
    const SeatStage *own = &seat->stages[stage->id];
    const Call *call = &own->call;
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Node *node = stage_instruction(stage, i)->node;
        for (guint lane = 0; node_is_uniform(node) && lane < INTERPRETER_LANES; lane++)
            own->registers[(gsize)i * INTERPRETER_LANES + lane] = seat->stream->values[node->id];
    }
    for (gint64 row = 0; row < call->rows; row++) {
        for (gint64 x = call->begin; x < call->end; x += INTERPRETER_LANES) {
            const guint n = (guint)MIN(call->end - x, INTERPRETER_LANES);
            for (guint i = 0; i < stage->instructions->len; i++)
                if (!node_is_uniform(stage_instruction(stage, i)->node))
                    run_instruction(seat, stage, i, row, x, n);
            for (guint i = 0; i < stage->sinks->len; i++)
                run_sink(seat, stage, i, row, x, n);
        }
    }
}

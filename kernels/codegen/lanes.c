/* Which stages get a loop, how wide it is, and in what order its lanes are. */
#include "codegen/emitter.h"

/* Past these costs LLVM would take longer than a user waits for a first frame. */
enum {
    MOST_STAGE_COST = 120000,
    MOST_PLAN_COST = 240000,
    MOST_SHUFFLED_SAMPLES = 64,
    MOST_PAIRED_COST = 300
};

static gboolean can_compile(const Stage *stage)
{
    /* One pixel is not worth a compile. */
    if (stage->kind == STAGE_COPY || stage->kind == STAGE_HISTOGRAM ||
        stage->cost > MOST_STAGE_COST ||
        (node_is(stage->grid.size[AXIS_X], 1) && node_is(stage->grid.size[AXIS_Y], 1)))
        return FALSE;
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Instruction *instruction = stage_instruction(stage, i);
        const Node *node = instruction->node;
        Range all = node->range;
        gboolean whole = node_is_integer(node) && instruction->n_args;
        for (guint k = 0; k < instruction->n_args; k++) {
            whole = whole && node_is_integer(node->args[k]);
            all = range_union(all, node->args[k]->range);
        }
        if (whole && range_bits(all) > (node->op == OP_MODULO ? 64U : 128U))
            return FALSE;
    }
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        const gboolean many =
            operand->stride > MOST_SHUFFLED_SAMPLES * jitcv_type_size(operand->type);
        if (many && (operand->writes || stage->cost > MOST_STAGE_COST / 8))
            return FALSE;
    }
    return TRUE;
}

gboolean stage_is_paired(const Stage *stage, const Target *target)
{
    if (target->isa < ISA_SSE2 || stage->kind == STAGE_REDUCE || stage->cost > MOST_PAIRED_COST)
        return FALSE;
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        if (operand->route != ROUTE_ROW &&
            !(operand->table && table_is_bytewise(operand) && type_bits(operand->type) == 8) &&
            (operand->route != ROUTE_DIRECT || operand->type != JITCV_U8 || operand->stride != 1))
            return FALSE;
    }
    g_autofree guint *bits = natural_bits(stage);
    guint widest = 8;
    for (guint i = 0; i < stage->instructions->len; i++) {
        if (!node_is_uniform(stage_instruction(stage, i)->node))
            widest = MAX(widest, bits[i]);
    }
    return widest == 16;
}

gboolean stage_is_unordered(const Stage *stage, const Target *target)
{
    g_autofree guint *bits = natural_bits(stage);
    return target->isa >= ISA_AVX2 && stage->cost <= MOST_PAIRED_COST &&
           stage_maps_four_bytes(stage) && bits[stage_sink(stage, 0)->instruction] < 32;
}

/* What decides how many lanes pay. */
typedef struct {
    guint narrowest; /* in bits */
    guint widest;
    guint n_written;
    gboolean writes_integers;
    gboolean looks_up; /* in a table that costs the same for half a register as for a whole one */
} Widths;

static Widths measure_widths(const Stage *stage)
{
    g_autofree guint *bits = natural_bits(stage);
    Widths widths = {64, 8};
    for (guint i = 0; i < stage->instructions->len; i++) {
        if (!node_is_uniform(stage_instruction(stage, i)->node)) {
            widths.narrowest = MIN(widths.narrowest, bits[i]);
            widths.widest = MAX(widths.widest, bits[i]);
        }
    }
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        if (operand->writes)
            widths.narrowest = MIN(widths.narrowest, operand->stride * 8);
        widths.n_written += operand->writes != 0;
        widths.writes_integers |= operand->writes && !type_is_float(operand->type);
        widths.looks_up |= operand->table && operand->table->size > 32;
    }
    const guint least = widths.narrowest;
    widths.narrowest = least == 24 || least == 48 ? least / 3 : 1U << (g_bit_storage(least) - 1);
    return widths;
}

/* Wider loops fill the narrowest values' registers and hide latency, until the widest values spill
 * and the compile slows. */
static guint count_registers(const Stage *stage, Widths widths)
{
    const gboolean dear =
        widths.widest == 16 ? stage->cost > (widths.looks_up ? 2000 : 60) : stage->cost > 300;
    return dear ? 1 : stage->cost > 90 ? 2 : 4;
}

static guint choose_lanes(const Stage *stage, const Target *target)
{
    const guint vector = target_vector_bits(target);
    const gboolean in_threes = stage->periodic && stage->repeat == 3;
    if (stage_is_paired(stage, target))
        return vector / 8 * (in_threes ? 3 : stage->cost <= 24 ? 2 : 1);
    const Widths widths = measure_widths(stage);
    /* A sum of taps waits for each product, unless many sums are under way at once. */
    if (stage->taps_cost && stage->cost - stage->taps_cost <= 24 && !stage->periodic)
        return 8 * vector / widths.widest;
    guint lanes =
        MIN(vector / widths.narrowest, count_registers(stage, widths) * vector / widths.widest);
    if (in_threes)
        return 3 * MAX(lanes, 2);
    /* AVX-512 has registers to spare for fractions. Planes are written fastest in long bursts. */
    const guint few = target->isa < ISA_AVX512 || widths.widest < 32                        ? 1
                      : stage->is_output && widths.n_written > 2 && !widths.writes_integers ? 4
                                                                                            : 2;
    if (lanes * widths.widest <= few * vector && stage->cost <= 60)
        lanes *= 2;
    return MAX(lanes, stage_is_unordered(stage, target) ? vector / 16 : 4);
}

guint *codegen_choose_lanes(const Plan *plan, const Target *target)
{
    guint *lanes = g_new0(guint, plan->stages->len);
    guint cost = 0;
    FOR_EACH (const Stage, stage, plan->stages) {
        if (target && can_compile(stage) && cost + stage->cost <= MOST_PLAN_COST) {
            lanes[stage->id] = choose_lanes(stage, target);
            cost += stage->cost;
        }
    }
    return lanes;
}

/* Which CPU code is made for, and how wide its loops are. */
#include "codegen/emitter.h"

#include <llvm-c/TargetMachine.h>

/* Past these costs LLVM would take longer than a user waits for a first frame. */
enum {
    MOST_STAGE_COST = 120000,
    MOST_PLAN_COST = 240000,
    MOST_SHUFFLED_SAMPLES = 64,
    MOST_PAIRED_COST = 300
};

#define X86 "x86_64-unknown-linux-gnu"

static const struct {
    const char *name;
    Target target;
    const char *needs; /* beyond the level before */
} levels[] = {
    {"x86-64", {X86, "x86-64", "", ISA_SSE2}, "sse2"},
    {"x86-64-v2", {X86, "x86-64-v2", "", ISA_SSE4}, "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"},
    {"x86-64-v3", {X86, "x86-64-v3", "", ISA_AVX2}, "avx avx2 bmi bmi2 f16c fma lzcnt movbe"},
    {"x86-64-v4",
     {X86, "x86-64-v4", "", ISA_AVX512},
     "avx512f avx512bw avx512cd avx512dq avx512vl"},
    {"x86-64-v4+vbmi", {X86, "x86-64-v4", "+avx512vbmi", ISA_AVX512_VBMI}, "avx512vbmi"},
    {"aarch64", {"aarch64-unknown-linux-gnu", "generic", "+neon", ISA_NEON}, "neon"},
};

static gboolean has_features(char **present, const char *needs)
{
    g_auto(GStrv) names = g_strsplit(needs, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *enabled = g_strconcat("+", *name, NULL);
        if (!g_strv_contains((const char *const *)present, enabled))
            return FALSE;
    }
    return TRUE;
}

static gpointer detect_host(gpointer unused G_GNUC_UNUSED)
{
    static Target host;
    host = (Target){LLVMGetDefaultTargetTriple(), LLVMGetHostCPUName(), LLVMGetHostCPUFeatures(),
                    ISA_GENERIC};
    g_auto(GStrv) present = g_strsplit(host.features, ",", -1);
    if (g_str_has_prefix(host.triple, "aarch64"))
        host.isa = ISA_NEON;
    for (guint i = 0;
         g_str_has_prefix(host.triple, "x86_64") && has_features(present, levels[i].needs); i++)
        host.isa = levels[i].target.isa;
    return &host;
}

const Target *target_find(const char *name, gboolean listing, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const Target *host = g_once(&once, detect_host, NULL);
    listing = listing && name;
    name = name ? name : g_getenv("JITCV_CPU");
    if (!name || !*name || g_ascii_strcasecmp(name, "native") == 0)
        return host;
    for (guint i = 0; i < G_N_ELEMENTS(levels); i++) {
        const Target *target = &levels[i].target;
        if (g_ascii_strcasecmp(name, levels[i].name) == 0)
            return listing || (target->isa >= ISA_SSE2 && target->isa <= host->isa) ? target : host;
    }
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    g_set_error(
        error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
        "there is no CPU '%s'; JITCV_CPU is x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native",
        shown);
    return NULL;
}

Lowering target_lowering(const Target *target)
{
    return target->isa == ISA_AVX512_VBMI ? LOWERING_TABLES : LOWERING_ARITHMETIC;
}

guint target_vector_bits(const Target *target)
{
    return target->isa >= ISA_AVX512 ? 512 : target->isa == ISA_AVX2 ? 256 : 128;
}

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

static guint choose_lanes(const Stage *stage, const Target *target)
{
    const guint vector = target_vector_bits(target);
    if (stage_is_paired(stage, target))
        return vector / 8 * (stage->periodic && stage->repeat == 3 ? 3 : stage->cost <= 24 ? 2 : 1);
    g_autofree guint *bits = natural_bits(stage);
    guint narrowest = 64;
    guint widest = 8;
    for (guint i = 0; i < stage->instructions->len; i++) {
        if (!node_is_uniform(stage_instruction(stage, i)->node)) {
            narrowest = MIN(narrowest, bits[i]);
            widest = MAX(widest, bits[i]);
        }
    }
    for (guint i = 0; i < stage->operands->len; i++)
        if (stage_operand(stage, i)->writes)
            narrowest = MIN(narrowest, stage_operand(stage, i)->stride * 8);
    /* A byte table costs the same for half a register of indices as for a whole one. */
    gboolean looks_up = FALSE;
    for (guint i = 0; i < stage->operands->len; i++)
        looks_up |= stage_operand(stage, i)->table && stage_operand(stage, i)->table->size > 32;
    /* Wider loops fill the narrowest values' registers and hide latency, until the widest values
     * spill and the compile slows. */
    const guint registers =
        (widest == 16 ? stage->cost > 60 && !looks_up : stage->cost > 300) || stage->cost > 2000 ? 1
        : stage->cost > 90                                                                       ? 2
                           : 4;
    /* A sum of taps waits for each product, unless many sums are under way at once. */
    if (stage->taps_cost && stage->cost - stage->taps_cost <= 24 && !stage->periodic)
        return 8 * vector / widest;
    guint lanes =
        MIN(vector / (narrowest == 24 || narrowest == 48 ? narrowest / 3
                                                         : 1U << (g_bit_storage(narrowest) - 1)),
            registers * vector / widest);
    if (stage->periodic && stage->repeat == 3)
        return 3 * MAX(lanes, 2);
    if (lanes * widest <= vector && stage->cost <= 60)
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

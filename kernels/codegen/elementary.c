/* pow, exp, log, sin, cos and fmod. In f32 the common cases are polynomials; the rare lanes that
 * they do not cover, and all of f64, go to the C library. The coefficients are minimax fits. */
#include "codegen/emitter.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    guint n;
    double terms[9]; /* from the first power up */
} Polynomial;

/* log2(1 + f) for f from sqrt(1/2) - 1 to sqrt(2) - 1: within 2.2e-6, within 1.2e-6 of itself, and
 * within 3e-8 of itself. */
static const Polynomial rough_log2 = {
    6, {1.44271348, -0.721131858, 0.479348022, -0.367489986, 0.322154762, -0.206591641}};
static const Polynomial usual_log2 = {
    7,
    {1.44269645, -0.721363576, 0.480626768, -0.35937165, 0.295699537, -0.269320156, 0.171624404}};
static const Polynomial fine_log2 = {9,
                                     {1.442695, -0.721347347, 0.480910643, -0.360703683,
                                      0.287916248, -0.238944828, 0.215715615, -0.207269701,
                                      0.125836931}};
/* 2^f - 1 for f within a half, to 2.9e-6 of 2^f. */
static const Polynomial exp2_fit = {4, {0.693124193, 0.240240986, 0.0559064249, 0.00958285434}};
/* sin(r) / r - 1 in powers of r^2, for r within pi / 2. */
static const Polynomial sine_fit = {4,
                                    {-0.166666592, 0.00833305569, -0.000198087814, 2.60387124e-06}};

/* Adding this to a small f32 rounds it, and leaves the integer in the low bits. */
#define ROUNDER 0x1.8p23L

enum {
    MANTISSA_BITS = 23,
    SQRT_HALF_BITS = 0x3F3504F3,
    ONE_BITS = 0x3F800000
};

/* constant + scale * polynomial(x), as Horner's rule in x^2 over pairs of terms: these loops wait
 * on their longest chain of operations, and that halves it. */
static Value horner(const Emitter *e, const Polynomial *polynomial, double scale, Value x,
                    Value constant)
{
    Value square = build(e, LLVMFMul, x, x);
    Value sum = NULL;
    for (guint i = polynomial->n + 1; i > 0; i -= 2 - i % 2) {
        /* The terms of the powers i - 2 and i - 1, or of i - 1 alone at the top. */
        Value pair = like(e, x, scale * polynomial->terms[i - 2]);
        if (i % 2 == 0 && (i > 2 || constant))
            pair = multiply_add(e, pair, x,
                                i > 2 ? like(e, x, scale * polynomial->terms[i - 3]) : constant);
        else if (i == 2)
            pair = build(e, LLVMFMul, pair, x);
        sum = sum ? multiply_add(e, sum, square, pair) : pair;
    }
    return sum;
}

static Value call_library(const Emitter *e, Op op, Value a, Value b)
{
    LLVMTypeRef doubles = LLVMVectorType(fraction_type(e, 64), e->lanes);
    LLVMTypeRef number = whole_type(e, 32);
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value arrays[2];
    for (guint i = 0; i < 2; i++) {
        arrays[i] = LLVMBuildAlloca(e->builder, doubles, "");
        LLVMSetAlignment(arrays[i], 16);
    }
    LLVMPositionBuilderAtEnd(e->builder, resume);
    store(e, resize_fraction(e, a, 64), arrays[0], 0);
    if (b)
        store(e, resize_fraction(e, b, 64), arrays[1], 0);
    LLVMTypeRef parameters[] = {number, pointer_type(e), pointer_type(e), number};
    Value args[] = {LLVMConstInt(number, op, FALSE), arrays[0], arrays[1],
                    LLVMConstInt(number, e->lanes, FALSE)};
    LLVMBuildCall2(e->builder,
                   LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, 4, FALSE),
                   load(e, pointer_type(e), e->call, offsetof(Call, library)), args, 4, "");
    return resize_fraction(e, load(e, doubles, arrays[0], 0), bits_of(a));
}

/* Code that runs only when some lane needs it. Each lane's result depends on that lane alone. */
typedef struct {
    LLVMBasicBlockRef from;
    LLVMBasicBlockRef join;
    Value usual;
} Detour;

static Detour begin_detour(const Emitter *e, Value needed, Value usual)
{
    const Detour detour = {LLVMGetInsertBlock(e->builder), add_block(e, "join"), usual};
    LLVMBasicBlockRef rare = add_block(e, "rare");
    branch_rarely(e, intrinsic(e, "llvm.vector.reduce.or", needed, NULL), rare, detour.join);
    LLVMPositionBuilderAtEnd(e->builder, rare);
    return detour;
}

static Value end_detour(const Emitter *e, Detour detour, Value mended)
{
    LLVMBasicBlockRef last = LLVMGetInsertBlock(e->builder);
    LLVMBuildBr(e->builder, detour.join);
    LLVMPositionBuilderAtEnd(e->builder, detour.join);
    Value phi = add_phi(e, detour.usual, detour.from);
    extend_phi(phi, mended, last);
    return phi;
}

static Value mend_by_library(const Emitter *e, Op op, Value a, Value b, Value needed, Value usual)
{
    const Detour detour = begin_detour(e, needed, usual);
    return end_detour(e, detour, pick(e, needed, call_library(e, op, a, b), usual));
}

static Value exceeds(const Emitter *e, Value x, Real bound)
{
    return compare_fraction(e, LLVMRealUGT, intrinsic(e, "llvm.fabs", x, NULL), like(e, x, bound));
}

/* 2^t. Unless t is known to be within the normal exponents, it may overflow or fade to zero. */
static Value exp2_of(const Emitter *e, Value t, gboolean is_normal)
{
    if (!is_normal)
        t = extreme_fraction(e, OP_MIN, like(e, t, 130),
                             extreme_fraction(e, OP_MAX, like(e, t, -160), t, FALSE), FALSE);
    Value shifted = build_with(e, LLVMFAdd, t, ROUNDER);
    Value rest = build(e, LLVMFSub, t, build_with(e, LLVMFSub, shifted, ROUNDER));
    Value power = horner(e, &exp2_fit, 1, rest, like(e, t, 1));
    Value exponent = as_whole(e, shifted, 32);
    if (is_normal)
        return as_fraction(e, build(e, LLVMAdd, as_whole(e, power, 32),
                                    build_with(e, LLVMShl, exponent, MANTISSA_BITS)));
    Value half = build_with(e, LLVMAShr, exponent, 1);
    const Value parts[] = {half, build(e, LLVMSub, exponent, half)};
    for (guint i = 0; i < 2; i++)
        power = build(
            e, LLVMFMul, power,
            as_fraction(e, build_with(e, LLVMAdd, build_with(e, LLVMShl, parts[i], MANTISSA_BITS),
                                      ONE_BITS)));
    return power;
}

/* Splits a positive normal x into 2^exponent * (1 + rest). The exponent comes times 2^23. */
static Value split(const Emitter *e, Value x, Value *rest)
{
    Value bits = as_whole(e, x, 32);
    Value exponent =
        build_with(e, LLVMAnd, build_with(e, LLVMSub, bits, SQRT_HALF_BITS), -(1 << MANTISSA_BITS));
    *rest = build_with(e, LLVMFSub, as_fraction(e, build(e, LLVMSub, bits, exponent)), 1);
    return whole_to_fraction(e, exponent, range_of_type(JITCV_S32), 32);
}

/* No value other than zero is smaller than this. */
static Real least_magnitude(const Stage *stage, const Instruction *instruction)
{
    const Node *node = instruction->node;
    if (node_is_integer(node) || node->range.lo > 0)
        return MAX(node->range.lo, node_is_integer(node) ? 1 : 0);
    if (instruction->n_args == 0)
        return 0;
    const Node *b = node->args[1];
    const gboolean keeps =
        node->op == OP_TO_FLOAT ? node->detail != JITCV_F16 : node->op == OP_MAX && node_is(b, 0);
    const gboolean scales =
        (node->op == OP_MULTIPLY || node->op == OP_DIVIDE) && node_is_constant(b);
    if (!keeps && !scales)
        return 0;
    const Real least = least_magnitude(stage, stage_instruction(stage, instruction->args[0]));
    return keeps                     ? least
           : node->op == OP_MULTIPLY ? least * fabsl(b->value)
                                     : least / fabsl(b->value);
}

static Value outside(const Emitter *e, Value x, float lo, float hi)
{
    /* Positive floats order as their bits do, and the offset makes one signed test do for both
     * ends. */
    Value first = as_whole(e, like(e, x, lo), 32);
    Value offset = build(e, LLVMSub, like(e, first, G_MININT32), first);
    return compare_whole(e, LLVMIntSGT, build(e, LLVMAdd, as_whole(e, x, 32), offset),
                         build(e, LLVMAdd, as_whole(e, like(e, x, hi), 32), offset));
}

typedef struct {
    Value usual; /* right for x from `lo` to `hi` */
    float lo;
    float hi;
    Value at_zero;
    gboolean negative_is_nan;
    Value doubtful; /* other lanes that the polynomial cannot serve, or NULL */
} Logarithmic;

/* Zeros and negatives are common in pictures, so they never reach the library. */
static Value mend_logarithmic(const Emitter *e, const Instruction *instruction, Value x, Value y,
                              Logarithmic form)
{
    const Range range = argument(instruction, 0)->range;
    const gboolean tame =
        range_within(range, 0, form.hi) &&
        least_magnitude(e->stage, stage_instruction(e->stage, instruction->args[0])) >= 2 * form.lo;
    Value needed = tame ? form.doubtful : outside(e, x, form.lo, form.hi);
    if (!tame && form.doubtful)
        needed = build(e, LLVMOr, needed, form.doubtful);
    Value result = form.usual;
    if (tame && range.lo == 0)
        result = pick(e, compare_fraction(e, LLVMRealOEQ, x, like(e, x, 0)), form.at_zero, result);
    if (tame)
        return needed ? mend_by_library(e, instruction->node->op, x, y, needed, result) : result;

    const Detour detour = begin_detour(e, needed, result);
    Value bits = as_whole(e, x, 32);
    Value settled = compare_whole(e, LLVMIntEQ, bits, like(e, bits, 0));
    result = pick(e, settled, form.at_zero, result);
    if (form.negative_is_nan) {
        Value negative = build(e, LLVMAnd, compare_fraction(e, LLVMRealOLT, x, like(e, x, 0)),
                               compare_fraction(e, LLVMRealOGT, x, like(e, x, -INFINITY)));
        result = pick(e, negative, like(e, x, NAN), result);
        settled = build(e, LLVMOr, settled, negative);
    }
    needed = build(e, LLVMAnd, needed, LLVMBuildNot(e->builder, settled, ""));
    return end_detour(e, detour, mend_by_library(e, instruction->node->op, x, y, needed, result));
}

static Value power_by_logarithm(const Emitter *e, const Instruction *instruction, Value x, Value y)
{
    const Node *exponent = argument(instruction, 1);
    Value rest = NULL;
    Value whole = split(e, x, &rest);
    Value zero = like(e, x, 0);
    Logarithmic form = {.lo = FLT_MIN, .hi = FLT_MAX};
    form.at_zero = pick(e, compare_fraction(e, LLVMRealOGT, y, zero), zero,
                        pick(e, compare_fraction(e, LLVMRealOLT, y, zero), like(e, x, INFINITY),
                             build_with(e, LLVMFAdd, y, 1)));
    Value scaled = build_with(e, LLVMFMul, y, 0x1p-23L);
    const double size = fabs((double)exponent->value);
    if (node_is_constant(exponent) && size <= 6) {
        const double most = MIN(125 / size, 126);
        form.lo = (float)exp2(-most);
        form.hi = (float)exp2(most);
        form.negative_is_nan = !node_is_integer(exponent);
        Value part =
            horner(e, size <= 1 ? &rough_log2 : &usual_log2, (double)exponent->value, rest, NULL);
        form.usual = exp2_of(e, multiply_add(e, whole, scaled, part), TRUE);
    } else {
        /* The logarithm's rounding error grows with the exponent. */
        Value part = build(e, LLVMFMul, y, horner(e, &fine_log2, 1, rest, NULL));
        form.doubtful = exceeds(e, part, 24);
        form.usual = exp2_of(e, multiply_add(e, whole, scaled, part), FALSE);
    }
    return mend_logarithmic(e, instruction, x, y, form);
}

/* See POWER_OCTAVES. */
static Value power_from_table(Emitter *e, const Instruction *instruction)
{
    Value table = e->pointers[instruction->operand];
    Value sample = get_fraction(e, instruction->args[2], 32);
    Value bits = as_whole(e, sample, 32);
    Value octave = isa_lookup_fractions(e, table, build_with(e, LLVMLShr, bits, MANTISSA_BITS));
    Value mantissa = as_fraction(
        e, build_with(e, LLVMOr, build_with(e, LLVMAnd, bits, (1 << MANTISSA_BITS) - 1), ONE_BITS));
    Value sum = NULL;
    for (guint k = POWER_TERMS; k-- > 0;) {
        LLVMBasicBlockRef resume = hoist_to(e, e->entry);
        Value term = splat(
            e, load(e, fraction_type(e, 32), table, (POWER_OCTAVES + k) * (gint64)sizeof(float)),
            e->lanes);
        LLVMPositionBuilderAtEnd(e->builder, resume);
        sum = sum ? multiply_add(e, sum, mantissa, term) : term;
    }
    return pick(e, compare_whole(e, LLVMIntEQ, bits, like(e, bits, 0)), like(e, sum, 0),
                build(e, LLVMFMul, sum, octave));
}

static Value emit_power(Emitter *e, const Instruction *instruction, Value x, Value y)
{
    if (!node_table(instruction->node))
        return power_by_logarithm(e, instruction, x, y);
    Value usual = power_from_table(e, instruction);
    if (node_is_constant(argument(instruction, 1)))
        return usual;
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value unserved = outside(e, slice(e, y, 0, 1), FLT_MIN, POWER_MOST_EXPONENT);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    const Detour detour = begin_detour(e, unserved, usual);
    return end_detour(e, detour, power_by_logarithm(e, instruction, x, y));
}

static Value emit_log(const Emitter *e, const Instruction *instruction, Value x)
{
    Value rest = NULL;
    Value whole = build_with(e, LLVMFMul, split(e, x, &rest), G_LN2 * 0x1p-23L);
    return mend_logarithmic(e, instruction, x, NULL,
                            (Logarithmic){horner(e, &usual_log2, G_LN2, rest, whole), FLT_MIN,
                                          FLT_MAX, like(e, x, -INFINITY), TRUE});
}

static Value emit_sine(const Emitter *e, const Instruction *instruction, Value x)
{
    /* Pi in three parts, the first so short that its products are exact. */
    static const double pi[] = {3.140625, 9.67502593994140625e-4, 1.509957990978376e-7};
    enum {
        MOST_ANGLE = 32768
    };
    const gboolean cosine = instruction->node->op == OP_COS;
    Value turns = multiply_add(e, x, like(e, x, 1 / G_PI), like(e, x, cosine ? 0.5 : 0));
    Value shifted = build_with(e, LLVMFAdd, turns, ROUNDER);
    turns = build_with(e, LLVMFSub, shifted, ROUNDER);
    turns = cosine ? build_with(e, LLVMFSub, turns, 0.5L) : turns;
    Value rest = x;
    for (guint i = 0; i < G_N_ELEMENTS(pi); i++)
        rest = multiply_add(e, turns, like(e, x, -pi[i]), rest);
    Value sine = build(e, LLVMFMul, rest,
                       horner(e, &sine_fit, 1, build(e, LLVMFMul, rest, rest), like(e, x, 1)));
    sine = as_fraction(e, build(e, LLVMXor, as_whole(e, sine, 32),
                                build_with(e, LLVMShl, as_whole(e, shifted, 32), 31)));
    if (range_within(argument(instruction, 0)->range, -MOST_ANGLE, MOST_ANGLE))
        return sine;
    return mend_by_library(e, instruction->node->op, x, NULL, exceeds(e, x, MOST_ANGLE), sine);
}

/* In f64 the quotient of two f32 and its product with one of them are exact, while it is small. */
static Value emit_remainder(const Emitter *e, Value a, Value b)
{
    Value x = resize_fraction(e, intrinsic(e, "llvm.fabs", a, NULL), 64);
    Value y = resize_fraction(e, intrinsic(e, "llvm.fabs", b, NULL), 64);
    Value quotient = round_fraction(e, OP_FLOOR, build(e, LLVMFDiv, x, y));
    Value rest = resize_fraction(e, build(e, LLVMFSub, x, build(e, LLVMFMul, quotient, y)), 32);
    Value needed = build(e, LLVMOr, exceeds(e, resize_fraction(e, quotient, 32), 0x1p27L),
                         exceeds(e, b, FLT_MAX));
    return mend_by_library(e, OP_MODULO, a, b, needed, intrinsic(e, "llvm.copysign", rest, a));
}

Value emit_elementary(Emitter *e, const Instruction *instruction, Value a, Value b)
{
    const Op op = instruction->node->op;
    if (bits_of(a) == 64)
        return call_library(e, op, a, b);
    switch (op) {
    case OP_POWER:
        return emit_power(e, instruction, a, b);
    case OP_EXP:
        return exp2_of(e, build_with(e, LLVMFMul, a, 1 / G_LN2),
                       range_within(argument(instruction, 0)->range, -86, 86));
    case OP_LOG:
        return emit_log(e, instruction, a);
    case OP_MODULO:
        return emit_remainder(e, a, b);
    default:
        return emit_sine(e, instruction, a);
    }
}

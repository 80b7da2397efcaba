/* Instructions that give fractions, and conversions to and from them. */
#include "codegen/emitter.h"

#include <math.h>

/* The greatest f32 that an s32 holds. */
#define LARGEST_S32_F32 2147483520.0L

Value whole_to_fraction(const Emitter *e, Value vector, Range range, guint bits)
{
    LLVMTypeRef type = LLVMVectorType(fraction_type(e, bits), lanes_of(vector));
    const guint from = bits_of(vector);
    if (from <= 64)
        return range_fits(range, integer_type(from, TRUE))
                   ? LLVMBuildSIToFP(e->builder, vector, type, "")
                   : LLVMBuildUIToFP(e->builder, vector, type, "");
    /* LLVM would call a helper for 128 bits. */
    const Range half = range_of_type(JITCV_U64);
    Value negative =
        compare_whole(e, range.lo < 0 ? LLVMIntSLT : LLVMIntULT, vector, like(e, vector, 0));
    Value size = pick(e, negative, LLVMBuildNeg(e->builder, vector, ""), vector);
    Value high = whole_to_fraction(e, resize_whole(e, build_with(e, LLVMLShr, size, 64), 64, FALSE),
                                   half, 64);
    Value low = whole_to_fraction(e, resize_whole(e, size, 64, FALSE), half, 64);
    Value sum = multiply_add(e, high, like(e, high, 0x1p64L), low);
    return resize_fraction(e, pick(e, negative, LLVMBuildFNeg(e->builder, sum, ""), sum), bits);
}

Value round_fraction(const Emitter *e, Op op, Value vector)
{
    if (e->target->isa != ISA_SSE2)
        return intrinsic(e,
                         op == OP_FLOOR  ? "llvm.floor"
                         : op == OP_CEIL ? "llvm.ceil"
                                         : "llvm.roundeven",
                         vector, NULL);
    /* Past this power of two every value is whole, so adding it rounds. */
    const Real magic = bits_of(vector) == 32 ? 0x1p23L : 0x1p52L;
    Value size = intrinsic(e, "llvm.fabs", vector, NULL);
    Value nearest =
        intrinsic(e, "llvm.copysign",
                  build_with(e, LLVMFSub, build_with(e, LLVMFAdd, size, magic), magic), vector);
    if (op != OP_ROUND)
        nearest = pick(
            e, compare_fraction(e, op == OP_FLOOR ? LLVMRealOGT : LLVMRealOLT, nearest, vector),
            build_with(e, LLVMFAdd, nearest, op == OP_FLOOR ? -1 : 1), nearest);
    return pick(e, compare_fraction(e, LLVMRealOLT, size, like(e, size, magic)),
                intrinsic(e, "llvm.copysign", nearest, vector), vector);
}

static Value to_whole(const Emitter *e, Value vector, guint bits, gboolean is_signed)
{
    LLVMTypeRef type = LLVMVectorType(whole_type(e, bits), lanes_of(vector));
    return is_signed ? LLVMBuildFPToSI(e->builder, vector, type, "")
                     : LLVMBuildFPToUI(e->builder, vector, type, "");
}

/* For limits that the fraction's own type cannot hold exactly. */
static Value round_to_wide(const Emitter *e, Value vector, Range to)
{
    Value rounded = round_fraction(e, OP_ROUND, vector);
    Value whole =
        LLVMBuildFreeze(e->builder, to_whole(e, rounded, MAX(range_bits(to), 32), to.lo < 0), "");
    whole = pick(e, compare_fraction(e, LLVMRealOLE, rounded, like(e, rounded, to.lo)),
                 like(e, whole, to.lo), whole);
    return pick(e, compare_fraction(e, LLVMRealOGE, rounded, like(e, rounded, to.hi)),
                like(e, whole, to.hi), whole);
}

Value emit_rounding(Emitter *e, const Instruction *instruction, Range *range)
{
    const Node *node = instruction->node;
    const Range from = node->args[0]->range;
    const Range to = node->range;
    const guint bits = e->bits[instruction->args[0]];
    Value vector = get_fraction(e, instruction->args[0], bits);
    *range = to;
    if (node->op == OP_FLOOR || node->op == OP_CEIL)
        return to_whole(e, round_fraction(e, node->op, vector), 32, TRUE);
    const gboolean small = range_within(to, G_MININT32, bits == 32 ? LARGEST_S32_F32 : G_MAXINT32);
    const gboolean converts = small && bits == 32 && e->target->isa >= ISA_SSE2;
    if (from.nan && !(converts && to.lo >= 0))
        vector =
            pick(e, compare_fraction(e, LLVMRealUNO, vector, vector), like(e, vector, 0), vector);
    if (!small)
        return round_to_wide(e, vector, to);
    const Real top = bits == 32 ? LARGEST_S32_F32 : G_MAXINT32;
    if (from.hi > top)
        vector = extreme_fraction(e, OP_MIN, like(e, vector, top), vector, FALSE);
    *range = (Range){from.nan ? G_MININT32 : MAX(floorl(from.lo), G_MININT32),
                     MIN(ceill(from.hi), top), FALSE};
    *range = range_union(*range, to);
    if (converts)
        return isa_round_to_s32(e, vector);
    if (from.lo < G_MININT32)
        vector = extreme_fraction(e, OP_MAX, like(e, vector, G_MININT32), vector, FALSE);
    return to_whole(e, round_fraction(e, OP_ROUND, vector), 32, TRUE);
}

static gboolean converts_halves(const Emitter *e)
{
    return e->target->isa == ISA_NEON || e->target->isa >= ISA_AVX2;
}

static LLVMTypeRef halves_like(const Emitter *e, Value vector)
{
    return LLVMVectorType(LLVMHalfTypeInContext(e->context), lanes_of(vector));
}

Value half_to_fraction(const Emitter *e, Value words)
{
    if (converts_halves(e))
        return resize_fraction(e, LLVMBuildBitCast(e->builder, words, halves_like(e, words), ""),
                               32);
    /* In an f32's place, a half's bits are its value over 2^112, subnormals included. */
    Value wide = resize_whole(e, words, 32, FALSE);
    Value size = build_with(e, LLVMShl, build_with(e, LLVMAnd, wide, 0x7FFF), 13);
    Value finite = as_whole(e, build_with(e, LLVMFMul, as_fraction(e, size), 0x1p112L), 32);
    size = pick(e, compare_whole(e, LLVMIntSLT, size, like(e, size, 0x7C00 << 13)), finite,
                build_with(e, LLVMOr, size, 0x7F800000));
    return as_fraction(e, build(e, LLVMOr, size,
                                build_with(e, LLVMShl, build_with(e, LLVMAnd, wide, 0x8000), 16)));
}

/* Rounds toward zero and sets the last bit if that lost anything, so a second rounding is right. */
static Value narrow_to_odd(const Emitter *e, Value f64)
{
    Value f32 = resize_fraction(e, f64, 32);
    Value size = intrinsic(e, "llvm.fabs", f64, NULL);
    Value kept = intrinsic(e, "llvm.fabs", resize_fraction(e, f32, 64), NULL);
    Value bits = build(e, LLVMSub, as_whole(e, f32, 32),
                       resize_whole(e, compare_fraction(e, LLVMRealOGT, kept, size), 32, FALSE));
    return as_fraction(
        e, build(e, LLVMOr, bits,
                 resize_whole(e, compare_fraction(e, LLVMRealONE, kept, size), 32, FALSE)));
}

Value fraction_to_half(const Emitter *e, Value vector)
{
    if (bits_of(vector) == 64)
        vector = narrow_to_odd(e, vector);
    if (converts_halves(e))
        return LLVMBuildBitCast(e->builder,
                                LLVMBuildFPTrunc(e->builder, vector, halves_like(e, vector), ""),
                                LLVMVectorType(whole_type(e, 16), lanes_of(vector)), "");
    Value size = intrinsic(e, "llvm.fabs", vector, NULL);
    Value bits = as_whole(e, size, 32);
    Value odd = build_with(e, LLVMAnd, build_with(e, LLVMLShr, bits, 13), 1);
    Value normal = build_with(
        e, LLVMLShr, build(e, LLVMAdd, build_with(e, LLVMAdd, bits, 0xFFF - (112 << 23)), odd), 13);
    /* Beside one half, an f32's last bit weighs as much as a subnormal half's. */
    Value subnormal =
        build_with(e, LLVMAnd, as_whole(e, build_with(e, LLVMFAdd, size, 0.5L), 32), 0x7FF);
    Value half = pick(e, compare_fraction(e, LLVMRealOLT, size, like(e, size, 0x1p-14L)), subnormal,
                      extreme_whole(e, OP_MIN, TRUE, normal, like(e, normal, 0x7C00)));
    half = pick(e, compare_fraction(e, LLVMRealUNO, size, size), like(e, half, 0x7E00), half);
    Value sign =
        build_with(e, LLVMAnd, build_with(e, LLVMLShr, as_whole(e, vector, 32), 16), 0x8000);
    return resize_whole(e, build(e, LLVMOr, half, sign), 16, FALSE);
}

static Value emit_cast(Emitter *e, const Instruction *instruction, guint bits)
{
    const JitcvType type = (JitcvType)instruction->node->detail;
    const guint source = instruction->args[0];
    if (type != JITCV_F16)
        return resize_fraction(e, get_fraction(e, source, type_bits(type)), bits);
    return resize_fraction(
        e, half_to_fraction(e, fraction_to_half(e, get_fraction(e, source, bits))), bits);
}

/* A product that nothing else uses joins the sum as one instruction, and one rounding. */
static Value emit_sum(Emitter *e, const Instruction *instruction, guint bits)
{
    const gboolean subtracts = instruction->node->op == OP_SUBTRACT;
    for (guint side = 2; side-- > 0;) {
        const Instruction *product = stage_instruction(e->stage, instruction->args[side]);
        const Node *node = product->node;
        if (node->op != OP_MULTIPLY || node_is_integer(node) || product->n_args == 0 ||
            product->uses > 1)
            continue;
        Value a = get_fraction(e, product->args[0], bits);
        Value b = get_fraction(e, product->args[1], bits);
        Value c = get_fraction(e, instruction->args[1 - side], bits);
        if (subtracts)
            *(side ? &b : &c) = LLVMBuildFNeg(e->builder, side ? b : c, "");
        return multiply_add(e, a, b, c);
    }
    return build(e, subtracts ? LLVMFSub : LLVMFAdd, get_fraction(e, instruction->args[0], bits),
                 get_fraction(e, instruction->args[1], bits));
}

Value emit_fraction(Emitter *e, const Instruction *instruction, guint bits)
{
    const Node *node = instruction->node;
    const guint *args = instruction->args;
    switch (node->op) {
    case OP_READ:
        return resize_fraction(e, emit_read(e, instruction, 0), bits);
    case OP_LOOKUP:
        return resize_fraction(e, emit_lookup(e, instruction), bits);
    case OP_TAPS:
        return emit_taps(e, instruction, bits);
    case OP_TO_FLOAT:
        return emit_cast(e, instruction, bits);
    case OP_SELECT:
        return pick(e, get_mask(e, args[0]), get_fraction(e, args[1], bits),
                    get_fraction(e, args[2], bits));
    case OP_ADD:
    case OP_SUBTRACT:
        return emit_sum(e, instruction, bits);
    default:
        break;
    }
    Value a = get_fraction(e, args[0], bits);
    Value b = instruction->n_args > 1 ? get_fraction(e, args[1], bits) : NULL;
    switch (node->op) {
    case OP_MULTIPLY:
        return build(e, LLVMFMul, a, b);
    case OP_DIVIDE:
        return build(e, LLVMFDiv, a, b);
    case OP_ABS:
        return intrinsic(e, "llvm.fabs", a, NULL);
    case OP_SQRT:
        return intrinsic(e, "llvm.sqrt", a, NULL);
    case OP_MIN:
    case OP_MAX:
        return node->args[0]->range.nan
                   ? extreme_fraction(e, node->op, b, a, node->args[1]->range.nan)
                   : extreme_fraction(e, node->op, a, b, FALSE);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return round_fraction(e, node->op, a);
    default:
        return emit_elementary(e, instruction, a, b);
    }
}

/* Instructions that give integers or truth. */
#include "codegen/emitter.h"

Value narrow_saturating(const Emitter *e, Value signed_lanes, JitcvType type)
{
    Value packed = isa_pack(e, signed_lanes, type);
    if (packed)
        return packed;
    Value low = extreme_whole(e, OP_MAX, TRUE, signed_lanes, like(e, signed_lanes, type_min(type)));
    return resize_whole(e, extreme_whole(e, OP_MIN, TRUE, low, like(e, low, type_max(type))),
                        type_bits(type), FALSE);
}

static Value limit_whole(const Emitter *e, Value vector, Range from, Range to, gboolean is_signed)
{
    if (from.lo < to.lo)
        vector = extreme_whole(e, OP_MAX, is_signed, vector, like(e, vector, to.lo));
    return from.hi > to.hi ? extreme_whole(e, OP_MIN, is_signed, vector, like(e, vector, to.hi))
                           : vector;
}

/* Packs first where it can, since packing saturates for free and leaves fewer registers to limit.
 */
static Value emit_saturate(Emitter *e, const Instruction *instruction, guint bits)
{
    const Range to = instruction->node->range;
    Range from = argument(instruction, 0)->range;
    Value vector = NULL;
    if (node_is_integer(argument(instruction, 0)))
        vector =
            get_whole(e, instruction->args[0],
                      MAX(MIN(e->bits[instruction->args[0]], 16), MAX(range_bits(from), bits)));
    else
        vector = emit_rounding(e, instruction, &from);
    const guint wide = bits_of(vector);
    if (bits >= wide || wide > 32 || !range_fits(from, integer_type(wide, TRUE)))
        return resize_whole(e, limit_whole(e, vector, from, to, from.lo < 0), bits, to.lo < 0);
    const JitcvType type = integer_type(bits, to.lo < 0);
    from = (Range){MAX(from.lo, type_min(type)), MIN(from.hi, type_max(type)), FALSE};
    return limit_whole(e, narrow_saturating(e, vector, type), from, to, to.lo < 0);
}

static Value swap_bytes_if(const Emitter *e, Value words, gboolean swapped)
{
    return swapped ? intrinsic(e, "llvm.bswap", words, NULL) : words;
}

static Value emit_decode(const Emitter *e, Value words, WordFormat format)
{
    Value sample = build_with(e, LLVMLShr, swap_bytes_if(e, words, format.swapped), format.shift);
    if (format.shift + format.depth >= bits_of(words))
        return sample;
    return extreme_whole(e, OP_MIN, FALSE, sample, like(e, sample, (1U << format.depth) - 1));
}

static Value emit_modulo(const Emitter *e, Value a, Value b, gboolean is_signed)
{
    /* Lanes past the picture hold anything, and a division must not trap on them. */
    Value traps = compare_whole(e, LLVMIntEQ, b, like(e, b, 0));
    if (is_signed)
        traps = build(e, LLVMOr, traps, compare_whole(e, LLVMIntEQ, b, like(e, b, -1)));
    return build(e, is_signed ? LLVMSRem : LLVMURem, a, pick(e, traps, like(e, b, 1), b));
}

static Value multiply_high(const Emitter *e, Value a, Value b, gboolean is_signed)
{
    Value high = isa_multiply_high(e, a, b, is_signed);
    if (high)
        return high;
    Value product =
        build(e, LLVMMul, resize_whole(e, a, 32, is_signed), resize_whole(e, b, 32, is_signed));
    return resize_whole(e, build_with(e, LLVMLShr, product, 16), 16, FALSE);
}

static Value interpolate(const Emitter *e, Value a, Value b, Value weight)
{
    Value span = build(e, LLVMSub, b, a);
    Value step = isa_multiply_round(e, span, weight);
    if (!step) {
        Value product =
            build(e, LLVMMul, resize_whole(e, span, 32, TRUE), resize_whole(e, weight, 32, TRUE));
        Value rounded = build_with(e, LLVMAdd, product, WHOLE_WEIGHT / 2.0L);
        step = resize_whole(e, build_with(e, LLVMAShr, rounded, 15), 16, TRUE);
    }
    return build(e, LLVMAdd, a, step);
}

Value emit_whole(Emitter *e, const Instruction *instruction, guint bits)
{
    const Node *node = instruction->node;
    const guint *args = instruction->args;
    if (node->op == OP_LOOKUP)
        return resize_whole(e, emit_lookup(e, instruction), bits, node->range.lo < 0);
    if (node->op == OP_SELECT)
        return pick(e, get_mask(e, args[0]), get_whole(e, args[1], bits),
                    get_whole(e, args[2], bits));
    if (node->op == OP_SATURATE || !node_is_integer(node->args[0]))
        return emit_saturate(e, instruction, bits);
    if (node->op == OP_DECODE || node->op == OP_ENCODE) {
        const WordFormat format = word_format_of(node);
        Value word = get_whole(e, args[0], bits);
        return node->op == OP_DECODE
                   ? emit_decode(e, word, format)
                   : swap_bytes_if(e, build_with(e, LLVMShl, word, format.shift), format.swapped);
    }
    Value pairs =
        node->op == OP_ADD && e->bytes && bits == 16 ? emit_adjacent_sum(e, instruction) : NULL;
    if (pairs)
        return pairs;

    Value a = get_whole(e, args[0], bits);
    Value b = instruction->n_args > 1 ? get_whole(e, args[1], bits) : NULL;
    const gboolean is_signed = node->args[0]->range.lo < 0 || (b && node->args[1]->range.lo < 0);
    const gboolean limits_signed = type_is_signed((JitcvType)node->detail);
    switch (node->op) {
    case OP_ADD:
        return build(e, LLVMAdd, a, b);
    case OP_SUBTRACT:
        return build(e, LLVMSub, a, b);
    case OP_MULTIPLY:
        return build(e, LLVMMul, a, b);
    case OP_MODULO:
        return emit_modulo(e, a, b, is_signed);
    case OP_ABS:
        return intrinsic(e, "llvm.abs", a, LLVMConstNull(whole_type(e, 1)));
    case OP_MIN:
    case OP_MAX:
        return extreme_whole(e, node->op, is_signed, a, b);
    case OP_SHIFT_RIGHT:
        return build_with(e, is_signed ? LLVMAShr : LLVMLShr, a,
                          MIN((guint)node->detail, bits - 1));
    case OP_BIT_AND:
        return build(e, LLVMAnd, a, b);
    case OP_BIT_XOR:
        return build(e, LLVMXor, a, b);
    case OP_MULTIPLY_HIGH:
        return multiply_high(e, a, b, is_signed);
    case OP_INTERPOLATE:
        return interpolate(e, a, b, get_whole(e, args[2], bits));
    case OP_WRAP:
        return a;
    case OP_DISTANCE:
        return build(e, LLVMSub, extreme_whole(e, OP_MAX, is_signed, a, b),
                     extreme_whole(e, OP_MIN, is_signed, a, b));
    case OP_ADD_LIMITED:
        return intrinsic(e, limits_signed ? "llvm.sadd.sat" : "llvm.uadd.sat", a, b);
    case OP_SUBTRACT_LIMITED:
        return intrinsic(e, limits_signed ? "llvm.ssub.sat" : "llvm.usub.sat", a, b);
    default:
        g_assert_not_reached();
    }
}

static Value emit_lanes(const Emitter *e, guint chosen)
{
    g_autofree Value *lanes = g_new(Value, e->lanes);
    for (guint i = 0; i < e->lanes; i++)
        lanes[i] = LLVMConstInt(
            whole_type(e, 1),
            chosen >> (e->first_lane + (e->bytes ? 2 * i + e->member : i)) % e->stage->repeat & 1,
            FALSE);
    return LLVMConstVector(lanes, e->lanes);
}

Value emit_mask(Emitter *e, const Instruction *instruction)
{
    static const struct {
        LLVMIntPredicate whole[2];
        LLVMRealPredicate fraction;
    } comparisons[] = {{{LLVMIntULT, LLVMIntSLT}, LLVMRealOLT},
                       {{LLVMIntULE, LLVMIntSLE}, LLVMRealOLE},
                       {{LLVMIntEQ, LLVMIntEQ}, LLVMRealOEQ},
                       {{LLVMIntNE, LLVMIntNE}, LLVMRealUNE}};
    const Node *node = instruction->node;
    const guint *args = instruction->args;
    if (node->op == OP_LANES)
        return emit_lanes(e, (guint)node->detail);
    if (node->op == OP_MIN || node->op == OP_MAX)
        return build(e, node->op == OP_MIN ? LLVMAnd : LLVMOr, get_mask(e, args[0]),
                     get_mask(e, args[1]));
    const Node *a = node->args[0];
    const Node *b = node->args[1];
    if (!node_is_integer(a) || !node_is_integer(b)) {
        const gboolean wide =
            node->traits & TRAIT_WIDE || a->kind == KIND_F64 || b->kind == KIND_F64;
        return compare_fraction(e, comparisons[node->op - OP_LESS].fraction,
                                get_fraction(e, args[0], wide ? 64 : 32),
                                get_fraction(e, args[1], wide ? 64 : 32));
    }
    const guint bits = e->bits[instruction - stage_instruction(e->stage, 0)];
    /* x86 compares only signed lanes in one instruction. */
    const Range both = range_union(a->range, b->range);
    const gboolean is_signed =
        both.lo < 0 || (bits <= 64 && range_fits(both, integer_type(bits, TRUE)));
    return compare_whole(e, comparisons[node->op - OP_LESS].whole[is_signed],
                         get_whole(e, args[0], bits), get_whole(e, args[1], bits));
}

/* Loads, table lookups, and the groups that stores write. */
#include "codegen/emitter.h"

#include <stddef.h>

/* Beyond this many samples to a group, loading one at a time beats shuffling. */
enum {
    MOST_SHUFFLED = 12
};

static guint stored_bits(JitcvType type)
{
    return 8 * (guint)jitcv_type_size(type);
}

static Value from_stored(const Emitter *e, Value words, JitcvType type)
{
    return type == JITCV_F16     ? half_to_fraction(e, words)
           : type_is_float(type) ? as_fraction(e, words)
                                 : words;
}

/* The sample at `offsets[i]` bytes for each lane, or at i * `stride` if that is NULL. */
static Value gather(const Emitter *e, Value base, guint bits, Value offsets, guint stride)
{
    Value result = LLVMGetPoison(LLVMVectorType(whole_type(e, bits), e->lanes));
    for (guint i = 0; i < e->lanes; i++) {
        Value offset = index_constant(e, (gint64)i * stride);
        if (offsets)
            offset = build(e, LLVMMul, index_constant(e, stride),
                           LLVMBuildZExt(e->builder,
                                         LLVMBuildExtractElement(e->builder, offsets,
                                                                 index_constant(e, i), ""),
                                         whole_type(e, 64), ""));
        result = LLVMBuildInsertElement(e->builder, result,
                                        load(e, whole_type(e, bits), address(e, base, offset), 0),
                                        index_constant(e, i), "");
    }
    return result;
}

static Value group_address(const Emitter *e, Value row, guint stride)
{
    return address(e, row, build(e, LLVMMul, e->x, index_constant(e, stride)));
}

/* Four pixels of three bytes lie within one block, so one shuffle takes a member out to 32 bits. */
static Value widen_third(const Emitter *e, Value groups, gint64 offset, guint member)
{
    enum {
        BLOCK = 16,
        PIXELS = 4,
        SLACK = BLOCK - 3 * PIXELS
    };
    const guint n = e->lanes / PIXELS;
    g_autofree Value *blocks = g_new(Value, n);
    g_autofree guint *indices = g_new(guint, (gsize)n * BLOCK);
    /* Every other block starts early, so that the last one ends with the groups. */
    for (guint i = 0; i < n; i++)
        blocks[i] = load(e, LLVMVectorType(whole_type(e, 8), BLOCK), groups,
                         offset + 3 * PIXELS * i - i % 2 * SLACK);
    for (guint i = 0; i < n * BLOCK; i++)
        indices[i] =
            i % 4 ? n * BLOCK : i - i % BLOCK + i / BLOCK % 2 * SLACK + i % BLOCK / 4 * 3 + member;
    return as_whole(
        e, shuffle(e, isa_opaque(e, concatenate(e, blocks, n)), NULL, indices, n * BLOCK), 32);
}

/* LLVM does not merge two loads that have a store between them, even one to the stack. */
static Value load_once(const Emitter *e, LLVMTypeRef type, Value groups, gint offset, Value *shared)
{
    if (offset || !shared)
        return load(e, type, groups, offset);
    return *shared = *shared ? *shared : load(e, type, groups, 0);
}

static Value read_samples(const Emitter *e, const Operand *operand, Value row, gint offset,
                          guint bits, Value *shared)
{
    const guint size = stored_bits(operand->type);
    const gint stride = (gint)operand->stride;
    const guint k = 8 * operand->stride / size;
    const gint within = (offset % stride + stride) % stride;
    Value groups = group_address(e, row, operand->stride);
    Value words = NULL;
    if (e->unordered)
        bits = 16;
    if (k > MOST_SHUFFLED)
        words =
            gather(e, address(e, groups, index_constant(e, offset)), size, NULL, operand->stride);
    else if (k == 3 && operand->type == JITCV_U8 && bits >= 32 && e->lanes >= 8 &&
             e->target->isa >= ISA_SSE4)
        words = widen_third(e, groups, offset - within, (guint)within);
    else
        words =
            deinterleave(e,
                         load_once(e, LLVMVectorType(whole_type(e, size), k * e->lanes), groups,
                                   offset - within, shared),
                         k, 8 * (guint)within / size, type_is_float(operand->type) ? size : bits,
                         type_is_signed(operand->type));
    return from_stored(e, words, operand->type);
}

static gboolean reads_beside(const Stage *stage, guint operand)
{
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Instruction *other = stage_instruction(stage, i);
        if (other->node->op == OP_READ && other->operand == operand && ABS(other->offset) == 1)
            return TRUE;
    }
    return FALSE;
}

/* Where a row is read to both sides, one load serves a pair's left and centre, and one its right.
 */
Value emit_shared_half(const Emitter *e, const Instruction *instruction)
{
    if (!reads_beside(e->stage, instruction->operand))
        return NULL;
    const gint byte = instruction->offset + (gint)e->member;
    const gint start = (byte - 1) | 1;
    Value row = group_address(e, e->pointers[instruction->operand], 1);
    return deinterleave(e, load(e, LLVMVectorType(whole_type(e, 8), 2 * e->lanes), row, start), 2,
                        (guint)(byte - start), 16, FALSE);
}

Value emit_read(Emitter *e, const Instruction *instruction, guint bits)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    Value row = e->pointers[instruction->operand];
    if (operand->route != ROUTE_ROW)
        return read_samples(e, operand, row, instruction->offset, bits,
                            &e->groups[instruction->operand]);
    LLVMBasicBlockRef resume = hoist_to(e, e->row);
    Value value = from_stored(
        e, splat(e, load(e, whole_type(e, stored_bits(operand->type)), row, 0), e->lanes),
        operand->type);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    return value;
}

Value emit_taps(Emitter *e, const Instruction *instruction, guint bits)
{
    const Taps *taps = instruction->node->ref;
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    LLVMTypeRef vector = LLVMVectorType(fraction_type(e, bits), e->lanes);
    LLVMBasicBlockRef before = hoist_to(e, e->row);
    Value list = e->pointers[instruction->operand];
    Value count = load(e, whole_type(e, 64), list, offsetof(TapList, count));
    Value rows = load(e, pointer_type(e), list, offsetof(TapList, rows));
    Value weights = load(e, pointer_type(e), list, offsetof(TapList, weights));
    Value weight_stride = load(e, whole_type(e, 64), list, offsetof(TapList, weight_stride));
    LLVMPositionBuilderAtEnd(e->builder, before);
    LLVMBasicBlockRef loop = add_block(e, "tap");
    LLVMBasicBlockRef after = add_block(e, "summed");
    LLVMBuildBr(e->builder, loop);

    LLVMPositionBuilderAtEnd(e->builder, loop);
    Value tap = add_phi(e, index_constant(e, 0), before);
    Value sum = add_phi(e, LLVMConstNull(vector), before);
    Value row =
        load(e, pointer_type(e), address(e, rows, build_with(e, LLVMMul, tap, sizeof(void *))), 0);
    Value samples = read_samples(e, operand, row, instruction->offset, 32, NULL);
    const Range range = range_of_type(operand->type);
    samples = type_is_float(operand->type)
                  ? resize_fraction(e, samples, bits)
                  : whole_to_fraction(
                        e, resize_whole(e, samples, MAX(bits_of(samples), 32), range.lo < 0), range,
                        bits);
    Value at = address(e, weights, build(e, LLVMMul, tap, weight_stride));
    Value weight = taps->resampling && taps->axis == AXIS_X
                       ? load(e, vector, group_address(e, at, bits / 8), 0)
                       : splat(e, load(e, fraction_type(e, bits), at, 0), e->lanes);
    Value total = multiply_add(e, samples, weight, sum);
    Value next = build_with(e, LLVMAdd, tap, 1);
    extend_phi(tap, next, loop);
    extend_phi(sum, total, loop);
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntSLT, next, count), loop, after);
    LLVMPositionBuilderAtEnd(e->builder, after);
    return total;
}

Value emit_lookup(Emitter *e, const Instruction *instruction)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    const guint size = (guint)operand->table->size;
    const guint bits = stored_bits(operand->type);
    Value table = e->pointers[instruction->operand];
    if (!table_is_bytewise(operand)) {
        /* Lanes past the picture hold anything, and must not read past the table. */
        Value index = get_whole(e, instruction->args[0], 32);
        index = extreme_whole(e, OP_MIN, FALSE, index, like(e, index, size - 1));
        return from_stored(e, gather(e, table, bits, index, bits / 8), operand->type);
    }
    /* Indices in words need no packing: each word's other byte is made to look up zero. */
    const gboolean in_words = looks_up_words(e->stage, instruction, e->bits) &&
                              e->target->isa != ISA_SSE2 && e->target->isa != ISA_GENERIC &&
                              e->target->isa != ISA_AVX512_VBMI;
    Value index = get_whole(e, instruction->args[0], in_words ? 16 : 8);
    Value bytes[2] = {NULL};
    for (guint i = 0; i < bits / 8; i++) {
        LLVMBasicBlockRef resume = hoist_to(e, e->entry);
        Value run = address(e, table, index_constant(e, (gint64)i * BYTE_TABLE_SIZE));
        LLVMPositionBuilderAtEnd(e->builder, resume);
        Value own = in_words ? as_whole(e,
                                        build_with(e, LLVMOr, build_with(e, LLVMShl, index, 8 * i),
                                                   i ? 0x80 : 0x8000),
                                        8)
                             : index;
        bytes[i] = isa_lookup_bytes(e, run, size, own);
        bytes[i] = bytes[i] ? bytes[i] : gather(e, run, 8, index, 1);
    }
    if (in_words)
        return as_whole(e, bits == 8 ? bytes[0] : build(e, LLVMOr, bytes[0], bytes[1]), 16);
    return as_whole(e, interleave(e, bytes, bits / 8), bits);
}

static Value to_stored(Emitter *e, guint index, JitcvType type)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    const guint bits = stored_bits(type);
    if (!type_is_float(type))
        return get_whole(e, index, bits);
    if (type != JITCV_F16)
        return as_whole(e, get_fraction(e, index, bits), bits);
    /* The store does the last cast's rounding. */
    const gboolean casts = instruction->n_args && instruction->node->op == OP_TO_FLOAT &&
                           instruction->node->detail == JITCV_F16;
    return fraction_to_half(e, get_fraction(e, casts ? instruction->args[0] : index,
                                            instruction->node->kind == KIND_F64 ? 64 : 32));
}

static gboolean limits_words(const Instruction *instruction)
{
    const Node *node = instruction->node;
    return instruction->n_args && node->op == OP_SATURATE && node_is_integer(node->args[0]) &&
           node->range.hi == 255 &&
           (node->range.lo == 0 || node->args[0]->range.lo >= node->range.lo) &&
           range_fits(node->args[0]->range, JITCV_S16);
}

Value emit_word(Emitter *e, guint index)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    return get_whole(e, limits_words(instruction) ? instruction->args[0] : index, 16);
}

Value join_words(const Emitter *e, Value even, Value odd)
{
    Value packed = isa_pack_pairs(e, even, odd);
    return packed ? packed
                  : interleave(e,
                               (Value[]){narrow_saturating(e, even, JITCV_U8),
                                         narrow_saturating(e, odd, JITCV_U8)},
                               2);
}

/* Bytes that are held in words join in pairs, with no need to be packed one by one. */
static Value join_pair(Emitter *e, guint even, guint odd)
{
    if (e->bits[even] == 8 && e->bits[odd] == 8)
        return interleave(e, (Value[]){get_whole(e, even, 8), get_whole(e, odd, 8)}, 2);
    return join_words(e, emit_word(e, even), emit_word(e, odd));
}

/* The one argument in which two instructions differ, if they otherwise do the same; or else -1. */
static gint find_difference(const Stage *stage, const Instruction *a, const Instruction *b)
{
    gint found = -1;
    if (a->node->op != b->node->op || a->node->detail != b->node->detail ||
        a->node->ref != b->node->ref || a->uses > 1 || b->uses > 1)
        return -1;
    for (guint i = 0; i < a->n_args; i++) {
        if (a->args[i] == b->args[i] && stage_instruction(stage, a->args[i])->n_args == 0 &&
            node_is_uniform(argument(a, i)))
            continue;
        if (found >= 0 || node_is_uniform(argument(a, i)) || node_is_uniform(argument(b, i)))
            return -1;
        found = (gint)i;
    }
    return found;
}

/* Two phases of wide samples often end in the same steps from narrow ones. They are then joined
 * while they are narrow, which takes fewer shuffles, and those steps are done once. */
static Value join_early(Emitter *e, guint even, guint odd, JitcvType type)
{
    guint at[] = {even, odd};
    const Instruction *a = stage_instruction(e->stage, even);
    const Instruction *b = stage_instruction(e->stage, odd);
    for (gint arg; range_bits(a->node->range) > 8 || !node_is_integer(a->node);) {
        if ((arg = find_difference(e->stage, a, b)) < 0)
            break;
        at[0] = a->args[arg];
        at[1] = b->args[arg];
        a = stage_instruction(e->stage, at[0]);
        b = stage_instruction(e->stage, at[1]);
    }
    const Range range = a->node->range;
    const guint bits = range_fits(range, JITCV_U8) ? 8 : MAX(range_bits(range), 16);
    if (!node_is_integer(a->node) || !node_is_integer(b->node) || node_is_uniform(a->node) ||
        bits >= stored_bits(type) || range.hi <= 1 || range.lo != b->node->range.lo ||
        range.hi != b->node->range.hi)
        return NULL;
    g_autofree Forms *forms = g_new0(Forms, e->stage->instructions->len);
    Emitter both = *e;
    both.lanes *= 2;
    both.forms = forms;
    both.joined_at = at[0];
    both.joined =
        bits == 8
            ? join_pair(e, at[0], at[1])
            : interleave(e, (Value[]){get_whole(e, at[0], bits), get_whole(e, at[1], bits)}, 2);
    return to_stored(&both, even, type);
}

static Value join_in_lane(Emitter *e, const guint indices[4])
{
    Value pixels = get_whole(e, indices[0], 32);
    for (guint i = 1; i < 4; i++)
        pixels =
            build(e, LLVMOr, pixels, build_with(e, LLVMShl, get_whole(e, indices[i], 32), 8 * i));
    return as_whole(e, pixels, 8);
}

Value emit_groups(Emitter *e, guint operand)
{
    const JitcvType type = stage_operand(e->stage, operand)->type;
    const guint size = (guint)jitcv_type_size(type);
    const guint k = stage_operand(e->stage, operand)->stride / size;
    g_autofree guint *indices = g_new0(guint, k);
    g_autofree Value *members = g_new(Value, k);
    for (guint i = 0; i < e->stage->sinks->len; i++)
        if (stage_sink(e->stage, i)->operand == operand)
            indices[(guint)stage_sink(e->stage, i)->offset / size] =
                stage_sink(e->stage, i)->instruction;
    if (!e->unordered && e->bits[indices[0]] >= 32 && stage_maps_four_bytes(e->stage))
        return join_in_lane(e, indices);
    /* A group of k is k/2 members that each alternate between two of its samples. */
    gboolean in_pairs = k % 2 == 0;
    for (guint i = 0; in_pairs && i < k / 2; i++) {
        members[i] = type == JITCV_U8 ? join_pair(e, indices[i], indices[i + k / 2])
                                      : join_early(e, indices[i], indices[i + k / 2], type);
        in_pairs = members[i] != NULL;
    }
    for (guint i = 0; !in_pairs && i < k; i++)
        members[i] = to_stored(e, indices[i], type);
    return interleave_groups(e, members, in_pairs ? k / 2 : k);
}

/* Loads: samples of rows, sums of taps and entries of tables. */
#include "codegen/emitter.h"

#include <stddef.h>

/* Beyond this many samples to a group, loading one at a time beats shuffling. */
enum {
    MOST_SHUFFLED = 12
};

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

Value emit_adjacent_sum(const Emitter *e, const Instruction *sum)
{
    const Instruction *a = stage_instruction(e->stage, sum->args[0]);
    const Instruction *b = stage_instruction(e->stage, sum->args[1]);
    if (a->node->op != OP_READ || b->node->op != OP_READ || a->operand != b->operand ||
        ABS(a->offset - b->offset) != 1)
        return NULL;
    return isa_add_pairs(e, load(e, LLVMVectorType(whole_type(e, 8), 2 * e->lanes),
                                 group_address(e, e->pointers[a->operand], 1),
                                 MIN(a->offset, b->offset) + (gint)e->member));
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

Value emit_packed_lookup(Emitter *e, const Instruction *instruction)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    if (e->target->isa < ISA_AVX2 || e->bits[instruction->args[0]] != 16 || e->bytes ||
        operand->type != JITCV_U8 || !table_is_bytewise(operand) ||
        8 * e->lanes % target_vector_bits(e->target) != 0)
        return NULL;
    Value index = isa_pack_in_blocks(e, emit_word(e, instruction->args[0]));
    return unpack_in_blocks(e, isa_lookup_bytes(e, e->pointers[instruction->operand],
                                                (guint)operand->table->size, index));
}

static Value look_up_bytes(Emitter *e, const Instruction *instruction, gboolean in_words)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    const guint bits = stored_bits(operand->type);
    Value index = get_whole(e, instruction->args[0], in_words ? 16 : 8);
    Value bytes[2] = {NULL};
    for (guint i = 0; i < bits / 8; i++) {
        LLVMBasicBlockRef resume = hoist_to(e, e->entry);
        Value run = address(e, e->pointers[instruction->operand],
                            index_constant(e, (gint64)i * BYTE_TABLE_SIZE));
        LLVMPositionBuilderAtEnd(e->builder, resume);
        /* Indices in words need no packing: each word's other byte is made to look up zero. */
        Value own = in_words ? as_whole(e,
                                        build_with(e, LLVMOr, build_with(e, LLVMShl, index, 8 * i),
                                                   i ? 0x80 : 0x8000),
                                        8)
                             : index;
        bytes[i] = isa_lookup_bytes(e, run, (guint)operand->table->size, own);
        bytes[i] = bytes[i] ? bytes[i] : gather(e, run, 8, index, 1);
    }
    if (in_words)
        return as_whole(e, bits == 8 ? bytes[0] : build(e, LLVMOr, bytes[0], bytes[1]), 16);
    return as_whole(e, interleave(e, bytes, bits / 8), bits);
}

static Value permute_words(Emitter *e, const Instruction *instruction)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    const guint n = MAX((guint)table_padded_size(operand->table), PERMUTED_WORDS);
    const guint bits = stored_bits(operand->type);
    const gboolean split = table_is_bytewise(operand) && bits == 16;
    LLVMTypeRef run = LLVMVectorType(whole_type(e, split ? 8 : bits), n);
    Value table = e->pointers[instruction->operand];
    Value index = get_whole(e, instruction->args[0], 16);
    const guint n_halves = MAX(bits, 16) / 16;
    Value halves[2] = {NULL};
    for (guint i = 0; i < n_halves; i++) {
        LLVMBasicBlockRef resume = hoist_to(e, e->entry);
        Value entries = load(e, run, table, 0);
        if (split)
            entries = interleave(e, (Value[]){entries, load(e, run, table, BYTE_TABLE_SIZE)}, 2);
        Value words = bits == 8 ? resize_whole(e, entries, 16, type_is_signed(operand->type))
                                : deinterleave(e, as_whole(e, entries, 16), n_halves, i, 16, FALSE);
        LLVMPositionBuilderAtEnd(e->builder, resume);
        halves[i] = isa_lookup_words(e, words, index);
    }
    return from_stored(e, as_whole(e, interleave(e, halves, n_halves), 16 * n_halves),
                       operand->type);
}

Value emit_lookup(Emitter *e, const Instruction *instruction)
{
    const Operand *operand = stage_operand(e->stage, instruction->operand);
    const guint size = (guint)operand->table->size;
    const guint bits = stored_bits(operand->type);
    const Isa isa = e->target->isa;
    const gboolean in_words = looks_up_words(e->stage, instruction, e->bits);
    if (isa >= ISA_AVX512 && (in_words || (!table_is_bytewise(operand) && bits <= 32 &&
                                           size * MAX(bits, 16) <= MOST_PERMUTED_WORDS * 16)))
        return permute_words(e, instruction);
    if (table_is_bytewise(operand))
        return look_up_bytes(e, instruction, in_words && isa != ISA_SSE2 && isa != ISA_GENERIC);
    /* Lanes past the picture hold anything, and must not read past the table. */
    Value index = get_whole(e, instruction->args[0], 32);
    index = extreme_whole(e, OP_MIN, FALSE, index, like(e, index, size - 1));
    return from_stored(e, gather(e, e->pointers[instruction->operand], bits, index, bits / 8),
                       operand->type);
}

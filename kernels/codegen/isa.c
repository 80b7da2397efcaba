/* Target intrinsics. LLVM aborts the process on one that the CPU lacks, so all of them are here,
 * each behind a test of the target. */
#include "codegen/emitter.h"

#include <string.h>

enum {
    BLOCK_BYTES = 16
};

/* The widest x86 register, in bits, that is no wider than needed for a vector. */
static guint register_bits(const Emitter *e, Value vector)
{
    guint bits = target_vector_bits(e->target);
    while (bits > 128 && lanes_of(vector) * bits_of(vector) % bits != 0)
        bits /= 2;
    return bits;
}

static const char *by_width(guint bits, const char *const names[3])
{
    return names[bits / 256];
}

typedef Value (*RegisterOp)(const Emitter *e, Value a, Value b, const void *data);

/* Applies an operation to each register's worth of one or two vectors. */
static Value by_register(const Emitter *e, guint bits, Value a, Value b, RegisterOp op,
                         const void *data)
{
    const guint lanes = bits / bits_of(a);
    const guint n = (lanes_of(a) + lanes - 1) / lanes;
    g_autofree Value *parts = g_new(Value, n);
    for (guint i = 0; i < n; i++)
        parts[i] =
            op(e, slice(e, a, i * lanes, lanes), b ? slice(e, b, i * lanes, lanes) : NULL, data);
    return slice(e, concatenate(e, parts, n), 0, lanes_of(a) * lanes_of(parts[0]) / lanes);
}

static Value round_register(const Emitter *e, Value a, Value b G_GNUC_UNUSED,
                            const void *data G_GNUC_UNUSED)
{
    static const char *const names[] = {"llvm.x86.sse2.cvtps2dq", "llvm.x86.avx.cvt.ps2dq.256",
                                        "llvm.x86.avx512.mask.cvtps2dq.512"};
    enum {
        CURRENT_ROUNDING = 4
    };
    const Value args[] = {a, splat_whole(e, 16, 32, 0), LLVMConstAllOnes(whole_type(e, 16)),
                          LLVMConstInt(whole_type(e, 32), CURRENT_ROUNDING, FALSE)};
    return call_intrinsic(e, by_width(lanes_of(a) * 32, names), NULL, args,
                          lanes_of(a) == 16 ? 4 : 1);
}

Value isa_round_to_s32(const Emitter *e, Value f32)
{
    return e->target->isa >= ISA_SSE2
               ? by_register(e, register_bits(e, f32), f32, NULL, round_register, NULL)
               : NULL;
}

static Value multiply_register(const Emitter *e, Value a, Value b, const void *names)
{
    return call_intrinsic(e, by_width(lanes_of(a) * 16, names), NULL, (Value[]){a, b}, 2);
}

Value isa_multiply_high(const Emitter *e, Value a, Value b, gboolean is_signed)
{
    static const char *const names[2][3] = {
        {"llvm.x86.sse2.pmulhu.w", "llvm.x86.avx2.pmulhu.w", "llvm.x86.avx512.pmulhu.w.512"},
        {"llvm.x86.sse2.pmulh.w", "llvm.x86.avx2.pmulh.w", "llvm.x86.avx512.pmulh.w.512"}};
    return e->target->isa >= ISA_SSE2
               ? by_register(e, register_bits(e, a), a, b, multiply_register, names[is_signed != 0])
               : NULL;
}

static Value add_pairs_register(const Emitter *e, Value a, Value b G_GNUC_UNUSED,
                                const void *data G_GNUC_UNUSED)
{
    static const char *const names[] = {"llvm.x86.ssse3.pmadd.ub.sw.128",
                                        "llvm.x86.avx2.pmadd.ub.sw",
                                        "llvm.x86.avx512.pmaddubs.w.512"};
    return call_intrinsic(e, by_width(lanes_of(a) * 8, names), NULL, (Value[]){a, like(e, a, 1)},
                          2);
}

Value isa_add_pairs(const Emitter *e, Value u8)
{
    return e->target->isa >= ISA_SSE4
               ? by_register(e, register_bits(e, u8), u8, NULL, add_pairs_register, NULL)
               : NULL;
}

static Value multiply_neon_register(const Emitter *e, Value a, Value b,
                                    const void *data G_GNUC_UNUSED)
{
    return intrinsic(e, "llvm.aarch64.neon.sqrdmulh", a, b);
}

Value isa_multiply_round(const Emitter *e, Value a, Value b)
{
    static const char *const names[] = {"llvm.x86.ssse3.pmul.hr.sw.128", "llvm.x86.avx2.pmul.hr.sw",
                                        "llvm.x86.avx512.pmul.hr.sw.512"};
    if (e->target->isa == ISA_NEON)
        return by_register(e, 128, a, b, multiply_neon_register, NULL);
    return e->target->isa >= ISA_SSE4
               ? by_register(e, register_bits(e, a), a, b, multiply_register, names)
               : NULL;
}

/* Saturates two registers of signed lanes to one, with lanes half as wide, block by block. */
static Value pack_halves(const Emitter *e, const Value halves[2], gboolean is_signed)
{
    static const char *const names[2][2][3] = {
        {{"llvm.x86.sse2.packuswb.128", "llvm.x86.avx2.packuswb", "llvm.x86.avx512.packuswb.512"},
         {NULL, "llvm.x86.avx2.packsswb", "llvm.x86.avx512.packsswb.512"}},
        {{NULL, "llvm.x86.avx2.packusdw", "llvm.x86.avx512.packusdw.512"},
         {NULL, "llvm.x86.avx2.packssdw", "llvm.x86.avx512.packssdw.512"}}};
    const guint from = bits_of(halves[0]);
    return call_intrinsic(e, by_width(lanes_of(halves[0]) * from, names[from / 32][is_signed]),
                          NULL, halves, 2);
}

static Value pack_register(const Emitter *e, Value a, Value b, const void *data G_GNUC_UNUSED)
{
    Value packed = pack_halves(e, (Value[]){a, b}, FALSE);
    guint indices[64] = {0};
    for (guint i = 0; i < lanes_of(packed); i++)
        indices[i] = i - i % BLOCK_BYTES + i % 2 * (BLOCK_BYTES / 2) + i % BLOCK_BYTES / 2;
    return isa_opaque(e, shuffle(e, packed, NULL, indices, lanes_of(packed)));
}

Value isa_pack_pairs(const Emitter *e, Value even, Value odd)
{
    return e->target->isa >= ISA_SSE4
               ? by_register(e, register_bits(e, even), even, odd, pack_register, NULL)
               : NULL;
}

/* Saturates `n` registers into one. Each block of it holds that block of each of them in turn. */
static Value pack_blocks(const Emitter *e, Value vector, guint n, gboolean is_signed)
{
    if (n == 1)
        return vector;
    const guint lanes = lanes_of(vector) / 2;
    Value halves[2];
    for (guint i = 0; i < 2; i++)
        halves[i] = pack_blocks(e, slice(e, vector, i * lanes, lanes), n / 2, TRUE);
    return pack_halves(e, halves, is_signed);
}

static Value pack_two_registers(const Emitter *e, Value words, Value b G_GNUC_UNUSED,
                                const void *data G_GNUC_UNUSED)
{
    return pack_blocks(e, words, 2, FALSE);
}

Value isa_pack_in_blocks(const Emitter *e, Value s16)
{
    return e->target->isa >= ISA_AVX2 ? by_register(e, 2 * target_vector_bits(e->target), s16, NULL,
                                                    pack_two_registers, NULL)
                                      : NULL;
}

Value isa_pack(const Emitter *e, Value signed_lanes, JitcvType type)
{
    const guint n = bits_of(signed_lanes) / type_bits(type);
    const guint bits = MIN(target_vector_bits(e->target), lanes_of(signed_lanes) * type_bits(type));
    const guint lanes = bits / type_bits(type);
    if (e->target->isa < ISA_AVX2 || bits < 256 || lanes_of(signed_lanes) % lanes != 0)
        return NULL;
    const guint runs = n * bits / 128;
    guint order[16] = {0};
    for (guint i = 0; i < runs; i++)
        order[i] = i % (runs / n) * n + i / (runs / n);
    const guint n_parts = lanes_of(signed_lanes) / lanes;
    g_autofree Value *parts = g_new(Value, n_parts);
    for (guint i = 0; i < n_parts; i++) {
        Value packed =
            pack_blocks(e, slice(e, signed_lanes, i * lanes, lanes), n, type_is_signed(type) != 0);
        packed = as_whole(e, packed, bits / runs);
        parts[i] =
            as_whole(e, shuffle(e, n > 2 ? isa_opaque(e, packed) : packed, NULL, order, runs),
                     type_bits(type));
    }
    return concatenate(e, parts, n_parts);
}

Value isa_before_widening(const Emitter *e, Value vector, guint bits)
{
    if (e->target->isa != ISA_AVX2 || bits_of(vector) < 8 || lanes_of(vector) * bits < 512 ||
        LLVMIsConstant(vector) || LLVMIsALoadInst(vector) ||
        LLVMGetInstructionParent(vector) == e->row)
        return vector;
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value slot = LLVMBuildAlloca(e->builder, LLVMTypeOf(vector), "");
    LLVMSetAlignment(slot, 32);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    LLVMSetVolatile(LLVMBuildStore(e->builder, vector, slot), TRUE);
    return load(e, LLVMTypeOf(vector), slot, 0);
}

typedef struct {
    Value parts[MOST_PERMUTED_WORDS / PERMUTED_WORDS];
    guint n_parts;
} Registers;

/* pshufb gives 0 for a negative index. Each block holds its difference from the one before, so the
 * blocks up to an index's own cancel down to its entry. */
static Value shuffle_register(const Emitter *e, Value indices, Value b G_GNUC_UNUSED,
                              const void *data)
{
    static const char *const names[] = {"llvm.x86.ssse3.pshuf.b.128", "llvm.x86.avx2.pshuf.b",
                                        "llvm.x86.avx512.pshuf.b.512"};
    const Registers *table = data;
    Value halves[2] = {like(e, indices, 0), like(e, indices, 0)};
    Value low = table->n_parts > 8 ? build_with(e, LLVMAnd, indices, 127) : indices;
    for (guint block = 0; block < MIN(table->n_parts, 8); block++) {
        for (guint part = block; part < MIN(table->n_parts, 16); part += 8)
            halves[part / 8] = build(e, LLVMXor, halves[part / 8],
                                     call_intrinsic(e, by_width(lanes_of(low) * 8, names), NULL,
                                                    (Value[]){table->parts[part], low}, 2));
        /* The saturating form is not folded into one constant for each block, which would spill. */
        low = intrinsic(e, "llvm.ssub.sat", low, like(e, low, BLOCK_BYTES));
    }
    if (table->n_parts <= 8)
        return halves[0];
    return pick(e, compare_whole(e, LLVMIntSLT, indices, like(e, indices, 0)), halves[1],
                halves[0]);
}

/* One permutation reads one or two registers, and the index's higher bits choose among those. */
static Value permute_parts(const Emitter *e, const Value *parts, guint n, Value indices)
{
    static const char *const names[2][2] = {
        {"llvm.x86.avx512.permvar.qi.512", "llvm.x86.avx512.vpermi2var.qi.512"},
        {"llvm.x86.avx512.permvar.hi.512", "llvm.x86.avx512.vpermi2var.hi.512"}};
    if (n <= 2)
        return call_intrinsic(e, names[bits_of(indices) / 16][n - 1], NULL,
                              (Value[]){parts[0], indices, parts[n - 1]}, n + 1);
    const guint first = 1U << (g_bit_storage(n - 1) - 1);
    Value bit = build_with(e, LLVMAnd, indices, first * lanes_of(indices));
    return pick(e, compare_whole(e, LLVMIntNE, bit, like(e, bit, 0)),
                permute_parts(e, parts + first, n - first, indices),
                permute_parts(e, parts, first, indices));
}

static Value permute_register(const Emitter *e, Value indices, Value b G_GNUC_UNUSED,
                              const void *data)
{
    const Registers *table = data;
    return permute_parts(e, table->parts, table->n_parts, indices);
}

Value isa_lookup_words(const Emitter *e, Value words, Value indices)
{
    if (e->target->isa < ISA_AVX512)
        return NULL;
    Registers registers = {.n_parts = lanes_of(words) / PERMUTED_WORDS};
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    for (guint i = 0; i < registers.n_parts; i++)
        registers.parts[i] = slice(e, words, i * PERMUTED_WORDS, PERMUTED_WORDS);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    return by_register(e, 512, indices, NULL, permute_register, &registers);
}

static Value permute_fractions(const Emitter *e, Value indices, Value b G_GNUC_UNUSED,
                               const void *data)
{
    const Registers *table = data;
    if (table->n_parts == 1)
        return call_intrinsic(e, "llvm.x86.avx512.permvar.sf.512", NULL,
                              (Value[]){table->parts[0], indices}, 2);
    Value halves[2];
    for (guint i = 0; i < 2; i++)
        halves[i] =
            call_intrinsic(e, "llvm.x86.avx2.permps", NULL, (Value[]){table->parts[i], indices}, 2);
    Value upper = build_with(e, LLVMShl, indices, 28);
    return pick(e, compare_whole(e, LLVMIntSLT, upper, like(e, upper, 0)), halves[1], halves[0]);
}

Value isa_lookup_fractions(const Emitter *e, Value table, Value indices)
{
    g_assert(e->target->isa >= ISA_AVX2);
    const guint bits = target_vector_bits(e->target);
    Registers registers = {.n_parts = 512 / bits};
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    for (guint i = 0; i < registers.n_parts; i++)
        registers.parts[i] =
            load(e, LLVMVectorType(fraction_type(e, 32), bits / 32), table, (gint64)i * bits / 8);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    return by_register(e, bits, indices, NULL, permute_fractions, &registers);
}

/* tbx leaves a lane alone if its index is outside the four registers. */
static Value extend_register(const Emitter *e, Value indices, Value b G_GNUC_UNUSED,
                             const void *data)
{
    const Registers *table = data;
    Value result = like(e, indices, 0);
    for (guint first = 0; first < table->n_parts; first += 4) {
        const Value *parts = &table->parts[first];
        const Value args[] = {result,   parts[0],
                              parts[1], parts[2],
                              parts[3], build_with(e, LLVMSub, indices, first * BLOCK_BYTES)};
        result = call_intrinsic(e, "llvm.aarch64.neon.tbx4", LLVMTypeOf(indices), args,
                                G_N_ELEMENTS(args));
    }
    return result;
}

Value isa_lookup_bytes(const Emitter *e, Value table, guint size, Value indices)
{
    const Isa isa = e->target->isa;
    if (isa == ISA_GENERIC || isa == ISA_SSE2)
        return NULL;
    const gboolean permutes = isa == ISA_AVX512_VBMI;
    const guint part_bytes = permutes ? 64 : BLOCK_BYTES;
    const guint bits = permutes ? 512 : register_bits(e, indices);
    Registers registers = {.n_parts = (size + part_bytes - 1) / part_bytes};
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value before = NULL;
    for (guint i = 0; i < BYTE_TABLE_SIZE / part_bytes; i++) {
        Value part =
            load(e, LLVMVectorType(whole_type(e, 8), part_bytes), table, (gint64)i * part_bytes);
        Value kept = isa >= ISA_SSE4 && !permutes && i % 8 ? build(e, LLVMXor, part, before) : part;
        registers.parts[i] =
            concatenate(e, (Value[]){kept, kept, kept, kept}, bits / 8 / part_bytes);
        before = part;
    }
    LLVMPositionBuilderAtEnd(e->builder, resume);
    return by_register(e, bits, indices, NULL,
                       permutes          ? permute_register
                       : isa == ISA_NEON ? extend_register
                                         : shuffle_register,
                       &registers);
}

static Value hide_register(const Emitter *e, Value a, Value b G_GNUC_UNUSED,
                           const void *constraints)
{
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMTypeRef signature = LLVMFunctionType(type, &type, 1, FALSE);
    Value nothing = LLVMGetInlineAsm(signature, "", 0, constraints, strlen(constraints), FALSE,
                                     FALSE, LLVMInlineAsmDialectATT, FALSE);
    return LLVMBuildCall2(e->builder, signature, nothing, &a, 1, "");
}

Value isa_opaque(const Emitter *e, Value vector)
{
    if (e->target->isa < ISA_SSE2 || LLVMIsConstant(vector))
        return vector;
    return by_register(e, register_bits(e, vector), vector, NULL, hide_register, "=v,0");
}

Value isa_opaque_index(const Emitter *e, Value index)
{
    return e->target->isa == ISA_GENERIC ? index : hide_register(e, index, NULL, "=r,0");
}

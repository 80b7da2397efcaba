/* Taking interleaved samples apart and putting them together. Vector units shuffle cheaply only
 * within 16-byte blocks, so groups are split by their factors of two and three. */
#include "codegen/emitter.h"

enum {
    BLOCK_BITS = 128
};

Value shuffle(const Emitter *e, Value a, Value b, const guint *indices, guint n)
{
    g_autofree Value *mask = g_new(Value, n);
    for (guint i = 0; i < n; i++)
        mask[i] = LLVMConstInt(whole_type(e, 32), indices[i], FALSE);
    return LLVMBuildShuffleVector(e->builder, a, b ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, n), "");
}

static Value every(const Emitter *e, Value vector, guint first, guint step, guint n)
{
    g_autofree guint *indices = g_new(guint, n);
    for (guint i = 0; i < n; i++)
        indices[i] = MIN(first + i * step, lanes_of(vector));
    return shuffle(e, vector, NULL, indices, n);
}

Value slice(const Emitter *e, Value vector, guint first, guint n)
{
    return first == 0 && n == lanes_of(vector) ? vector : every(e, vector, first, 1, n);
}

Value concatenate(const Emitter *e, const Value *parts, guint n)
{
    if (n == 1)
        return parts[0];
    const guint first = 1U << (g_bit_storage(n - 1) - 1);
    Value head = concatenate(e, parts, first);
    Value tail = concatenate(e, parts + first, n - first);
    const guint lanes = lanes_of(head) + lanes_of(tail);
    g_autofree guint *indices = g_new(guint, lanes);
    for (guint i = 0; i < lanes; i++)
        indices[i] = i;
    return shuffle(e, head, slice(e, tail, 0, lanes_of(head)), indices, lanes);
}

static gboolean splits_in_blocks(const Emitter *e, guint lanes, guint bits)
{
    return e->target->isa >= ISA_SSE4 && lanes * bits % BLOCK_BITS == 0;
}

/* Three blocks in a row hold the same member at disjoint places, as a block's length is no multiple
 * of three. So two blends gather a member, and one shuffle within the block orders it. */
static Value blend_thirds(const Emitter *e, const Value thirds[3], guint block, guint fixed,
                          gboolean by_member)
{
    const guint lanes = lanes_of(thirds[0]);
    g_autofree guint *indices = g_new(guint, lanes);
    Value blended = thirds[0];
    for (guint other = 1; other < 3; other++) {
        for (guint i = 0; i < lanes; i++) {
            const guint third = by_member ? fixed : other;
            indices[i] =
                i + ((third * block + i % block) % 3 == (by_member ? other : fixed) ? lanes : 0);
        }
        blended = shuffle(e, blended, thirds[other], indices, lanes);
    }
    return blended;
}

static Value take_third(const Emitter *e, Value groups, guint member)
{
    const guint lanes = lanes_of(groups) / 3;
    const guint block = BLOCK_BITS / bits_of(groups);
    if (!splits_in_blocks(e, lanes, bits_of(groups)))
        return every(e, groups, member, 3, lanes);
    g_autofree guint *indices = g_new(guint, lanes);
    Value thirds[3];
    for (guint third = 0; third < 3; third++) {
        for (guint i = 0; i < lanes; i++)
            indices[i] = (i / block * 3 + third) * block + i % block;
        thirds[third] = isa_opaque(e, shuffle(e, groups, NULL, indices, lanes));
    }
    for (guint i = 0; i < lanes; i++)
        indices[i] = i - i % block + (3 * i + member) % block;
    return shuffle(e, isa_opaque(e, blend_thirds(e, thirds, block, member, FALSE)), NULL, indices,
                   lanes);
}

static Value interleave_plainly(const Emitter *e, const Value *members, guint k)
{
    const guint lanes = lanes_of(members[0]);
    g_autofree guint *indices = g_new(guint, (gsize)k * lanes);
    for (guint i = 0; i < k * lanes; i++)
        indices[i] = i % k * lanes + i / k;
    return shuffle(e, concatenate(e, members, k), NULL, indices, k * lanes);
}

static void zip_three(const Emitter *e, const Value members[3], Value parts[3])
{
    const guint lanes = lanes_of(members[0]);
    const guint block = BLOCK_BITS / bits_of(members[0]);
    g_autofree guint *indices = g_new(guint, lanes);
    Value placed[3];
    for (guint member = 0; member < 3; member++) {
        for (guint i = 0; i < lanes; i++)
            indices[i - i % block + (3 * i + member) % block] = i;
        placed[member] = isa_opaque(e, shuffle(e, members[member], NULL, indices, lanes));
    }
    for (guint third = 0; third < 3; third++)
        parts[third] = isa_opaque(e, blend_thirds(e, placed, block, third, TRUE));
}

static void zip_two(const Emitter *e, const Value members[2], Value parts[2])
{
    const guint lanes = lanes_of(members[0]);
    const guint block = BLOCK_BITS / bits_of(members[0]);
    g_autofree guint *indices = g_new(guint, lanes);
    for (guint half = 0; half < 2; half++) {
        for (guint i = 0; i < lanes; i++)
            indices[i] = i % 2 * lanes + i - i % block + (half * block + i % block) / 2;
        parts[half] = isa_opaque(e, shuffle(e, members[0], members[1], indices, lanes));
    }
}

/* Interleaves each block of `k` members, which are `step` apart, into that block of `k` parts. */
static void zip(const Emitter *e, const Value *members, guint step, guint k, Value *parts)
{
    if (k == 1) {
        parts[0] = members[0];
        return;
    }
    const guint factor = k % 3 == 0 ? 3 : 2;
    const guint n = k / factor;
    g_autofree Value *inner = g_new(Value, k);
    for (guint first = 0; first < factor; first++)
        zip(e, members + (gsize)first * step, step * factor, n, inner + (gsize)first * n);
    for (guint i = 0; i < n; i++)
        (factor == 3 ? zip_three
                     : zip_two)(e, (Value[]){inner[i], inner[n + i], inner[(factor - 1) * n + i]},
                                parts + (gsize)i * factor);
}

static Value take_alternate(const Emitter *e, Value pairs, guint member)
{
    const guint lanes = lanes_of(pairs) / 2;
    if (!e->unordered)
        return every(e, pairs, member, 2, lanes);
    const guint block = BLOCK_BITS / bits_of(pairs);
    const guint unit = target_vector_bits(e->target) / bits_of(pairs);
    g_autofree guint *indices = g_new(guint, lanes);
    for (guint i = 0; i < lanes; i++)
        indices[i] = (i / unit * 2 + i % block / (block / 2)) * unit + i % unit / block * block +
                     2 * i % block + member;
    return isa_opaque(e, shuffle(e, pairs, NULL, indices, lanes));
}

Value deinterleave(const Emitter *e, Value groups, guint k, guint member, guint bits,
                   gboolean is_signed)
{
    const guint size = bits_of(groups);
    if (k == 1)
        return groups;
    if (k % 3 == 0)
        return deinterleave(e, take_third(e, groups, member % 3), k / 3, member / 3, bits,
                            is_signed);
    if ((k & (k - 1)) != 0 || k / 2 * size > 64)
        return every(e, groups, member, k, lanes_of(groups) / k);
    if (k * size <= MIN(bits, 64)) {
        Value top = build_with(e, LLVMShl, as_whole(e, groups, k * size), (k - 1 - member) * size);
        return build_with(e, is_signed ? LLVMAShr : LLVMLShr, top, (k - 1) * size);
    }
    Value halves = as_whole(e, groups, k / 2 * size);
    Value half = take_alternate(e, halves, member / (k / 2));
    return deinterleave(e, as_whole(e, half, size), k / 2, member % (k / 2), bits, is_signed);
}

/* Each run of `unit_bits` of a member goes to `k` such runs in a row. */
static Value interleave_by(const Emitter *e, const Value *members, guint k, guint unit_bits)
{
    const guint lanes = lanes_of(members[0]);
    const guint unit = unit_bits / bits_of(members[0]);
    guint rest = k;
    while (rest % 2 == 0 || rest % 3 == 0)
        rest /= rest % 2 ? 3 : 2;
    if (k == 1)
        return members[0];
    if (rest != 1 || !splits_in_blocks(e, lanes, bits_of(members[0])))
        return interleave_plainly(e, members, k);
    g_autofree Value *parts = g_new(Value, k);
    g_autofree guint *indices = g_new(guint, (gsize)k * lanes);
    zip(e, members, 1, k, parts);
    for (guint i = 0; i < k * lanes; i++)
        indices[i] = i / unit % k * lanes + i / unit / k * unit + i % unit;
    return shuffle(e, concatenate(e, parts, k), NULL, indices, k * lanes);
}

Value interleave(const Emitter *e, const Value *members, guint k)
{
    return interleave_by(e, members, k, BLOCK_BITS);
}

Value unpack_in_blocks(const Emitter *e, Value bytes)
{
    const Value members[] = {bytes, LLVMConstNull(LLVMTypeOf(bytes))};
    return as_whole(e, interleave_by(e, members, 2, target_vector_bits(e->target)), 16);
}

Value interleave_groups(const Emitter *e, const Value *members, guint k)
{
    return interleave_by(e, members, k, e->unordered ? target_vector_bits(e->target) : BLOCK_BITS);
}

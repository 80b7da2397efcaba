/* Raises a stage's scalar instructions to vector IR. An integer in lanes of n bits is its value
 * modulo 2^n, and its node's range tells how to widen it. */
#pragma once

#include "codegen/codegen.h"
#include "graph/range.h"

#include <llvm-c/Core.h>

typedef LLVMValueRef Value;

/* The forms of one instruction's value that have been built so far. */
typedef struct {
    Value whole[5];    /* in 8 to 128 bits */
    Value fraction[2]; /* f32 and f64 */
    Value mask;
} Forms;

typedef struct Emitter Emitter;
struct Emitter {
    const Target *target;
    const Stage *stage;
    guint lanes;
    guint first_lane;   /* of this copy of the body */
    gboolean unordered; /* see stage_is_unordered() */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    Value function;
    Value call;
    LLVMBasicBlockRef entry; /* runs once for each call */
    LLVMBasicBlockRef row;   /* and this once for each row */
    Value x;
    Value *pointers; /* to each operand's row */
    Value *groups;   /* what this copy of the body has loaded through each */
    Forms *forms;
    guint *bits;

    /* In a paired stage one emitter makes the bytes, and has two halves that make the words. */
    Emitter *halves;
    Emitter *bytes;
    guint member; /* 0 for the half with the even lanes */

    /* An emitter of two phases at once starts from their instruction `joined_at`, interleaved. */
    Value joined;
    guint joined_at;
};

guint target_vector_bits(const Target *target);

/* A mask or a shift widens every other byte, where widening them all takes shuffles. So a stage
 * that turns rows of bytes into rows of bytes by way of words does the even and the odd ones in
 * turn. */
gboolean stage_is_paired(const Stage *stage, const Target *target);

/* A stage that turns pixels of four bytes into others needs its lanes in no particular order, so it
 * skips the shuffles across blocks that would sort them, and those that would unsort them again. */
gboolean stage_is_unordered(const Stage *stage, const Target *target);

/* loop.c */
void emit_loop(LLVMModuleRef module, const char *name, const Target *target, const Stage *stage,
               guint lanes);

/* ir.c: types, constants and small idioms. */
LLVMTypeRef whole_type(const Emitter *e, guint bits);
LLVMTypeRef fraction_type(const Emitter *e, guint bits);
LLVMTypeRef pointer_type(const Emitter *e);
guint lanes_of(Value vector);
guint bits_of(Value vector);
Value index_constant(const Emitter *e, gint64 value);
Value splat_whole(const Emitter *e, guint lanes, guint bits, Real value);
Value like(const Emitter *e, Value model, Real value); /* a constant of the model's type */
Value splat(const Emitter *e, Value scalar, guint lanes);
Value as_whole(const Emitter *e, Value vector, guint bits); /* the same bytes, in other lanes */
Value as_fraction(const Emitter *e, Value vector);
Value resize_whole(const Emitter *e, Value vector, guint bits, gboolean is_signed);
Value resize_fraction(const Emitter *e, Value vector, guint bits);
Value build(const Emitter *e, LLVMOpcode op, Value a, Value b);
Value build_with(const Emitter *e, LLVMOpcode op, Value a, Real b);
Value compare_whole(const Emitter *e, LLVMIntPredicate how, Value a, Value b);
Value compare_fraction(const Emitter *e, LLVMRealPredicate how, Value a, Value b);
Value pick(const Emitter *e, Value mask, Value then, Value otherwise);
Value multiply_add(const Emitter *e, Value a, Value b, Value c);
Value call_intrinsic(const Emitter *e, const char *name, LLVMTypeRef overload, const Value *args,
                     guint n_args);
Value intrinsic(const Emitter *e, const char *name, Value a,
                Value b); /* overloaded on a; b may be NULL */
Value extreme_whole(const Emitter *e, Op op, gboolean is_signed, Value a, Value b);
Value extreme_fraction(const Emitter *e, Op op, Value a, Value b,
                       gboolean a_may_be_nan); /* passes b's NaN */
Value address(const Emitter *e, Value base, Value bytes);
Value load(const Emitter *e, LLVMTypeRef type, Value base, gint64 offset);
Value store(const Emitter *e, Value value, Value base, gint64 offset);
LLVMBasicBlockRef add_block(const Emitter *e, const char *name);
void branch_rarely(const Emitter *e, Value condition, LLVMBasicBlockRef rare,
                   LLVMBasicBlockRef usual);
Value add_phi(const Emitter *e, Value first, LLVMBasicBlockRef from);
void extend_phi(Value phi, Value value, LLVMBasicBlockRef from);

/* Moves the builder to the end of an enclosing block, and returns where to resume. */
LLVMBasicBlockRef hoist_to(const Emitter *e, LLVMBasicBlockRef block);

/* shuffle.c */
Value shuffle(const Emitter *e, Value a, Value b, const guint *indices, guint n);
Value slice(const Emitter *e, Value vector, guint first, guint n); /* lanes past the end are zero */
Value concatenate(const Emitter *e, const Value *parts, guint n);

/* One sample from each group of `k`. The result is widened as far as `bits` where that is free. */
Value deinterleave(const Emitter *e, Value groups, guint k, guint member, guint bits,
                   gboolean is_signed);
Value interleave(const Emitter *e, const Value *members, guint k);
Value interleave_groups(const Emitter *e, const Value *members,
                        guint k); /* undoes deinterleave() */

Value unpack_in_blocks(const Emitter *e, Value bytes); /* undoes isa_pack_in_blocks() */

/* values.c */
gboolean looks_up_words(const Stage *stage, const Instruction *instruction, const guint *bits);
gboolean stage_maps_four_bytes(const Stage *stage); /* it reads and writes only such pixels */
guint *natural_bits(const Stage *stage); /* the lanes that each instruction is cheapest in */
Value get_whole(Emitter *e, guint index, guint bits);
Value get_fraction(Emitter *e, guint index, guint bits);
Value get_mask(Emitter *e, guint index);
void emit_instructions(Emitter *e);

/* integers.c and fractions.c: one instruction, from its arguments. */
Value emit_whole(Emitter *e, const Instruction *instruction, guint bits);
Value emit_mask(Emitter *e, const Instruction *instruction);
Value narrow_saturating(const Emitter *e, Value signed_lanes, JitcvType type);
Value emit_fraction(Emitter *e, const Instruction *instruction, guint bits);
/* Integers that are right within the node's range, and otherwise on the right side of it. */
Value emit_rounding(Emitter *e, const Instruction *instruction, Range *range);
Value whole_to_fraction(const Emitter *e, Value vector, Range range, guint bits);
Value half_to_fraction(const Emitter *e, Value words);
Value fraction_to_half(const Emitter *e, Value vector);
Value round_fraction(const Emitter *e, Op op, Value vector);

/* elementary.c: pow, exp, log, sin, cos and fmod. */
Value emit_elementary(Emitter *e, const Instruction *instruction, Value a, Value b);

/* memory.c */
Value emit_read(Emitter *e, const Instruction *instruction, guint bits);
Value emit_shared_half(const Emitter *e, const Instruction *instruction); /* or NULL */
Value emit_adjacent_sum(const Emitter *e, const Instruction *sum);        /* in a half, or NULL */
Value emit_taps(Emitter *e, const Instruction *instruction, guint bits);
Value emit_lookup(Emitter *e, const Instruction *instruction);

/* From words to words by way of a table of bytes, or NULL. Packing and unpacking within blocks undo
 * each other, so nothing is shuffled across them. */
Value emit_packed_lookup(Emitter *e, const Instruction *instruction);

/* groups.c */
Value emit_word(Emitter *e, guint index); /* s16 lanes that saturate to its u8 */
Value join_words(const Emitter *e, Value even, Value odd);
Value emit_groups(Emitter *e, guint operand); /* what is to be stored through it */

/* sinks.c */
typedef struct {
    Value value;
    guint operand;
    guint first; /* sample, within the iteration */
} Store;

/* A part store leaves alone the `done` groups that start it. */
typedef enum {
    STORE_WHOLE,
    STORE_PART,
    STORE_STREAMING
} StoreKind;

void add_stores(Emitter *e, GArray *stores);
void emit_stores(const Emitter *e, const GArray *stores, StoreKind kind, Value done);
Value accumulator_begin(const Emitter *e, const Sink *sink);
Value accumulator_add(Emitter *e, const Sink *sink, Value running);

/* These two give lanes in the order of the row, whatever order they are summed in. */
Value accumulator_in_order(const Emitter *e, const Sink *sink, Value running);
Value accumulator_skip(const Emitter *e, const Sink *sink, Value running, Value added, guint first,
                       Value done);

/* Folds the lanes to one for each interleaved component, and combines those with the totals. */
void accumulator_flush(const Emitter *e, guint index, Value vector);

/* isa.c: the only target intrinsics. Each gives NULL where the CPU lacks its instructions. */
Value isa_round_to_s32(const Emitter *e, Value f32); /* NaN gives at most 0; too low, the least */
Value isa_lookup_bytes(const Emitter *e, Value table, guint size, Value indices);
enum {
    PERMUTED_WORDS = 32, /* in a register */
    MOST_PERMUTED_WORDS = 1024
};
Value isa_lookup_words(const Emitter *e, Value words, Value indices); /* a power of two, from 32 */
Value isa_lookup_fractions(const Emitter *e, Value table, Value indices); /* by their low 4 bits */
Value isa_add_pairs(const Emitter *e, Value u8); /* of adjacent lanes, into words */
Value isa_multiply_high(const Emitter *e, Value a, Value b, gboolean is_signed);
Value isa_multiply_round(const Emitter *e, Value a, Value b); /* s16 a * b / 2^15, to nearest */
Value isa_pack(const Emitter *e, Value signed_lanes,
               JitcvType type);                        /* from 16 or 32 bits, saturated */
Value isa_pack_in_blocks(const Emitter *e, Value s16); /* pairs of registers, to saturated u8 */
Value isa_pack_pairs(const Emitter *e, Value even, Value odd); /* from s16 to saturated u8 */

/* The same value, by way of the stack where that widens it faster: AVX2 takes three slow shuffles
 * across blocks to widen a register, and none to widen what it loads. */
Value isa_before_widening(const Emitter *e, Value vector, guint bits);

/* The same value, but one that LLVM cannot merge with the shuffles on either side of it. */
Value isa_opaque(const Emitter *e, Value vector);

/* LLVM spends a sixth of a compile on induction variables that it can see, and gains nothing. */
Value isa_opaque_index(const Emitter *e, Value index);

static inline guint stored_bits(JitcvType type)
{
    return 8 * (guint)jitcv_type_size(type);
}

static inline const Node *argument(const Instruction *instruction, guint index)
{
    return instruction->node->args[index];
}

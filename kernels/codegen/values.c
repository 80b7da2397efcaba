/* Each instruction's value, in whatever lanes its users want it. */
#include "codegen/emitter.h"
#include "plan/lower.h"

#include <stddef.h>

/* LLVM's instruction selection is worse than linear in the size of a block. */
enum {
    INSTRUCTIONS_PER_BLOCK = 400
};

/* The low bits of these depend only on the low bits of their arguments. */
static gboolean is_modular(const Node *node)
{
    return node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_MULTIPLY ||
           node->op == OP_SELECT;
}

static gboolean is_comparison(const Node *node)
{
    return node->op >= OP_LESS && node->op <= OP_NOT_EQUAL;
}

static gboolean is_truth(const Node *node)
{
    return node_is_integer(node) && range_within(node->range, 0, 1);
}

static gboolean gives_mask(const Node *node)
{
    const gboolean logical = (node->op == OP_MIN || node->op == OP_MAX) &&
                             is_truth(node->args[0]) && is_truth(node->args[1]);
    return !node_is_uniform(node) && (is_comparison(node) || logical || node->op == OP_LANES);
}

gboolean looks_up_words(const Stage *stage, const Instruction *instruction, const guint *bits)
{
    const Operand *operand = stage_operand(stage, instruction->operand);
    return table_is_bytewise(operand) && operand->table->size <= 16 &&
           bits[instruction->args[0]] == 16 && operand->type != JITCV_S8;
}

static guint natural_whole_bits(const Stage *stage, const Instruction *instruction,
                                const guint *bits)
{
    const Node *node = instruction->node;
    const guint own = range_bits(node->range);
    if (node_is_uniform(node) || node->op == OP_LANES || node->op == OP_WRAP)
        return node->op == OP_WRAP ? 16 : own;
    if (node->op == OP_LOOKUP)
        return looks_up_words(stage, instruction, bits) ? 16 : own;
    if (node->op == OP_READ) {
        const Operand *operand = stage_operand(stage, instruction->operand);
        const guint size = (guint)jitcv_type_size(operand->type);
        return size == 1 && operand->stride % 2 == 0 && operand->stride ? 16 : 8 * size;
    }
    Range all = node->range;
    /* A choice between uniforms is made where its condition is. */
    const gboolean chooses =
        node->op == OP_SELECT && node_is_uniform(node->args[1]) && node_is_uniform(node->args[2]);
    guint given = chooses ? bits[instruction->args[0]] : node->op == OP_MULTIPLY ? 16 : 8;
    for (guint i = node->op == OP_SELECT ? 1 : 0; i < instruction->n_args; i++) {
        if (!node_is_integer(node->args[i]))
            return is_comparison(node) ? 8 : MAX(own, 16);
        if (!is_modular(node))
            all = range_union(all, node->args[i]->range);
        if (!node_is_uniform(node->args[i]))
            given = MAX(given, bits[instruction->args[i]]);
    }
    /* Bytes that are already in words stay there: packing them would cost more than it saves. */
    const guint needed = MAX(range_bits(all), MIN(given, 16));
    if (node->op == OP_ADD_LIMITED || node->op == OP_SUBTRACT_LIMITED)
        return node->op == OP_SUBTRACT_LIMITED && all.lo >= 0 ? needed
                                                              : type_bits((JitcvType)node->detail);
    return node->op == OP_SATURATE                                      ? MIN(needed, MAX(own, 16))
           : node->op == OP_MULTIPLY_HIGH || node->op == OP_INTERPOLATE ? 16
                                                                        : needed;
}

gboolean stage_maps_four_bytes(const Stage *stage)
{
    for (guint i = 0; i < stage->operands->len; i++) {
        const Operand *operand = stage_operand(stage, i);
        if (operand->route != ROUTE_ROW && !(operand->table && type_bits(operand->type) == 8) &&
            (operand->route != ROUTE_DIRECT || operand->type != JITCV_U8 || operand->stride != 4))
            return FALSE;
    }
    return stage->kind != STAGE_REDUCE;
}

/* Where pixels of four bytes go through fractions, each keeps a lane to itself from end to end. */
static void keep_pixels_whole(const Stage *stage, guint *bits)
{
    gboolean wide = FALSE;
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Node *node = stage_instruction(stage, i)->node;
        if (node_is_uniform(node))
            continue;
        if (node->op > OP_TO_FLOAT && node->op != OP_SHIFT_RIGHT && node->op != OP_DISTANCE)
            return;
        wide |= !node_is_integer(node);
    }
    for (guint i = 0; wide && i < stage->instructions->len; i++)
        bits[i] = MAX(bits[i], 32);
}

guint *natural_bits(const Stage *stage)
{
    guint *bits = g_new(guint, stage->instructions->len);
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Instruction *instruction = stage_instruction(stage, i);
        const Kind kind = instruction->node->kind;
        bits[i] = kind == KIND_INTEGER ? natural_whole_bits(stage, instruction, bits)
                  : kind == KIND_F32   ? 32
                                       : 64;
    }
    /* A sum that is only wrapped is never built in its own width. */
    for (guint i = 0; i < stage->instructions->len; i++) {
        const Instruction *instruction = stage_instruction(stage, i);
        const Instruction *sum = stage_instruction(stage, instruction->args[0]);
        if (instruction->n_args && instruction->node->op == OP_WRAP && sum->uses == 1 &&
            is_modular(sum->node))
            bits[instruction->args[0]] = 16;
    }
    if (stage_maps_four_bytes(stage))
        keep_pixels_whole(stage, bits);
    return bits;
}

static Value read_slot(const Emitter *e, const Instruction *instruction, LLVMTypeRef type,
                       gsize field)
{
    LLVMBasicBlockRef resume = hoist_to(e, e->entry);
    Value slots = load(e, pointer_type(e), e->call, offsetof(Call, slots));
    Value value = splat(
        e, load(e, type, slots, (gint64)(instruction->operand * sizeof(Slot) + field)), e->lanes);
    LLVMPositionBuilderAtEnd(e->builder, resume);
    return value;
}

static Value convert_whole(const Emitter *e, Value vector, Range range, guint bits)
{
    /* A pack instruction saturates, which is harmless for values that fit. */
    const guint from = bits_of(vector);
    if (bits < from && from <= 32 && range_bits(range) <= bits)
        return narrow_saturating(e, vector, integer_type(bits, range.lo < 0));
    if (bits > from)
        vector = isa_before_widening(e, vector, bits);
    return resize_whole(e, vector, bits, range.lo < 0);
}

static Value take_half(const Emitter *e, guint index)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    Value beside = instruction->node->op == OP_READ ? emit_shared_half(e, instruction) : NULL;
    return beside ? beside
                  : deinterleave(e, get_whole(e->bytes, index, 8), 2, e->member, 16,
                                 instruction->node->range.lo < 0);
}

static Value join_halves(const Emitter *e, guint index)
{
    const gboolean fits = range_fits(stage_instruction(e->stage, index)->node->range, JITCV_U8);
    Value words[2];
    for (guint member = 0; member < 2; member++) {
        Emitter *half = &e->halves[member];
        LLVMValueRef word = fits ? emit_word(half, index) : get_whole(half, index, 16);
        words[member] = fits ? word : build_with(e, LLVMAnd, word, 0xFF);
    }
    return join_words(e, words[0], words[1]);
}

/* A table of bytes gives its entries in the lanes that are asked for first. NULL means bytes. */
static Value look_up_once(Emitter *e, guint index, guint bits)
{
    const Value *built = e->forms[index].whole;
    if (built[0] || built[1])
        return built[0] ? built[0] : built[1];
    return bits == 16 && !e->joined ? emit_packed_lookup(e, stage_instruction(e->stage, index))
                                    : NULL;
}

static Value build_whole(Emitter *e, guint index, guint bits)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    const Node *node = instruction->node;
    const guint natural = e->bits[index];
    if (node_is_constant(node))
        return splat_whole(e, e->lanes, bits, node->value);
    if (node_is_uniform(node))
        return read_slot(e, instruction, whole_type(e, bits), offsetof(Slot, whole));
    if (e->joined && index == e->joined_at)
        return convert_whole(e, e->joined, node->range, bits);
    if (e->bytes && natural == 8 && node->op != OP_LANES)
        return resize_whole(e, take_half(e, index), bits, node->range.lo < 0);
    if (e->halves && natural == 16 && bits == 8)
        return join_halves(e, index);
    Value entries = node->op == OP_LOOKUP && natural == 8 ? look_up_once(e, index, bits) : NULL;
    if (entries)
        return convert_whole(e, entries, node->range, bits);
    if (gives_mask(node))
        return resize_whole(e, get_mask(e, index), bits, FALSE);
    if (node->op == OP_READ)
        return convert_whole(e, emit_read(e, instruction, bits), node->range, bits);
    if (node->op == OP_SATURATE && bits < natural && bits >= range_bits(node->range))
        return emit_whole(e, instruction, bits);
    /* A sample is best widened as it is read, rather than again after a step or two. */
    const gboolean widens = bits == 32 && is_modular(node) && (node->size == 2 || e->joined) &&
                            node->op != OP_MULTIPLY && instruction->uses == 1;
    if (widens || bits == natural || (is_modular(node) && bits < natural && bits >= 16))
        return emit_whole(e, instruction, bits);
    const guint from = is_modular(node) && bits < natural ? 16 : natural;
    return convert_whole(e, get_whole(e, index, from), node->range, bits);
}

Value get_whole(Emitter *e, guint index, guint bits)
{
    Value *form = &e->forms[index].whole[g_bit_storage(bits) - 4];
    if (!*form)
        *form = build_whole(e, index, bits);
    return *form;
}

static Value build_fraction(Emitter *e, guint index, guint bits)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    const Node *node = instruction->node;
    LLVMTypeRef type = fraction_type(e, bits);
    if (node_is_constant(node))
        return splat(e, LLVMConstReal(type, (double)node->value), e->lanes);
    if (node_is_uniform(node))
        return read_slot(e, instruction, type,
                         bits == 32 ? offsetof(Slot, f32) : offsetof(Slot, f64));
    if (node_is_integer(node))
        return whole_to_fraction(e, get_whole(e, index, MAX(range_bits(node->range), 32)),
                                 node->range, bits);
    if (bits != e->bits[index])
        return resize_fraction(e, get_fraction(e, index, e->bits[index]), bits);
    return emit_fraction(e, instruction, bits);
}

Value get_fraction(Emitter *e, guint index, guint bits)
{
    Value *form = &e->forms[index].fraction[bits == 64];
    if (!*form)
        *form = build_fraction(e, index, bits);
    return *form;
}

Value get_mask(Emitter *e, guint index)
{
    const Instruction *instruction = stage_instruction(e->stage, index);
    Value *form = &e->forms[index].mask;
    const guint bits = e->bytes ? 16 : e->halves ? 8 : e->bits[index];
    if (!*form && gives_mask(instruction->node) &&
        (bits == e->bits[index] || instruction->node->op == OP_LANES)) {
        *form = emit_mask(e, instruction);
    } else if (!*form) {
        Value number = get_whole(e, index, bits);
        *form = compare_whole(e, LLVMIntNE, number, like(e, number, 0));
    }
    return *form;
}

/* LLVM would merge blocks that a plain branch joins, so this one has a way out that is never taken.
 */
static void break_block(const Emitter *e)
{
    LLVMBasicBlockRef never = add_block(e, "never");
    LLVMBasicBlockRef next = add_block(e, "more");
    Value rows = load(e, whole_type(e, 64), e->call, offsetof(Call, rows));
    LLVMSetVolatile(rows, TRUE);
    LLVMBuildCondBr(e->builder, compare_whole(e, LLVMIntSLT, rows, index_constant(e, 0)), never,
                    next);
    LLVMPositionBuilderAtEnd(e->builder, never);
    LLVMBuildRetVoid(e->builder);
    LLVMPositionBuilderAtEnd(e->builder, next);
}

void emit_instructions(Emitter *e)
{
    /* Values are built on demand. In a long stage, building them in order bounds the recursion. */
    const guint n = e->stage->instructions->len;
    guint unbroken = 0;
    for (guint i = 0; n > 2 * INSTRUCTIONS_PER_BLOCK && i < n; i++) {
        const Node *node = stage_instruction(e->stage, i)->node;
        if (node_is_uniform(node))
            continue;
        if (node_is_integer(node))
            get_whole(e, i, e->bits[i]);
        else
            get_fraction(e, i, e->bits[i]);
        unbroken += node_cost(node);
        if (unbroken > INSTRUCTIONS_PER_BLOCK) {
            break_block(e);
            unbroken = 0;
        }
    }
}

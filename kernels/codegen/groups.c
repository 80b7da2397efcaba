/* Puts together the groups of samples that stores write. */
#include "codegen/emitter.h"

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

/* Types, constants and idioms over LLVM's builder. */
#include "codegen/emitter.h"

#include <string.h>

LLVMTypeRef whole_type(const Emitter *e, guint bits)
{
    return LLVMIntTypeInContext(e->context, bits);
}

LLVMTypeRef fraction_type(const Emitter *e, guint bits)
{
    return bits == 32 ? LLVMFloatTypeInContext(e->context) : LLVMDoubleTypeInContext(e->context);
}

LLVMTypeRef pointer_type(const Emitter *e)
{
    return LLVMPointerTypeInContext(e->context, 0);
}

static gboolean is_vector(Value value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static LLVMTypeRef lane_type(Value value)
{
    return is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

guint lanes_of(Value vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

guint bits_of(Value vector)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(lane_type(vector));
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(lane_type(vector))
           : kind == LLVMFloatTypeKind ? 32
                                       : 64;
}

Value index_constant(const Emitter *e, gint64 value)
{
    return LLVMConstInt(whole_type(e, 64), (guint64)value, TRUE);
}

static Value scalar_constant(LLVMTypeRef type, Real value)
{
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return LLVMConstReal(type, (double)value);
    guint64 words[2];
    real_to_words(value, words);
    return LLVMConstIntOfArbitraryPrecision(type, 2, words);
}

Value splat(const Emitter *e, Value scalar, guint lanes)
{
    g_autofree Value *copies = g_new(Value, lanes);
    for (guint i = 0; i < lanes; i++)
        copies[i] = scalar;
    if (LLVMIsConstant(scalar))
        return LLVMConstVector(copies, lanes);
    Value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    Value first = LLVMBuildInsertElement(e->builder, empty, scalar, index_constant(e, 0), "");
    return LLVMBuildShuffleVector(e->builder, first, empty,
                                  LLVMConstNull(LLVMVectorType(whole_type(e, 32), lanes)), "");
}

Value splat_whole(const Emitter *e, guint lanes, guint bits, Real value)
{
    return splat(e, scalar_constant(whole_type(e, bits), value), lanes);
}

Value like(const Emitter *e, Value model, Real value)
{
    Value scalar = scalar_constant(lane_type(model), value);
    return is_vector(model) ? splat(e, scalar, lanes_of(model)) : scalar;
}

Value as_whole(const Emitter *e, Value vector, guint bits)
{
    const guint lanes = lanes_of(vector) * bits_of(vector) / bits;
    return LLVMBuildBitCast(e->builder, vector, LLVMVectorType(whole_type(e, bits), lanes), "");
}

Value as_fraction(const Emitter *e, Value vector)
{
    return LLVMBuildBitCast(e->builder, vector,
                            LLVMVectorType(fraction_type(e, bits_of(vector)), lanes_of(vector)),
                            "");
}

Value resize_whole(const Emitter *e, Value vector, guint bits, gboolean is_signed)
{
    return LLVMBuildIntCast2(e->builder, vector,
                             LLVMVectorType(whole_type(e, bits), lanes_of(vector)), is_signed, "");
}

Value resize_fraction(const Emitter *e, Value vector, guint bits)
{
    return LLVMBuildFPCast(e->builder, vector,
                           LLVMVectorType(fraction_type(e, bits), lanes_of(vector)), "");
}

Value build(const Emitter *e, LLVMOpcode op, Value a, Value b)
{
    return LLVMBuildBinOp(e->builder, op, a, b, "");
}

Value build_with(const Emitter *e, LLVMOpcode op, Value a, Real b)
{
    return build(e, op, a, like(e, a, b));
}

Value compare_whole(const Emitter *e, LLVMIntPredicate how, Value a, Value b)
{
    return LLVMBuildICmp(e->builder, how, a, b, "");
}

Value compare_fraction(const Emitter *e, LLVMRealPredicate how, Value a, Value b)
{
    return LLVMBuildFCmp(e->builder, how, a, b, "");
}

Value pick(const Emitter *e, Value mask, Value then, Value otherwise)
{
    return LLVMBuildSelect(e->builder, mask, then, otherwise, "");
}

Value call_intrinsic(const Emitter *e, const char *name, LLVMTypeRef overload, const Value *args,
                     guint n_args)
{
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    Value function = LLVMGetIntrinsicDeclaration(e->module, id, &overload, overload ? 1 : 0);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, (Value *)args,
                          n_args, "");
}

Value intrinsic(const Emitter *e, const char *name, Value a, Value b)
{
    return call_intrinsic(e, name, LLVMTypeOf(a), (Value[]){a, b}, b ? 2 : 1);
}

Value multiply_add(const Emitter *e, Value a, Value b, Value c)
{
    return call_intrinsic(e, "llvm.fmuladd", LLVMTypeOf(a), (Value[]){a, b, c}, 3);
}

Value extreme_whole(const Emitter *e, Op op, gboolean is_signed, Value a, Value b)
{
    static const char *const names[2][2] = {{"llvm.umax", "llvm.smax"}, {"llvm.umin", "llvm.smin"}};
    return intrinsic(e, names[op == OP_MIN][is_signed != 0], a, b);
}

Value extreme_fraction(const Emitter *e, Op op, Value a, Value b, gboolean a_may_be_nan)
{
    if (e->target->isa == ISA_NEON)
        return intrinsic(e, op == OP_MIN ? "llvm.minimum" : "llvm.maximum", a, b);
    /* This form is one x86 instruction, which gives b when either is NaN. */
    Value result =
        pick(e, compare_fraction(e, op == OP_MIN ? LLVMRealOLT : LLVMRealOGT, a, b), a, b);
    return a_may_be_nan ? pick(e, compare_fraction(e, LLVMRealUNO, a, a), a, result) : result;
}

Value address(const Emitter *e, Value base, Value bytes)
{
    return LLVMBuildGEP2(e->builder, whole_type(e, 8), base, &bytes, 1, "");
}

Value load(const Emitter *e, LLVMTypeRef type, Value base, gint64 offset)
{
    Value loaded = LLVMBuildLoad2(e->builder, type,
                                  offset ? address(e, base, index_constant(e, offset)) : base, "");
    LLVMSetAlignment(loaded, 1);
    return loaded;
}

Value store(const Emitter *e, Value value, Value base, gint64 offset)
{
    Value stored = LLVMBuildStore(e->builder, value,
                                  offset ? address(e, base, index_constant(e, offset)) : base);
    LLVMSetAlignment(stored, 1);
    return stored;
}

LLVMBasicBlockRef add_block(const Emitter *e, const char *name)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, name);
}

void branch_rarely(const Emitter *e, Value condition, LLVMBasicBlockRef rare,
                   LLVMBasicBlockRef usual)
{
    static const char profile[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(e->context, profile, sizeof profile - 1),
                                 LLVMValueAsMetadata(LLVMConstInt(whole_type(e, 32), 1, FALSE)),
                                 LLVMValueAsMetadata(LLVMConstInt(whole_type(e, 32), 1000, FALSE))};
    LLVMSetMetadata(LLVMBuildCondBr(e->builder, condition, rare, usual),
                    LLVMGetMDKindIDInContext(e->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, weights, 3)));
}

Value add_phi(const Emitter *e, Value first, LLVMBasicBlockRef from)
{
    Value phi = LLVMBuildPhi(e->builder, LLVMTypeOf(first), "");
    extend_phi(phi, first, from);
    return phi;
}

void extend_phi(Value phi, Value value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

LLVMBasicBlockRef hoist_to(const Emitter *e, LLVMBasicBlockRef block)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    LLVMPositionBuilderBefore(e->builder, LLVMGetBasicBlockTerminator(block));
    return current;
}

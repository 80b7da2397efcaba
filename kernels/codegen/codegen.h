/* From a plan to machine code. Nothing outside this folder sees LLVM. */
#pragma once

#include "plan/call.h"
#include "plan/plan.h"

#include <jitcv/stream.h>

typedef enum {
    ISA_GENERIC,
    ISA_NEON,
    ISA_SSE2,
    ISA_SSE4,
    ISA_AVX2, /* with FMA and F16C */
    ISA_AVX512,
    ISA_AVX512_VBMI,
} Isa;

typedef struct {
    const char *triple;
    const char *cpu;
    const char *features;
    Isa isa;
} Target;

/* The CPU with a name that JITCV_CPU takes, or that variable's choice if `name` is NULL. Unless
 * code is only to be listed, one above the host gives way to the host. The result is static. */
const Target *target_find(const char *name, gboolean listing, GError **error);

Lowering target_lowering(const Target *target);

/* For each stage by id, the lanes of its loop; 0 if it needs none or is better interpreted. */
guint *codegen_choose_lanes(const Plan *plan, const Target *target);

/* Executable memory, immutable, in a g_atomic_rc_box. */
typedef struct Code Code;

/* Compiles the stages that have lanes. Fails if the system refuses to run generated code. */
Code *code_compile(const Plan *plan, const guint *lanes, const Target *target, GError **error);
void code_unref(Code *code);
Loop code_loop(const Code *code, guint stage);

typedef enum {
    EMIT_IR,
    EMIT_ASSEMBLY,
    EMIT_OBJECT
} Emission;

/* The same code as bytes. A stage's loop is named "<prefix><id of the first stage like it>". */
GBytes *codegen_emit(const Plan *plan, const guint *lanes, const Target *target, Emission emission,
                     const char *prefix, guint *first_alike, GError **error);

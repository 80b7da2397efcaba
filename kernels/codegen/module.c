/* From a plan's stages to IR, assembly or an object file. */
#include "codegen/emitter.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

/* Making a machine takes a good part of a compile, so each target keeps one. */
static GMutex machines_lock;
static GHashTable *machines;

static gboolean fail(GError **error, const char *what, char *message)
{
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE, "LLVM could not %s: %s", what, message);
    LLVMDisposeMessage(message);
    return FALSE;
}

static gpointer initialise_targets(gpointer unused G_GNUC_UNUSED)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    machines = g_hash_table_new(NULL, NULL);
    return NULL;
}

/* A machine serves one compile at a time, so it is taken out of the table meanwhile. */
static LLVMTargetMachineRef take_machine(const Target *target, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, initialise_targets, NULL);
    gpointer machine = NULL;
    g_mutex_lock(&machines_lock);
    g_hash_table_steal_extended(machines, target, NULL, &machine);
    g_mutex_unlock(&machines_lock);
    LLVMTargetRef backend = NULL;
    char *message = NULL;
    if (machine)
        return machine;
    if (LLVMGetTargetFromTriple(target->triple, &backend, &message)) {
        fail(error, "find the target", message);
        return NULL;
    }
    return LLVMCreateTargetMachine(backend, target->triple, target->cpu, target->features,
                                   LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
}

static void return_machine(const Target *target, LLVMTargetMachineRef machine)
{
    g_mutex_lock(&machines_lock);
    LLVMTargetMachineRef spare = g_hash_table_lookup(machines, target);
    g_hash_table_insert(machines, (gpointer)target, machine);
    g_mutex_unlock(&machines_lock);
    if (spare)
        LLVMDisposeTargetMachine(spare);
}

static void emit_stages(LLVMModuleRef module, const Plan *plan, const guint *lanes,
                        const Target *target, const char *prefix, guint *first_alike)
{
    g_autoptr(GHashTable) emitted =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    FOR_EACH (const Stage, stage, plan->stages) {
        if (lanes[stage->id] == 0)
            continue;
        GString *text = g_string_new(NULL);
        stage_append_key(stage, text);
        g_autoptr(GBytes) key = g_string_free_to_bytes(text);
        const Stage *alike = g_hash_table_lookup(emitted, key);
        if (!alike) {
            g_autofree char *name = g_strdup_printf("%s%u", prefix, stage->id);
            emit_loop(module, name, target, stage, lanes[stage->id]);
            g_hash_table_insert(emitted, g_bytes_ref(key), (gpointer)stage);
        }
        if (first_alike)
            first_alike[stage->id] = (alike ? alike : stage)->id;
    }
}

static GBytes *translate(LLVMModuleRef module, LLVMTargetMachineRef machine, Emission emission,
                         GError **error)
{
    char *message = NULL;
    if (emission == EMIT_IR) {
        char *text = LLVMPrintModuleToString(module);
        return g_bytes_new_with_free_func(text, strlen(text), (GDestroyNotify)LLVMDisposeMessage,
                                          text);
    }
    /* The code generator aborts the process on IR that is not valid. */
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        fail(error, "verify the code", message);
        return NULL;
    }
    LLVMDisposeMessage(message);
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(
            machine, module, emission == EMIT_OBJECT ? LLVMObjectFile : LLVMAssemblyFile, &message,
            &buffer)) {
        fail(error, "generate the code", message);
        return NULL;
    }
    return g_bytes_new_with_free_func(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
                                      (GDestroyNotify)LLVMDisposeMemoryBuffer, buffer);
}

GBytes *codegen_emit(const Plan *plan, const guint *lanes, const Target *target, Emission emission,
                     const char *prefix, guint *first_alike, GError **error)
{
    LLVMTargetMachineRef machine = take_machine(target, error);
    if (!machine)
        return NULL;
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, emission != EMIT_IR);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("jitcv", context);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(module, target->triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    emit_stages(module, plan, lanes, target, prefix, first_alike);
    GBytes *bytes = translate(module, machine, emission, error);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return_machine(target, machine);
    return bytes;
}

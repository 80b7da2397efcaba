/* Loading object files into executable memory, and freeing them. */
#include "codegen/codegen.h"

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/LLJIT.h>

struct Code {
    LLVMOrcResourceTrackerRef tracker;
    Loop *loops;
};

/* One JIT serves the process and is never shut down, since other libraries may share this LLVM. */
static GMutex jit_lock;
static LLVMOrcLLJITRef jit;
static char *reported; /* what a failed look-up does not say itself */

static gboolean succeeded(LLVMErrorRef failure, GError **error)
{
    if (!failure)
        return TRUE;
    char *message = LLVMGetErrorMessage(failure);
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_MEMORY,
                "generated code cannot be made executable (%s)", reported ? reported : message);
    LLVMDisposeErrorMessage(message);
    g_clear_pointer(&reported, g_free);
    return FALSE;
}

static void remember_error(void *unused G_GNUC_UNUSED, LLVMErrorRef failure)
{
    char *message = LLVMGetErrorMessage(failure);
    if (!reported)
        reported = g_strdup(message);
    LLVMDisposeErrorMessage(message);
}

static gboolean start_jit(GError **error)
{
    if (jit)
        return TRUE;
    if (!succeeded(LLVMOrcCreateLLJIT(&jit, NULL), error))
        return FALSE;
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), remember_error,
                                            NULL);
    return TRUE;
}

static void clear_code(gpointer data)
{
    Code *code = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&jit_lock);
    if (code->tracker) {
        succeeded(LLVMOrcResourceTrackerRemove(code->tracker), NULL);
        LLVMOrcReleaseResourceTracker(code->tracker);
        LLVMOrcSymbolStringPoolClearDeadEntries(
            LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(jit)));
    }
    g_free(code->loops);
}

static gboolean load_object(Code *code, GBytes *object, const char *prefix, const guint *lanes,
                            const guint *first_alike, guint n_stages, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&jit_lock);
    if (!start_jit(error))
        return FALSE;
    code->tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
    LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        g_bytes_get_data(object, NULL), g_bytes_get_size(object), prefix);
    if (!succeeded(LLVMOrcLLJITAddObjectFileWithRT(jit, code->tracker, copy), error))
        return FALSE;
    for (guint i = 0; i < n_stages; i++) {
        g_autofree char *name = g_strdup_printf("%s%u", prefix, first_alike[i]);
        LLVMOrcExecutorAddress address = 0;
        if (lanes[i] && !succeeded(LLVMOrcLLJITLookup(jit, &address, name), error))
            return FALSE;
        code->loops[i] = (Loop)address; /* NOLINT(performance-no-int-to-ptr) */
    }
    return TRUE;
}

Code *code_compile(const Plan *plan, const guint *lanes, const Target *target, GError **error)
{
    static gsize compiles;
    const guint n_stages = plan->stages->len;
    Code *code = g_atomic_rc_box_new0(Code);
    code->loops = g_new0(Loop, n_stages);
    gboolean any = FALSE;
    for (guint i = 0; i < n_stages; i++)
        any = any || lanes[i];
    if (!any)
        return code;
    g_autofree char *prefix = g_strdup_printf("jitcv%" G_GSIZE_FORMAT "_region",
                                              (gsize)g_atomic_pointer_add(&compiles, 1));
    g_autofree guint *first_alike = g_new0(guint, n_stages);
    g_autoptr(GBytes) object =
        codegen_emit(plan, lanes, target, EMIT_OBJECT, prefix, first_alike, error);
    if (object && load_object(code, object, prefix, lanes, first_alike, n_stages, error))
        return code;
    code_unref(code);
    return NULL;
}

void code_unref(Code *code)
{
    g_atomic_rc_box_release_full(code, clear_code);
}

Loop code_loop(const Code *code, guint stage)
{
    return code->loops[stage];
}

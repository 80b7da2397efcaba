#include "runner.h"
#include "settings.h"

struct JitcvKernel {
    JitcvSettings settings;
    JitcvShaper shaper; /* never changes: each runner has its own copy */
    JitcvLayout output;

    GMutex lock;
    JitcvRunner *idle; /* guarded by the lock */
};

static JitcvRunner *take_runner(JitcvKernel *kernel, GError **error)
{
    g_mutex_lock(&kernel->lock);
    JitcvRunner *runner = kernel->idle;
    if (runner)
        kernel->idle = runner->next;
    g_mutex_unlock(&kernel->lock);
    if (runner)
        return runner;

    runner = jitcv_runner_new(&kernel->shaper);
    if (!jitcv_runner_bind(runner, &kernel->output, error)) {
        jitcv_runner_free_list(runner);
        return NULL;
    }
    jitcv_stream_set_threads(runner->stream, kernel->settings.n_threads);
    return runner;
}

static void return_runner(JitcvKernel *kernel, JitcvRunner *runner)
{
    g_mutex_lock(&kernel->lock);
    runner->next = kernel->idle;
    kernel->idle = runner;
    g_mutex_unlock(&kernel->lock);
}

JitcvKernel *jitcv_kernel_new(const JitcvFunction *function, const JitcvMatrix *inputs,
                              guint n_inputs, const JitcvMatrix *output, GError **error)
{
    g_return_val_if_fail(function && inputs, NULL);

    const JitcvSettings *settings = jitcv_function_settings(function);
    const guint n_parameters = jitcv_chain_count_parameters(settings->chain);
    g_autoptr(JitcvKernel) kernel = g_new0(JitcvKernel, 1);
    g_mutex_init(&kernel->lock);
    kernel->settings = (JitcvSettings){
        .chain = jitcv_chain_ref(settings->chain),
        .parameters = g_memdup2(settings->parameters, n_parameters * sizeof(double)),
        .n_threads = settings->n_threads,
    };

    if (!jitcv_shaper_check_inputs(inputs, n_inputs, error) ||
        !jitcv_shaper_init(&kernel->shaper, settings->chain, inputs, n_inputs, error) ||
        !jitcv_shaper_output_layout(&kernel->shaper, output, &kernel->output, error))
        return NULL;
    kernel->idle = take_runner(kernel, error);
    return kernel->idle ? g_steal_pointer(&kernel) : NULL;
}

void jitcv_kernel_free(JitcvKernel *kernel)
{
    if (!kernel)
        return;
    jitcv_runner_free_list(kernel->idle);
    g_mutex_clear(&kernel->lock);
    jitcv_chain_unref(kernel->settings.chain);
    g_free(kernel->settings.parameters);
    g_free(kernel);
}

static gboolean check_output_type(const JitcvKernel *kernel, const JitcvMatrix *output,
                                  GError **error)
{
    JitcvLayout layout;
    if (!jitcv_shaper_output_layout(&kernel->shaper, output, &layout, error))
        return FALSE;
    if (layout.type != kernel->output.type || layout.planar != kernel->output.planar) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE,
                    "the kernel was made for an output of %s %s channels",
                    kernel->output.planar ? "planar" : "interleaved",
                    jitcv_type_name(kernel->output.type));
        return FALSE;
    }
    return TRUE;
}

gboolean jitcv_kernel_run(JitcvKernel *kernel, const JitcvMatrix *inputs, guint n_inputs,
                          const JitcvMatrix *output, const JitcvRun *run, GError **error)
{
    g_return_val_if_fail(kernel && inputs, FALSE);

    if (!jitcv_shaper_check_inputs(inputs, n_inputs, error) ||
        !jitcv_shaper_accepts(&kernel->shaper, inputs, n_inputs, error) ||
        (output && !check_output_type(kernel, output, error)))
        return FALSE;
    JitcvRunner *runner = take_runner(kernel, error);
    if (!runner)
        return FALSE;

    JitcvRun complete = run ? *run : (JitcvRun){0};
    if (!complete.parameters)
        complete.parameters = kernel->settings.parameters;
    jitcv_stream_reset(runner->stream);
    const gboolean done = jitcv_runner_run(runner, inputs, output, &complete, error);
    return_runner(kernel, runner);
    return done;
}

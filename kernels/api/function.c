#include "runner.h"
#include "settings.h"

/* Streams for the most recent input types stay at hand; older ones are in the process's cache. */
#define MAX_RUNNERS 16

struct JitcvFunction {
    JitcvSettings settings;
    JitcvRunner *runners; /* the most recently used first */
    JitcvRunner *current; /* the one whose state belongs to this sequence of frames */
    JitcvRun next;        /* what the next call runs with */
    gsize measures_room;  /* in frames */
    gsize frames_done;    /* by the last call: 0 if it failed */
    guint64 compiles;
};

JitcvFunction *jitcv_function_new(const char *text, GError **error)
{
    g_return_val_if_fail(text, NULL);

    JitcvChain *chain = jitcv_chain_parse(text, -1, error);
    if (!chain)
        return NULL;

    const guint n_parameters = jitcv_chain_count_parameters(chain);
    JitcvFunction *function = g_new0(JitcvFunction, 1);
    function->settings.chain = chain;
    function->settings.parameters = g_new(double, n_parameters);
    for (guint i = 0; i < n_parameters; i++)
        function->settings.parameters[i] = jitcv_chain_parameter_default(chain, i);
    function->next.parameters = function->settings.parameters;
    return function;
}

void jitcv_function_free(JitcvFunction *function)
{
    if (!function)
        return;
    jitcv_runner_free_list(function->runners);
    jitcv_chain_unref(function->settings.chain);
    g_free(function->settings.parameters);
    g_free(function->next.measures);
    g_free(function);
}

static void drop_old_runners(JitcvFunction *function)
{
    guint kept = 0;
    for (JitcvRunner **link = &function->runners; *link;) {
        JitcvRunner *runner = *link;
        if (runner == function->current || ++kept < MAX_RUNNERS) {
            link = &runner->next;
        } else {
            *link = g_steal_pointer(&runner->next);
            jitcv_runner_free_list(runner);
        }
    }
}

/* Finds or makes the runner for these inputs, and puts it first. It compiles nothing. */
static JitcvRunner *find_runner(JitcvFunction *function, const JitcvMatrix *inputs, guint n_inputs,
                                GError **error)
{
    if (!jitcv_shaper_check_inputs(inputs, n_inputs, error))
        return NULL;

    JitcvRunner **link = &function->runners;
    while (*link && !jitcv_shaper_accepts(&(*link)->shaper, inputs, n_inputs, NULL))
        link = &(*link)->next;

    JitcvRunner *runner = *link;
    if (runner) {
        *link = runner->next;
    } else {
        JitcvShaper shaper;
        if (!jitcv_shaper_init(&shaper, function->settings.chain, inputs, n_inputs, error))
            return NULL;
        drop_old_runners(function);
        runner = jitcv_runner_new(&shaper);
    }
    runner->next = function->runners;
    function->runners = runner;
    return runner;
}

static gboolean make_current(JitcvFunction *function, JitcvRunner *runner,
                             const JitcvMatrix *output, GError **error)
{
    JitcvLayout layout;
    if (!jitcv_shaper_output_layout(&runner->shaper, output, &layout, error))
        return FALSE;

    if (!jitcv_runner_stores(runner, &layout)) {
        if (!jitcv_runner_bind(runner, &layout, error))
            return FALSE;
        function->compiles += jitcv_stream_info(runner->stream)->compiled ? 1 : 0;
    } else if (runner != function->current) {
        jitcv_stream_reset(runner->stream);
    }
    jitcv_stream_set_threads(runner->stream, function->settings.n_threads);
    function->current = runner;
    return TRUE;
}

static gboolean reserve_measures(JitcvFunction *function, guint n_measures, gsize frames,
                                 GError **error)
{
    if (n_measures == 0 || frames <= function->measures_room)
        return TRUE;
    double *measures =
        g_try_realloc_n(function->next.measures, frames, n_measures * sizeof(double));
    if (!measures) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_MEMORY,
                    "cannot allocate the measures of %zu frames", frames);
        return FALSE;
    }
    function->next.measures = measures;
    function->measures_room = frames;
    return TRUE;
}

gboolean jitcv_function_apply_into(JitcvFunction *function, const JitcvMatrix *inputs,
                                   guint n_inputs, const JitcvMatrix *output, GError **error)
{
    g_return_val_if_fail(function && inputs, FALSE);

    function->frames_done = 0;
    JitcvRunner *runner = find_runner(function, inputs, n_inputs, error);
    if (!runner || !make_current(function, runner, output, error) ||
        !reserve_measures(function, runner->n_measures, inputs[0].frames, error) ||
        !jitcv_runner_run(runner, inputs, output, &function->next, error))
        return FALSE;

    function->frames_done = inputs[0].frames;
    function->next.frame_number += inputs[0].frames;
    function->next.time += (double)inputs[0].frames * function->next.frame_duration;
    return TRUE;
}

gboolean jitcv_function_query(JitcvFunction *function, const JitcvMatrix *inputs, guint n_inputs,
                              JitcvMatrix *shape, GError **error)
{
    g_return_val_if_fail(function && inputs && shape, FALSE);

    JitcvRunner *runner = find_runner(function, inputs, n_inputs, error);
    return runner && jitcv_shaper_query(&runner->shaper, inputs, shape, error);
}

JitcvMatrix *jitcv_function_apply(JitcvFunction *function, const JitcvMatrix *inputs,
                                  guint n_inputs, GError **error)
{
    g_return_val_if_fail(function && inputs, NULL);

    function->frames_done = 0;
    JitcvMatrix shape;
    if (!jitcv_function_query(function, inputs, n_inputs, &shape, error))
        return NULL;
    JitcvMatrix *output = jitcv_matrix_new_like(&shape, error);
    if (output && !jitcv_function_apply_into(function, inputs, n_inputs, output, error))
        g_clear_pointer(&output, jitcv_matrix_free);
    return output;
}

typedef const char *(*NameAt)(const JitcvChain *chain, guint index);

/* The index of `name` among `count` names, or -1 with an error. */
static gssize find_name(const JitcvChain *chain, NameAt name_at, guint count, const char *kind,
                        const char *name, GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(name_at(chain, i), name) == 0)
            return i;
    }
    g_autoptr(GString) known = g_string_new(count ? NULL : "none");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", name_at(chain, i));
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, "the chain has no %s '%s': it has %s",
                kind, name, known->str);
    return -1;
}

gboolean jitcv_function_set_parameter(JitcvFunction *function, const char *name, double value,
                                      GError **error)
{
    g_return_val_if_fail(function && name, FALSE);

    const JitcvChain *chain = function->settings.chain;
    const gssize index = find_name(chain, jitcv_chain_parameter_name,
                                   jitcv_chain_count_parameters(chain), "parameter", name, error);
    if (index < 0)
        return FALSE;
    function->settings.parameters[index] = value;
    return TRUE;
}

gboolean jitcv_function_get_measure(const JitcvFunction *function, const char *name, gsize frame,
                                    double *value, GError **error)
{
    g_return_val_if_fail(function && name && value, FALSE);

    const JitcvChain *chain = function->settings.chain;
    const guint count = jitcv_chain_count_measures(chain);
    const gssize index = find_name(chain, jitcv_chain_measure_name, count, "measure", name, error);
    if (index < 0)
        return FALSE;
    if (frame >= function->frames_done) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "there is no frame %zu: the last call ran %zu", frame, function->frames_done);
        return FALSE;
    }
    *value = function->next.measures[frame * count + (gsize)index];
    return TRUE;
}

void jitcv_function_set_time(JitcvFunction *function, double seconds, double frame_duration)
{
    g_return_if_fail(function);

    function->next.time = seconds;
    function->next.frame_duration = frame_duration;
}

void jitcv_function_set_threads(JitcvFunction *function, guint n_threads)
{
    g_return_if_fail(function);

    function->settings.n_threads = n_threads;
}

void jitcv_function_reset(JitcvFunction *function)
{
    g_return_if_fail(function);

    if (function->current && function->current->stream)
        jitcv_stream_reset(function->current->stream);
    function->next.frame_number = 0;
}

JitcvChain *jitcv_function_get_chain(const JitcvFunction *function)
{
    g_return_val_if_fail(function, NULL);

    return function->settings.chain;
}

guint64 jitcv_function_count_compiles(const JitcvFunction *function)
{
    g_return_val_if_fail(function, 0);

    return function->compiles;
}

const JitcvStreamInfo *jitcv_function_get_info(const JitcvFunction *function)
{
    g_return_val_if_fail(function, NULL);

    return function->frames_done ? jitcv_stream_info(function->current->stream) : NULL;
}

const JitcvSettings *jitcv_function_settings(const JitcvFunction *function)
{
    return &function->settings;
}

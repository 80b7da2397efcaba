/* Shorthand for the tests of the C library. */
#pragma once

#include <jitcv/jitcv.h>

#include <string.h>

/* A matrix of one frame and one row on an array. */
#define ROW(array, type) jitcv_matrix_wrap(array, type, 1, G_N_ELEMENTS(array), 1, 1)

#define assert_samples(pointer, ctype, ...)                                                        \
    do {                                                                                           \
        const ctype expected_[] = {__VA_ARGS__};                                                   \
        g_assert_cmpmem(pointer, sizeof expected_, expected_, sizeof expected_);                   \
    } while (0)

static inline JitcvFunction *parse(const char *text)
{
    GError *error = NULL;
    JitcvFunction *function = jitcv_function_new(text, &error);
    g_assert_no_error(error);
    return function;
}

static inline JitcvMatrix *apply(JitcvFunction *function, JitcvMatrix input)
{
    GError *error = NULL;
    JitcvMatrix *output = jitcv_function_apply(function, &input, 1, &error);
    g_assert_no_error(error);
    return output;
}

static inline void apply_into(JitcvFunction *function, JitcvMatrix input, JitcvMatrix output)
{
    GError *error = NULL;
    const gboolean done = jitcv_function_apply_into(function, &input, 1, &output, &error);
    g_assert_no_error(error);
    g_assert_true(done);
}

static inline JitcvKernel *compile(const JitcvFunction *function, JitcvMatrix input)
{
    GError *error = NULL;
    JitcvKernel *kernel = jitcv_kernel_new(function, &input, 1, NULL, &error);
    g_assert_no_error(error);
    return kernel;
}

/* Checks and clears the error of a call that returned `succeeded`. */
static inline void assert_refused(gboolean succeeded, GError **error, int code, const char *phrase)
{
    g_assert_false(succeeded);
    g_assert_error(*error, JITCV_ERROR, code);
    if (!strstr((*error)->message, phrase))
        g_error("\"%s\" lacks \"%s\"", (*error)->message, phrase);
    g_clear_error(error);
}

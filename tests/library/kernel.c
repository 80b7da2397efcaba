#include "support.h"

enum {
    N_THREADS = 8,
    WIDTH = 131,
    HEIGHT = 24,
};

typedef struct {
    JitcvKernel *kernel;
    int number;
} Worker;

/* Each thread has its own size, pixels and parameter, so any that leaked between runs would show.
 */
static gpointer run_many(gpointer data)
{
    const Worker *worker = data;
    const gsize rows = HEIGHT - worker->number;
    gint32 in[2][HEIGHT * WIDTH];
    gint32 out[2][HEIGHT * WIDTH];
    JitcvMatrix input = jitcv_matrix_wrap(in, JITCV_S32, 1, WIDTH, rows, 2);
    JitcvMatrix output = jitcv_matrix_wrap(out, JITCV_S32, 1, WIDTH, rows, 2);
    input.frame_stride = output.frame_stride = sizeof in[0];

    for (int round = 0; round < 100; round++) {
        const double gain = worker->number + round;
        for (int i = 0; i < HEIGHT * WIDTH; i++) {
            in[0][i] = worker->number;
            in[1][i] = worker->number + round;
        }
        double peaks[2];
        const JitcvRun run = {.parameters = &gain, .measures = peaks};
        g_assert_true(jitcv_kernel_run(worker->kernel, &input, 1, &output, &run, NULL));
        g_assert_cmpfloat(peaks[0], ==, worker->number);
        g_assert_cmpfloat(peaks[1], ==, worker->number + round);
        for (gsize i = 0; i < rows * WIDTH; i++) {
            g_assert_cmpint(out[0][i], ==, 0);
            g_assert_cmpint(out[1][i], ==, (int)gain * round);
        }
    }
    return NULL;
}

static void test_eight_threads(void)
{
    JitcvFunction *function =
        parse("param(gain=1), measure(top=frame_max(v)), absdiff(prev), dilate, scale(gain)");
    g_autoptr(JitcvKernel) kernel =
        compile(function, jitcv_matrix_wrap(NULL, JITCV_S32, 1, 1, 1, 1));
    jitcv_function_free(function);

    Worker workers[N_THREADS];
    GThread *threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++) {
        workers[i] = (Worker){kernel, i};
        threads[i] = g_thread_new("worker", run_many, &workers[i]);
    }
    for (int i = 0; i < N_THREADS; i++)
        g_thread_join(threads[i]);
}

static gpointer compile_and_apply(gpointer data)
{
    gint16 pixels[] = {1, -2};
    for (int offset = 0; offset < 5; offset++) {
        g_autofree char *text = g_strdup_printf("scale(3), add(%d)", offset);
        g_autoptr(JitcvFunction) function = parse(text);
        g_autoptr(JitcvMatrix) result = apply(function, ROW(pixels, JITCV_S16));
        assert_samples(result->data, gint16, 3 + offset, -6 + offset);
    }
    return data;
}

static void test_functions_compile_at_once(void)
{
    GThread *threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++)
        threads[i] = g_thread_new("worker", compile_and_apply, NULL);
    for (int i = 0; i < N_THREADS; i++)
        g_thread_join(threads[i]);
}

static void test_settings(void)
{
    guint8 in[] = {1, 1};
    float out[2];
    const JitcvMatrix input = jitcv_matrix_wrap(in, JITCV_U8, 1, 1, 1, 2);
    const JitcvMatrix output = jitcv_matrix_wrap(out, JITCV_F32, 1, 1, 1, 2);
    g_autoptr(JitcvFunction) function = parse("param(gain=1), expr(v*gain + 10*n + t)");
    jitcv_function_set_parameter(function, "gain", 1000, NULL);
    g_autoptr(JitcvKernel) kernel = jitcv_kernel_new(function, &input, 1, &output, NULL);
    jitcv_function_set_parameter(function, "gain", 0, NULL);

    const JitcvRun run = {.frame_number = 3, .time = 2, .frame_duration = 0.25};
    g_assert_true(jitcv_kernel_run(kernel, &input, 1, &output, &run, NULL));
    assert_samples(out, float, 1032, 1042.25F);
    g_assert_true(jitcv_kernel_run(kernel, &input, 1, &output, NULL, NULL));
    assert_samples(out, float, 1000, 1010);
}

static void test_other_types(void)
{
    static guint8 in[40000];
    guint64 out[1];
    const JitcvMatrix input = jitcv_matrix_wrap(in, JITCV_U8, 1, 2, 2, 1);
    const JitcvMatrix total = ROW(out, JITCV_U64);
    g_autoptr(JitcvFunction) function = parse("sum");
    g_autoptr(JitcvKernel) kernel = compile(function, input);
    const struct {
        JitcvMatrix input;
        JitcvMatrix output;
        JitcvError code;
        const char *phrase;
    } rows[] = {
        {jitcv_matrix_wrap(in, JITCV_S8, 1, 2, 2, 1), total, JITCV_ERROR_TYPE, "u8"},
        {jitcv_matrix_wrap(in, JITCV_U8, 2, 2, 2, 1), total, JITCV_ERROR_TYPE, "in0 of 1"},
        {jitcv_matrix_wrap(in, JITCV_U8, 1, 2, 2, 2), total, JITCV_ERROR_SIZE, "single frame"},
        {ROW(in, JITCV_U8), total, JITCV_ERROR_SIZE, "32767"},
        {input, ROW(out, JITCV_F64), JITCV_ERROR_TYPE, "u64"},
    };
    GError *error = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_refused(jitcv_kernel_run(kernel, &rows[i].input, 1, &rows[i].output, NULL, &error),
                       &error, rows[i].code, rows[i].phrase);
    }

    /* One that is made for the most takes less too. */
    memset(in, 3, sizeof in);
    g_autoptr(JitcvKernel) general =
        compile(function, jitcv_matrix_wrap(NULL, JITCV_U8, 1, 40000, 1, 2));
    for (gsize i = 2; i < G_N_ELEMENTS(rows); i++) {
        const JitcvMatrix *matrix = &rows[i].input;
        g_assert_true(jitcv_kernel_run(general, matrix, 1, &total, NULL, NULL));
        g_assert_cmpuint(out[0], ==, 3 * matrix->columns * matrix->rows * matrix->frames);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/kernel/eight-threads", test_eight_threads);
    g_test_add_func("/kernel/functions-compile-at-once", test_functions_compile_at_once);
    g_test_add_func("/kernel/settings", test_settings);
    g_test_add_func("/kernel/other-types", test_other_types);
    return g_test_run();
}

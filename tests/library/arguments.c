/* Bad arguments give an error or a precondition message, and leave the output alone. */
#include "support.h"

static guint8 source[4096];
static guint8 target[4096];

static void assert_call_refused(const char *chain, const JitcvMatrix *inputs, guint n_inputs,
                                const JitcvMatrix *output, int code, const char *phrase)
{
    static const guint8 untouched[sizeof target];
    GError *error = NULL;
    g_autoptr(JitcvFunction) function = parse(chain);
    assert_refused(jitcv_function_apply_into(function, inputs, n_inputs, output, &error), &error,
                   code, phrase);
    g_assert_cmpmem(target, sizeof target, untouched, sizeof untouched);
    g_assert_null(jitcv_function_get_info(function));
}

static void test_malformed_matrices(void)
{
    static const char *const phrases[] = {"is NULL", "empty",   "empty",   "no sample type",
                                          "order",   "strides", "strides", "strides",
                                          "strides", "strides"};
    for (int side = 0; side < 2; side++) {
        const JitcvMatrix input = jitcv_matrix_wrap(source, JITCV_U8, 3, 4, 5, 2);
        const JitcvMatrix output = jitcv_matrix_wrap(target, JITCV_U8, 3, 4, 5, 2);
        JitcvMatrix bad[G_N_ELEMENTS(phrases)];
        for (gsize i = 0; i < G_N_ELEMENTS(bad); i++)
            bad[i] = side ? output : input;
        bad[0].data = NULL;
        bad[1].rows = 0;
        bad[2].channels = 0;
        bad[3].hash = 0;
        bad[4].order = (JitcvOrder)9;
        bad[5].row_stride = 11;
        bad[6].frame_stride = 0;
        bad[7].plane_stride = 1;
        bad[8].frame_stride = G_MINSSIZE;
        bad[9].frame_stride = -G_MAXSSIZE / 2;
        for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
            assert_call_refused("add(1)", side ? &input : &bad[i], 1, side ? &bad[i] : &output,
                                JITCV_ERROR_ARGUMENT, phrases[i]);
        }
    }
}

static void test_mismatches(void)
{
    const JitcvMatrix input = jitcv_matrix_wrap(source, JITCV_U8, 3, 4, 5, 2);
    const JitcvMatrix output = jitcv_matrix_wrap(target, JITCV_U8, 3, 4, 5, 2);
    const JitcvMatrix gray = jitcv_matrix_wrap(target, JITCV_U8, 1, 4, 5, 2);
    const JitcvMatrix sizes[] = {input, jitcv_matrix_wrap(source, JITCV_U8, 3, 5, 4, 2)};
    const JitcvMatrix frames[] = {input, jitcv_matrix_wrap(source, JITCV_U8, 3, 4, 5, 3)};

    assert_call_refused("add(1)", &input, 0, &output, JITCV_ERROR_ARGUMENT, "1 to 8 inputs");
    assert_call_refused("add(1)", &input, 9, &output, JITCV_ERROR_ARGUMENT, "1 to 8 inputs");
    assert_call_refused("add(1)", &input, 1, NULL, JITCV_ERROR_ARGUMENT, "output is NULL");
    assert_call_refused("add(1)", &input, 1, &gray, JITCV_ERROR_SIZE, "1 channels");
    assert_call_refused("add(1)", &sizes[1], 1, &output, JITCV_ERROR_SIZE, "5x4");
    assert_call_refused("max(over=frames)", &input, 1, &output, JITCV_ERROR_SIZE, "2 frames");
    assert_call_refused("tensor(nchw)", &input, 1, &output, JITCV_ERROR_TYPE, "tensor(nchw)");
    assert_call_refused("add(in1)", &input, 1, &output, JITCV_ERROR_TYPE, "in1");
    assert_call_refused("add(in1)", sizes, 2, &output, JITCV_ERROR_SIZE, "5x4");
    assert_call_refused("add(in1)", frames, 2, &output, JITCV_ERROR_SIZE, "3 frames");
    assert_call_refused("crop(1,1,4,5)", &input, 1, &output, JITCV_ERROR_SIZE, "4x5");

    GError *error = NULL;
    assert_refused(jitcv_function_new("scael(2)", &error) != NULL, &error, JITCV_ERROR_SYNTAX,
                   "scale");
}

static JitcvMatrix random_matrix(GRand *random, guint8 *memory)
{
    JitcvMatrix matrix =
        jitcv_matrix_wrap(memory + g_rand_int_range(random, 200, 300), JITCV_U8, 2, 2, 3, 2);
    matrix.row_stride = g_rand_int_range(random, 4, 12);
    matrix.frame_stride = 3 * matrix.row_stride + g_rand_int_range(random, 0, 9);
    if (g_rand_boolean(random))
        matrix.plane_stride = 2 * matrix.frame_stride;
    if (g_rand_boolean(random))
        matrix.row_stride *= -1;
    if (g_rand_boolean(random))
        matrix.frame_stride *= -1;
    return matrix;
}

static guint8 *nth_sample(const JitcvMatrix *matrix, gsize i)
{
    return jitcv_matrix_at(matrix, i % 2, i / 2 % 2, i / 4 % 3, i / 12);
}

/* Marking every byte tells the truth about overlap. */
static void test_overlap_is_exact(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(JitcvFunction) function = parse("add(1)");
    guint counts[2] = {0};
    for (int trial = 0; trial < 2000; trial++) {
        guint8 memory[512] = {0};
        const JitcvMatrix input = random_matrix(random, memory);
        const JitcvMatrix output = random_matrix(random, memory);
        if (input.data == output.data)
            continue;
        gboolean shared = FALSE;
        for (gsize i = 0; i < 24; i++)
            *nth_sample(&input, i) = 1;
        for (gsize i = 0; i < 24; i++)
            shared |= *nth_sample(&output, i);

        GError *error = NULL;
        const gboolean done = jitcv_function_apply_into(function, &input, 1, &output, &error);
        if (shared)
            assert_refused(done, &error, JITCV_ERROR_ARGUMENT, "partly overlaps in0");
        for (gsize i = 0; !shared && i < 24; i++)
            g_assert_cmpuint(*nth_sample(&output, i), ==, 2);
        counts[shared]++;
    }
    g_assert_cmpuint(MIN(counts[0], counts[1]), >, 300);
}

#define assert_precondition(call)                                                                  \
    do {                                                                                           \
        g_test_expect_message(NULL, G_LOG_LEVEL_CRITICAL, "*assertion*failed*");                   \
        call;                                                                                      \
        g_test_assert_expected_messages();                                                         \
    } while (0)

static void test_null(void)
{
    g_autoptr(JitcvFunction) function = parse("abs");
    JitcvMatrix matrix = ROW(source, JITCV_U8);
    g_autoptr(JitcvKernel) kernel = compile(function, matrix);
    double value = 0;

    assert_precondition(jitcv_function_new(NULL, NULL));
    assert_precondition(jitcv_function_apply(NULL, &matrix, 1, NULL));
    assert_precondition(jitcv_function_apply(function, NULL, 1, NULL));
    assert_precondition(jitcv_function_apply_into(NULL, &matrix, 1, &matrix, NULL));
    assert_precondition(jitcv_function_apply_into(function, NULL, 1, &matrix, NULL));
    assert_precondition(jitcv_function_query(function, &matrix, 1, NULL, NULL));
    assert_precondition(jitcv_function_set_parameter(function, NULL, 0, NULL));
    assert_precondition(jitcv_function_get_measure(function, NULL, 0, &value, NULL));
    assert_precondition(jitcv_function_get_measure(function, "a", 0, NULL, NULL));
    assert_precondition(jitcv_function_set_time(NULL, 0, 0));
    assert_precondition(jitcv_function_set_threads(NULL, 0));
    assert_precondition(jitcv_function_reset(NULL));
    assert_precondition(jitcv_function_get_chain(NULL));
    assert_precondition(jitcv_function_get_info(NULL));
    assert_precondition(jitcv_function_count_compiles(NULL));
    assert_precondition(jitcv_kernel_new(NULL, &matrix, 1, NULL, NULL));
    assert_precondition(jitcv_kernel_run(NULL, &matrix, 1, &matrix, NULL, NULL));
    assert_precondition(jitcv_kernel_run(kernel, NULL, 1, &matrix, NULL, NULL));
    assert_precondition(jitcv_matrix_new_like(NULL, NULL));
    assert_precondition(jitcv_matrix_type(NULL));
    assert_precondition(jitcv_matrix_at(&matrix, 0, 0, 1, 0));
    assert_precondition(jitcv_matrix_region(&matrix, 1, 0, sizeof source, 1));
    assert_precondition(jitcv_chain_parse(NULL, -1, NULL));
    assert_precondition(jitcv_chain_infer(NULL, NULL, NULL, NULL));
    assert_precondition(jitcv_stream_new(NULL, NULL, NULL, NULL));
    assert_precondition(jitcv_stream_push(NULL, NULL, NULL, NULL));
    jitcv_function_free(NULL);
    jitcv_kernel_free(NULL);
    jitcv_matrix_free(NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/arguments/malformed-matrices", test_malformed_matrices);
    g_test_add_func("/arguments/mismatches", test_mismatches);
    g_test_add_func("/arguments/overlap-is-exact", test_overlap_is_exact);
    g_test_add_func("/arguments/null", test_null);
    return g_test_run();
}

#define _DEFAULT_SOURCE

#include "support.h"

#include <sys/mman.h>

static void test_compiles_once_for_each_type(void)
{
    gint8 s8[] = {-128, 127};
    gint32 s32[] = {-1, 16777216};
    float f32[] = {-1.5F, 0.25F};
    double f64[] = {0x1p-40, -3};
    g_autoptr(JitcvFunction) function = parse("add(1)");
    g_assert_null(jitcv_function_get_info(function));

    for (int round = 0; round < 3; round++) {
        g_autoptr(JitcvMatrix) a = apply(function, ROW(s8, JITCV_S8));
        g_autoptr(JitcvMatrix) b = apply(function, ROW(s32, JITCV_S32));
        g_autoptr(JitcvMatrix) c = apply(function, ROW(f32, JITCV_F32));
        g_autoptr(JitcvMatrix) d = apply(function, ROW(f64, JITCV_F64));
        assert_samples(a->data, gint8, -127, 127);
        assert_samples(b->data, gint32, 0, 16777217);
        assert_samples(c->data, float, -0.5F, 1.25F);
        assert_samples(d->data, double, 1 + 0x1p-40, -2);
        g_assert_cmpuint(jitcv_function_count_compiles(function), ==, 4);
    }
    g_assert_cmpint(jitcv_function_get_info(function)->backend, ==, JITCV_BACKEND_LLVM);

    g_autoptr(JitcvFunction) second = parse("ADD(1) # the same chain");
    g_autoptr(JitcvMatrix) column = apply(second, jitcv_matrix_wrap(s8, JITCV_S8, 1, 1, 2, 1));
    assert_samples(column->data, gint8, -127, 127);
    g_assert_cmpuint(jitcv_function_count_compiles(second), ==, 0);
}

static void test_many_types(void)
{
    guint8 ones[40];
    memset(ones, 1, sizeof ones);
    g_autoptr(JitcvFunction) function = parse("sum");
    for (gsize i = 0; i < 40; i++) {
        const gsize channels = i % 20 + 1;
        g_autoptr(JitcvMatrix) sum =
            apply(function, jitcv_matrix_wrap(ones, JITCV_U8, channels, 2, 1, 1));
        assert_samples(sum->data, guint64, 2 * channels);
    }
}

static void test_query(void)
{
    JitcvMatrix input = jitcv_matrix_wrap(NULL, JITCV_U8, 3, 640, 480, 5);
    input.order = JITCV_ORDER_BGR;
    JitcvMatrix bgr = jitcv_matrix_wrap(NULL, JITCV_U8, 3, 640, 480, 5);
    bgr.order = JITCV_ORDER_BGR;
    const struct {
        const char *chain;
        JitcvMatrix shape;
    } rows[] = {
        {"scale(2)", bgr},
        {"gray, pow(2)", jitcv_matrix_wrap(NULL, JITCV_F32, 1, 640, 480, 5)},
        {"sum", jitcv_matrix_wrap(NULL, JITCV_U64, 1, 1, 1, 1)},
        {"mean(over=[channels,rows])", jitcv_matrix_wrap(NULL, JITCV_F64, 1, 640, 1, 5)},
        {"channels(rgb), resize(width/2, 7), cast(f16), tensor(nchw)",
         jitcv_matrix_wrap_planar(NULL, JITCV_F16, 3, 320, 7, 5)},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(JitcvFunction) function = parse(rows[i].chain);
        const JitcvMatrix *expected = &rows[i].shape;
        JitcvMatrix shape;
        g_assert_true(jitcv_function_query(function, &input, 1, &shape, NULL));
        g_assert_null(shape.data);
        g_assert_cmphex(shape.hash, ==, expected->hash);
        g_assert_cmpuint(shape.columns, ==, expected->columns);
        g_assert_cmpuint(shape.rows, ==, expected->rows);
        g_assert_cmpuint(shape.frames, ==, expected->frames);
        g_assert_cmpint(shape.plane_stride, ==, expected->plane_stride);
        g_assert_cmpint(shape.frame_stride, ==, expected->frame_stride);
        if (shape.channels > 1)
            g_assert_cmpint(shape.order, ==, expected->order);
        g_assert_cmpuint(jitcv_function_count_compiles(function), ==, 0);
    }
}

static void test_supplied_output(void)
{
    guint8 pixels[] = {1, 2, 200, 3, 5, 255};
    const JitcvMatrix input = jitcv_matrix_wrap(pixels, JITCV_U8, 3, 2, 1, 1);
    g_autoptr(JitcvFunction) function = parse("scale(1.5)");

    float planes[6];
    apply_into(function, input, jitcv_matrix_wrap_planar(planes, JITCV_F32, 3, 2, 1, 1));
    assert_samples(planes, float, 1.5F, 4.5F, 3, 7.5F, 300, 382.5F);

    gint8 narrow[6];
    apply_into(function, input, jitcv_matrix_wrap(narrow, JITCV_S8, 3, 2, 1, 1));
    assert_samples(narrow, gint8, 2, 3, 127, 4, 8, 127);

    g_autoptr(JitcvFunction) identity = parse("");
    guint8 copy[6] = {0};
    apply_into(identity, input, jitcv_matrix_wrap(copy, JITCV_U8, 3, 2, 1, 1));
    assert_samples(copy, guint8, 1, 2, 200, 3, 5, 255);
}

static void test_regions(void)
{
    guint8 pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    const JitcvMatrix whole = jitcv_matrix_wrap(pixels, JITCV_U8, 1, 4, 3, 1);
    JitcvMatrix upside_down = jitcv_matrix_region(&whole, 0, 1, 2, 1);
    upside_down.rows = 2;
    upside_down.row_stride = -4;

    g_autoptr(JitcvFunction) function = parse("scale(10)");
    apply_into(function, upside_down, jitcv_matrix_region(&whole, 2, 0, 2, 2));
    assert_samples(pixels, guint8, 1, 2, 50, 60, 5, 6, 10, 20, 9, 10, 11, 12);
}

static void test_in_place(void)
{
    guint8 pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    const JitcvMatrix planes = jitcv_matrix_wrap_planar(pixels, JITCV_U8, 2, 1, 3, 2);
    g_autoptr(JitcvFunction) shift = parse("expr(v[0,-1])");
    apply_into(shift, planes, planes);
    assert_samples(pixels, guint8, 2, 1, 2, 5, 4, 5, 8, 7, 8, 11, 10, 11);

    guint8 first[] = {10, 20, 30};
    guint8 second[] = {1, 2, 3};
    const JitcvMatrix inputs[] = {ROW(first, JITCV_U8), ROW(second, JITCV_U8)};
    g_autoptr(JitcvFunction) add = parse("add(in1[-1,0])");
    g_assert_true(jitcv_function_apply_into(add, inputs, 2, &inputs[1], NULL));
    assert_samples(second, guint8, 12, 21, 32);

    union {
        float real[2];
        gint32 whole[2];
    } shared = {{1.5F, -7}};
    g_autoptr(JitcvFunction) cast = parse("cast(s32)");
    apply_into(cast, ROW(shared.real, JITCV_F32), ROW(shared.whole, JITCV_S32));
    assert_samples(shared.whole, gint32, 2, -7);
}

static void test_frames(void)
{
    guint8 video[] = {1, 2, 3, 4, 5, 9};
    guint8 still[] = {10, 20};
    const JitcvMatrix inputs[] = {jitcv_matrix_wrap(video, JITCV_U8, 1, 2, 1, 3),
                                  ROW(still, JITCV_U8)};

    g_autoptr(JitcvFunction) add = parse("add(in1)");
    g_autoptr(JitcvMatrix) sums = jitcv_function_apply(add, inputs, 2, NULL);
    assert_samples(sums->data, guint8, 11, 22, 13, 24, 15, 29);

    g_autoptr(JitcvFunction) mean = parse("mean(over=frames)");
    for (int round = 0; round < 2; round++) {
        g_autoptr(JitcvMatrix) one = apply(mean, inputs[1]);
        g_autoptr(JitcvMatrix) three = apply(mean, inputs[0]);
        assert_samples(one->data, double, 10, 20);
        assert_samples(three->data, double, 3, 5);
        g_assert_cmpuint(three->frames, ==, 1);
    }
}

static guint8 next_frame(JitcvFunction *function, guint8 value)
{
    guint8 pixel[] = {value};
    apply_into(function, ROW(pixel, JITCV_U8), ROW(pixel, JITCV_U8));
    return pixel[0];
}

static void test_state(void)
{
    g_autoptr(JitcvFunction) function = parse("expr(prev + 100*n)");
    g_assert_cmpuint(next_frame(function, 1), ==, 1);
    g_assert_cmpuint(next_frame(function, 2), ==, 101);
    jitcv_function_reset(function);
    g_assert_cmpuint(next_frame(function, 3), ==, 3);

    /* Neither queries nor a different count of frames break the sequence. */
    for (gsize channels = 2; channels < 40; channels++) {
        JitcvMatrix shape = jitcv_matrix_wrap(NULL, JITCV_F32, channels, 1, 1, 1);
        g_assert_true(jitcv_function_query(function, &shape, 1, &shape, NULL));
    }
    guint8 two[] = {4, 5};
    g_autoptr(JitcvMatrix) both = apply(function, jitcv_matrix_wrap(two, JITCV_U8, 1, 1, 1, 2));
    assert_samples(both->data, guint8, 103, 204);

    /* Another type does. */
    g_autoptr(JitcvFunction) delay = parse("expr(prev)");
    float other[] = {0};
    g_assert_cmpuint(next_frame(delay, 1), ==, 1);
    apply_into(delay, ROW(other, JITCV_F32), ROW(other, JITCV_F32));
    g_assert_cmpuint(next_frame(delay, 2), ==, 2);
}

static void test_parameters_and_time(void)
{
    g_autoptr(JitcvFunction) function = parse("param(gain=2), expr(v*gain + t)");
    g_assert_cmpstr(jitcv_chain_parameter_name(jitcv_function_get_chain(function), 0), ==, "gain");
    g_assert_cmpuint(next_frame(function, 10), ==, 20);
    g_assert_true(jitcv_function_set_parameter(function, "Gain", 3, NULL));
    jitcv_function_set_time(function, 5, 2);
    g_assert_cmpuint(next_frame(function, 10), ==, 35);
    g_assert_cmpuint(next_frame(function, 10), ==, 37);
    g_assert_cmpuint(jitcv_function_count_compiles(function), ==, 1);

    GError *error = NULL;
    assert_refused(jitcv_function_set_parameter(function, "bias", 1, &error), &error,
                   JITCV_ERROR_ARGUMENT, "no parameter 'bias': it has gain");
}

static void test_measures(void)
{
    guint8 video[] = {1, 2, 3, 8};
    const JitcvMatrix input = jitcv_matrix_wrap(video, JITCV_U8, 1, 2, 1, 2);
    g_autoptr(JitcvFunction) function = parse("measure(low=frame_min(v), mean=frame_mean(v))");
    GError *error = NULL;
    double value = 0;
    assert_refused(jitcv_function_get_measure(function, "low", 0, &value, &error), &error,
                   JITCV_ERROR_ARGUMENT, "no frame 0");

    g_assert_true(jitcv_function_apply_into(function, &input, 1, NULL, NULL));
    g_assert_true(jitcv_function_get_measure(function, "mean", 0, &value, NULL));
    g_assert_cmpfloat(value, ==, 1.5);
    g_assert_true(jitcv_function_get_measure(function, "low", 1, &value, NULL));
    g_assert_cmpfloat(value, ==, 3);
    assert_refused(jitcv_function_get_measure(function, "low", 2, &value, &error), &error,
                   JITCV_ERROR_ARGUMENT, "no frame 2");
    assert_refused(jitcv_function_get_measure(function, "high", 0, &value, &error), &error,
                   JITCV_ERROR_ARGUMENT, "it has low, mean");
}

/* The rows lie in one reservation of 5 GiB, of which only two pages are ever touched. */
static void test_beyond_32_bits(void)
{
    const gsize stride = (gsize)5 << 30;
    guint8 *memory = mmap(NULL, stride + 1, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        g_test_skip("this process may not reserve 5 GiB");
        return;
    }
    JitcvMatrix matrix = jitcv_matrix_wrap(memory, JITCV_U8, 1, 1, 2, 1);
    matrix.row_stride = (gssize)stride;
    memory[0] = 1;
    memory[stride] = 2;
    g_autoptr(JitcvFunction) function = parse("add(5)");
    apply_into(function, matrix, matrix);
    g_assert_cmpuint(memory[0], ==, 6);
    g_assert_cmpuint(memory[stride], ==, 7);
    munmap(memory, stride + 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/function/compiles-once-for-each-type", test_compiles_once_for_each_type);
    g_test_add_func("/function/many-types", test_many_types);
    g_test_add_func("/function/query", test_query);
    g_test_add_func("/function/supplied-output", test_supplied_output);
    g_test_add_func("/function/regions", test_regions);
    g_test_add_func("/function/in-place", test_in_place);
    g_test_add_func("/function/frames", test_frames);
    g_test_add_func("/function/state", test_state);
    g_test_add_func("/function/parameters-and-time", test_parameters_and_time);
    g_test_add_func("/function/measures", test_measures);
    g_test_add_func("/function/beyond-32-bits", test_beyond_32_bits);
    return g_test_run();
}

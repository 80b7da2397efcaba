#include "allocator.h"
#include "support.h"

static void check_chain(const char *chain, gboolean in_place)
{
    g_autoptr(JitcvMatrix) input = jitcv_matrix_new(JITCV_U8, 3, 640, 360, 2, NULL);
    memset(input->data, 9, input->frames * input->frame_stride);
    g_autoptr(JitcvFunction) function = parse(chain);

    const guint at_start = count_allocations();
    g_autoptr(JitcvMatrix) result = apply(function, *input);
    g_autoptr(JitcvKernel) kernel = compile(function, *input);
    g_assert_cmpuint(count_allocations(), >, at_start);

    const JitcvMatrix *output = in_place ? input : result;
    for (int round = 0; round < 4; round++) {
        const guint before = count_allocations();
        const double gain = 2 + round;
        g_assert_true(jitcv_function_set_parameter(function, "g", gain, NULL));
        apply_into(function, *input, *output);
        g_assert_true(
            jitcv_kernel_run(kernel, input, 1, output, &(JitcvRun){.parameters = &gain}, NULL));
        if (round > 0 && count_allocations() != before)
            g_error("%s made %u allocations", chain, count_allocations() - before);
    }
}

static gpointer do_nothing(gpointer data)
{
    return data;
}

static void test_steady_state(void)
{
    /* A process's first GThread allocates as it starts, and a helper may start late. */
    g_thread_join(g_thread_new("first", do_nothing, NULL));
    check_chain("param(g=1), gamma(g)", FALSE);
    check_chain("param(g=1), gaussian(5, g), sobel", TRUE);
    check_chain("param(g=1), absdiff(prev), accumulate(1/g), measure(m=frame_mean(v))", FALSE);
    check_chain("param(g=1), stretch(clip=g)", TRUE);
    check_chain("param(g=1), crop(g, g, 600, 300), letterbox(64, 64, method=area), tensor(nchw)",
                FALSE);
    check_chain("param(g=1), scale(g), sum", FALSE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/allocation/none-in-steady-state", test_steady_state);
    return g_test_run();
}

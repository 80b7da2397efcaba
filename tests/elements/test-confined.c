/* Processes that deny executable memory, or have little memory. Each case has its own. */
#include "support/process.h"
#include "support/rig.h"

#include <sys/prctl.h>
#include <sys/resource.h>

/* From Linux 6.3, whose headers Debian 12 lacks. */
enum {
    SET_MDWE = 65,
    REFUSE_EXEC_GAIN = 1,
};

static gboolean in_own_process(void)
{
    if (g_test_subprocess())
        return TRUE;
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_passed();
    g_test_trap_assert_stderr("");
    return FALSE;
}

static void assert_backend(Rig *rig, const char *expected)
{
    g_autoptr(GstStructure) stats = NULL;
    g_object_get(rig->element, "stats", &stats, NULL);
    g_assert_cmpstr(gst_structure_get_string(stats, "backend"), ==, expected);
}

static void assert_doubles(Rig *rig, const char *format)
{
    g_autoptr(Picture) picture = picture_noise(video(format, 70, 9), 1);
    gst_harness_set_src_caps_str(rig->harness, video(format, 70, 9));
    g_autoptr(Picture) output = rig_convert(rig, picture);
    picture_apply(picture, 3, 2, 0);
    assert_alike(output, picture, 0);
}

static void test_no_executable_memory(void)
{
    if (prctl(SET_MDWE, 0L, 0L, 0L, 0L) != 0) {
        g_test_skip("The kernel lacks PR_SET_MDWE");
        return;
    }
    if (!in_own_process())
        return;
    g_autoptr(Rig) before = rig_stitch("scale(2)", NULL, NULL);
    assert_doubles(before, "BGRx");
    assert_backend(before, "llvm");

    g_assert_cmpint(prctl(SET_MDWE, (long)REFUSE_EXEC_GAIN, 0L, 0L, 0L), ==, 0);
    g_autoptr(Rig) rig = rig_stitch("scale(2)", NULL, NULL);
    assert_doubles(rig, "RGB");
    assert_doubles(rig, "GRAY16_BE");
    g_object_set(rig->element, "kernels", "add(v)", NULL);
    assert_doubles(rig, "GRAY8");
    assert_backend(rig, "interpreter");
    assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, "interpreter", NULL);
    assert_doubles(before, "BGRx");
}

/* Each needs 400 MB or more: for video, for a tensor, and for state. */
static void test_no_memory(void)
{
    const char *const chains[] = {"resize(30000,30000)", "resize(10000,10000),cast(f32)",
                                  "resize(10000,10000),accumulate(0.5),sum"};
    const char *caps = video("GRAY8", 16, 16);
    if (!in_own_process())
        return;
    for (guint i = 0; i < G_N_ELEMENTS(chains); i++) {
        g_autoptr(Rig) rig = rig_stitch(chains[i], caps, NULL);
        struct rlimit limit;
        g_assert_cmpint(getrlimit(RLIMIT_AS, &limit), ==, 0);
        const struct rlimit tight = {(process_status("VmSize") + 200000) * 1024, limit.rlim_max};
        g_assert_cmpint(setrlimit(RLIMIT_AS, &tight), ==, 0);
        const GstFlowReturn flow = rig_push(rig, flat_buffer(caps, PIXEL(1)));
        g_assert_cmpint(setrlimit(RLIMIT_AS, &limit), ==, 0);
        g_assert_cmpint(flow, ==, GST_FLOW_ERROR);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "memory", NULL);
        g_assert_cmpuint(gst_harness_buffers_received(rig->harness), ==, 0);

        g_object_set(rig->element, "kernels", "scale(2)", NULL);
        assert_doubles(rig, "GRAY8");
    }
}

static void test_output_limit(void)
{
    const char *const descriptions[] = {"jitcvstitch kernels=\"resize(40000,40000),cast(f32)\"",
                                        "jitcvstitch kernels=resize(4000,4000) batch-size=1024"};
    for (guint i = 0; i < G_N_ELEMENTS(descriptions); i++) {
        g_autoptr(Rig) rig = rig_new(descriptions[i], video("GRAY8", 16, 16), NULL);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "4 GiB", NULL);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/confined/no-executable-memory", test_no_executable_memory);
    g_test_add_func("/confined/no-memory", test_no_memory);
    g_test_add_func("/confined/output-limit", test_output_limit);
    return run_tests();
}

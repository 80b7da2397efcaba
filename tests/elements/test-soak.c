/* Memory, mappings and threads stay flat. JITCV_SOAK=1 runs 100,000 caps changes and 10,000
 * chains, which takes some minutes. */
#include "support/process.h"
#include "support/rig.h"

#include <malloc.h>

typedef struct {
    gint64 heap; /* KiB, as is the next */
    gint64 resident;
    gint64 mappings;
    gint64 threads;
} Usage;

static Usage usage_now(void)
{
    return (Usage){(gint64)mallinfo2().uordblks / 1024, process_status("VmRSS"), process_mappings(),
                   process_status("Threads")};
}

static void step_and_tidy(Rig *rig, void (*step)(Rig *, int), int index)
{
    step(rig, index);
    assert_no_complaint(rig->bus);
    while (gst_harness_events_in_queue(rig->harness) > 0)
        gst_event_unref(gst_harness_pull_event(rig->harness));
    while (gst_harness_upstream_events_in_queue(rig->harness) > 0)
        gst_event_unref(gst_harness_pull_upstream_event(rig->harness));
}

static void assert_stays_flat(Rig *rig, void (*step)(Rig *, int), int warm_up, int count)
{
    for (int i = 0; i < warm_up; i++)
        step_and_tidy(rig, step, i);
    const Usage before = usage_now();
    for (int i = 0; i < count; i++)
        step_and_tidy(rig, step, warm_up + i);
    const Usage after = usage_now();

    g_test_message("%d steps added %d KiB of heap, %d KiB resident, %d mappings and %d threads",
                   count, (int)(after.heap - before.heap), (int)(after.resident - before.resident),
                   (int)(after.mappings - before.mappings), (int)(after.threads - before.threads));
    g_assert_cmpint(after.threads, <=, before.threads);
/* A sanitizer holds freed memory back, and finds leaks itself. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    g_assert_cmpint(after.heap - before.heap, <, 128);
    g_assert_cmpint(after.resident - before.resident, <, 4096);
    g_assert_cmpint(after.mappings - before.mappings, <, 32);
#endif
}

enum {
    CAPS_PERIOD = 3 * 50,
    CACHED_CHAINS = 256, /* no fewer than the cache holds */
};

static void change_caps(Rig *rig, int index)
{
    const char *const formats[] = {"GRAY8", "RGB", "GRAY16_LE"};
    const char *caps = video(formats[index % 3], 8 + index % 50, 4 + index % 5);
    const int value = index % 200;
    gst_harness_set_src_caps_str(rig->harness, caps);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(value, value, value))),
                    PIXEL(value + 1, value + 1, value + 1), 0);
}

static void test_caps_changes(void)
{
    g_autoptr(Rig) rig = rig_stitch("blur(3),expr(max(v,prev)+1)", NULL, NULL);
    assert_stays_flat(rig, change_caps, CAPS_PERIOD, g_getenv("JITCV_SOAK") ? 100000 : 1500);
    g_assert_cmpuint(element_stat(rig->element, "compiles"), ==, 3);
}

static void change_chain(Rig *rig, int index)
{
    g_autofree char *chain =
        g_strdup_printf("param(p%d=2),expr(v*p%d*v+%d)", index, index, index + 1);
    g_object_set(rig->element, "kernels", chain, NULL);
    ASSERT_VALUES(rig_process(rig, BUFFER_OF(float, 5)), float, 51 + index);
}

static void test_chains(void)
{
    const int count = g_getenv("JITCV_SOAK") ? 10000 : 200;
    g_autoptr(Rig) rig = rig_stitch("", tensor("float32", "1"), NULL);
    assert_stays_flat(rig, change_chain, CACHED_CHAINS + 20, count);
    g_assert_cmpuint(element_stat(rig->element, "compiles"), >, CACHED_CHAINS + count);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/soak/caps-changes", test_caps_changes);
    g_test_add_func("/soak/chains", test_chains);
    return run_tests();
}

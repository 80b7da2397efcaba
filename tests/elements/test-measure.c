/* Reports on the bus and on buffers, and state between frames. */
#include "support/rig.h"

#include <math.h>

#define GRAY video("GRAY8", 20, 3)

static const GstStructure *meta_of(GstBuffer *buffer)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstJitcvMeta");
    g_assert_nonnull(meta);
    return gst_custom_meta_get_structure(meta);
}

static void test_white_with_padding(void)
{
    const char *const chains[] = {"yuv,measure(m=frame_mean(v))", "measure(m=frame_mean(v.y))"};
    const double expected[] = {235, 255};
    const char *caps = video("I420", 50, 10);
    g_autoptr(Picture) white = picture_flat(caps, PIXEL(235, 128, 128));
    for (guint i = 0; i < G_N_ELEMENTS(chains); i++) {
        g_autoptr(Rig) rig = rig_stitch(chains[i], caps, NULL);
        g_autoptr(GstBuffer) input = picture_pack_padded(white, 14);
        g_autofree void *bytes = NULL;
        gsize size = 0;
        gst_buffer_extract_dup(input, 0, -1, &bytes, &size);

        GstBuffer *output = rig_process(rig, gst_buffer_copy(input));
        g_assert_cmpfloat(pop_number(rig->bus, "m"), ==, expected[i]);
        g_assert_true(gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(input, 0));
        assert_bytes(output, bytes, size);
    }
}

static void assert_time(const GstStructure *report, const char *name, GstClockTime expected)
{
    guint64 time = 0;
    g_assert_true(gst_structure_get_uint64(report, name, &time));
    g_assert_cmpuint(time, ==, expected);
}

static void test_message_and_meta(void)
{
    g_autoptr(Rig) rig = rig_stitch("measure(low=frame_min(v),high=frame_max(v+x))", GRAY, NULL);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = 2 * GST_SECOND;
    segment.time = 10 * GST_SECOND;
    segment.base = 100 * GST_SECOND;
    gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
    g_autoptr(GstBuffer) input = flat_buffer(GRAY, PIXEL(7));
    GST_BUFFER_PTS(input) = 3 * GST_SECOND;
    GST_BUFFER_DURATION(input) = 5;

    g_autoptr(GstBuffer) output = rig_process(rig, gst_buffer_ref(input));
    g_autoptr(GstStructure) report = pop_report(rig->bus);
    const GstStructure *const copies[] = {report, meta_of(output)};
    for (guint i = 0; i < G_N_ELEMENTS(copies); i++) {
        assert_time(copies[i], "timestamp", 3 * GST_SECOND);
        assert_time(copies[i], "stream-time", 11 * GST_SECOND);
        assert_time(copies[i], "running-time", 101 * GST_SECOND);
        assert_time(copies[i], "duration", 5);
        g_assert_cmpfloat(report_number(copies[i], "low"), ==, 7);
        g_assert_cmpfloat(report_number(copies[i], "high"), ==, 26);
    }
    /* Someone else holds the input, and must not see it change. */
    g_assert_null(gst_buffer_get_custom_meta(input, "GstJitcvMeta"));
}

static void test_metas_merge_quietly(void)
{
    g_autoptr(Rig) rig =
        rig_new("jitcvstitch post-messages=false kernels=\"measure(before=frame_max(v))\" ! "
                "jitcvstitch post-messages=false kernels=\"add(1),cast(f32)\" ! "
                "jitcvstitch post-messages=false kernels=\"measure(after=frame_max(v))\"",
                GRAY, NULL);
    for (int value = 3; value < 6; value++) {
        g_autoptr(GstBuffer) output = rig_process(rig, flat_buffer(GRAY, PIXEL(value)));
        g_assert_cmpfloat(report_number(meta_of(output), "before"), ==, value);
        g_assert_cmpfloat(report_number(meta_of(output), "after"), ==, value + 1);
    }
    g_assert_null(gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ELEMENT));
}

static void test_any_thread_count(void)
{
    const char *caps = video("GRAY16_LE", 1280, 720);
    g_autoptr(Picture) picture = picture_noise(caps, 1);
    g_autoptr(GstBuffer) input = picture_pack(picture);
    g_autoptr(Rig) rig = rig_stitch("measure(s=frame_stddev(sqrt(v)))", caps, NULL);
    double first = NAN;
    for (guint threads = 1; threads <= 4; threads++) {
        g_object_set(rig->element, "n-threads", threads, NULL);
        gst_buffer_unref(rig_process(rig, gst_buffer_copy(input)));
        const double deviation = pop_number(rig->bus, "s");
        first = threads == 1 ? deviation : first;
        g_assert_cmpfloat(deviation, ==, first);
    }
    /* The root of a uniform value has a variance of 1/18 of the range. */
    g_assert_cmpfloat_with_epsilon(first, sqrt(65535 / 18.0), 0.2);
}

static void test_stretch(void)
{
    g_autoptr(Rig) rig = rig_stitch("stretch(clip=1, where=v>0)", video("GRAY16_LE", 4, 1), NULL);
    ASSERT_VALUES(rig_process(rig, BUFFER_OF(guint16, 0, 1000, 1100, 1500)), guint8, 0, 0, 51, 255);
    ASSERT_VALUES(rig_process(rig, BUFFER_OF(guint16, 9, 9, 9, 9)), guint8, 0, 0, 0, 0);
    ASSERT_VALUES(rig_process(rig, BUFFER_OF(guint16, 0, 0, 0, 0)), guint8, 0, 0, 0, 0);
    rig_assert_caps(rig, video("GRAY8", 4, 1));
}

static void assert_step(Rig *rig, const char *caps, int input, int expected)
{
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(input, input, input))),
                    PIXEL(expected, expected, expected), 0);
}

static void test_state_starts_afresh(void)
{
    g_autoptr(Rig) rig = rig_stitch("absdiff(prev)", NULL, NULL);
    const char *const sequence[] = {GRAY, video("GRAY8", 200, 30), video("RGB", 200, 30), GRAY};
    for (guint i = 0; i < G_N_ELEMENTS(sequence); i++) {
        gst_harness_set_src_caps_str(rig->harness, sequence[i]);
        assert_step(rig, sequence[i], 10, 0);
        assert_step(rig, sequence[i], 50, 40);
    }
    rig_flush(rig);
    assert_step(rig, GRAY, 90, 0);
    g_object_set(rig->element, "kernels", "absdiff(prev),add(1)", NULL);
    assert_step(rig, GRAY, 20, 1);

    /* These change neither the picture nor the chain. */
    gst_harness_push_upstream_event(rig->harness, gst_event_new_reconfigure());
    gst_harness_set_src_caps_str(rig->harness, GRAY);
    g_object_set(rig->element, "n-threads", 1, NULL);
    assert_step(rig, GRAY, 25, 6);
}

/* A camera has only so many buffers. */
static void test_state_holds_no_buffer(void)
{
    g_autoptr(Rig) rig = rig_stitch("absdiff(prev),accumulate(0.5),cast(f32)", GRAY, NULL);
    for (int frame = 0; frame < 3; frame++) {
        g_autoptr(GstBuffer) input = flat_buffer(GRAY, PIXEL(frame));
        GST_BUFFER_PTS(input) = FRAME_TIME(frame);
        g_autoptr(GstBuffer) output = rig_process(rig, gst_buffer_ref(input));
        g_assert_true(gst_buffer_is_writable(input) && gst_buffer_is_all_memory_writable(input));
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/measure/white-with-padding", test_white_with_padding);
    g_test_add_func("/measure/message-and-meta", test_message_and_meta);
    g_test_add_func("/measure/metas-merge-quietly", test_metas_merge_quietly);
    g_test_add_func("/measure/any-thread-count", test_any_thread_count);
    g_test_add_func("/measure/stretch", test_stretch);
    g_test_add_func("/measure/state-starts-afresh", test_state_starts_afresh);
    g_test_add_func("/measure/state-holds-no-buffer", test_state_holds_no_buffer);
    return run_tests();
}

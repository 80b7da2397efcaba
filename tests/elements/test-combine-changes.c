/* jitcvcombine while things change: seeks, gaps, pads, live sources and restarts. */
#include "support/mixer.h"

#define SUM "kernels=add(in1)"
#define CLOCK_SOURCE "videotestsrc ! %s ! jitcvstitch kernels=expr(30*t)"

static Pipeline *two_clocks(void)
{
    return pipeline_new("jitcvcombine name=c kernels=\"expr(v+in1+(v-prev))\" ! "
                        "appsink name=out sync=false max-buffers=1 " CLOCK_SOURCE
                        " ! c.sink_0 " CLOCK_SOURCE " ! queue ! c.sink_1",
                        MIXER_GRAY, MIXER_GRAY);
}

static void expect_clocks(Pipeline *pipeline, int first, int step)
{
    for (int i = 0; i < 4; i++)
        mixer_expect(pipeline, 2 * (first + i * step) + (i > 0 ? step : 0),
                     FRAME_TIME(first + i * step));
}

static void test_seeks(void)
{
    g_autoptr(Pipeline) pipeline = two_clocks();
    expect_clocks(pipeline, 0, 1);
    mixer_seek(pipeline, 3 * GST_SECOND);
    expect_clocks(pipeline, 90, 1);
    mixer_seek(pipeline, GST_SECOND);
    expect_clocks(pipeline, 30, 1);
    g_assert_true(gst_element_seek(pipeline, -1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 2 * GST_SECOND + 1000));
    expect_clocks(pipeline, 60, -1);
}

/* An appsrc cannot seek, so no flush ever reaches sink_1. */
static void test_seek_with_a_still(void)
{
    g_autoptr(Pipeline) pipeline = pipeline_new(
        "jitcvcombine name=c " SUM " ! appsink name=out sync=false max-buffers=1 " CLOCK_SOURCE
        " ! c.sink_0 appsrc name=sink_1 format=time ! c.sink_1",
        MIXER_GRAY);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    mixer_feed_gray(pipeline, 1, 7, 0);
    mixer_end(pipeline, 1);
    for (int start = 0; start < 90; start += 30) {
        for (int frame = start; frame < start + 3; frame++)
            mixer_expect(pipeline, 7 + frame, FRAME_TIME(frame));
        mixer_seek(pipeline, FRAME_TIME(start + 30));
    }
}

static void test_seek_with_a_running_input(void)
{
    g_autoptr(Pipeline) pipeline = pipeline_new(
        "jitcvcombine name=c " SUM " ! appsink name=out sync=false max-buffers=1 " CLOCK_SOURCE
        " ! c.sink_0 appsrc name=sink_1 format=time ! c.sink_1",
        MIXER_GRAY);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (int turn = 0; turn < 3; turn++) {
        mixer_feed_gray(pipeline, 1, 7 + turn, FRAME_TIME(turn));
        mixer_expect(pipeline, 7 + turn + 30 * turn, FRAME_TIME(30 * turn));
        mixer_seek(pipeline, FRAME_TIME(30 * turn + 30));
    }
}

static void request_spare(GstElement *combine)
{
    gst_object_unref(gst_element_request_pad_simple(combine, "sink_2"));
}

static void release_spare(GstElement *combine)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(combine, "sink_2");
    gst_element_release_request_pad(combine, pad);
}

static GstPadProbeReturn request_in_seek(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                         gpointer combine)
{
    if (GST_EVENT_TYPE(info->data) != GST_EVENT_SEEK)
        return GST_PAD_PROBE_OK;
    request_spare(combine);
    return GST_PAD_PROBE_REMOVE;
}

/* A pad that is not yet linked, from before the seek or from within it, gets no flush. */
static void test_seek_with_a_spare_pad(gconstpointer within)
{
    g_autoptr(Pipeline) pipeline = two_clocks();
    GstElement *combine = pipeline_child(pipeline, "c");
    expect_clocks(pipeline, 0, 1);
    if (within != NULL)
        gst_pad_add_probe(GST_PAD_PEER(combine->sinkpads->data), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
                          request_in_seek, combine, NULL);
    else
        request_spare(combine);
    mixer_seek(pipeline, GST_SECOND);
    g_assert_false(GST_PAD_IS_FLUSHING(pipeline_child(pipeline, "out")->sinkpads->data));
    release_spare(combine);
    expect_clocks(pipeline, 30, 1);
}

/* Its source takes the seek, and is gone before it flushes. */
static gboolean take_event(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstObject *parent,
                           GstEvent *event)
{
    gst_event_unref(event);
    return TRUE;
}

static void test_release_ends_a_seek(void)
{
    g_autoptr(Pipeline) pipeline = two_clocks();
    GstElement *combine = pipeline_child(pipeline, "c");
    expect_clocks(pipeline, 0, 1);
    request_spare(combine);
    g_autoptr(GstPad) spare = gst_element_get_static_pad(combine, "sink_2");
    g_autoptr(GstPad) source = gst_object_ref_sink(gst_pad_new("source", GST_PAD_SRC));
    gst_pad_set_event_function(source, take_event);
    gst_pad_set_active(source, TRUE);
    g_assert_cmpint(gst_pad_link_full(source, spare, GST_PAD_LINK_CHECK_NOTHING), ==,
                    GST_PAD_LINK_OK);
    mixer_seek(pipeline, GST_SECOND);
    release_spare(combine);
    expect_clocks(pipeline, 30, 1);
}

static void test_refused_seek(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    mixer_feed_gray(mixer, 1, 5, 0);
    mixer_end(mixer, 1);
    for (int frame = 0; frame < 2; frame++) {
        mixer_feed_gray(mixer, 0, 10, FRAME_TIME(frame));
        mixer_expect(mixer, 15, FRAME_TIME(frame));
        g_assert_false(gst_element_seek_simple(mixer, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    }
}

static void test_end_with_a_silent_input(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    mixer_feed_gray(mixer, 0, 10, 0);
    mixer_feed_gray(mixer, 1, 5, 0);
    mixer_end(mixer, 0);
    mixer_expect(mixer, 15, 0);
    mixer_expect_end(mixer);
}

static void test_restart(void)
{
    g_autoptr(Pipeline) pipeline = two_clocks();
    for (guint round = 0; round < 3; round++) {
        expect_clocks(pipeline, 0, 1);
        gst_element_set_state(pipeline, round % 2 ? GST_STATE_NULL : GST_STATE_READY);
        /* An appsink keeps its queue until then. */
        gst_element_set_state(pipeline_child(pipeline, "out"), GST_STATE_NULL);
    }
}

static void test_running_time_decides(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    gst_pad_set_offset(GST_BASE_SRC_PAD(mixer_input(mixer, 0)), (gint64)FRAME_TIME(2));
    for (int frame = 0; frame < 5; frame++)
        mixer_feed_gray(mixer, 1, frame, FRAME_TIME(frame));
    mixer_end(mixer, 1);
    mixer_feed_gray(mixer, 0, 10, 0);
    g_autoptr(GstSample) sample = pipeline_pull(mixer, "out");
    g_autoptr(Picture) picture = sample_unpack(sample);
    assert_flat(picture, PIXEL(12), 0);
    g_assert_cmpuint(gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                 GST_BUFFER_PTS(gst_sample_get_buffer(sample))),
                     ==, FRAME_TIME(2));
}

static void feed_gap(Pipeline *mixer, guint index, guint first, guint count)
{
    GstBuffer *gap = gst_buffer_new();
    GST_BUFFER_FLAG_SET(gap, GST_BUFFER_FLAG_GAP);
    GST_BUFFER_DURATION(gap) = FRAME_TIME(count);
    mixer_feed(mixer, index, MIXER_GRAY, gap, FRAME_TIME(first));
}

static GstPadProbeReturn count_gaps(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                    gpointer count)
{
    g_atomic_int_add((gint *)count, GST_EVENT_TYPE(info->data) == GST_EVENT_GAP);
    return GST_PAD_PROBE_OK;
}

static void test_gaps(void)
{
    gint gaps = 0;
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    gst_pad_add_probe(pipeline_child(mixer, "out")->sinkpads->data,
                      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, count_gaps, &gaps, NULL);
    mixer_feed_gray(mixer, 1, 1, 0);
    feed_gap(mixer, 1, 1, 9);
    mixer_feed_gray(mixer, 0, 10, 0);
    mixer_feed_gray(mixer, 0, 20, FRAME_TIME(1));
    feed_gap(mixer, 0, 2, 1);
    mixer_feed_gray(mixer, 0, 30, FRAME_TIME(3));
    mixer_expect(mixer, 11, 0);
    mixer_expect(mixer, 21, FRAME_TIME(1));
    mixer_expect(mixer, 31, FRAME_TIME(3));
    g_assert_cmpint(g_atomic_int_get(&gaps), ==, 1);

    mixer_feed_gray(mixer, 1, 2, FRAME_TIME(10));
    mixer_feed_gray(mixer, 0, 40, FRAME_TIME(10));
    mixer_expect(mixer, 42, FRAME_TIME(10));
}

static void assert_prerolls(Pipeline *pipeline)
{
    g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, 30 * GST_SECOND), ==,
                    GST_STATE_CHANGE_SUCCESS);
}

static GstPadProbeReturn make_gap(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                  G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GstBuffer) frame = info->data;
    info->data = gst_buffer_copy_region(frame, GST_BUFFER_COPY_TIMESTAMPS, 0, 0);
    GST_BUFFER_FLAG_SET(info->data, GST_BUFFER_FLAG_GAP);
    return GST_PAD_PROBE_OK;
}

static void test_prerolls_on_a_gap(void)
{
    g_autoptr(Pipeline) pipeline = two_clocks();
    g_autoptr(GstPad) first = gst_element_get_static_pad(pipeline_child(pipeline, "c"), "sink_0");
    const gulong probe = gst_pad_add_probe(first, GST_PAD_PROBE_TYPE_BUFFER, make_gap, NULL, NULL);
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    assert_prerolls(pipeline);
    mixer_seek(pipeline, GST_SECOND);
    assert_prerolls(pipeline);

    gst_pad_remove_probe(first, probe);
    mixer_seek(pipeline, 3 * GST_SECOND);
    expect_clocks(pipeline, 90, 1);
}

static void step(Pipeline *mixer, int frame, int expected)
{
    mixer_feed_gray(mixer, 0, 100, FRAME_TIME(frame));
    mixer_expect(mixer, expected, FRAME_TIME(frame));
}

static void test_pads_come_and_go(void)
{
    g_autoptr(Pipeline) mixer = mixer_new("kernels=add(1)", 1, FALSE);
    GstElement *combine = pipeline_child(mixer, "combine");
    step(mixer, 0, 101);

    mixer_add_input(mixer, 3, FALSE);
    g_object_set(combine, "kernels", "add(in3)", NULL);
    mixer_feed_gray(mixer, 3, 20, FRAME_TIME(1));
    step(mixer, 1, 120);
    mixer_remove_input(mixer, 3);
    step(mixer, 2, 120);

    mixer_add_input(mixer, 3, FALSE);
    mixer_feed_gray(mixer, 3, 30, FRAME_TIME(3));
    step(mixer, 3, 130);
    g_object_set(combine, "kernels", "add(2)", NULL);
    mixer_remove_input(mixer, 3);
    step(mixer, 4, 102);
    assert_no_complaint(GST_ELEMENT_BUS(mixer));

    g_object_set(combine, "kernels", "add(in5)", NULL);
    step(mixer, 5, 102);
    assert_one_complaint(GST_ELEMENT_BUS(mixer), GST_MESSAGE_WARNING, "sink_5", NULL);
}

static void test_live_input_stalls(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM " latency=20000000", 2, TRUE);
    mixer_feed_gray(mixer, 1, 5, 0);
    for (int frame = 0; frame < 3; frame++)
        step(mixer, frame, 105);

    g_autoptr(GstQuery) query = gst_query_new_latency();
    gboolean live = FALSE;
    GstClockTime latency = 0;
    g_assert_true(gst_element_query(pipeline_child(mixer, "combine"), query));
    gst_query_parse_latency(query, &live, &latency, NULL);
    g_assert_true(live);
    g_assert_cmpuint(latency, ==, 20 * GST_MSECOND);
    mixer_end(mixer, 0);
    mixer_expect_end(mixer);
}

static void test_live_input_starts_late(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, TRUE);
    mixer_feed_gray(mixer, 0, 10, 0);
    g_usleep(50 * G_TIME_SPAN_MILLISECOND);
    mixer_feed_gray(mixer, 1, 5, FRAME_TIME(2));
    mixer_expect(mixer, 15, 0);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/combine/seeks", test_seeks);
    g_test_add_func("/combine/seek-with-a-still", test_seek_with_a_still);
    g_test_add_func("/combine/seek-with-a-running-input", test_seek_with_a_running_input);
    g_test_add_data_func("/combine/seek-with-a-spare-pad/before", NULL, test_seek_with_a_spare_pad);
    g_test_add_data_func("/combine/seek-with-a-spare-pad/within", "", test_seek_with_a_spare_pad);
    g_test_add_func("/combine/release-ends-a-seek", test_release_ends_a_seek);
    g_test_add_func("/combine/refused-seek", test_refused_seek);
    g_test_add_func("/combine/end-with-a-silent-input", test_end_with_a_silent_input);
    g_test_add_func("/combine/restart", test_restart);
    g_test_add_func("/combine/running-time-decides", test_running_time_decides);
    g_test_add_func("/combine/gaps", test_gaps);
    g_test_add_func("/combine/prerolls-on-a-gap", test_prerolls_on_a_gap);
    g_test_add_func("/combine/pads-come-and-go", test_pads_come_and_go);
    g_test_add_func("/combine/live-input-stalls", test_live_input_stalls);
    g_test_add_func("/combine/live-input-starts-late", test_live_input_starts_late);
    return run_tests();
}

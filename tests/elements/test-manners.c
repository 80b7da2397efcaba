/* What a well-behaved filter does with times, events, flags, memory and metas. */
#include "support/rig.h"

#define SMALL video("I420", 18, 6)
#define GRAY video("GRAY8", 20, 3)

/* Passthrough, in place, and into a new buffer. */
static const char *const modes[] = {"", "yuv,add(1)", "resize(8,4)"};

static void test_times_and_flags(void)
{
    const GstBufferFlags flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER |
                                 (GstBufferFlags)GST_VIDEO_BUFFER_FLAG_FIRST_IN_BUNDLE;
    const char *variable_rate = "video/x-raw,format=I420,width=18,height=6,framerate=0/1";
    for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Rig) rig = rig_stitch(modes[i], variable_rate, NULL);
        for (guint64 frame = 0; frame < 3; frame++) {
            GstBuffer *input = flat_buffer(SMALL, PIXEL(50, 128, 128));
            GST_BUFFER_PTS(input) = 7 + 1000 * frame * frame;
            GST_BUFFER_DURATION(input) = frame == 1 ? GST_CLOCK_TIME_NONE : 5;
            GST_BUFFER_OFFSET(input) = 40 + frame;
            GST_BUFFER_FLAG_SET(input, frame == 1 ? flags : 0);
            g_autoptr(GstBuffer) output = rig_process(rig, input);
            g_assert_cmpuint(GST_BUFFER_PTS(output), ==, 7 + 1000 * frame * frame);
            g_assert_cmpuint(GST_BUFFER_DURATION(output), ==, frame == 1 ? GST_CLOCK_TIME_NONE : 5);
            g_assert_cmpuint(GST_BUFFER_OFFSET(output), ==, 40 + frame);
            g_assert_cmphex(GST_BUFFER_FLAGS(output) & flags, ==, frame == 1 ? flags : 0);
        }
        rig_assert_caps(rig, "video/x-raw,framerate=0/1");
    }
}

static GstEvent *pull_event(Rig *rig, GstEventType type)
{
    GstEvent *event = gst_harness_try_pull_event(rig->harness);
    g_assert_nonnull(event);
    g_assert_cmpstr(GST_EVENT_TYPE_NAME(event), ==, gst_event_type_get_name(type));
    return event;
}

static void test_events(void)
{
    g_autoptr(Rig) rig = rig_stitch("invert", GRAY, NULL);
    gst_event_unref(pull_event(rig, GST_EVENT_STREAM_START));
    gst_event_unref(pull_event(rig, GST_EVENT_CAPS));
    gst_event_unref(pull_event(rig, GST_EVENT_SEGMENT));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.rate = 2;
    segment.start = 5;
    GstEvent *events[] = {gst_event_new_segment(&segment), gst_event_new_gap(5, 10),
                          gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "title", NULL)),
                          gst_event_new_eos()};
    for (guint i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autoptr(GstEvent) sent = events[i];
        g_assert_true(gst_harness_push_event(rig->harness, gst_event_ref(sent)));
        g_autoptr(GstEvent) received = pull_event(rig, GST_EVENT_TYPE(sent));
        g_assert_true(received == sent);
    }
}

static void test_qos(void)
{
    g_autoptr(Rig) rig = rig_stitch("add(1)", GRAY, NULL);
    gst_buffer_unref(rig_process(rig, flat_buffer(GRAY, PIXEL(0))));
    gst_harness_push_upstream_event(
        rig->harness, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 40 * GST_MSECOND, 0));
    g_assert_cmpint(rig_push(rig, flat_buffer(GRAY, PIXEL(1))), ==, GST_FLOW_OK);
    g_assert_cmpuint(gst_harness_buffers_in_queue(rig->harness), ==, 0);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_QOS);
    g_assert_nonnull(message);

    rig->frames = 10;
    GstBuffer *output = rig_process(rig, flat_buffer(GRAY, PIXEL(10)));
    g_assert_true(GST_BUFFER_IS_DISCONT(output));
    rig_assert_flat(rig, output, PIXEL(11), 0);
    g_assert_cmpuint(element_stat(rig->element, "frames"), ==, 2);
}

static void test_gap_buffers(void)
{
    g_autoptr(Rig) rig = rig_stitch("invert", GRAY, NULL);
    /* Black with the flag is no longer neutral once it is inverted. */
    for (guint shared = 0; shared < 2; shared++) {
        GstBuffer *input = flat_buffer(GRAY, PIXEL(0));
        GST_BUFFER_FLAG_SET(input, GST_BUFFER_FLAG_GAP);
        g_autoptr(GstBuffer) held = shared ? gst_buffer_copy(input) : NULL;
        GstBuffer *output = rig_process(rig, input);
        g_assert_false(GST_BUFFER_FLAG_IS_SET(output, GST_BUFFER_FLAG_GAP));
        rig_assert_flat(rig, output, PIXEL(255), 0);
    }
    while (gst_harness_events_in_queue(rig->harness) > 0)
        gst_event_unref(gst_harness_pull_event(rig->harness));
    GstBuffer *empty = gst_buffer_new();
    GST_BUFFER_FLAG_SET(empty, GST_BUFFER_FLAG_GAP);
    g_assert_cmpint(rig_push(rig, empty), ==, GST_FLOW_OK);
    g_assert_cmpuint(gst_harness_buffers_in_queue(rig->harness), ==, 0);
    gst_event_unref(pull_event(rig, GST_EVENT_GAP));
}

static void test_read_only_memory(void)
{
    static const guint8 pixels[] = {1, 2, 3, 4};
    g_autoptr(Rig) rig = rig_stitch("add(1)", video("GRAY8", 4, 1), NULL);
    GstBuffer *input = gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, (gpointer)pixels,
                                                   sizeof pixels, 0, sizeof pixels, NULL, NULL);
    ASSERT_VALUES(rig_process(rig, input), guint8, 2, 3, 4, 5);
}

/* Gives each part of a buffer its own memory. */
static GstBuffer *split(GstBuffer *buffer, gsize first_cut, gsize second_cut)
{
    const gsize cuts[] = {0, first_cut, second_cut, gst_buffer_get_size(buffer)};
    g_autoptr(GstMemory) whole = gst_buffer_get_all_memory(buffer);
    gst_buffer_remove_all_memory(buffer);
    for (guint i = 0; i < 3; i++)
        gst_buffer_append_memory(
            buffer, gst_memory_copy(whole, (gssize)cuts[i], (gssize)(cuts[i + 1] - cuts[i])));
    return buffer;
}

static void test_several_memories(void)
{
    g_autoptr(Picture) picture = picture_noise(SMALL, 1);
    g_autoptr(Picture) expected = picture_noise(SMALL, 1);
    picture_apply(expected, 3, 1, 1);
    g_autoptr(Rig) rig = rig_stitch("add(1,on=yuv)", NULL, NULL);
    gst_harness_add_propose_allocation_meta(rig->harness, GST_VIDEO_META_API_TYPE, NULL);
    gst_harness_set_src_caps_str(rig->harness, SMALL);
    /* Cuts between the planes, within the first, and within the last. */
    const gsize cuts[][2] = {{108, 135}, {7, 50}, {108, 150}};
    for (guint i = 0; i < 4 * G_N_ELEMENTS(cuts); i++) {
        GstBuffer *input = split(i & 1 ? picture_pack(picture) : picture_pack_padded(picture, 0),
                                 cuts[i / 4][0], cuts[i / 4][1]);
        g_autoptr(GstBuffer) held = i & 2 ? gst_buffer_copy(input) : NULL;
        g_autoptr(Picture) output = rig_unpack(rig, rig_process(rig, input));
        assert_alike(output, expected, 0);
    }
}

static void test_upside_down_rows(void)
{
    g_autoptr(Rig) rig = rig_stitch("add(1)", video("GRAY8", 4, 2), NULL);
    GstBuffer *input = BUFFER_OF(guint8, 1, 2, 3, 4, 5, 6, 7, 8);
    gst_buffer_add_video_meta_full(input, 0, GST_VIDEO_FORMAT_GRAY8, 4, 2, 1,
                                   (gsize[GST_VIDEO_MAX_PLANES]){4},
                                   (gint[GST_VIDEO_MAX_PLANES]){-4});
    ASSERT_VALUES(rig_process(rig, input), guint8, 6, 7, 8, 9, 2, 3, 4, 5);
}

static void test_metas(void)
{
    g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-test");
    for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Rig) rig = rig_stitch(modes[i], SMALL, NULL);
        /* A buffer that returns to the pool must not bring old metas back. */
        for (guint frame = 0; frame < 3; frame++) {
            GstBuffer *input = flat_buffer(SMALL, PIXEL(50, 128, 128));
            gst_buffer_add_reference_timestamp_meta(input, clock, frame, 1);
            gst_buffer_add_video_time_code_meta_full(input, 30, 1, NULL, 0, 1, 2, 3, frame, 0);
            g_autoptr(GstBuffer) output = rig_process(rig, input);
            g_assert_cmpuint(gst_buffer_get_n_meta(output, GST_REFERENCE_TIMESTAMP_META_API_TYPE),
                             ==, 1);
            g_assert_cmpuint(gst_buffer_get_reference_timestamp_meta(output, clock)->timestamp, ==,
                             frame);
            g_assert_cmpuint(gst_buffer_get_video_time_code_meta(output)->tc.frames, ==, frame);
        }
    }
}

static GstPadProbeReturn offer_pool(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
    if (GST_QUERY_TYPE(info->data) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    gst_query_add_allocation_pool(info->data, pool, 0, 2, 0);
    return GST_PAD_PROBE_HANDLED;
}

static void test_downstream_pool(void)
{
    g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
    g_autoptr(Rig) rig = rig_stitch("resize(8,4)", NULL, NULL);
    gst_pad_add_probe(rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, pool,
                      NULL);
    gst_harness_set_src_caps_str(rig->harness, GRAY);
    /* The same pool is offered again after each reconfiguration. */
    for (int frame = 0; frame < 3; frame++) {
        GstBuffer *output = rig_process(rig, flat_buffer(GRAY, PIXEL(frame)));
        g_assert_true(output->pool == pool);
        rig_assert_flat(rig, output, PIXEL(frame), 0);
        gst_harness_push_upstream_event(rig->harness, gst_event_new_reconfigure());
    }
    /* While a sink still shows a frame, its pool cannot take a new size. */
    g_autoptr(GstBuffer) shown = rig_process(rig, flat_buffer(GRAY, PIXEL(0)));
    g_object_set(rig->element, "kernels", "resize(80,40)", NULL);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(GRAY, PIXEL(9))), PIXEL(9), 0);
}

static void test_downstream_changes_its_mind(void)
{
    const char *caps = video("RGB", 6, 2);
    const char *const wishes[] = {video("BGRx", 6, 2), caps, video("GBR", 6, 2)};
    g_autoptr(Rig) rig = rig_stitch("", caps, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(wishes); i++) {
        gst_harness_set_sink_caps_str(rig->harness, wishes[i]);
        rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(1, 2, 3))), PIXEL(1, 2, 3),
                        0);
        rig_assert_caps(rig, wishes[i]);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/manners/times-and-flags", test_times_and_flags);
    g_test_add_func("/manners/events", test_events);
    g_test_add_func("/manners/qos", test_qos);
    g_test_add_func("/manners/gap-buffers", test_gap_buffers);
    g_test_add_func("/manners/read-only-memory", test_read_only_memory);
    g_test_add_func("/manners/several-memories", test_several_memories);
    g_test_add_func("/manners/upside-down-rows", test_upside_down_rows);
    g_test_add_func("/manners/metas", test_metas);
    g_test_add_func("/manners/downstream-pool", test_downstream_pool);
    g_test_add_func("/manners/downstream-changes-its-mind", test_downstream_changes_its_mind);
    return run_tests();
}

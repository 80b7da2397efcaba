/* Everything at once, from several threads. JITCV_SOAK=1 runs it twenty times as long. */
#include "support/mixer.h"

typedef struct {
    gpointer subject;
    void (*act)(gpointer subject, guint round);
    gulong pause;
    gint stop;
    GThread *thread;
} Meddler;

static gpointer meddle(gpointer data)
{
    Meddler *meddler = data;
    for (guint round = 0; !g_atomic_int_get(&meddler->stop); round++) {
        meddler->act(meddler->subject, round);
        g_usleep(meddler->pause);
    }
    return NULL;
}

static void start_meddlers(Meddler *meddlers, guint count)
{
    for (guint i = 0; i < count; i++)
        meddlers[i].thread = g_thread_new("meddler", meddle, &meddlers[i]);
}

static void stop_meddlers(Meddler *meddlers, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_atomic_int_set(&meddlers[i].stop, TRUE);
        g_thread_join(meddlers[i].thread);
    }
}

static int scaled(int count)
{
    return g_getenv("JITCV_SOAK") != NULL ? 20 * count : count;
}

/* Each adds 50, 100 or 150, and the one that adds 100 alone gives a picture 32 wide. */
static void change_chain(gpointer element, guint round)
{
    const char *const chains[] = {"add(50)", "param(b=100),resize(32,8),add(b)",
                                  "param(b=100,c=50),blur(3),add(b+c)",
                                  "measure(m=frame_max(v)),expr(max(v,prev-255)+50)"};
    g_object_set(element, "kernels", chains[round % G_N_ELEMENTS(chains)], NULL);
}

static void inspect(gpointer element, guint round)
{
    g_autofree char *kernels = NULL;
    g_object_set(element, "n-threads", round % 4, "post-messages", round % 2, NULL);
    g_object_get(element, "kernels", &kernels, NULL);
    element_stat(element, "frames");
    g_autoptr(GObject) child = gst_child_proxy_get_child_by_name(element, "b");
    if (child != NULL)
        g_object_set(child, "value", 100.0, NULL);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "src");
    gst_caps_unref(gst_pad_query_caps(pad, NULL));
    gst_pad_mark_reconfigure(pad);
}

/* As a source does it: the flush ends only once the pushing thread has let go. */
static void flush(gpointer data, G_GNUC_UNUSED guint round)
{
    /* However slow the machine, some frames must get through between flushes. */
    static guint due;
    GstHarness *harness = data;
    if (gst_harness_buffers_received(harness) < due)
        return;
    due = gst_harness_buffers_received(harness) + 4;

    GstPad *pad = harness->srcpad;
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(pad, gst_event_new_flush_start());
    GST_PAD_STREAM_LOCK(pad);
    gst_pad_push_event(pad, gst_event_new_flush_stop(TRUE));
    gst_pad_push_event(pad, gst_event_new_segment(&segment));
    GST_PAD_STREAM_UNLOCK(pad);
}

static GstBusSyncReply forbid_complaints(G_GNUC_UNUSED GstBus *bus, GstMessage *message,
                                         G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *origin = NULL;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        gst_message_parse_error(message, &error, &origin);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message, &error, &origin);
    /* Any GstBaseTransform warns when a flush interrupts its renegotiation, and then recovers. */
    if (error != NULL && strstr(origin, "gst_base_transform_reconfigure") == NULL)
        g_error("%s (%s)", error->message, origin);
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static void assert_one_chain(const Picture *picture, int input)
{
    const int value = picture->pixels[0].c[0];
    assert_flat(picture, PIXEL(value, value, value, picture->pixels[0].c[3]), 0);
    if (picture->width == 32)
        g_assert_cmpint(value - input, ==, 100);
    else
        g_assert_true(value - input == 50 || value - input == 150);
}

static GstFlowReturn push_with_caps(Rig *rig, const char *caps, int value)
{
    GstPad *pad = rig->harness->srcpad;
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GstVideoInfo info;
    gst_video_info_from_caps(&info, parsed);
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, info.size, NULL);
    gst_buffer_memset(buffer, 0, value, info.size);
    GST_PAD_STREAM_LOCK(pad);
    gst_pad_push_event(pad, gst_event_new_caps(parsed));
    const GstFlowReturn flow = rig_push(rig, buffer);
    GST_PAD_STREAM_UNLOCK(pad);
    return flow;
}

static void test_harness(void)
{
    /* The last is large enough for several threads. */
    const char *const inputs[] = {video("GRAY8", 64, 16), video("RGB", 50, 9),
                                  video("BGRx", 64, 16), video("BGRx", 512, 256)};
    g_autoptr(Rig) rig = rig_stitch("add(50)", inputs[0], NULL);
    gst_bus_set_sync_handler(rig->bus, forbid_complaints, NULL, NULL);
    Meddler meddlers[] = {{rig->element, change_chain, 700},
                          {rig->element, change_chain, 3100},
                          {rig->element, inspect, 900},
                          {rig->harness, flush, 2000}};
    g_autoptr(GstEvent) reconfigure = gst_event_new_reconfigure();
    GstHarnessThread *asker =
        gst_harness_stress_push_upstream_event_start_full(rig->harness, reconfigure, 2000);
    start_meddlers(meddlers, G_N_ELEMENTS(meddlers));

    for (int frame = 0; frame < scaled(200);) {
        const GstFlowReturn flow = push_with_caps(rig, inputs[frame / 3 % 4], frame % 50);
        g_assert_cmpuint(gst_harness_buffers_in_queue(rig->harness), ==, flow == GST_FLOW_OK);
        if (flow == GST_FLOW_FLUSHING)
            continue;
        g_assert_cmpint(flow, ==, GST_FLOW_OK);
        GstBuffer *buffer = gst_harness_pull(rig->harness);
        g_assert_cmpuint(GST_BUFFER_PTS(buffer), ==, FRAME_TIME(rig->frames - 1));
        g_autoptr(Picture) picture = rig_unpack(rig, buffer);
        assert_one_chain(picture, frame++ % 50);
    }
    stop_meddlers(meddlers, G_N_ELEMENTS(meddlers));
    gst_harness_stress_thread_stop(asker);
}

typedef struct {
    GstClockTime due; /* the next frame's time, or none after a new segment */
    gint frames;
} Watch;

static GstPadProbeReturn watch_output(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Watch *watch = data;
    if (GST_IS_EVENT(info->data)) {
        if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEGMENT)
            watch->due = GST_CLOCK_TIME_NONE;
        return GST_PAD_PROBE_OK;
    }
    GstBuffer *buffer = info->data;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    g_autoptr(GstSample) sample = gst_sample_new(buffer, caps, NULL, NULL);
    g_autoptr(Picture) picture = sample_unpack(sample);
    assert_one_chain(picture, 7);
    if (GST_CLOCK_TIME_IS_VALID(watch->due))
        g_assert_cmpint(ABS(GST_CLOCK_DIFF(watch->due, GST_BUFFER_PTS(buffer))), <, GST_MSECOND);
    watch->due = GST_BUFFER_PTS(buffer) + GST_BUFFER_DURATION(buffer);
    g_atomic_int_inc(&watch->frames);
    return GST_PAD_PROBE_OK;
}

static void change_combining_chain(gpointer element, guint round)
{
    const char *const chains[] = {"expr(v+in1)", "param(b=100),expr(in1+b-100+v)", "add(3)"};
    g_object_set(element, "kernels", chains[round % G_N_ELEMENTS(chains)], NULL);
}

/* A capsfilter that is changed races with its source, so a chain changes the format instead. */
static void flip_caps(gpointer element, guint round)
{
    const char *const chains[] = {"", "channels(g)", "expr(200,on=a)"};
    g_object_set(element, "kernels", chains[round % 3], NULL);
}

static void request_pad(gpointer combine, G_GNUC_UNUSED guint round)
{
    g_autoptr(GstPad) pad = gst_element_request_pad_simple(combine, "sink_%u");
    gst_element_release_request_pad(combine, pad);
}

/* One thread does both, since GStreamer's own sources cannot seek while they stop. */
static void seek_or_change_state(gpointer pipeline, guint round)
{
    const GstState states[] = {GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_NULL};
    if (round % 2 == 0)
        gst_element_set_state(pipeline, states[round / 2 % 3]);
    else
        mixer_seek(pipeline, round % 7 * GST_SECOND);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, 60 * GST_SECOND), ==,
                    GST_STATE_CHANGE_SUCCESS);
}

static void test_pipeline(void)
{
    Watch watch = {GST_CLOCK_TIME_NONE};
    g_autoptr(Pipeline) pipeline =
        pipeline_new("jitcvcombine name=c kernels=add(in1) ! jitcvstitch name=s kernels=add(50) ! "
                     "fakesink name=out "
                     "videotestsrc ! %s ! jitcvclamp min=4 max=4 ! jitcvstitch name=f0 ! c.sink_0 "
                     "videotestsrc ! %s ! jitcvclamp min=3 max=3 ! jitcvstitch name=f1 ! c.sink_1",
                     video("RGB", 64, 16), video("RGB", 64, 16));
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline), forbid_complaints, NULL, NULL);
    gst_pad_add_probe(pipeline_child(pipeline, "out")->sinkpads->data,
                      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_output, &watch, NULL);
    GstElement *combine = pipeline_child(pipeline, "c");
    Meddler meddlers[] = {{pipeline_child(pipeline, "s"), change_chain, 13000},
                          {pipeline_child(pipeline, "s"), inspect, 17000},
                          {combine, change_combining_chain, 19000},
                          {combine, inspect, 23000},
                          {combine, request_pad, 3000},
                          {pipeline_child(pipeline, "f0"), flip_caps, 29000},
                          {pipeline_child(pipeline, "f1"), flip_caps, 31000}};
    start_meddlers(meddlers, G_N_ELEMENTS(meddlers));
    for (int round = 0; round < scaled(12); round++) {
        seek_or_change_state(pipeline, round);
        const gint goal = g_atomic_int_get(&watch.frames) + 5;
        g_usleep(40 * G_TIME_SPAN_MILLISECOND);
        for (int waits = 0; g_atomic_int_get(&watch.frames) < goal; waits++) {
            if (waits == 60000)
                g_error("the pipeline hangs in round %d", round);
            g_usleep(1000);
        }
    }
    stop_meddlers(meddlers, G_N_ELEMENTS(meddlers));
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/stress/harness", test_harness);
    g_test_add_func("/stress/pipeline", test_pipeline);
    return run_tests();
}

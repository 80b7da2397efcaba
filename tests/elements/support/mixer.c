#include "mixer.h"

Pipeline *mixer_new(const char *properties, guint inputs, gboolean live)
{
    Pipeline *mixer = pipeline_new(
        "jitcvcombine name=combine %s ! appsink name=out sync=false async=false", properties);
    for (guint i = 0; i < inputs; i++)
        mixer_add_input(mixer, i, live);
    gst_element_set_state(mixer, GST_STATE_PLAYING);
    return mixer;
}

/* Each appsrc has the name of the pad that it feeds. */
static const char *input_name(guint index)
{
    g_autofree char *name = g_strdup_printf("sink_%u", index);
    return lasting(name);
}

void mixer_add_input(Pipeline *mixer, guint index, gboolean live)
{
    GstElement *source = gst_element_factory_make_full(
        "appsrc", "name", input_name(index), "format", GST_FORMAT_TIME, "is-live", live, NULL);
    gst_app_src_set_latency(GST_APP_SRC(source), 0, GST_CLOCK_TIME_NONE);
    gst_bin_add(GST_BIN(mixer), source);
    g_assert_true(
        gst_element_link_pads(source, NULL, pipeline_child(mixer, "combine"), input_name(index)));
    gst_element_sync_state_with_parent(source);
}

void mixer_remove_input(Pipeline *mixer, guint index)
{
    GstElement *source = GST_ELEMENT(mixer_input(mixer, index));
    g_autoptr(GstPad) pad = gst_pad_get_peer(source->srcpads->data);
    gst_element_release_request_pad(pipeline_child(mixer, "combine"), pad);
    gst_element_set_state(source, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(mixer), source);
}

GstAppSrc *mixer_input(Pipeline *mixer, guint index)
{
    return GST_APP_SRC(pipeline_child(mixer, input_name(index)));
}

void mixer_feed(Pipeline *mixer, guint index, const char *caps, GstBuffer *buffer,
                GstClockTime time)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GST_BUFFER_PTS(buffer) = time;
    gst_app_src_set_caps(mixer_input(mixer, index), parsed);
    g_assert_cmpint(gst_app_src_push_buffer(mixer_input(mixer, index), buffer), ==, GST_FLOW_OK);
}

void mixer_feed_gray(Pipeline *mixer, guint index, int value, GstClockTime time)
{
    mixer_feed(mixer, index, MIXER_GRAY, flat_buffer(MIXER_GRAY, PIXEL(value)), time);
}

void mixer_end(Pipeline *mixer, guint index)
{
    g_assert_cmpint(gst_app_src_end_of_stream(mixer_input(mixer, index)), ==, GST_FLOW_OK);
}

void mixer_expect(Pipeline *mixer, int value, GstClockTime time)
{
    g_autoptr(GstSample) sample = pipeline_pull(mixer, "out");
    g_autoptr(Picture) picture = sample_unpack(sample);
    g_assert_cmpuint(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), ==, time);
    assert_flat(picture, PIXEL(value, value, value), 0);
}

void mixer_expect_end(Pipeline *mixer)
{
    g_assert_null(pipeline_pull(mixer, "out"));
}

void mixer_seek(Pipeline *mixer, GstClockTime time)
{
    g_assert_true(gst_element_seek_simple(mixer, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
}

/* Whole pipelines with stock elements: negotiation, the real clip, seeks and live sources. */
#include "support/rig.h"

#include <gst/base/gstbasetransform.h>

#define HEADLINE "jitcvstitch name=stitch kernels=\"scale(2),clamp(0,255)\""
#define CLIP "filesrc location=\"%s\" ! decodebin"

static GstCaps *caps_on(Pipeline *pipeline, const char *name)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(pipeline_child(pipeline, "stitch"), name);
    return gst_pad_get_current_caps(pad);
}

static void test_prefers_8_bits(void)
{
    const char *const tails[] = {"fakesink", "videoconvert ! fakesink", "queue ! fakesink",
                                 "videoconvert ! video/x-raw,format=I420_10LE ! fakesink"};
    for (guint i = 0; i < G_N_ELEMENTS(tails); i++) {
        g_autoptr(Pipeline) pipeline =
            pipeline_new("videotestsrc num-buffers=1 ! " HEADLINE " ! %s", tails[i]);
        pipeline_run(pipeline);
        g_autoptr(GstCaps) caps = caps_on(pipeline, "sink");
        GstVideoInfo info;
        g_assert_true(gst_video_info_from_caps(&info, caps));
        g_assert_cmpuint(info.finfo->depth[0], ==, 8);
    }
}

static void test_wishes_reach_upstream(void)
{
    g_autoptr(Pipeline) pipeline = pipeline_new(
        "videotestsrc pattern=red ! jitcvstitch name=stitch kernels=invert ! %s ! appsink name=out",
        video("BGRx", 50, 30));
    g_autoptr(Picture) picture = pull_picture(pipeline, "out");
    assert_flat(picture, PIXEL(0, 255, 255), 0);
    g_autoptr(GstCaps) input = caps_on(pipeline, "sink");
    g_autoptr(GstCaps) output = caps_on(pipeline, "src");
    g_assert_true(gst_caps_is_equal(input, output));
}

static void test_leaves_videoconvert_idle(void)
{
    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc pattern=red ! %s ! jitcvstitch name=stitch kernels=invert ! "
                     "videoconvert name=convert ! video/x-raw,format=BGRx ! appsink name=out",
                     video("NV12", 64, 48));
    g_autoptr(Picture) picture = pull_picture(pipeline, "out");
    assert_flat(picture, PIXEL(0, 255, 255), 2);
    g_assert_true(
        gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(pipeline_child(pipeline, "convert"))));
}

static void test_real_clip(void)
{
    g_autoptr(Pipeline) plain = pipeline_new(
        CLIP " ! video/x-raw ! appsink name=out max-buffers=1 sync=false", g_getenv("JITCV_CLIP"));
    g_autoptr(Pipeline) doubled =
        pipeline_new(CLIP " ! " HEADLINE
                          " ! video/x-raw,format=BGRx ! appsink name=out max-buffers=1 sync=false",
                     g_getenv("JITCV_CLIP"));
    for (guint frame = 0; frame < 3; frame++) {
        g_autoptr(Picture) expected = pull_picture(plain, "out");
        g_autoptr(Picture) output = pull_picture(doubled, "out");
        for (int i = 0; i < expected->width * expected->height; i++)
            expected->pixels[i] =
                picture_rgb_at(expected, i % expected->width, i / expected->width);
        picture_apply(expected, 3, 2, 0);
        assert_alike(output, expected, 2);
    }
}

/* The decoder's own buffers, which it may still need as references, must come to no harm. */
static void test_real_clip_to_its_end(void)
{
    g_autoptr(Pipeline) plain = pipeline_new(
        CLIP " ! video/x-raw ! appsink name=out max-buffers=1 sync=false", g_getenv("JITCV_CLIP"));
    g_autoptr(Pipeline) changed =
        pipeline_new(CLIP " ! jitcvstitch name=stitch kernels=\"yuv,add(9)\" ! "
                          "appsink name=out max-buffers=1 sync=false",
                     g_getenv("JITCV_CLIP"));
    guint frames = 0;
    for (GstSample *next = NULL; (next = pipeline_pull(plain, "out")) != NULL; frames++) {
        g_autoptr(GstSample) before = next;
        if (frames % 60 != 11) {
            g_autoptr(GstSample) after = pipeline_pull(changed, "out");
            g_assert_cmpuint(GST_BUFFER_PTS(gst_sample_get_buffer(after)), ==,
                             GST_BUFFER_PTS(gst_sample_get_buffer(before)));
            continue;
        }
        g_autoptr(Picture) output = pull_picture(changed, "out");
        g_autoptr(Picture) expected = picture_unpack(&output->info, gst_sample_get_buffer(before));
        picture_apply(expected, 1, 1, 9);
        assert_alike(output, expected, 0);
    }
    g_assert_null(pipeline_pull(changed, "out"));
    g_assert_cmpuint(frames, >, 200);
    g_assert_cmpuint(element_stat(pipeline_child(changed, "stitch"), "frames"), ==, frames);
}

static void test_seek_forgets(void)
{
    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc ! %s ! jitcvstitch kernels=\"expr(30*t),expr(v - prev + n)\" ! "
                     "appsink name=out max-buffers=1 sync=false",
                     video("GRAY8", 16, 4));
    for (guint round = 0; round < 2; round++) {
        for (int frame = 0; frame < 3; frame++) {
            g_autoptr(Picture) picture = pull_picture(pipeline, "out");
            assert_flat(picture, PIXEL(frame > 0 ? frame + 1 : 0), 0);
        }
        g_assert_true(gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                              4 * GST_SECOND));
    }
}

static void test_live_start_drops_nothing(void)
{
    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc is-live=true ! %s ! jitcvstitch "
                     "kernels=\"gaussian(7),gamma(2.2),expr(n+v*x/1000)\" ! appsink name=out",
                     video("RGB", 64, 48));
    for (int frame = 0; frame < 6; frame++) {
        g_autoptr(GstSample) sample = pipeline_pull(pipeline, "out");
        guint8 corner = 0;
        gst_buffer_extract(gst_sample_get_buffer(sample), 0, &corner, 1);
        g_assert_cmpint(corner, ==, frame);
        g_assert_cmpuint(GST_BUFFER_OFFSET(gst_sample_get_buffer(sample)), ==, frame);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/pipelines/prefers-8-bits", test_prefers_8_bits);
    g_test_add_func("/pipelines/wishes-reach-upstream", test_wishes_reach_upstream);
    g_test_add_func("/pipelines/leaves-videoconvert-idle", test_leaves_videoconvert_idle);
    g_test_add_func("/pipelines/real-clip", test_real_clip);
    g_test_add_func("/pipelines/real-clip-to-its-end", test_real_clip_to_its_end);
    g_test_add_func("/pipelines/seek-forgets", test_seek_forgets);
    g_test_add_func("/pipelines/live-start-drops-nothing", test_live_start_drops_nothing);
    return run_tests();
}

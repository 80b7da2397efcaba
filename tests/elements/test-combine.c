/* jitcvcombine: which frames meet, and inputs of different kinds. */
#include "support/mixer.h"

#include <glib/gstdio.h>
#include <math.h>

#define SUM "kernels=add(in1)"
#define MS GST_MSECOND

static void test_nearest_frames_pair(void)
{
    const GstClockTime times[] = {0, 33333333, 66666667, 100000000, 133333333};
    /* A container that counts milliseconds, and whose fourth frame is missing. */
    const GstClockTime rounded[] = {0, 33 * MS, 67 * MS, 140 * MS};
    const int partners[] = {1, 2, 3, 3, 4};
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    for (guint i = 0; i < G_N_ELEMENTS(times); i++)
        mixer_feed_gray(mixer, 0, 10 * (int)i, times[i]);
    for (guint i = 0; i < G_N_ELEMENTS(rounded); i++)
        mixer_feed_gray(mixer, 1, (int)i + 1, rounded[i]);
    mixer_end(mixer, 0);
    mixer_end(mixer, 1);
    for (guint i = 0; i < G_N_ELEMENTS(times); i++)
        mixer_expect(mixer, 10 * (int)i + partners[i], times[i]);
    mixer_expect_end(mixer);
}

static void test_faster_and_longer_input(void)
{
    g_autoptr(Pipeline) pipeline =
        pipeline_new("jitcvcombine name=c kernels=expr(in1) ! appsink name=out sync=false "
                     "videotestsrc num-buffers=5 ! %s ! c.sink_0 "
                     "videotestsrc ! video/x-raw,format=GRAY8,width=20,height=3,framerate=90/1 ! "
                     "jitcvstitch kernels=expr(n) ! c.sink_1",
                     MIXER_GRAY);
    for (int frame = 0; frame < 5; frame++)
        mixer_expect(pipeline, 3 * frame, FRAME_TIME(frame));
    mixer_expect_end(pipeline);
}

static void test_png_serves_a_video(gconstpointer decoder)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_autoptr(Pipeline) writer =
        pipeline_new("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xFF070707 ! "
                     "%s ! pngenc ! filesink location=\"%s\"",
                     video("RGB", 20, 3), path);
    pipeline_run(writer);

    g_autoptr(Pipeline) pipeline = pipeline_new(
        "jitcvcombine name=c kernels=expr(in1+n) ! appsink name=out sync=false max-buffers=1 "
        "videotestsrc ! %s ! c.sink_0 filesrc location=\"%s\" ! %s ! c.sink_1",
        video("RGB", 20, 3), path, (const char *)decoder);
    for (int frame = 0; frame < 5; frame++)
        mixer_expect(pipeline, 7 + frame, FRAME_TIME(frame));
    mixer_seek(pipeline, 10 * GST_SECOND);
    mixer_expect(pipeline, 7, FRAME_TIME(300));
    mixer_expect(pipeline, 8, FRAME_TIME(301));
    g_assert_true(gst_element_seek(pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, FRAME_TIME(20) - 1));
    for (int frame = 0; frame < 20; frame++)
        mixer_expect(pipeline, 7 + frame, FRAME_TIME(frame));
    mixer_expect_end(pipeline);
    g_assert_cmpint(g_remove(path), ==, 0);
}

static void test_pads_that_come_late(void)
{
    for (guint early = 0; early < 2; early++) {
        g_autoptr(Pipeline) mixer = mixer_new(SUM, 0, FALSE);
        mixer_add_input(mixer, early, FALSE);
        mixer_feed_gray(mixer, early, 1, 0);
        mixer_end(mixer, early);
        g_usleep(50 * G_TIME_SPAN_MILLISECOND);
        mixer_add_input(mixer, 1 - early, FALSE);
        mixer_feed_gray(mixer, 1 - early, 20, 0);
        mixer_end(mixer, 1 - early);
        mixer_expect(mixer, 21, 0);
        mixer_expect_end(mixer);
    }
}

static void test_eight_kinds_of_input(void)
{
    const char *const formats[] = {"RGB", "xBGR", "GRAY8", "GBR", "BGRA", "NV12"};
    g_autoptr(Pipeline) mixer =
        mixer_new("kernels=\"expr(v+in1+in2+in3+in4+in5+in6+in7)\"", 8, FALSE);
    const Pixel pixels[] = {{{1, 2, 3}}, {{2, 4, 6}},    {{5}},
                            {{1, 0, 0}}, {{0, 1, 0, 9}}, {{59, 128, 128}}};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        mixer_feed(mixer, i, video(formats[i], 1, 1),
                   flat_buffer(video(formats[i], 1, 1), pixels[i]), 0);
    mixer_feed(mixer, 6, tensor("float32", "3"), BUFFER_OF(float, 0.25F, 10, 20), 0);
    mixer_feed(mixer, 7, tensor("int8", "1"), BUFFER_OF(gint8, -4), 0);
    g_autoptr(Picture) picture = pull_picture(mixer, "out");
    g_assert_cmpstr(picture_format(picture), ==, "RGB");
    assert_flat(picture, PIXEL(55, 68, 80), 0);
    g_assert_null(gst_element_request_pad_simple(pipeline_child(mixer, "combine"), "sink_%u"));
}

static void test_psnr(void)
{
    const char *caps = video("RGB", 61, 17);
    g_autoptr(Picture) first = picture_noise(caps, 1);
    g_autoptr(Picture) second = picture_noise(video("BGRx", 61, 17), 2);
    double squares = 0;
    for (int i = 0; i < 61 * 17; i++) {
        for (guint c = 0; c < 3; c++)
            squares += pow(first->pixels[i].c[c] - second->pixels[i].c[c], 2);
    }

    g_autoptr(Pipeline) mixer = mixer_new(
        "kernels=\"expr((v-in1)^2),measure(psnr=10*log10(peak^2/frame_mean(v)))\"", 2, FALSE);
    mixer_feed(mixer, 0, caps, picture_pack(first), 0);
    mixer_feed(mixer, 1, video("BGRx", 61, 17), picture_pack_padded(second, 12), 0);
    gst_sample_unref(pipeline_pull(mixer, "out"));
    const double psnr = pop_number(GST_ELEMENT_BUS(mixer), "psnr");
    g_assert_cmpfloat_with_epsilon(psnr, 10 * log10(255 * 255 / (squares / (61 * 17 * 3))), 1e-6);
}

static void test_different_sizes(void)
{
    const char *other = video("GRAY8", 16, 9);
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    mixer_feed_gray(mixer, 0, 0, 0);
    mixer_feed(mixer, 1, other, flat_buffer(other, PIXEL(0)), 0);
    pipeline_assert_fails(mixer, "sink_0 is 20x3", "sink_1 is 16x9", NULL);
}

static void test_missing_pad(void)
{
    g_autoptr(Pipeline) mixer = mixer_new("kernels=add(in2)", 2, FALSE);
    mixer_feed_gray(mixer, 0, 0, 0);
    mixer_feed_gray(mixer, 1, 0, 0);
    pipeline_assert_fails(mixer, "in2", "sink_2", "sink_1 is 20x3", NULL);
}

static void test_input_with_no_frame(void)
{
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    mixer_feed_gray(mixer, 0, 0, 0);
    mixer_end(mixer, 1);
    pipeline_assert_fails(mixer, "sink_1", NULL);
}

/* The frame that is held must be read by its own caps, not by those that wait behind it. */
static void test_caps_change_on_one_pad(void)
{
    const char *deep = video("GRAY16_BE", 20, 3);
    const char *colour = video("RGB", 20, 3);
    g_autoptr(Pipeline) mixer = mixer_new(SUM, 2, FALSE);
    mixer_feed_gray(mixer, 1, 1, 0);
    mixer_feed(mixer, 1, deep, flat_buffer(deep, PIXEL(2)), FRAME_TIME(3));
    mixer_end(mixer, 1);
    for (int frame = 0; frame < 4; frame++)
        mixer_feed_gray(mixer, 0, 10, FRAME_TIME(frame));
    mixer_feed(mixer, 0, colour, flat_buffer(colour, PIXEL(20, 20, 20)), FRAME_TIME(4));
    const int expected[] = {11, 11, 12, 12, 22};
    for (int frame = 0; frame < 5; frame++)
        mixer_expect(mixer, expected[frame], FRAME_TIME(frame));
}

static void test_batches(void)
{
    g_autoptr(Pipeline) mixer =
        mixer_new("kernels=\"add(in1),mean(over=frames)\" batch-size=2", 2, FALSE);
    mixer_feed_gray(mixer, 1, 1, 0);
    mixer_end(mixer, 1);
    for (int frame = 0; frame < 3; frame++)
        mixer_feed_gray(mixer, 0, 10 * frame, FRAME_TIME(frame));
    mixer_end(mixer, 0);
    mixer_expect(mixer, 6, 0);
    mixer_expect(mixer, 21, FRAME_TIME(2));
    mixer_expect_end(mixer);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/combine/nearest-frames-pair", test_nearest_frames_pair);
    g_test_add_func("/combine/faster-and-longer-input", test_faster_and_longer_input);
    /* decodebin links late and can seek. pngdec alone does neither. */
    g_test_add_data_func("/combine/png/decodebin", "decodebin", test_png_serves_a_video);
    g_test_add_data_func("/combine/png/pngdec", "pngdec", test_png_serves_a_video);
    g_test_add_func("/combine/pads-that-come-late", test_pads_that_come_late);
    g_test_add_func("/combine/eight-kinds-of-input", test_eight_kinds_of_input);
    g_test_add_func("/combine/psnr", test_psnr);
    g_test_add_func("/combine/different-sizes", test_different_sizes);
    g_test_add_func("/combine/missing-pad", test_missing_pad);
    g_test_add_func("/combine/input-with-no-frame", test_input_with_no_frame);
    g_test_add_func("/combine/caps-change-on-one-pad", test_caps_change_on_one_pad);
    g_test_add_func("/combine/batches", test_batches);
    return run_tests();
}

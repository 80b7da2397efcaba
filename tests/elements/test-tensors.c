/* Tensors in and out, and batches. */
#include "support/rig.h"

#define PAIR video("RGB", 2, 1)

/* Two pixels, and the padding of their row. */
static GstBuffer *pair(guint8 first)
{
    return BUFFER_OF(guint8, first, 2, 3, 4, 5, 6, 0, 0);
}

static void test_imagenet_white(void)
{
    const char *const formats[] = {"RGB", "BGR", "NV12"};
    const float expected[] = {2.249F, 2.249F, 2.429F, 2.429F, 2.640F, 2.640F};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *caps = video(formats[i], 32, 16);
        g_autoptr(Rig) rig = rig_stitch("rgb,resize(2,1),scale(1/255),"
                                        "normalize([.485,.456,.406],[.229,.224,.225]),tensor(nchw)",
                                        caps, NULL);
        const Pixel white = i < 2 ? PIXEL(255, 255, 255) : PIXEL(235, 128, 128);
        assert_floats(rig_process(rig, flat_buffer(caps, white)), expected, 6, 1e-3);
        rig_assert_caps(rig, tensor("float32", "2:1:3:1"));
    }
}

static GstBuffer *export_pair(const char *chain, const char *type, const char *dimensions)
{
    g_autoptr(Rig) rig = rig_stitch(chain, PAIR, NULL);
    GstBuffer *buffer = rig_process(rig, pair(1));
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    g_autoptr(GstCaps) expected = gst_caps_from_string(tensor(type, dimensions));
    g_assert_true(gst_caps_is_equal(caps, expected));
    g_assert_null(gst_buffer_get_video_meta(buffer));
    return buffer;
}

static void test_output_types(void)
{
    ASSERT_VALUES(export_pair("tensor", "uint8", "3:2:1:1"), guint8, 1, 2, 3, 4, 5, 6);
    ASSERT_VALUES(export_pair("channels(bgr),tensor(nchw)", "uint8", "2:1:3:1"), guint8, 3, 6, 2, 5,
                  1, 4);
    ASSERT_VALUES(export_pair("add(-3),cast(s8),tensor(nchw)", "int8", "2:1:3:1"), gint8, -2, 1, -1,
                  2, 0, 3);
    ASSERT_VALUES(export_pair("cast(f32)", "float32", "3:2:1:1"), float, 1, 2, 3, 4, 5, 6);
    ASSERT_VALUES(export_pair("cast(f16),tensor(nchw)", "float16", "2:1:3:1"), guint16, 0x3C00,
                  0x4400, 0x4000, 0x4500, 0x4200, 0x4600);
    ASSERT_VALUES(export_pair("expr(v>3),cast(u1)", "uint8", "3:2:1:1"), guint8, 0, 0, 0, 1, 1, 1);
}

static void test_spellings(void)
{
    const char *const spellings[] = {"1", "(string)1", "(string)1:1:1:1",
                                     "(string)1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1"};
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *wanted = g_strconcat("other/tensors,dimensions=", spellings[i], NULL);
        g_autofree char *description =
            g_strdup_printf("jitcvsum ! %s ! jitcvstitch kernels=\"add(1)\"", wanted);
        g_autoptr(Rig) rig = rig_new(description, PAIR, wanted);
        ASSERT_VALUES(rig_process(rig, pair(1)), guint64, 22);
        rig_assert_caps(rig, wanted);
    }
}

static void test_back_to_video(void)
{
    g_autoptr(Rig) nhwc = rig_stitch("cast(u8)", tensor("float32", "3:2"), "video/x-raw");
    g_autoptr(Rig) nchw = rig_new("jitcvstitch kernels=\"cast(u8)\" tensor-layout=nchw",
                                  tensor("float32", "2:1:3"), "video/x-raw,format=xBGR");
    g_autoptr(Picture) first =
        rig_unpack(nhwc, rig_process(nhwc, BUFFER_OF(float, 1, 2, 3, 4, -5, 600)));
    g_autoptr(Picture) second =
        rig_unpack(nchw, rig_process(nchw, BUFFER_OF(float, 1, 4, 2, -5, 3, 600)));
    rig_assert_caps(nhwc, PAIR);
    assert_pixel(first, 0, 0, PIXEL(1, 2, 3), 0);
    assert_pixel(first, 1, 0, PIXEL(4, 0, 255), 0);
    assert_alike(second, first, 0);

    g_autoptr(Rig) gray = rig_stitch("", tensor("uint16", "1:1:2"), "video/x-raw");
    rig_assert_flat(gray, rig_process(gray, BUFFER_OF(guint16, 777, 777)), PIXEL(777), 0);
    rig_assert_caps(gray, video("GRAY16_LE", 1, 2));
    g_autoptr(Rig) rgba = rig_stitch("", tensor("uint8", "4"), "video/x-raw");
    rig_assert_flat(rgba, rig_process(rgba, BUFFER_OF(guint8, 1, 2, 3, 4)), PIXEL(1, 2, 3, 4), 0);
    rig_assert_caps(rgba, video("RGBA", 1, 1));
}

static void test_bad_input(void)
{
    const char *const cases[][3] = {{"float32", "3:0", "positive"},
                                    {"float32", "3:2:1:1:2", "fourth"},
                                    {"float32", "3:x", "dimensions"},
                                    {"complex", "3", "type"},
                                    {"float64", "4:4000000000:4000000000", "too large"},
                                    {"float32", "3:2", "too short"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_stitch("add(1)", tensor(cases[i][0], cases[i][1]), NULL);
        g_assert_cmpint(rig_push(rig, BUFFER_OF(float, 1, 2, 3, 4, 5)), <, GST_FLOW_EOS);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, cases[i][2], NULL);
        g_assert_cmpuint(gst_harness_buffers_received(rig->harness), ==, 0);
    }
}

static void test_batched_input(void)
{
    const char *caps = tensor("int16", "1:2:1:3");
    g_autoptr(Rig) each = rig_stitch("add(10*n)", caps, NULL);
    ASSERT_VALUES(rig_process(each, BUFFER_OF(gint16, 1, 2, 3, 4, 5, 6)), gint16, 1, 2, 13, 14, 25,
                  26);
    g_autoptr(Rig) reduced = rig_stitch("max(over=frames)", caps, NULL);
    ASSERT_VALUES(rig_process(reduced, BUFFER_OF(gint16, 1, 9, 7, 4, 5, 6)), gint16, 7, 9);
    rig_assert_caps(reduced, tensor("int16", "1:2:1:1"));
}

static void push_pairs(Rig *rig, guint count)
{
    for (guint i = 0; i < count; i++)
        g_assert_cmpint(rig_push(rig, pair(10 * (rig->frames + 1))), ==, GST_FLOW_OK);
}

static GstBuffer *pull_batch(Rig *rig, guint first, guint count)
{
    GstBuffer *buffer = gst_harness_try_pull(rig->harness);
    g_assert_nonnull(buffer);
    g_assert_cmpuint(GST_BUFFER_PTS(buffer), ==, FRAME_TIME(first));
    g_assert_cmpuint(GST_BUFFER_DURATION(buffer), ==,
                     FRAME_TIME(first + count) - FRAME_TIME(first));
    return buffer;
}

#define RED_BATCHES "jitcvstitch kernels=\"channels(r),tensor\" batch-size=3"

static void test_batches(void)
{
    g_autoptr(Rig) rig = rig_new(RED_BATCHES, PAIR, NULL);
    push_pairs(rig, 5);
    ASSERT_VALUES(pull_batch(rig, 0, 3), guint8, 10, 4, 20, 4, 30, 4);
    rig_assert_caps(rig, "other/tensors,dimensions=(string)1:2:1:3,framerate=10/1");
    g_assert_cmpuint(gst_harness_query_latency(rig->harness), ==, FRAME_TIME(2) + 1);
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_eos()));
    ASSERT_VALUES(pull_batch(rig, 3, 2), guint8, 40, 4, 50, 4);
    rig_assert_caps(rig, "other/tensors,dimensions=(string)1:2:1:2");

    /* After a seek, batches are whole again, and a flush drops a part of one. */
    rig_flush(rig);
    push_pairs(rig, 1);
    rig_flush(rig);
    push_pairs(rig, 3);
    ASSERT_VALUES(pull_batch(rig, 6, 3), guint8, 70, 4, 80, 4, 90, 4);
    rig_assert_caps(rig, "other/tensors,dimensions=(string)1:2:1:3");
}

static void test_short_batch_refused(void)
{
    g_autoptr(Rig) rig = rig_new(RED_BATCHES, PAIR, "other/tensors,dimensions=(string)1:2:1:3");
    push_pairs(rig, 5);
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_eos()));
    g_assert_cmpuint(gst_harness_buffers_received(rig->harness), ==, 1);
    assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, "2 frames", NULL);
}

static void test_changes_end_a_batch(void)
{
    g_autoptr(Rig) rig = rig_new(RED_BATCHES, PAIR, NULL);
    push_pairs(rig, 2);
    g_object_set(rig->element, "kernels", "channels(g),tensor", NULL);
    push_pairs(rig, 4);
    ASSERT_VALUES(pull_batch(rig, 0, 2), guint8, 10, 4, 20, 4);
    ASSERT_VALUES(pull_batch(rig, 2, 3), guint8, 2, 5, 2, 5, 2, 5);
    rig_assert_caps(rig, "other/tensors,dimensions=(string)1:2:1:3");

    gst_harness_set_src_caps_str(rig->harness, video("RGB", 1, 1));
    push_pairs(rig, 3);
    ASSERT_VALUES(pull_batch(rig, 5, 1), guint8, 2, 5);
    ASSERT_VALUES(pull_batch(rig, 6, 3), guint8, 2, 2, 2);
    rig_assert_caps(rig, "other/tensors,dimensions=(string)1:1:1:3");
}

static void test_long_exposure(void)
{
    g_autoptr(Rig) rig =
        rig_new("jitcvstitch kernels=\"mean(over=frames)\" batch-size=3", PAIR, NULL);
    push_pairs(rig, 2);
    /* A sink that asks again must not cut the batch short. */
    gst_harness_push_upstream_event(rig->harness, gst_event_new_reconfigure());
    push_pairs(rig, 3);
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_eos()));
    rig_assert_caps(rig, "video/x-raw,format=RGB,framerate=10/1");
    g_autoptr(Picture) whole = rig_unpack(rig, pull_batch(rig, 0, 3));
    g_autoptr(Picture) rest = rig_unpack(rig, pull_batch(rig, 3, 2));
    assert_pixel(whole, 0, 0, PIXEL(20, 2, 3), 0);
    assert_pixel(rest, 0, 0, PIXEL(45, 2, 3), 0);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/tensors/imagenet-white", test_imagenet_white);
    g_test_add_func("/tensors/output-types", test_output_types);
    g_test_add_func("/tensors/spellings", test_spellings);
    g_test_add_func("/tensors/back-to-video", test_back_to_video);
    g_test_add_func("/tensors/bad-input", test_bad_input);
    g_test_add_func("/tensors/batched-input", test_batched_input);
    g_test_add_func("/tensors/batches", test_batches);
    g_test_add_func("/tensors/short-batch-refused", test_short_batch_refused);
    g_test_add_func("/tensors/changes-end-a-batch", test_changes_end_a_batch);
    g_test_add_func("/tensors/long-exposure", test_long_exposure);
    return run_tests();
}

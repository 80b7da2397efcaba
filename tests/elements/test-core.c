/* The core kernels through jitcvstitch: values, compiling, buffer modes and errors. */
#include "support/rig.h"

#define HEADLINE "scale(2),clamp(0,255)"

static GstBuffer *run_once(const char *chain, const char *caps, GstBuffer *input)
{
    g_autoptr(Rig) rig = rig_stitch(chain, caps, NULL);
    return rig_process(rig, input);
}

static void test_u8_values(void)
{
    const char *gray = video("GRAY8", 4, 1);
    ASSERT_VALUES(run_once(HEADLINE, gray, BUFFER_OF(guint8, 200, 0, 127, 128)), guint8, 255, 0,
                  254, 255);
    ASSERT_VALUES(run_once("scale(0.5)", gray, BUFFER_OF(guint8, 1, 3, 5, 255)), guint8, 0, 2, 2,
                  128);
    ASSERT_VALUES(run_once("add(-128),abs", gray, BUFFER_OF(guint8, 100, 0, 128, 255)), guint8, 28,
                  128, 0, 127);
    ASSERT_VALUES(run_once("add(-128),cast(s8)", gray, BUFFER_OF(guint8, 0, 128, 255, 1)), gint8,
                  -128, 0, 127, -127);
}

static void test_other_types(void)
{
    const guint64 big = G_GUINT64_CONSTANT(1) << 60;
    ASSERT_VALUES(run_once("add(1)", tensor("int8", "2"), BUFFER_OF(gint8, -5, 127)), gint8, -4,
                  127);
    ASSERT_VALUES(run_once("add(1)", tensor("int32", "2"), BUFFER_OF(gint32, -1, 16777216)), gint32,
                  0, 16777217);
    ASSERT_VALUES(run_once("add(1)", tensor("float32", "2"), BUFFER_OF(float, -0.5F, 2.25F)), float,
                  0.5F, 3.25F);
    ASSERT_VALUES(run_once("add(1)", tensor("float64", "1"), BUFFER_OF(double, 1e-12)), double,
                  1 + 1e-12);
    ASSERT_VALUES(run_once("abs", tensor("int8", "2"), BUFFER_OF(gint8, -128, -3)), gint8, 127, 3);
    ASSERT_VALUES(run_once("add(1)", tensor("uint64", "1"), BUFFER_OF(guint64, big)), guint64,
                  big + 1);
}

static void test_sum_of_4k(void)
{
    const gsize samples = (gsize)3840 * 2160;
    g_autoptr(Rig) rig = rig_stitch("sum", video("GRAY16_LE", 3840, 2160), NULL);
    GstBuffer *white = gst_buffer_new_allocate(NULL, 2 * samples, NULL);
    gst_buffer_memset(white, 0, 0xFF, 2 * samples);
    ASSERT_VALUES(rig_process(rig, white), guint64, samples * 65535);
    rig_assert_caps(rig, tensor("uint64", "1:1:1:1"));
}

static void test_sum_skips_padding(void)
{
    const char *caps = video("BGR", 7, 5);
    g_autoptr(Picture) picture = picture_flat(caps, PIXEL(1, 2, 3));
    g_autoptr(Rig) rig = rig_stitch("sum(channels=false)", caps, NULL);
    ASSERT_VALUES(rig_process(rig, picture_pack(picture)), guint64, 35, 70, 105);
    ASSERT_VALUES(rig_process(rig, picture_pack_padded(picture, 50)), guint64, 35, 70, 105);

    g_autoptr(GstStructure) report = pop_report(rig->bus);
    const GValue *result = gst_structure_get_value(report, "result");
    g_assert_cmpuint(gst_value_array_get_size(result), ==, 3);
    for (guint c = 0; c < 3; c++)
        g_assert_cmpfloat(g_value_get_double(gst_value_array_get_value(result, c)), ==,
                          35 * (c + 1));
}

static void count_call(guint *count)
{
    (*count)++;
}

static void test_caps_changes(void)
{
    const char *const sequence[] = {video("GRAY8", 33, 9), video("GRAY8", 130, 17),
                                    video("GRAY16_LE", 130, 17), video("RGB", 21, 4),
                                    video("GRAY8", 33, 9)};
    const guint64 matrix_hashes[] = {0x9008, 0x9008, 0x9010, 0x8008, 0x9008};
    /* No other test has this chain, since the cache belongs to the process. */
    g_autoptr(Rig) rig = rig_stitch("scale(3),add(-7)", NULL, NULL);
    guint notified = 0;
    g_signal_connect_swapped(rig->element, "notify::type-hash", G_CALLBACK(count_call), &notified);
    for (guint i = 0; i < G_N_ELEMENTS(sequence); i++) {
        gst_harness_set_src_caps_str(rig->harness, sequence[i]);
        g_autoptr(Picture) picture = picture_noise(sequence[i], i);
        g_autoptr(Picture) output = rig_convert(rig, picture);
        picture_apply(picture, 3, 3, -7);
        assert_alike(output, picture, 0);
        guint64 hash = 0;
        g_object_get(rig->element, "type-hash", &hash, NULL);
        g_assert_cmphex(hash & 0xFFFF, ==, matrix_hashes[i]);
    }
    g_assert_cmpuint(notified, ==, 4);
    g_assert_cmpuint(element_stat(rig->element, "compiles"), ==, 3);
    g_assert_cmpuint(element_stat(rig->element, "frames"), ==, 5);
    g_assert_cmpuint(element_stat(rig->element, "compile-time"), >, 0);

    g_autoptr(Rig) second = rig_stitch("scale(3),add(-7)", sequence[3], NULL);
    g_assert_cmpuint(element_stat(second->element, "compiles"), ==, 0);
    g_assert_cmpuint(element_stat(second->element, "cache-hits"), ==, 1);
}

static void test_buffer_modes(void)
{
    const char *caps = video("GRAY8", 4, 1);
    g_autoptr(Rig) rig = rig_stitch("add(1)", caps, NULL);
    GstBuffer *own = BUFFER_OF(guint8, 1, 2, 3, 4);
    const GstMemory *memory = gst_buffer_peek_memory(own, 0);
    GstBuffer *output = rig_process(rig, own);
    g_assert_true(gst_buffer_peek_memory(output, 0) == memory);
    g_assert_null(output->pool);
    ASSERT_VALUES(output, guint8, 2, 3, 4, 5);

    /* The copy is writable, but its memory is not. */
    GstBuffer *shared = BUFFER_OF(guint8, 1, 2, 3, 4);
    output = rig_process(rig, gst_buffer_copy(shared));
    g_assert_nonnull(output->pool);
    ASSERT_VALUES(output, guint8, 2, 3, 4, 5);

    g_object_set(rig->element, "kernels", "", NULL);
    output = rig_process(rig, gst_buffer_ref(shared));
    g_assert_true(output == shared);
    gst_buffer_unref(output);
    ASSERT_VALUES(shared, guint8, 1, 2, 3, 4);
}

static void test_threads_agree(void)
{
    const char *caps = video("I420", 1280, 720);
    g_autoptr(Picture) picture = picture_noise(caps, 1);
    g_autoptr(Rig) rig = rig_stitch("gaussian(5),gamma(1.8)", caps, NULL);
    g_object_set(rig->element, "n-threads", 1, NULL);
    g_autoptr(Picture) alone = rig_convert(rig, picture);
    g_object_set(rig->element, "n-threads", 5, NULL);
    g_autoptr(Picture) together = rig_convert(rig, picture);
    assert_alike(together, alone, 0);
}

static void assert_start_fails(const char *chain, const char *place, const char *cure)
{
    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc ! jitcvstitch kernels=\"%s\" ! fakesink", chain);
    g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_PLAYING), ==,
                    GST_STATE_CHANGE_FAILURE);
    assert_one_complaint(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR, chain, place, cure, NULL);
}

static void test_bad_chains(void)
{
    assert_start_fails("add(1),scael(2)", "column 8", "scale");
    assert_start_fails("scale(2", "column", ")");
    assert_start_fails("scale(0,5)", "column", "0.5");
    assert_start_fails("add(%s%n)", "column 5", "%");
}

static void test_short_buffers(void)
{
    const char *const chains[] = {HEADLINE, "cast(f32)", "resize(8,8)", "sum"};
    const gsize sizes[] = {0, 1, 16 * 16 * 3 / 2 - 1};
    for (guint i = 0; i < G_N_ELEMENTS(chains) * G_N_ELEMENTS(sizes); i++) {
        g_autoptr(Rig) rig =
            rig_stitch(chains[i / G_N_ELEMENTS(sizes)], video("I420", 16, 16), NULL);
        GstBuffer *buffer = gst_buffer_new_allocate(NULL, sizes[i % G_N_ELEMENTS(sizes)], NULL);
        g_assert_cmpint(rig_push(rig, buffer), ==, GST_FLOW_ERROR);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "too short", "16x16 I420", NULL);
        g_assert_cmpuint(gst_harness_buffers_received(rig->harness), ==, 0);
    }
}

static void test_meta_past_the_end(void)
{
    const char *caps = video("NV12", 16, 16);
    g_autoptr(Picture) picture = picture_noise(caps, 1);
    g_autoptr(Rig) rig = rig_stitch(HEADLINE, caps, NULL);
    GstBuffer *buffer = picture_pack_padded(picture, 0);
    gst_buffer_get_video_meta(buffer)->stride[1]++;
    g_assert_cmpint(rig_push(rig, buffer), ==, GST_FLOW_ERROR);
    assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "too short", "GstVideoMeta", NULL);
    g_assert_cmpuint(gst_harness_buffers_received(rig->harness), ==, 0);
}

static void test_refused_caps(void)
{
    const char *caps = video("RGB", 8, 8);
    g_autoptr(Rig) rig = rig_stitch("cast(f32)", caps, "video/x-raw");
    for (guint i = 0; i < 3; i++)
        g_assert_cmpint(rig_push(rig, flat_buffer(caps, PIXEL(0))), ==, GST_FLOW_NOT_NEGOTIATED);
    assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "float32", "cast(u8)", NULL);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/core/u8-values", test_u8_values);
    g_test_add_func("/core/other-types", test_other_types);
    g_test_add_func("/core/sum-of-4k", test_sum_of_4k);
    g_test_add_func("/core/sum-skips-padding", test_sum_skips_padding);
    g_test_add_func("/core/caps-changes", test_caps_changes);
    g_test_add_func("/core/buffer-modes", test_buffer_modes);
    g_test_add_func("/core/threads-agree", test_threads_agree);
    g_test_add_func("/core/bad-chains", test_bad_chains);
    g_test_add_func("/core/short-buffers", test_short_buffers);
    g_test_add_func("/core/meta-past-the-end", test_meta_past_the_end);
    g_test_add_func("/core/refused-caps", test_refused_caps);
    return run_tests();
}

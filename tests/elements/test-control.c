/* Steering a chain: parameters, replacement, files and the one-kernel elements. */
#include "support/rig.h"

#include <glib/gstdio.h>
#include <gst/controller/controller.h>
#include <math.h>

#define GRAY video("GRAY8", 20, 3)

static void assert_next(Rig *rig, int input, int expected)
{
    rig_assert_flat(rig, rig_process(rig, flat_buffer(GRAY, PIXEL(input))), PIXEL(expected), 0);
}

/* Takes a property from 0 to `top` in ten seconds. */
static void bind_ramp(gpointer object, const char *property, double top)
{
    g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
    g_object_set(source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, 0);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 10 * GST_SECOND,
                                       top);
    g_assert_true(gst_object_add_control_binding(
        object, gst_direct_control_binding_new_absolute(object, property, source)));
}

static GObject *parameter(Rig *rig, const char *name)
{
    return gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(rig->element), name);
}

static void assert_fades(Rig *rig)
{
    for (int frame = 0; frame < 300; frame++)
        assert_next(rig, 200, (int)lrint(200 * frame / 300.0));
    g_assert_cmpuint(
        element_stat(rig->element, "compiles") + element_stat(rig->element, "cache-hits"), ==, 1);
}

static void test_fade(void)
{
    g_autoptr(Rig) rig = rig_stitch("param(fade=1),scale(fade)", GRAY, NULL);
    g_autoptr(GObject) fade = parameter(rig, "fade");
    bind_ramp(fade, "value", 1);
    assert_fades(rig);
    g_assert_cmpuint(element_stat(rig->element, "compiles"), ==, 1);
}

static void test_children(void)
{
    g_autoptr(Rig) rig = rig_stitch("param(gain=1,bias=5),scale(gain),add(bias)", GRAY, NULL);
    GstChildProxy *proxy = GST_CHILD_PROXY(rig->element);
    /* Not by gst_parse_launch(), which in 1.22.0 leaks each child that it sets. */
    gst_child_proxy_set(proxy, "gain::value", 2.0, NULL);
    g_assert_cmpuint(gst_child_proxy_get_children_count(proxy), ==, 2);
    assert_next(rig, 10, 25);
    gst_child_proxy_set(proxy, "bias::value", -3.0, NULL);
    assert_next(rig, 10, 17);

    g_autoptr(GObject) before = parameter(rig, "gain");
    bind_ramp(before, "value", 300);
    g_object_set(rig->element, "kernels", "param(gain=1),add(gain)", NULL);
    g_autoptr(GObject) after = parameter(rig, "gain");
    g_assert_true(before == after);
    g_assert_cmpuint(gst_child_proxy_get_children_count(proxy), ==, 1);
    assert_next(rig, 10, 12);
    assert_next(rig, 10, 13);
}

static void test_frame_number_and_time(void)
{
    g_autoptr(Rig) rig = rig_stitch("expr(100*n + 30*t)", GRAY, NULL);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.time = GST_SECOND;
    gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
    assert_next(rig, 0, 30);
    assert_next(rig, 0, 131);
    rig_flush(rig);
    assert_next(rig, 0, 2);
}

static void test_replacement(void)
{
    g_autoptr(Rig) rig = rig_stitch("add(1)", GRAY, NULL);
    assert_next(rig, 10, 11);
    g_object_set(rig->element, "kernels", "resize(8,2),add(2)", NULL);
    assert_next(rig, 10, 12);
    rig_assert_caps(rig, video("GRAY8", 8, 2));
    g_object_set(rig->element, "kernels", "sum", NULL);
    ASSERT_VALUES(rig_process(rig, flat_buffer(GRAY, PIXEL(10))), guint64, 600);
    rig_assert_caps(rig, tensor("uint64", "1:1:1:1"));
    g_object_set(rig->element, "kernels", "", NULL);
    assert_next(rig, 10, 10);
    rig_assert_caps(rig, GRAY);
}

static void test_bad_replacement(void)
{
    const char *const bad[][2] = {
        {"scael(2)", "scale"}, {"cast(f32)", "float32"}, {"crop(0,0,99,1)", "99"}};
    g_autoptr(Rig) rig = rig_stitch("param(b=1),add(b)", GRAY, "video/x-raw");
    assert_next(rig, 10, 11);
    gst_child_proxy_set(GST_CHILD_PROXY(rig->element), "b::value", 4.0, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_object_set(rig->element, "kernels", bad[i][0], NULL);
        assert_next(rig, 10, 14);
        assert_next(rig, 20, 24);
        assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, "old chain", bad[i][1], NULL);
        g_autofree char *kernels = NULL;
        g_object_get(rig->element, "kernels", &kernels, NULL);
        g_assert_cmpstr(kernels, ==, "param(b=1),add(b)");
    }
}

static void test_location(void)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_autoptr(Rig) rig = rig_stitch("", GRAY, NULL);
    g_assert_true(g_file_set_contents(
        path, "\xEF\xBB\xBF# \xC3\xA9t\xC3\xA9\r\nSCALE(\t2 ),\r\n\tAdd(B=3), # fin\r\n", -1,
        NULL));
    g_object_set(rig->element, "location", path, NULL);
    assert_next(rig, 10, 23);

    g_assert_true(g_file_set_contents(path, "scale(2),\nadd(\xE2\x88\x92 3)", -1, NULL));
    g_object_set(rig->element, "location", path, NULL);
    assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, "minus", "line 2", path, NULL);
    g_object_set(rig->element, "kernels", "colormap(\xE2\x80\x9Cjet\xE2\x80\x9D)", NULL);
    assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, "quot", NULL);

    g_assert_cmpint(g_remove(path), ==, 0);
    g_object_set(rig->element, "location", path, NULL);
    assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, path, NULL);
    assert_next(rig, 10, 23);

    g_autoptr(Pipeline) pipeline =
        pipeline_new("videotestsrc ! jitcvstitch location=\"%s\" ! fakesink", path);
    g_assert_cmpint(gst_element_set_state(pipeline, GST_STATE_PAUSED), ==,
                    GST_STATE_CHANGE_FAILURE);
    assert_one_complaint(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR, path, NULL);
}

static void test_chroma_key_adds_alpha(void)
{
    const char *caps = video("I420", 16, 4);
    g_autoptr(Rig) rig = rig_stitch("expr(v.g>1.3*max(v.r,v.b) ? 0 : 255, on=a)", caps, NULL);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(145, 54, 34))),
                    PIXEL(145, 54, 34, 0), 1);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(81, 90, 240))),
                    PIXEL(81, 90, 240, 255), 1);
    rig_assert_caps(rig, video("A420", 16, 4));
}

static void test_likely_mistakes(void)
{
    const char *const mistakes[][3] = {{"clamp(0,255)", "I420_10LE", "peak"},
                                       {"scale(1/255)", "RGB", "0..1"},
                                       {"scale(1/255),invert,cast(f32)", "RGB", "bitdepth(f32)"}};
    for (guint i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(Rig) rig = rig_stitch(mistakes[i][0], NULL, NULL);
        for (int width = 8; width <= 16; width += 8) {
            const char *caps = video(mistakes[i][1], width, 4);
            gst_harness_set_src_caps_str(rig->harness, caps);
            gst_buffer_unref(rig_process(rig, flat_buffer(caps, PIXEL(99, 99, 99))));
        }
        assert_one_complaint(rig->bus, GST_MESSAGE_WARNING, mistakes[i][2], NULL);
    }
}

static void test_one_kernel_values(void)
{
    static const struct {
        const char *description;
        int expected;
    } cases[] = {
        {"jitcvscale", 12},        {"jitcvscale a=2.5", 30},
        {"jitcvadd b=-5", 7},      {"jitcvclamp", 12},
        {"jitcvclamp min=20", 20}, {"jitcvclamp max=9", 9},
        {"jitcvcast type=u8", 12}, {"jitcvabs", 12},
        {"jitcvpow", 144},         {"jitcvpow exponent=1.5", 42},
        {"jitcvsquare", 144},      {"jitcvquantize a=3 b=1", 37},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_new(cases[i].description, GRAY, NULL);
        assert_next(rig, 12, cases[i].expected);
    }
}

static void test_one_kernel_changes(void)
{
    const char *caps = video("RGBA", 4, 2);
    g_autoptr(Rig) add = rig_new("jitcvadd b=10 on=rb", caps, NULL);
    rig_assert_flat(add, rig_process(add, flat_buffer(caps, PIXEL(1, 2, 3, 4))),
                    PIXEL(11, 2, 13, 4), 0);
    g_object_set(add->element, "on", "a", NULL);
    rig_assert_flat(add, rig_process(add, flat_buffer(caps, PIXEL(1, 2, 3, 4))), PIXEL(1, 2, 3, 14),
                    0);

    g_autoptr(Rig) sum = rig_new("jitcvsum", caps, NULL);
    ASSERT_VALUES(rig_process(sum, flat_buffer(caps, PIXEL(1, 2, 3, 4))), guint64, 48);
    g_object_set(sum->element, "channels", FALSE, NULL);
    ASSERT_VALUES(rig_process(sum, flat_buffer(caps, PIXEL(1, 2, 3, 4))), guint64, 8, 16, 24);
}

static void test_one_kernel_fade(void)
{
    g_autoptr(Rig) rig = rig_new("jitcvscale on=y", NULL, NULL);
    gst_element_set_state(rig->element, GST_STATE_READY);
    bind_ramp(rig->element, "a", 1);
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
    gst_harness_set_src_caps_str(rig->harness, GRAY);
    assert_fades(rig);
}

static void test_separate_equals_fused(void)
{
    const char *const formats[] = {"GRAY8", "RGB"};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *caps = video(formats[i], 37, 9);
        g_autoptr(Picture) picture = picture_noise(caps, i);
        g_autoptr(Rig) rig = rig_new(
            "jitcvcast type=f32 ! jitcvadd b=-100 ! jitcvabs ! jitcvcast type=u8", caps, caps);
        g_autoptr(Picture) separate = rig_convert(rig, picture);
        g_autoptr(Picture) fused =
            stitch_picture("cast(f32),add(-100),abs,cast(u8)", picture, NULL);
        assert_alike(separate, fused, 0);
        for (int p = 0; p < picture->width * picture->height; p++)
            g_assert_cmpint(separate->pixels[p].c[0], ==, ABS(picture->pixels[p].c[0] - 100));
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/control/fade", test_fade);
    g_test_add_func("/control/children", test_children);
    g_test_add_func("/control/frame-number-and-time", test_frame_number_and_time);
    g_test_add_func("/control/replacement", test_replacement);
    g_test_add_func("/control/bad-replacement", test_bad_replacement);
    g_test_add_func("/control/location", test_location);
    g_test_add_func("/control/chroma-key-adds-alpha", test_chroma_key_adds_alpha);
    g_test_add_func("/control/likely-mistakes", test_likely_mistakes);
    g_test_add_func("/control/one-kernel/values", test_one_kernel_values);
    g_test_add_func("/control/one-kernel/changes", test_one_kernel_changes);
    g_test_add_func("/control/one-kernel/fade", test_one_kernel_fade);
    g_test_add_func("/control/one-kernel/separate-equals-fused", test_separate_equals_fused);
    return run_tests();
}

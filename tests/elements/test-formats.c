/* Every video format, against GStreamer's own pack and unpack functions. */
#include "support/rig.h"

#include <sys/mman.h>
#include <unistd.h>

/* It treats each component differently, so that a swap of two of them shows. */
static const char *marking_chain(const GstVideoFormatInfo *format)
{
    if (format->n_components == 1)
        return "add(1)";
    if (GST_VIDEO_FORMAT_INFO_IS_YUV(format))
        return format->n_components == 3 ? "add([1,2,3],on=yuv)" : "add([1,2,3,4],on=yuva)";
    return format->n_components == 3 ? "add([1,2,3])" : "add([1,2,3,4])";
}

static void mark(Picture *picture)
{
    for (int i = 0; i < picture->width * picture->height; i++) {
        int *values = picture->pixels[i].c;
        for (int c = 0; c < 4; c++)
            values[c] = MIN(values[c] + c + 1, picture_peak(picture));
    }
}

static const GstVideoFormatInfo *format_info(const char *name)
{
    return gst_video_format_get_info(gst_video_format_from_string(name));
}

static void test_count(void)
{
    g_auto(GStrv) formats = supported_formats();
    const char *const shared_words[] = {"v210", "r210", "RGB16", "Y410", "RGB8P", "NV12_64Z32"};
    /* That is the count in GStreamer 1.22, and later versions only add formats. */
    g_assert_cmpuint(g_strv_length(formats), >=, 90);
    for (guint i = 0; i < G_N_ELEMENTS(shared_words); i++)
        g_assert_false(g_strv_contains((const char *const *)formats, shared_words[i]));
}

typedef struct {
    guint8 *pages;
    gsize length;
} Mapping;

static void unmap_pages(gpointer data)
{
    g_autofree Mapping *mapping = data;
    munmap(mapping->pages, mapping->length);
}

/* Moves a buffer's bytes to touch an inaccessible page, after them or before them. */
static GstBuffer *against_guard(GstBuffer *buffer, gboolean at_end)
{
    const gsize page = sysconf(_SC_PAGESIZE);
    const gsize size = gst_buffer_get_size(buffer);
    const gsize room = (size + page - 1) / page * page;
    Mapping *mapping = g_new(Mapping, 1);
    mapping->length = room + 2 * page;
    mapping->pages = mmap(NULL, mapping->length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert_cmpint(mprotect(mapping->pages + page, room, PROT_READ | PROT_WRITE), ==, 0);
    guint8 *data = mapping->pages + page + (at_end ? room - size : 0);
    gst_buffer_extract(buffer, 0, data, size);
    gst_buffer_replace_all_memory(
        buffer, gst_memory_new_wrapped(0, data, size, 0, size, mapping, unmap_pages));
    return buffer;
}

/* Tight rows leave no slack before a guard page. Work in place writes against it too. */
static void test_widths(gconstpointer name)
{
    g_autoptr(Rig) rig = rig_stitch(marking_chain(format_info(name)), NULL, NULL);
    gst_harness_add_propose_allocation_meta(rig->harness, GST_VIDEO_META_API_TYPE, NULL);
    for (int width = 1; width <= 130; width++) {
        const char *caps = video(name, width, 1 + width % 5);
        gst_harness_set_src_caps_str(rig->harness, caps);
        g_autoptr(Picture) picture = picture_noise(caps, width);
        g_autoptr(Picture) expected = picture_noise(caps, width);
        mark(expected);
        for (guint variant = 0; variant < 4; variant++) {
            GstBuffer *input = against_guard(picture_pack_padded(picture, 0), variant % 2);
            const gboolean in_place = variant < 2;
            g_autoptr(GstBuffer) held = in_place ? NULL : gst_buffer_copy(input);
            GstBuffer *buffer = rig_process(rig, input);
            g_assert_cmpint(buffer->pool == NULL, ==, in_place);
            g_autoptr(Picture) output = rig_unpack(rig, buffer);
            g_assert_cmpstr(picture_format(output), ==, name);
            assert_alike(output, expected, 0);
        }
    }
}

/* A tensor shows the code values themselves, so two errors in a layout cannot cancel. */
static void test_to_tensor(gconstpointer name)
{
    const GstVideoFormatInfo *format = format_info(name);
    const guint channels = format->n_components;
    g_autofree char *chain =
        g_strdup_printf("channels(%.*s),cast(f32),tensor", (int)channels,
                        GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? "rgba" : "yuva");
    g_autoptr(Picture) picture = picture_noise(video(name, 37, 5), 1);
    float expected[37 * 5 * 4];
    for (guint i = 0; i < 37 * 5 * channels; i++) {
        const Pixel *pixel = &picture->pixels[i / channels];
        expected[i] = (float)pixel->c[i % channels];
    }
    g_autoptr(Rig) rig = rig_stitch(chain, video(name, 37, 5), NULL);
    assert_floats(rig_process(rig, picture_pack(picture)), expected, 37 * 5 * channels, 1e-9);
}

static void assert_turns(const char *chain, const char *format, Pixel from, Pixel to, int tolerance)
{
    g_autoptr(Picture) picture = picture_flat(video(format, 34, 6), from);
    g_autoptr(Picture) output = stitch_picture(chain, picture, NULL);
    g_assert_cmpstr(picture_format(output), ==, picture_format(picture));
    assert_flat(output, to, tolerance);
}

static void test_colour_rules(void)
{
    assert_turns("scale(0)", "I420", PIXEL(81, 90, 240), PIXEL(16, 128, 128), 0);
    assert_turns("scale(0)", "RGBA", PIXEL(1, 2, 3, 255), PIXEL(0, 0, 0, 255), 0);
    assert_turns("invert", "I420", PIXEL(81, 90, 240), PIXEL(170, 166, 16), 1);
    assert_turns("invert", "ARGB", PIXEL(255, 0, 0, 77), PIXEL(0, 255, 255, 77), 0);
    assert_turns("scale(3)", "GRAY16_BE", PIXEL(0x1234), PIXEL(0x369C), 0);
    assert_turns("scale(3)", "GRAY16_LE", PIXEL(0x1234), PIXEL(0x369C), 0);
}

static void test_p010_saturates(void)
{
    const char *caps = video("P010_10LE", 2, 2);
    g_autoptr(Rig) rig = rig_stitch("yuv,scale(2)", caps, NULL);
    ASSERT_VALUES(rig_process(rig, flat_buffer(caps, PIXEL(600, 3, 1000))), guint16, 0xFFC0, 0xFFC0,
                  0xFFC0, 0xFFC0, 3 << 6, 1000 << 6);
}

/* Downstream here knows no GstVideoMeta, so each output must have the default strides. */
static void test_strides(void)
{
    const char *const inputs[] = {video("I420", 404, 6), video("GRAY8", 33, 7),
                                  video("NV12", 35, 5), video("GRAY16_LE", 35, 5)};
    for (guint i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autoptr(Picture) picture = picture_noise(inputs[i], i);
        g_autoptr(Picture) expected = picture_noise(inputs[i], i);
        mark(expected);
        g_autoptr(Rig) rig = rig_stitch(marking_chain(picture->info.finfo), inputs[i], NULL);
        GstBuffer *buffers[] = {picture_pack(picture), picture_pack_padded(picture, 0),
                                picture_pack_padded(picture, 61)};
        for (guint k = 0; k < G_N_ELEMENTS(buffers); k++) {
            g_autoptr(GstBuffer) buffer = rig_process(rig, buffers[k]);
            g_autoptr(Picture) output =
                rig_unpack(rig, gst_buffer_copy_region(buffer, GST_BUFFER_COPY_MEMORY, 0, -1));
            assert_alike(output, expected, 0);
        }
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/formats/count", test_count);
    g_test_add_func("/formats/colour-rules", test_colour_rules);
    g_test_add_func("/formats/p010-saturates", test_p010_saturates);
    g_test_add_func("/formats/strides", test_strides);
    g_auto(GStrv) formats = supported_formats();
    for (char **name = formats; *name != NULL; name++) {
        g_autofree char *widths = g_strconcat("/formats/widths/", *name, NULL);
        g_autofree char *to_tensor = g_strconcat("/formats/to-tensor/", *name, NULL);
        g_test_add_data_func(widths, *name, test_widths);
        g_test_add_data_func(to_tensor, *name, test_to_tensor);
    }
    return run_tests();
}

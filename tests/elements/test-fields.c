/* Interlaced video: its labels, and chroma that belongs to one field. */
#include "support/rig.h"

static void test_interleaved_fields(void)
{
    const char *caps = video("GRAY8,interlace-mode=interleaved,field-order=top-field-first", 20, 8);
    g_autoptr(Rig) rig = rig_stitch("add(1)", caps, NULL);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(1))), PIXEL(2), 0);
    rig_assert_caps(rig, caps);
    g_object_set(rig->element, "kernels", "resize(20,3)", NULL);
    rig_assert_flat(rig, rig_process(rig, flat_buffer(caps, PIXEL(1))), PIXEL(1), 0);
    rig_assert_caps(rig, "video/x-raw,interlace-mode=progressive");
}

static void test_alternate_fields(void)
{
    const char *caps = "video/x-raw(format:Interlaced),format=GRAY8,width=4,height=4,"
                       "framerate=30/1,interlace-mode=alternate";
    const char *const chains[] = {"add(1)", "add(1),resize(8,height)"};
    for (guint i = 0; i < G_N_ELEMENTS(chains); i++) {
        g_autoptr(Rig) rig = rig_stitch(chains[i], caps, NULL);
        GstBuffer *input = BUFFER_OF(guint8, 1, 1, 1, 1, 1, 1, 1, 1);
        GST_BUFFER_FLAG_SET(input, GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
        GstBuffer *output = rig_process(rig, input);
        g_assert_true(GST_VIDEO_BUFFER_IS_BOTTOM_FIELD(output));
        g_assert_cmpuint(gst_buffer_get_size(output), ==, 8 << i);
        rig_assert_flat(rig, output, PIXEL(2), 0);
        rig_assert_caps(rig, "video/x-raw(format:Interlaced),height=4,interlace-mode=alternate");
    }
    g_autoptr(Rig) rig = rig_stitch("sum", caps, NULL);
    ASSERT_VALUES(rig_process(rig, BUFFER_OF(guint8, 1, 2, 3, 4, 5, 6, 7, 8)), guint64, 36);
    rig_assert_caps(rig, "other/tensors,framerate=60/1");
}

static const char *interleaved(const char *format, int height)
{
    g_autofree char *name = g_strconcat(format, ",interlace-mode=interleaved", NULL);
    return video(name, 70, height);
}

/* GStreamer's own functions decide which rows share chroma. */
static Picture *noisy_fields(const char *caps)
{
    g_autoptr(Picture) noise = picture_noise(caps, 1);
    for (int i = 0; i < noise->width * noise->height; i++)
        noise->pixels[i].c[1] = (noise->pixels[i].c[1] + i / noise->width % 2 * 99) % 256;
    g_autoptr(GstBuffer) buffer = picture_pack(noise);
    return picture_unpack(&noise->info, buffer);
}

static void test_chroma_is_read_by_field(void)
{
    const char *const formats[] = {"I420", "NV12", "P010_10LE", "YUV9", "YUY2"};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Picture) input = noisy_fields(interleaved(formats[i], 24));
        for (int top = 0; top <= 8; top += 8) {
            g_autofree char *chain = g_strdup_printf("crop(0,%d,70,16),rgb", top);
            g_autoptr(Picture) output = stitch_picture(chain, input, NULL);
            for (int k = 0; k < 70 * 16; k++)
                assert_pixel(output, k % 70, k / 70, picture_rgb_at(input, k % 70, k / 70 + top),
                             1);
        }
    }
}

static const Pixel red = {{81, 90, 240}};
static const Pixel cyan = {{170, 166, 16}};

static Picture *striped(const char *caps, Pixel first, Pixel second)
{
    Picture *picture = picture_flat(caps, first);
    for (int i = 0; i < picture->width * picture->height; i++)
        picture->pixels[i] = i / picture->width % 2 ? second : first;
    return picture;
}

static void test_fields_keep_their_colours(void)
{
    const char *const chains[] = {"invert", "invert,crop(0,2,70,8)", "resize(40,height),invert",
                                  "invert,blur(1),expr(v[1,0])"};
    const char *const inputs[] = {"I420", "YUY2"};
    for (guint i = 0; i < G_N_ELEMENTS(chains) * G_N_ELEMENTS(inputs); i++) {
        g_autoptr(Picture) input = striped(interleaved(inputs[i % 2], 12), red, cyan);
        g_autoptr(Picture) output = stitch_picture(chains[i / 2], input, "video/x-raw,format=I420");
        for (int k = 0; k < output->width * output->height; k++)
            assert_pixel(output, k % output->width, k / output->width,
                         k / output->width % 2 ? red : cyan, 2);
    }
}

static void test_last_chroma_row_is_written(void)
{
    g_autoptr(Picture) input = picture_flat(interleaved("YUY2", 6), red);
    g_autoptr(Picture) output = stitch_picture("invert", input, "video/x-raw,format=I420");
    assert_flat(output, cyan, 2);
}

static void test_mixed_frames(void)
{
    const char *mixed = video("I420,interlace-mode=mixed", 70, 8);
    g_autoptr(Rig) rig = rig_stitch("rgb", mixed, NULL);
    for (int frame = 0; frame < 4; frame++) {
        g_autoptr(Picture) input =
            noisy_fields(frame % 2 ? interleaved("I420", 8) : video("I420", 70, 8));
        GstBuffer *buffer = picture_pack(input);
        GST_BUFFER_FLAG_SET(buffer, frame % 2 ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0);
        g_autoptr(Picture) output = rig_unpack(rig, rig_process(rig, buffer));
        for (int k = 0; k < 70 * 8; k++)
            assert_pixel(output, k % 70, k / 70, picture_rgb_at(input, k % 70, k / 70), 1);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/fields/interleaved", test_interleaved_fields);
    g_test_add_func("/fields/alternate", test_alternate_fields);
    g_test_add_func("/fields/chroma-is-read-by-field", test_chroma_is_read_by_field);
    g_test_add_func("/fields/keep-their-colours", test_fields_keep_their_colours);
    g_test_add_func("/fields/last-chroma-row", test_last_chroma_row_is_written);
    g_test_add_func("/fields/mixed", test_mixed_frames);
    return run_tests();
}

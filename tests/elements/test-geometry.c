/* What colour and geometry steps do to caps, and to crops and regions of interest. */
#include "support/rig.h"

static void test_matrices_and_ranges(void)
{
    const char *const inputs[] = {"NV12,colorimetry=bt601",
                                  "NV12,colorimetry=bt709",
                                  "YUY2,colorimetry=bt2020",
                                  "I420,colorimetry=1:4:0:0",
                                  "I420,colorimetry=1:3:5:1",
                                  "Y444,colorimetry=1:6:5:7",
                                  "I420",
                                  "I420_10LE,colorimetry=bt2100-pq"};
    /* One element takes them all, so that stale code would show. */
    g_autoptr(Rig) rig = rig_stitch("rgb", NULL, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const char *caps = video(inputs[i], 18, 600);
        gst_harness_set_src_caps_str(rig->harness, caps);
        g_autoptr(Picture) picture = picture_noise(caps, i);
        g_autoptr(Picture) output = rig_convert(rig, picture);
        for (int p = 0; p < picture->width * picture->height; p++)
            assert_pixel(output, p % 18, p / 18, picture_rgb_at(picture, p % 18, p / 18), 1);

        const GstVideoColorimetry *before = &picture->info.colorimetry;
        const GstVideoColorimetry *after = &output->info.colorimetry;
        g_assert_cmpint(after->matrix, ==, GST_VIDEO_COLOR_MATRIX_RGB);
        g_assert_cmpint(after->range, ==, GST_VIDEO_COLOR_RANGE_0_255);
        if (before->transfer != GST_VIDEO_TRANSFER_UNKNOWN) {
            g_assert_cmpint(after->transfer, ==, before->transfer);
            g_assert_cmpint(after->primaries, ==, before->primaries);
        }
    }
}

/* Whatever colorimetry the output's caps name, they must decode to the input's colour. */
static void assert_stores(const char *chain, const char *format)
{
    const gboolean deep = strstr(chain, "bitdepth") != NULL;
    g_autoptr(Picture) picture = picture_flat(video("BGRx", 22, 6), PIXEL(200, 100, 50));
    g_autoptr(Picture) output = stitch_picture(chain, picture, video(format, 22, 6));
    const double unit = picture_peak(output) / 255.0;
    const Pixel expected =
        GST_VIDEO_INFO_IS_GRAY(&output->info)
            ? PIXEL((int)(124.2 * unit))
            : PIXEL((int)(200 * unit), (int)(100 * unit), (int)(50 * unit), picture_peak(output));
    for (int i = 0; GST_VIDEO_INFO_IS_YUV(&output->info) && i < 22 * 6; i++)
        output->pixels[i] = picture_rgb_at(output, i % 22, i / 22);
    assert_flat(output, expected, deep ? 3 : 2);
}

static void test_any_output_format(void)
{
    g_auto(GStrv) formats = supported_formats();
    for (char **name = formats; *name != NULL; name++) {
        const guint depth =
            gst_video_format_get_info(gst_video_format_from_string(*name))->depth[0];
        g_autofree char *chain = g_strdup_printf("bitdepth(%u)", depth);
        assert_stores(depth > 8 ? chain : "", *name);
    }
    assert_stores("yuv", "I420");
    assert_stores("yuv", "I420,colorimetry=bt709");
    assert_stores("", "NV12,colorimetry=bt2020");
}

static void test_bitdepth(void)
{
    g_autoptr(Picture) deep = picture_flat(video("RGBA64_LE", 4, 2), PIXEL(65535, 0, 257, 32768));
    g_autoptr(Picture) shallow = stitch_picture("bitdepth(8)", deep, NULL);
    g_assert_cmpstr(picture_format(shallow), ==, "RGBA");
    assert_flat(shallow, PIXEL(255, 0, 1, 128), 0);

    g_autoptr(Picture) white = picture_flat(video("P010_10LE", 4, 2), PIXEL(940, 512, 512));
    g_autoptr(Picture) narrowed = stitch_picture("bitdepth(8)", white, NULL);
    g_assert_cmpstr(picture_format(narrowed), ==, "NV12");
    assert_flat(narrowed, PIXEL(235, 128, 128), 0);

    g_autoptr(Rig) rig = rig_stitch("add(1)", video("GRAY16_LE", 4, 2), "video/x-raw,format=GRAY8");
    assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "bitdepth", NULL);
}

static void test_output_caps(void)
{
    const char *const cases[][2] = {
        {"resize(320,360)", "width=320,height=360,pixel-aspect-ratio=2/1"},
        {"resize(width/2,height/2)", "width=640,height=360,pixel-aspect-ratio=1/1"},
        {"letterbox(64,64)", "width=64,height=64,pixel-aspect-ratio=1/1"},
        {"crop(8,8,100,50)", "width=100,height=50,pixel-aspect-ratio=1/1"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig =
            rig_stitch(cases[i][0], video("I420,pixel-aspect-ratio=1/1", 1280, 720), NULL);
        /* The input's default is BT.709, and that of so small a picture is not. */
        g_autofree char *expected =
            g_strconcat("video/x-raw,format=I420,colorimetry=bt709,", cases[i][1], NULL);
        rig_assert_caps(rig, expected);
    }
}

static void test_impossible_sizes(void)
{
    const char *caps = video("RGB", 64, 48);
    const char *const cases[][2] = {
        {"crop(60,0,10,10)", "60"}, {"resize(width-64,10)", "0"}, {"resize(8,height-55)", "-7"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_stitch(cases[i][0], caps, NULL);
        g_assert_cmpint(rig_push(rig, flat_buffer(caps, PIXEL(0))), ==, GST_FLOW_NOT_NEGOTIATED);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "64x48", cases[i][1], NULL);
    }
}

static void add_crop(GstBuffer *buffer, GstVideoRectangle window)
{
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
    crop->x = window.x;
    crop->y = window.y;
    crop->width = window.w;
    crop->height = window.h;
}

static void assert_crops(Rig *rig, const Picture *picture, GstVideoRectangle window)
{
    GstBuffer *input = picture_pack_padded(picture, 4);
    add_crop(input, window);
    GstBuffer *buffer = rig_process(rig, input);
    g_assert_null(gst_buffer_get_video_crop_meta(buffer));
    g_autoptr(Picture) output = rig_unpack(rig, buffer);
    g_assert_cmpint(output->width, ==, window.w);
    g_assert_cmpint(output->height, ==, window.h);

    /* Chroma starts at the sample that covers the corner. */
    const GstVideoFormatInfo *format = picture->info.finfo;
    for (int i = 0; i < window.w * window.h; i++) {
        Pixel expected = PIXEL(0);
        for (guint c = 0; c < format->n_components; c++) {
            const int left = window.x >> format->w_sub[c] << format->w_sub[c];
            const int top = window.y >> format->h_sub[c] << format->h_sub[c];
            expected.c[c] = picture_at(picture, left + i % window.w, top + i / window.w)->c[c];
        }
        assert_pixel(output, i % window.w, i / window.w, expected, 0);
    }
}

static void test_crop_meta(void)
{
    const char *const formats[] = {"RGB", "I420", "NV12", "YUY2", "IYU1", "P010_10LE"};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Picture) picture = picture_noise(video(formats[i], 48, 20), i);
        /* A decoder's caps have the cropped size; other sources' have the whole. */
        const char *caps = i % 2 ? video(formats[i], 24, 8) : video(formats[i], 48, 20);
        g_autoptr(Rig) rig = rig_stitch("invert", caps, NULL);
        g_autoptr(GstQuery) offer = rig_query_allocation(rig, caps);
        g_assert_true(gst_query_find_allocation_meta(offer, GST_VIDEO_CROP_META_API_TYPE, NULL));
        /* That promise binds even a chain that changes nothing. */
        g_object_set(rig->element, "kernels", "", NULL);
        assert_crops(rig, picture, (GstVideoRectangle){4, 2, 24, 8});
        assert_crops(rig, picture, (GstVideoRectangle){7, 5, 24, 8});
        assert_crops(rig, picture, (GstVideoRectangle){0, 0, 48, 20});
        assert_crops(rig, picture, (GstVideoRectangle){35, 9, 13, 11});

        GstBuffer *outside = picture_pack_padded(picture, 0);
        add_crop(outside, (GstVideoRectangle){36, 9, 13, 11});
        g_assert_cmpint(rig_push(rig, outside), ==, GST_FLOW_ERROR);
        assert_one_complaint(rig->bus, GST_MESSAGE_ERROR, "13x11", "48x20", NULL);
    }
}

static void test_regions_follow(void)
{
    static const struct {
        const char *chain;
        GstVideoRectangle window;
        GstVideoRectangle expected;
    } cases[] = {
        {"invert", {0}, {20, 10, 40, 20}},
        {"gaussian(3),cast(f32),tensor(nchw)", {0}, {20, 10, 40, 20}},
        {"resize(50,100)", {0}, {10, 20, 20, 40}},
        {"crop(30,4,50,40)", {0}, {0, 6, 30, 20}},
        {"crop(70,0,20,20)", {0}, {0}},
        {"letterbox(50,51)", {0}, {10, 18, 20, 10}},
        {"resize(width*2,height*2)", {10, 6, 80, 40}, {20, 8, 80, 40}},
        {"sum", {0}, {0}},
    };
    const char *caps = video("RGB", 100, 50);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_stitch(cases[i].chain, caps, NULL);
        GstBuffer *input = flat_buffer(caps, PIXEL(0));
        gst_buffer_add_video_region_of_interest_meta(input, "face", 20, 10, 40, 20)->id = 7;
        if (cases[i].window.w > 0)
            add_crop(input, cases[i].window);
        g_autoptr(GstBuffer) output = rig_process(rig, input);
        const GstVideoRegionOfInterestMeta *region =
            gst_buffer_get_video_region_of_interest_meta_id(output, 7);
        const GstVideoRectangle found =
            region != NULL ? (GstVideoRectangle){region->x, region->y, region->w, region->h}
                           : (GstVideoRectangle){0};
        if (memcmp(&found, &cases[i].expected, sizeof found) != 0)
            g_error("%s gives %dx%d at %d,%d", cases[i].chain, found.w, found.h, found.x, found.y);
    }
}

static void test_letterbox_reports(void)
{
    const char *caps = video("RGB", 128, 72);
    g_autoptr(Rig) rig = rig_stitch("letterbox(64,64)", caps, NULL);
    g_autoptr(Picture) output =
        rig_unpack(rig, rig_process(rig, flat_buffer(caps, PIXEL(1, 2, 3))));
    assert_pixel(output, 0, 13, PIXEL(114, 114, 114), 0);
    assert_pixel(output, 0, 14, PIXEL(1, 2, 3), 0);
    g_autoptr(GstStructure) report = pop_report(rig->bus);
    g_assert_cmpfloat(report_number(report, "letterbox-scale"), ==, 0.5);
    g_assert_cmpfloat(report_number(report, "letterbox-x"), ==, 0);
    g_assert_cmpfloat(report_number(report, "letterbox-y"), ==, 14);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/geometry/matrices-and-ranges", test_matrices_and_ranges);
    g_test_add_func("/geometry/any-output-format", test_any_output_format);
    g_test_add_func("/geometry/bitdepth", test_bitdepth);
    g_test_add_func("/geometry/output-caps", test_output_caps);
    g_test_add_func("/geometry/impossible-sizes", test_impossible_sizes);
    g_test_add_func("/geometry/crop-meta", test_crop_meta);
    g_test_add_func("/geometry/regions-follow", test_regions_follow);
    g_test_add_func("/geometry/letterbox-reports", test_letterbox_reports);
    return run_tests();
}

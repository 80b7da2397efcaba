#include "picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PADDING_BYTE = 0xA5,
    SPARE_PIXELS = 8, /* pack functions work on whole groups of pixels */
};

const char *lasting(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (texts == NULL)
        texts = g_string_chunk_new(4096);
    return g_string_chunk_insert_const(texts, text);
}

const char *video(const char *format, int width, int height)
{
    g_autofree char *text = g_strdup_printf(
        "video/x-raw,width=%d,height=%d,framerate=30/1,format=%s", width, height, format);
    return lasting(text);
}

static Picture *picture_new(const GstVideoInfo *info)
{
    const int height = GST_VIDEO_INFO_FIELD_HEIGHT(info);
    Picture *picture = g_malloc0(sizeof *picture + sizeof(Pixel) * info->width * height);
    picture->info = *info;
    picture->width = info->width;
    picture->height = height;
    return picture;
}

Pixel *picture_at(const Picture *picture, int x, int y)
{
    return (Pixel *)&picture->pixels[(gsize)y * picture->width + x];
}

int picture_peak(const Picture *picture)
{
    return (1 << picture->info.finfo->depth[0]) - 1;
}

const char *picture_format(const Picture *picture)
{
    return picture->info.finfo->name;
}

Picture *picture_flat(const char *caps, Pixel pixel)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GstVideoInfo info;
    g_assert_true(gst_video_info_from_caps(&info, parsed));
    Picture *picture = picture_new(&info);
    for (int i = 0; i < picture->width * picture->height; i++)
        picture->pixels[i] = pixel;
    return picture;
}

Picture *picture_noise(const char *caps, guint32 seed)
{
    Picture *picture = picture_flat(caps, PIXEL(0));
    const GstVideoFormatInfo *format = picture->info.finfo;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint c = 0; c < format->n_components; c++) {
        for (int i = 0; i < picture->width * picture->height; i++) {
            const int x = i % picture->width >> format->w_sub[c] << format->w_sub[c];
            const int y = i / picture->width >> format->h_sub[c] << format->h_sub[c];
            picture->pixels[i].c[c] = (int)g_rand_int(random) & picture_peak(picture);
            picture->pixels[i].c[c] = picture_at(picture, x, y)->c[c];
        }
    }
    return picture;
}

/* An unpacked line has alpha first, and deep samples in the high bits of a word. */
static int line_index(int x, guint component)
{
    return 4 * x + (int)(component + 1) % 4;
}

/* GStreamer 1.22 swaps u and v in the last pixel of an odd row of these two. */
static int line_width(const Picture *picture)
{
    const GstVideoFormat format = picture->info.finfo->format;
    return format == GST_VIDEO_FORMAT_NV61 || format == GST_VIDEO_FORMAT_VYUY
               ? GST_ROUND_UP_2(picture->width)
               : picture->width;
}

static GstVideoPackFlags field_flags(const GstVideoInfo *info)
{
    return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED
               ? GST_VIDEO_PACK_FLAG_INTERLACED
               : GST_VIDEO_PACK_FLAG_NONE;
}

Picture *picture_unpack(const GstVideoInfo *info, GstBuffer *buffer)
{
    Picture *picture = picture_new(info);
    const GstVideoFormatInfo *format = info->finfo;
    const guint depth = format->depth[0];
    g_autofree guint16 *line = g_new0(guint16, 4 * (picture->width + SPARE_PIXELS));
    GstVideoFrame frame;
    g_assert_true(gst_video_frame_map(&frame, info, buffer, GST_MAP_READ));
    for (int y = 0; y < picture->height; y++) {
        format->unpack_func(format, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE | field_flags(info), line,
                            frame.data, frame.info.stride, 0, y, line_width(picture));
        for (int x = 0; x < picture->width; x++) {
            for (guint c = 0; c < format->n_components; c++)
                picture_at(picture, x, y)->c[c] = depth > 8 ? line[line_index(x, c)] >> (16 - depth)
                                                            : ((guint8 *)line)[line_index(x, c)];
        }
    }
    gst_video_frame_unmap(&frame);
    return picture;
}

GstBuffer *picture_pack(const Picture *picture)
{
    const GstVideoFormatInfo *format = picture->info.finfo;
    const guint depth = format->depth[0];
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, picture->info.size, NULL);
    gst_buffer_memset(buffer, 0, PADDING_BYTE, picture->info.size);
    g_autofree guint16 *line = g_new0(guint16, 4 * (picture->width + SPARE_PIXELS));
    GstVideoFrame frame;
    g_assert_true(gst_video_frame_map(&frame, &picture->info, buffer,
                                      GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF));
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            for (guint c = 0; c < format->n_components; c++) {
                const int value = picture_at(picture, x, y)->c[c];
                if (depth > 8)
                    line[line_index(x, c)] = value << (16 - depth);
                else
                    ((guint8 *)line)[line_index(x, c)] = value;
            }
        }
        format->pack_func(format, field_flags(&picture->info), line, 0, frame.data,
                          frame.info.stride, GST_VIDEO_CHROMA_SITE_UNKNOWN, y, line_width(picture));
    }
    gst_video_frame_unmap(&frame);
    return buffer;
}

/* The bytes of a row that hold samples, in whole groups of packed pixels. */
static int row_bytes(const GstVideoInfo *info, const gint *components)
{
    if (info->finfo->format == GST_VIDEO_FORMAT_IYU1)
        return (info->width + 3) / 4 * 6;
    int bytes = 0;
    for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++)
        bytes = MAX(bytes, GST_VIDEO_INFO_COMP_WIDTH(info, components[i]) *
                               GST_VIDEO_INFO_COMP_PSTRIDE(info, components[i]));
    return bytes;
}

GstBuffer *picture_pack_padded(const Picture *picture, int padding)
{
    const GstVideoInfo *info = &picture->info;
    g_autoptr(GstBuffer) plain = picture_pack(picture);
    GByteArray *bytes = g_byte_array_new();
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
    gint strides[GST_VIDEO_MAX_PLANES] = {0};
    for (guint plane = 0; plane < info->finfo->n_planes; plane++) {
        gint components[GST_VIDEO_MAX_COMPONENTS];
        gst_video_format_info_component(info->finfo, plane, components);
        const int used = row_bytes(info, components);
        const int rows = GST_VIDEO_INFO_COMP_HEIGHT(info, components[0]);
        offsets[plane] = bytes->len;
        strides[plane] = used + padding;
        g_byte_array_set_size(bytes, bytes->len + rows * strides[plane]);
        for (int y = 0; y < rows; y++) {
            guint8 *row = bytes->data + offsets[plane] + y * strides[plane];
            memset(row, PADDING_BYTE, strides[plane]);
            gst_buffer_extract(plain, info->offset[plane] + y * info->stride[plane], row, used);
        }
    }
    const gsize size = bytes->len;
    GstBuffer *buffer = gst_buffer_new_wrapped(g_byte_array_free(bytes, FALSE), size);
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, info->finfo->format,
                                   info->width, info->height, info->finfo->n_planes, offsets,
                                   strides);
    return buffer;
}

void assert_pixel(const Picture *picture, int x, int y, Pixel expected, int tolerance)
{
    for (guint c = 0; c < picture->info.finfo->n_components; c++) {
        const int value = picture_at(picture, x, y)->c[c];
        if (abs(value - expected.c[c]) > tolerance)
            g_error("%dx%d %s: component %u at %d,%d is %d, not %d", picture->width,
                    picture->height, picture_format(picture), c, x, y, value, expected.c[c]);
    }
}

void assert_flat(const Picture *picture, Pixel expected, int tolerance)
{
    for (int i = 0; i < picture->width * picture->height; i++)
        assert_pixel(picture, i % picture->width, i / picture->width, expected, tolerance);
}

void assert_alike(const Picture *picture, const Picture *expected, int tolerance)
{
    g_assert_cmpint(picture->width, ==, expected->width);
    g_assert_cmpint(picture->height, ==, expected->height);
    for (int i = 0; i < picture->width * picture->height; i++)
        assert_pixel(picture, i % picture->width, i / picture->width, expected->pixels[i],
                     tolerance);
}

void picture_apply(Picture *picture, guint components, int a, int b)
{
    for (int i = 0; i < picture->width * picture->height; i++) {
        int *values = picture->pixels[i].c;
        for (guint c = 0; c < components; c++)
            values[c] = CLAMP(a * values[c] + b, 0, picture_peak(picture));
    }
}

Pixel picture_rgb_at(const Picture *picture, int x, int y)
{
    double kr = 0;
    double kb = 0;
    g_assert_true(gst_video_color_matrix_get_Kr_Kb(picture->info.colorimetry.matrix, &kr, &kb));
    const gboolean full = picture->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    const double peak = picture_peak(picture);
    const double unit = (peak + 1) / 256;
    const int *yuv = picture_at(picture, x, y)->c;
    const double luma = full ? yuv[0] / peak : (yuv[0] - 16 * unit) / (219 * unit);
    const double chroma_span = full ? peak : 224 * unit;
    const double blue = luma + 2 * (1 - kb) * (yuv[1] - 128 * unit) / chroma_span;
    const double red = luma + 2 * (1 - kr) * (yuv[2] - 128 * unit) / chroma_span;
    const double rgb[] = {red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue};

    Pixel pixel = PIXEL(0, 0, 0, yuv[3]);
    for (guint c = 0; c < 3; c++)
        pixel.c[c] = (int)lrint(CLAMP(rgb[c], 0, 1) * peak);
    return pixel;
}

GStrv supported_formats(void)
{
    g_autoptr(GstElement) element =
        gst_object_ref_sink(gst_element_factory_make("jitcvstitch", NULL));
    g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(element->sinkpads->data);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint count = 0;
    const GstVideoFormat *formats = gst_video_formats_raw(&count);
    for (guint i = 0; i < count; i++) {
        const char *name = gst_video_format_to_string(formats[i]);
        g_autoptr(GstCaps) one = gst_caps_from_string(video(name, 16, 16));
        if (gst_caps_can_intersect(one, caps))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

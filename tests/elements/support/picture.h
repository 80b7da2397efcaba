/* Video frames as code values. They go through GStreamer's own pack and unpack functions, and so
 * share nothing with the plugin's idea of a format. */
#pragma once

#include <gst/video/video.h>

/* r g b a or y u v a. Gray has y alone, and a component that the format lacks reads as 0. */
typedef struct {
    int c[4];
} Pixel;

#define PIXEL(...) ((Pixel){{__VA_ARGS__}})

typedef struct {
    GstVideoInfo info;
    int width;
    int height; /* of one buffer, which in alternate video is one field */
    Pixel pixels[];
} Picture;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, g_free)

/* A copy that needs no freeing. Unlike g_intern_string(), it leaves no leak as its table grows. */
const char *lasting(const char *text);

/* Lasting caps text at 30 frames a second. More fields may follow the name in `format`. */
const char *video(const char *format, int width, int height);

Picture *picture_flat(const char *caps, Pixel pixel);
/* Pixels that share a chroma sample agree on it. */
Picture *picture_noise(const char *caps, guint32 seed);
Picture *picture_unpack(const GstVideoInfo *info, GstBuffer *buffer);

/* Row padding is filled with a value that no test expects. */
GstBuffer *picture_pack(const Picture *picture);
/* With a GstVideoMeta, and rows that are `padding` bytes longer than their samples. */
GstBuffer *picture_pack_padded(const Picture *picture, int padding);

Pixel *picture_at(const Picture *picture, int x, int y);
int picture_peak(const Picture *picture);
const char *picture_format(const Picture *picture);

void assert_pixel(const Picture *picture, int x, int y, Pixel expected, int tolerance);
void assert_flat(const Picture *picture, Pixel expected, int tolerance);
void assert_alike(const Picture *picture, const Picture *expected, int tolerance);

/* Sets each of the first `components` of every pixel to a*v + b, saturated. */
void picture_apply(Picture *picture, guint components, int a, int b);

/* Full-range RGB by the definition of the picture's matrix and range, rounded and saturated. */
Pixel picture_rgb_at(const Picture *picture, int x, int y);

/* The names of the formats in jitcvstitch's sink template. Free with g_strfreev(). */
GStrv supported_formats(void);

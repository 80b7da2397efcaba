#define _DEFAULT_SOURCE
#include "frames.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    UNTOUCHED = 0xA5
};

/* clang-format off */
#define AT(plane, offset) {plane, 0, 0, 1, {offset}}
#define CHROMA(plane, offset, x_shift, y_shift) {plane, x_shift, y_shift, 1, {offset}}
#define PAIR(first, second) {0, 0, 0, 2, {first, second}}
#define GRAY(type, depth) type, JITCV_MODEL_GRAY, 1, depth, 0
#define RGB(type, n, depth) type, JITCV_MODEL_RGB, n, depth, 0
#define YUV(type, n, depth, shift) type, JITCV_MODEL_YUV, n, depth, shift
#define PLANAR(x, y) {AT(0, 0), CHROMA(1, 0, x, y), CHROMA(2, 0, x, y), AT(3, 0)}
#define BT601 FALSE, 0.299, 0.114
#define BT709 FALSE, 0.2126, 0.0722
#define JPEG TRUE, 0.299, 0.114

const NamedLayout video_layouts[] = {
    {"GRAY8", {GRAY(JITCV_U8, 8), FALSE, {AT(0, 0)}, {1}}},
    {"GRAY16_LE", {GRAY(JITCV_U16, 16), FALSE, {AT(0, 0)}, {2}}},
    {"GRAY16_BE", {GRAY(JITCV_U16, 16), TRUE, {AT(0, 0)}, {2}}},
    {"RGB", {RGB(JITCV_U8, 3, 8), FALSE, {AT(0, 0), AT(0, 1), AT(0, 2)}, {3}}},
    {"BGR", {RGB(JITCV_U8, 3, 8), FALSE, {AT(0, 2), AT(0, 1), AT(0, 0)}, {3}}},
    {"BGRx", {RGB(JITCV_U8, 3, 8), FALSE, {AT(0, 2), AT(0, 1), AT(0, 0)}, {4}}},
    {"ARGB", {RGB(JITCV_U8, 4, 8), FALSE, {AT(0, 1), AT(0, 2), AT(0, 3), AT(0, 0)}, {4}}},
    {"RGBA64_BE", {RGB(JITCV_U16, 4, 16), TRUE, {AT(0, 0), AT(0, 2), AT(0, 4), AT(0, 6)}, {8}}},
    {"GBR", {RGB(JITCV_U8, 3, 8), FALSE, {AT(2, 0), AT(0, 0), AT(1, 0)}, {1, 1, 1}}},
    {"GBR_10LE", {RGB(JITCV_U16, 3, 10), FALSE, {AT(2, 0), AT(0, 0), AT(1, 0)}, {2, 2, 2}}},
    {"I420", {YUV(JITCV_U8, 3, 8, 0), FALSE, PLANAR(1, 1), {1, 1, 1}, BT709}},
    {"A420", {YUV(JITCV_U8, 4, 8, 0), FALSE, PLANAR(1, 1), {1, 1, 1, 1}, BT601}},
    {"Y42B", {YUV(JITCV_U8, 3, 8, 0), FALSE, PLANAR(1, 0), {1, 1, 1}, JPEG}},
    {"Y444", {YUV(JITCV_U8, 3, 8, 0), FALSE, PLANAR(0, 0), {1, 1, 1}, BT709}},
    {"Y41B", {YUV(JITCV_U8, 3, 8, 0), FALSE, PLANAR(2, 0), {1, 1, 1}, BT601}},
    {"YUV9", {YUV(JITCV_U8, 3, 8, 0), FALSE, PLANAR(2, 2), {1, 1, 1}, BT601}},
    {"I420_10LE", {YUV(JITCV_U16, 3, 10, 0), FALSE, PLANAR(1, 1), {2, 2, 2}, FALSE, 0.2627, 0.0593}},
    {"I422_12BE", {YUV(JITCV_U16, 3, 12, 0), TRUE, PLANAR(1, 0), {2, 2, 2}, BT709}},
    {"NV12", {YUV(JITCV_U8, 3, 8, 0), FALSE, {AT(0, 0), CHROMA(1, 0, 1, 1), CHROMA(1, 1, 1, 1)}, {1, 2}, BT709}},
    {"P010_10LE", {YUV(JITCV_U16, 3, 10, 6), FALSE, {AT(0, 0), CHROMA(1, 0, 1, 1), CHROMA(1, 2, 1, 1)}, {2, 4}, BT709}},
    {"YUY2", {YUV(JITCV_U8, 3, 8, 0), FALSE, {PAIR(0, 2), CHROMA(0, 1, 1, 0), CHROMA(0, 3, 1, 0)}, {4}, BT601}},
    {"UYVY", {YUV(JITCV_U8, 3, 8, 0), FALSE, {PAIR(1, 3), CHROMA(0, 0, 1, 0), CHROMA(0, 2, 1, 0)}, {4}, BT709}},
    {"Y210", {YUV(JITCV_U16, 3, 10, 6), FALSE, {PAIR(0, 4), CHROMA(0, 2, 1, 0), CHROMA(0, 6, 1, 0)}, {8}, BT709}},
    {"IYU1", {YUV(JITCV_U8, 3, 8, 0), FALSE, {{0, 0, 0, 4, {1, 2, 4, 5}}, CHROMA(0, 0, 2, 0), CHROMA(0, 3, 2, 0)}, {6}, BT601}},
    {"v308", {YUV(JITCV_U8, 3, 8, 0), FALSE, {AT(0, 0), AT(0, 1), AT(0, 2)}, {3}, JPEG}},
    {"AYUV64", {YUV(JITCV_U16, 4, 16, 0), FALSE, {AT(0, 2), AT(0, 4), AT(0, 6), AT(0, 0)}, {8}, BT709}},
};
/* clang-format on */

const guint n_video_layouts = G_N_ELEMENTS(video_layouts);

JitcvLayout layout_named(const char *name)
{
    for (guint i = 0; i < n_video_layouts; i++)
        if (strcmp(video_layouts[i].name, name) == 0)
            return video_layouts[i].layout;
    for (guint i = 0; sample_type_names[i]; i++)
        if (strcmp(sample_type_names[i], name) == 0)
            return (JitcvLayout){.type = sample_types[i], .channels = 1};
    g_error("there is no layout %s", name);
}

static guint count_blocks(const Frame *frame)
{
    return frame->layout.model == JITCV_MODEL_PLAIN ? 1 : layout_count_planes(&frame->layout);
}

/* The planes of a planar matrix follow each other in one block. */
static gsize block_rows(const Frame *frame, guint block)
{
    return jitcv_layout_rows(&frame->layout, block, frame->image.height) *
           (frame->layout.planar ? frame->layout.channels : 1);
}

Frame *frame_new(const JitcvLayout *layout, gsize width, gsize height, gsize padding,
                 gboolean at_end)
{
    const gsize page = (gsize)sysconf(_SC_PAGESIZE);
    Frame *frame = g_new0(Frame, 1);
    *frame = (Frame){*layout, {width, height}};
    for (guint p = 0; p < count_blocks(frame); p++) {
        const gsize stride = jitcv_layout_row_bytes(layout, p, width) + padding;
        const gsize bytes = stride * block_rows(frame, p) - padding;
        const gsize room = (bytes + page - 1) / page * page;
        guint8 *block = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        g_assert_true(block != MAP_FAILED);
        g_assert_cmpint(mprotect(block + page, room, PROT_READ | PROT_WRITE), ==, 0);
        frame->blocks[p] = block;
        frame->sizes[p] = room + 2 * page;
        frame->image.data[p] = block + page + (at_end ? room - bytes : 0);
        frame->image.stride[p] = (gssize)stride;
        frame->image.channel_stride = (gssize)(stride * height);
        memset(frame->image.data[p], UNTOUCHED, bytes);
    }
    return frame;
}

void frame_free(Frame *frame)
{
    for (guint p = 0; p < count_blocks(frame); p++)
        munmap(frame->blocks[p], frame->sizes[p]);
    g_free(frame);
}

void frame_component_size(const Frame *frame, guint component, gint64 size[2])
{
    const JitcvComponent none = {0};
    const JitcvComponent *own =
        frame->layout.model == JITCV_MODEL_YUV ? &frame->layout.components[component] : &none;
    size[0] = (gint64)(frame->image.width + (1U << own->x_shift) - 1) >> own->x_shift;
    size[1] = (gint64)(frame->image.height + (1U << own->y_shift) - 1) >> own->y_shift;
}

guint8 *frame_sample(const Frame *frame, guint component, gint64 x, gint64 y)
{
    const Location at = layout_locate(&frame->layout, component);
    const JitcvImage *image = &frame->image;
    guint8 *row = frame->layout.model == JITCV_MODEL_PLAIN
                      ? image->data[0] + at.plane * image->channel_stride + y * image->stride[0]
                      : image->data[at.plane] + y * image->stride[at.plane];
    return row + location_offset(&at, (gsize)x);
}

static Real random_sample(GRand *random, JitcvType type)
{
    static const double oddities[] = {0,     -0.0, 0.5,  2.5,  -1.5,     255.5,     1e-41,
                                      65520, 3e9,  -3e9, 1e30, INFINITY, -INFINITY, NAN};
    const gint kind = g_rand_int_range(random, 0, 32);
    if (type_is_float(type))
        return kind == 0 ? oddities[g_rand_int_range(random, 0, G_N_ELEMENTS(oddities))]
                         : g_rand_double_range(random, -0.2, 1.2) * (kind % 2 ? 1 : 255);
    const Real span = type_max(type) - type_min(type) + 1;
    const Real share = ldexpl(g_rand_int(random), -32) + ldexpl(g_rand_int(random), -64);
    if (kind < 4)
        return kind % 2 ? type_min(type) : type_max(type);
    return kind < 16 ? floorl(share * MIN(type_max(type), 1024))
                     : type_min(type) + floorl(share * span);
}

typedef gboolean (*SampleVisitor)(const Frame *frame, guint component, gint64 x, gint64 y,
                                  void *data);

static gboolean all_samples(const Frame *frame, SampleVisitor visit, void *data)
{
    for (guint c = 0; c < frame->layout.channels; c++) {
        gint64 size[2];
        frame_component_size(frame, c, size);
        for (gint64 i = 0; i < size[0] * size[1]; i++)
            if (!visit(frame, c, i % size[0], i / size[0], data))
                return FALSE;
    }
    return TRUE;
}

static gboolean randomise_sample(const Frame *frame, guint component, gint64 x, gint64 y,
                                 void *random)
{
    sample_write(frame_sample(frame, component, x, y), frame->layout.type,
                 random_sample(random, frame->layout.type));
    return TRUE;
}

void frame_randomise(Frame *frame, GRand *random)
{
    all_samples(frame, randomise_sample, random);
}

static gboolean copy_sample(const Frame *from, guint component, gint64 x, gint64 y, void *to)
{
    memcpy(frame_sample(to, component, x, y), frame_sample(from, component, x, y),
           jitcv_type_size(from->layout.type));
    return TRUE;
}

void frame_copy(Frame *to, const Frame *from)
{
    all_samples(from, copy_sample, to);
}

static gboolean same_sample(const Frame *frame, guint component, gint64 x, gint64 y, void *other)
{
    return memcmp(frame_sample(other, component, x, y), frame_sample(frame, component, x, y),
                  jitcv_type_size(frame->layout.type)) == 0;
}

gboolean frames_equal(const Frame *a, const Frame *b)
{
    return all_samples(a, same_sample, (void *)b);
}

gboolean frame_padding_is_intact(const Frame *frame)
{
    for (guint p = 0; p < count_blocks(frame); p++) {
        const gsize stride = (gsize)frame->image.stride[p];
        for (gsize y = 0; y + 1 < block_rows(frame, p); y++)
            for (gsize at = jitcv_layout_row_bytes(&frame->layout, p, frame->image.width);
                 at < stride; at++)
                if (frame->image.data[p][y * stride + at] != UNTOUCHED)
                    return FALSE;
    }
    return TRUE;
}

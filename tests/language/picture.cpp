#include "picture.h"

#include <cmath>
#include <cstring>

namespace
{

constexpr guint8 filler = 0xA5;

size_t divide_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

size_t sample_bytes(JitcvType type)
{
    return divide_up(type & 0xFF, 8);
}

/* Calls `visit` with a zero of the C++ type that holds a sample. */
template <typename Visit> void with_type(JitcvType type, Visit visit)
{
    switch (type) {
    case JITCV_U1: // NOLINT(bugprone-branch-clone): the types differ
    case JITCV_U8:
        return visit(guint8());
    case JITCV_U16:
        return visit(guint16());
    case JITCV_U32:
        return visit(guint32());
    case JITCV_U64:
        return visit(guint64());
    case JITCV_S8:
        return visit(gint8());
    case JITCV_S16:
        return visit(gint16());
    case JITCV_S32:
        return visit(gint32());
    case JITCV_S64:
        return visit(gint64());
    case JITCV_F16:
        return visit(cv::float16_t());
    case JITCV_F32: // NOLINT(bugprone-branch-clone)
        return visit(float());
    case JITCV_F64:
        return visit(double());
    }
}

} // namespace

Picture::Picture(const JitcvLayout &layout, size_t width, size_t height, Storage storage)
    : layout(layout), width(width), height(height), storage(storage)
{
    size_t end = storage.offset;
    for (size_t plane = 0; plane < plane_count(); plane++) {
        starts.push_back(end);
        end += (row_bytes(plane) + storage.padding) * rows(plane);
    }
    bytes.assign(end, filler);
}

Picture Picture::random(const std::string &name, size_t width, size_t height, unsigned seed)
{
    Picture picture(format(name), width, height);
    cv::RNG generator(g_str_hash(name.c_str()) + width * 7919 + height * 104729 + seed * 15485863);
    const double top = picture.layout.depth ? double(picture.peak()) : 255;
    for (unsigned c = 0; c < picture.layout.channels; c++) {
        for (size_t y = 0; y < picture.rows(c); y++) {
            for (size_t x = 0; x < picture.columns(c); x++) {
                /* One sample in sixteen is at an end of the range. */
                const double value = generator.uniform(-top / 30, top + top / 30);
                picture.set(c, x, y, stored(picture.layout.type, std::clamp(value, 0.0, top)));
            }
        }
    }
    return picture;
}

size_t Picture::columns(unsigned component) const
{
    return layout.depth ? divide_up(width, 1U << layout.components[component].x_shift) : width;
}

size_t Picture::rows(unsigned component) const
{
    return layout.depth ? divide_up(height, 1U << layout.components[component].y_shift) : height;
}

Real Picture::peak() const
{
    return layout.depth ? (1 << layout.depth) - 1 : highest(layout.type);
}

size_t Picture::plane_count() const
{
    if (!layout.depth)
        return layout.planar ? layout.channels : 1;
    return JITCV_MAX_PLANES - std::count(layout.group_bytes, std::end(layout.group_bytes), 0);
}

/* In the formats here, component i is always in plane i if that exists. */
size_t Picture::row_bytes(size_t plane) const
{
    if (!layout.depth)
        return width * sample_bytes(layout.type) * (layout.planar ? 1 : layout.channels);
    return divide_up(columns(plane), layout.components[plane].per_group) *
           layout.group_bytes[plane];
}

size_t Picture::row_start(size_t plane, size_t row) const
{
    const size_t index = storage.bottom_up ? rows(plane) - 1 - row : row;
    return starts[plane] + index * (row_bytes(plane) + storage.padding);
}

size_t Picture::place(unsigned component, size_t x, size_t y) const
{
    if (layout.planar)
        return row_start(component, y) + x * sample_bytes(layout.type);
    if (!layout.depth)
        return row_start(0, y) + (x * layout.channels + component) * sample_bytes(layout.type);
    const JitcvComponent &where = layout.components[component];
    return row_start(where.plane, y) + x / where.per_group * layout.group_bytes[where.plane] +
           where.offsets[x % where.per_group];
}

Real Picture::get(unsigned component, size_t x, size_t y) const
{
    const guint8 *sample = &bytes[place(component, x, y)];
    if (layout.depth > 8) {
        const int high = layout.big_endian ? 0 : 1;
        return Real(sample[high] * 256 + sample[1 - high]) / (1 << layout.shift);
    }
    Real value = 0;
    with_type(layout.type, [&](auto typed) {
        memcpy(static_cast<void *>(&typed), sample, sizeof typed);
        value = Real(typed);
    });
    return value;
}

void Picture::set(unsigned component, size_t x, size_t y, Real value)
{
    guint8 *sample = &bytes[place(component, x, y)];
    if (layout.depth > 8) {
        const unsigned word = unsigned(value) << layout.shift;
        sample[layout.big_endian ? 0 : 1] = word / 256;
        sample[layout.big_endian ? 1 : 0] = word % 256;
        return;
    }
    with_type(layout.type, [&](auto typed) {
        typed = decltype(typed)(value);
        memcpy(sample, &typed, sizeof typed);
    });
}

Real Picture::at(unsigned component, size_t x, size_t y) const
{
    if (!layout.depth)
        return get(component, x, y);
    const JitcvComponent &where = layout.components[component];
    return get(component, x >> where.x_shift, y >> where.y_shift);
}

Planes Picture::planes() const
{
    Planes all;
    for (unsigned c = 0; c < layout.channels; c++) {
        Plane plane(int(rows(c)), int(columns(c)));
        for (int y = 0; y < plane.rows; y++) {
            for (int x = 0; x < plane.cols; x++)
                plane(y, x) = double(get(c, x, y));
        }
        all.push_back(plane);
    }
    return all;
}

cv::Mat Picture::merged(int depth) const
{
    cv::Mat mat;
    cv::merge(planes(), mat);
    mat.convertTo(mat, depth);
    return mat;
}

Picture Picture::copied(Storage to) const
{
    Picture copy(layout, width, height, to);
    for (size_t plane = 0; plane < plane_count(); plane++) {
        for (size_t row = 0; row < rows(plane); row++) {
            memcpy(&copy.bytes[copy.row_start(plane, row)], &bytes[row_start(plane, row)],
                   row_bytes(plane));
        }
    }
    return copy;
}

JitcvImage Picture::image() const
{
    JitcvImage image{};
    image.width = width;
    image.height = height;
    for (size_t plane = 0; plane < (layout.depth ? plane_count() : 1); plane++) {
        image.data[plane] = const_cast<guint8 *>(&bytes[row_start(plane, 0)]);
        image.stride[plane] =
            gssize(row_bytes(plane) + storage.padding) * (storage.bottom_up ? -1 : 1);
    }
    if (layout.planar)
        image.channel_stride = gssize((row_bytes(0) + storage.padding) * height);
    return image;
}

bool Picture::padding_is_intact() const
{
    for (size_t plane = 0; plane < plane_count(); plane++) {
        for (size_t row = 0; row < rows(plane); row++) {
            const guint8 *padding = bytes.data() + row_start(plane, row) + row_bytes(plane);
            if (size_t(std::count(padding, padding + storage.padding, filler)) != storage.padding)
                return false;
        }
    }
    return true;
}

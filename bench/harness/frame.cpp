#include "harness/frame.hpp"

extern "C" {
#include "caps/formats.h"
}

#include <cmath>
#include <map>

namespace
{

struct SampleType {
    JitcvType type;
    int depth; // OpenCV has no u32 or 64-bit integers, so those get a depth of the same size
};

const std::map<std::string, SampleType> tensor_types = {
    {"uint8", {JITCV_U8, CV_8U}},     {"int8", {JITCV_S8, CV_8S}},
    {"uint16", {JITCV_U16, CV_16U}},  {"int16", {JITCV_S16, CV_16S}},
    {"uint32", {JITCV_U32, CV_32S}},  {"int32", {JITCV_S32, CV_32S}},
    {"uint64", {JITCV_U64, CV_64F}},  {"int64", {JITCV_S64, CV_64F}},
    {"float16", {JITCV_F16, CV_16F}}, {"float32", {JITCV_F32, CV_32F}},
    {"float64", {JITCV_F64, CV_64F}},
};

void read_values(const JitcvLayout &layout, const cv::Mat &row, cv::Mat_<double> &values)
{
    row.reshape(1).convertTo(values, CV_64F);
    for (int i = 0; i < values.cols; i++) {
        if (layout.type == JITCV_U64 || layout.type == JITCV_S64)
            values(i) = double(row.ptr<int64_t>()[i]);
        else if (layout.big_endian)
            values(i) = GUINT16_FROM_BE(row.ptr<uint16_t>()[i]) >> layout.shift;
        else if (layout.shift)
            values(i) = row.ptr<uint16_t>()[i] >> layout.shift;
    }
}

GstVideoFrame as_video_frame(const Frame &frame)
{
    GstVideoFrame video = {};
    video.info = frame.shape.video_info();
    std::copy_n(frame.image.data, JITCV_MAX_PLANES, video.data);
    return video;
}

} // namespace

Shape Shape::tensor(const JitcvLayout &layout, int width, int height)
{
    const auto named =
        std::find_if(tensor_types.begin(), tensor_types.end(),
                     [&](const auto &entry) { return entry.second.type == layout.type; });
    return {named->first, width, height, int(layout.channels), bool(layout.planar)};
}

bool Shape::is_video() const
{
    return tensor_types.count(format) == 0;
}

std::string Shape::caps() const
{
    if (!is_video()) {
        const std::string sides = planar ? cv::format("%d:%d:%d", width, height, channels)
                                         : cv::format("%d:%d:%d", channels, width, height);
        return "other/tensors,format=static,num_tensors=1,framerate=25/1,types=(string)" + format +
               ",dimensions=(string)" + sides + ":1";
    }
    const GstVideoFormat id = gst_video_format_from_string(format.c_str());
    if (id == GST_VIDEO_FORMAT_UNKNOWN)
        throw std::runtime_error("unknown format " + format);
    // BT.601 at every size, because OpenCV knows no other matrix.
    const bool yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(gst_video_format_get_info(id));
    return cv::format("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1%s", format.c_str(),
                      width, height, yuv ? ",colorimetry=bt601" : "");
}

GstVideoInfo Shape::video_info() const
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps().c_str());
    GstVideoInfo info;
    if (!gst_video_info_from_caps(&info, parsed))
        throw std::runtime_error("bad caps " + caps());
    return info;
}

JitcvLayout Shape::layout() const
{
    JitcvLayout result = {};
    if (is_video()) {
        const GstVideoInfo info = video_info();
        const GstJitcvFormat *known = gst_jitcv_format_find(format.c_str());
        if (!known)
            throw std::runtime_error("jitcv does not take " + format);
        gst_jitcv_format_layout(known, &info.colorimetry, &result);
        return result;
    }
    result.type = tensor_types.at(format).type;
    result.channels = channels;
    result.planar = planar;
    return result;
}

std::string Shape::name() const
{
    const std::string size = cv::format(" %dx%d", width, height);
    return format + size + (channels > 1 ? "x" + std::to_string(channels) : "");
}

Frame::Frame(const Shape &of) : shape(of), layout(of.layout())
{
    GstVideoInfo info = {};
    if (shape.is_video()) {
        info = shape.video_info();
    } else {
        info.stride[0] = int(jitcv_layout_row_bytes(&layout, 0, shape.width));
        const size_t plane_size = size_t(info.stride[0]) * shape.height;
        image.channel_stride = shape.planar ? gssize(plane_size) : 0;
        info.size = plane_size * count_planes();
    }
    size = info.size;
    memory.reset(static_cast<uint8_t *>(cv::fastMalloc(size)), cv::fastFree);
    memset(bytes(), 0, size);
    image.width = shape.width;
    image.height = shape.height;
    for (int i = 0; i < JITCV_MAX_PLANES && info.stride[i]; i++) {
        image.data[i] = bytes() + info.offset[i];
        image.stride[i] = info.stride[i];
    }
}

uint8_t *Frame::bytes() const
{
    return memory.get();
}

int Frame::count_planes() const
{
    if (layout.model == JITCV_MODEL_PLAIN)
        return shape.planar ? shape.channels : 1;
    return JITCV_MAX_PLANES - int(std::count(image.data, std::end(image.data), nullptr));
}

cv::Mat Frame::plane(int index) const
{
    if (layout.model == JITCV_MODEL_PLAIN) {
        const int channels = shape.planar ? 1 : shape.channels;
        return {shape.height, shape.width,
                CV_MAKETYPE(tensor_types.at(shape.format).depth, channels),
                bytes() + index * image.channel_stride};
    }
    const int pixel_bytes = layout.group_bytes[index] / (index ? 1 : layout.components->per_group);
    const int type =
        layout.type == JITCV_U8 ? CV_8UC(pixel_bytes) : CV_16UC(std::max(1, pixel_bytes / 2));
    return {int(jitcv_layout_rows(&layout, index, image.height)),
            int(jitcv_layout_row_bytes(&layout, index, image.width)) / pixel_bytes, type,
            image.data[index], size_t(image.stride[index])};
}

void Frame::fill_with_noise(cv::RNG &random) const
{
    for (int i = 0; i < count_planes(); i++) {
        cv::Mat samples = plane(i).reshape(1);
        random.fill(samples, cv::RNG::UNIFORM, 0, 1 << (layout.depth ? layout.depth : 8));
        if (layout.shift)
            samples *= 1 << layout.shift;
        if (layout.big_endian)
            cv::Mat_<uint16_t>(samples).forEach(
                [](uint16_t &word, const int *) { word = GUINT16_TO_BE(word); });
    }
}

void Frame::fill_smoothly() const
{
    const Frame rgb({"RGB", shape.width, shape.height});
    cv::Mat_<cv::Vec3b> pixels = rgb.plane();
    std::vector<double> wave(shape.width + shape.height);
    for (size_t i = 0; i < wave.size(); i++)
        wave[i] = 60 * std::sin(double(i) * 6 / shape.width);
    pixels.forEach([&](cv::Vec3b &pixel, const int *at) {
        pixel = cv::Vec3d(150 + wave[at[1]], 110 - wave[at[0]], 80 + wave[at[0] + at[1]]);
    });
    GstVideoFrame from = as_video_frame(rgb);
    GstVideoFrame to = as_video_frame(*this);
    GstVideoConverter *converter = gst_video_converter_new(&from.info, &to.info, nullptr);
    gst_video_converter_frame(converter, &from, &to);
    gst_video_converter_free(converter);
}

bool Tolerance::allows(double value, double expected) const
{
    return value == expected || (std::isnan(value) && std::isnan(expected)) ||
           std::abs(value - expected) <= absolute + relative * std::abs(expected);
}

std::string describe_difference(const Frame &frame, const Frame &expected, Tolerance tolerance)
{
    std::string example;
    size_t wrong = 0;
    size_t total = 0;
    cv::Mat_<double> values;
    cv::Mat_<double> wanted;
    for (int i = 0; i < frame.count_planes(); i++) {
        const cv::Mat ours = frame.plane(i);
        const cv::Mat theirs = expected.plane(i);
        total += ours.total() * ours.channels();
        for (int y = 0; y < ours.rows; y++) {
            if (memcmp(ours.ptr(y), theirs.ptr(y), ours.cols * ours.elemSize()) == 0)
                continue;
            read_values(frame.layout, ours.row(y), values);
            read_values(frame.layout, theirs.row(y), wanted);
            for (int x = 0; x < values.cols; x++) {
                if (!tolerance.allows(values(x), wanted(x)) && wrong++ == 0)
                    example = cv::format("sample %d of row %d of plane %d is %.9g, not %.9g", x, y,
                                         i, values(x), wanted(x));
            }
        }
    }
    if (double(wrong) <= tolerance.outliers * double(total))
        return "";
    return cv::format("%zu of %zu samples differ: %s", wrong, total, example.c_str());
}

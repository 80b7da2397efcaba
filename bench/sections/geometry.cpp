// From a camera frame to a model's tensor, and its steps alone.
#include "peers/ffmpeg.hpp"
#include "peers/halide.hpp"
#include "peers/opencv.hpp"
#include "sections/sections.hpp"

#include <opencv2/dnn.hpp>

namespace
{

using Peers = std::vector<Contender>;

const cv::Scalar bgr_mean = {104, 117, 123};
const cv::Rect inner = {0, 140, 640, 360}; // of a 16:9 picture, letterboxed to 640x640
// One level of error in a conversion from YUV, after the division by 255.
const Tolerance one_level = {1.01 / 255};

bool is_yuv(const Slot &slot)
{
    return slot.inputs[0].layout.model == JITCV_MODEL_YUV;
}

// Gives r, g and b planes from packed RGB, or from FFmpeg's planar g, b, r.
class Splitter
{
  public:
    std::vector<cv::Mat> operator()(const std::vector<cv::Mat> &picture)
    {
        if (picture.size() == 3)
            return {picture[2], picture[0], picture[1]};
        cv::split(picture[0], planes);
        return planes;
    }

  private:
    std::vector<cv::Mat> planes;
};

Finish finish_tensor()
{
    return [split = Splitter()](const std::vector<cv::Mat> &picture, Slot &slot) mutable {
        const std::vector<cv::Mat> rgb = split(picture);
        for (int c = 0; c < 3; c++)
            rgb[2 - c].convertTo(slot.out(c), CV_32F, 1 / 255.0, -bgr_mean[c] / 255);
    };
}

Finish finish_detector()
{
    return [split = Splitter()](const std::vector<cv::Mat> &picture, Slot &slot) mutable {
        const std::vector<cv::Mat> rgb = split(picture);
        for (int c = 0; c < 3; c++) {
            const cv::Mat plane = slot.out(c);
            std::fill_n(plane.row(0).ptr<float>(), inner.y * plane.cols, 114 / 255.0F);
            rgb[c].convertTo(plane(inner), CV_32F, 1 / 255.0);
            std::fill_n(plane.row(inner.br().y).ptr<float>(), inner.y * plane.cols, 114 / 255.0F);
        }
    };
}

void blob_from_image(Slot &slot)
{
    const int sides[] = {1, 3, slot.output.shape.height, slot.output.shape.width};
    const cv::Mat blob(4, sides, CV_32F, slot.output.bytes());
    cv::dnn::blobFromImage(slot.in(), blob, 1 / 255.0, {}, bgr_mean, true);
}

Workload resize_workload(const Shape &input, cv::Size size)
{
    const auto call = [](Slot &slot) {
        for (int i = 0; i < slot.output.count_planes(); i++)
            cv::resize(slot.in(i), slot.out(i), slot.out(i).size());
    };
    const auto peers = [=](const Slot &first) -> Peers {
        return {opencv("resize", call), approximate(ffmpeg_scaler("bilinear", first)),
                approximate(ffmpeg_scaler("fast_bilinear", first)),
                approximate(stock_element("videoconvertscale", first))};
    };
    const Job job = {cv::format("resize(%d,%d)", size.width, size.height), {input}};
    return {job, call, {1}, peers, nullptr, {{"best library", 1}}};
}

Workload rgb_workload(const Shape &input, const std::string &format)
{
    const bool bgra = format == "BGRA";
    const auto reference = [=](Slot &slot) {
        if (bgra)
            cv::cvtColor(exact_rgb(slot.inputs[0]), slot.out(), cv::COLOR_RGB2BGRA);
        else
            exact_rgb(slot.inputs[0]).copyTo(slot.out());
    };
    const auto call = [=](Slot &slot) { convert_to_rgb(slot.inputs[0], slot.out(), bgra); };
    const auto peers = [=](const Slot &first) -> Peers {
        return {
            approximate(opencv("cvtColor", call)), approximate(ffmpeg_scaler("neighbor", first)),
            approximate(stock_element("videoconvertscale chroma-mode=none dither=none", first))};
    };
    return {{"rgb", {input}, format}, reference, {1}, peers, nullptr, {{"best library", 1}}};
}

} // namespace

Workload tensor_workload(const Shape &input)
{
    const auto reference = [](Slot &slot) {
        finish_tensor()({is_yuv(slot) ? exact_rgb(slot.inputs[0]) : slot.in()}, slot);
    };
    const auto peers = [=](const Slot &first) -> Peers {
        const auto calls = [finish = finish_tensor(), rgb = cv::Mat()](Slot &slot) mutable {
            if (is_yuv(slot))
                convert_to_rgb(slot.inputs[0], rgb);
            finish({is_yuv(slot) ? rgb : slot.in()}, slot);
        };
        if (!is_yuv(first))
            return {opencv("4 calls", calls), opencv("blobFromImage", blob_from_image)};
        const char *graph = "scale=flags=neighbor,format=rgb24";
        return {approximate(opencv("5 calls", calls)),
                approximate(ffmpeg_filter(graph, first, finish_tensor()))};
    };
    const auto halide = [](const Slot &first) { return halide_tensor(first, bgr_mean); };
    const Job job = {"channels(bgr),normalize([104,117,123],255),tensor(nchw)", {input}};
    return {job, reference, input.format == "RGB" ? Tolerance{1e-6} : one_level, peers, halide};
}

Workload detector_workload(const Shape &input)
{
    const auto reference = [](Slot &slot) {
        cv::Mat rgb;
        exact_rgb(slot.inputs[0]).convertTo(rgb, CV_32F);
        cv::resize(rgb, rgb, inner.size());
        finish_detector()({rgb}, slot);
    };
    const auto peers = [](const Slot &first) -> Peers {
        const auto calls = [finish = finish_detector(), rgb = cv::Mat(),
                            small = cv::Mat()](Slot &slot) mutable {
            convert_to_rgb(slot.inputs[0], rgb);
            cv::resize(rgb, small, inner.size());
            finish({small}, slot);
        };
        const char *graph = "scale=640:360:flags=fast_bilinear,format=rgb24";
        const Shape small = {"RGB", inner.width, inner.height};
        return {approximate(opencv("6 calls", calls)),
                approximate(ffmpeg_filter(graph, first, finish_detector())),
                approximate(stock_element("videoconvertscale", first, small, finish_detector()))};
    };
    const auto halide = [](const Slot &first) { return halide_detector(first, inner); };
    const Job job = {"rgb,letterbox(640,640),scale(1/255),cast(f32),tensor(nchw)", {input}};
    // Each output row lies between two input rows, and the others need not be read.
    const double reads = std::min(1.0, 2.0 * inner.height / input.height);
    return {job, reference, one_level, peers, halide, {{"videoconvertscale", 5}}, reads};
}

void run_geometry()
{
    const Conditions judged = {0.4, true, false, true};
    for (const char *format : {"NV12", "I420", "YUY2"}) {
        for (const int height : {720, 1080, 2160}) {
            const Shape input = {format, height * 16 / 9, height};
            const std::string suffix = cv::format("-%s-%d", format, height);
            compare("tensor" + suffix, tensor_workload(input), judged);
            compare("detector" + suffix, detector_workload(input), judged);
        }
    }
    for (const std::string format : {"GRAY8", "RGB", "RGBA", "I420", "NV12"}) {
        compare("resize-down-" + format, resize_workload(hd(format), {1280, 720}), {0.3});
        compare("resize-up-" + format, resize_workload({format, 1280, 720}, {1920, 1080}), {0.3});
    }
    for (const char *from : {"NV12", "I420", "YUY2"}) {
        for (const char *to : {"RGB", "BGRA"})
            compare(cv::format("rgb-%s-%s", from, to), rgb_workload(hd(from), to), {0.3});
    }
}

#include "peers/opencv-kernels.hpp"

namespace
{

using In = const cv::Mat &;
using Out = const cv::Mat &; // a constant header, so that OpenCV cannot replace its memory
using With = const Numbers &;

cv::Size window(With numbers)
{
    return {int(numbers[0]), int(numbers[0])};
}

void scale(In in, Out out, With k)
{
    in.convertTo(out, -1, k[0]);
}

void add(In in, Out out, With k)
{
    in.convertTo(out, -1, 1, k[0]);
}

void quantize(In in, Out out, With k)
{
    in.convertTo(out, CV_8U, k[0], k[1]);
}

void normalize(In in, Out out, With k)
{
    in.convertTo(out, CV_32F, 1 / k[1], -k[0] / k[1]);
}

void clamp(In in, Out out, With k)
{
    cv::max(in.reshape(1), k[0], cv::OutputArray(out.reshape(1)));
    cv::min(out.reshape(1), k[1], cv::OutputArray(out.reshape(1)));
}

void square(In in, Out out, With)
{
    // OpenCV's product of 16-bit samples overflows in the last columns of a row.
    if (in.depth() == CV_16U)
        cv::min(in, 256, cv::OutputArray(out));
    const cv::Mat &factor = in.depth() == CV_16U ? out : in;
    cv::multiply(factor, factor, out);
}

void absdiff(In in, Out out, With k)
{
    cv::absdiff(in, cv::Scalar::all(k[0]), out);
}

void threshold(In in, Out out, With k)
{
    cv::threshold(in, out, k[0], 200, cv::THRESH_BINARY);
}

void resize(In in, Out out, With)
{
    cv::resize(in, out, out.size());
}

void blur(In in, Out out, With k)
{
    cv::blur(in, out, window(k));
}

void gaussian(In in, Out out, With k)
{
    cv::GaussianBlur(in, out, window(k), 0);
}

void erode(In in, Out out, With k)
{
    cv::erode(in, out, cv::Mat::ones(window(k), CV_8U));
}

void dilate(In in, Out out, With k)
{
    cv::dilate(in, out, cv::Mat::ones(window(k), CV_8U));
}

void median(In in, Out out, With k)
{
    cv::medianBlur(in, out, int(k[0]));
}

void sharpen(In in, Out out, With k)
{
    const cv::Matx31d taps(0.25, 0.5, 0.25);
    cv::Matx33d weights = -k[0] * (taps * taps.t());
    weights(1, 1) += 1 + k[0];
    cv::filter2D(in, out, -1, weights);
}

void sobel(In in, Out out, With)
{
    static cv::Mat gx;
    static cv::Mat gy;
    static cv::Mat bytes;
    if (in.type() == CV_8UC1) {
        cv::spatialGradient(in, gx, gy);
    } else {
        const int depth = in.depth() == CV_8U ? CV_16S : CV_32F;
        cv::Sobel(in, gx, depth, 1, 0);
        cv::Sobel(in, gy, depth, 0, 1);
    }
    if (in.depth() == CV_8U) {
        cv::convertScaleAbs(gx, bytes);
        cv::convertScaleAbs(gy, out);
        cv::add(bytes, out, out);
    } else {
        gx = cv::abs(gx);
        gy = cv::abs(gy);
        cv::add(gx, gy, out, cv::noArray(), out.depth());
    }
}

} // namespace

const std::map<std::string, KernelForm> &kernel_forms()
{
    static const std::map<std::string, KernelForm> forms = {
        {"scale", {"scale({0.3:3})", scale, true}},
        {"add", {"add({-60:60})", add, true}},
        {"clamp", {"clamp({5:60},{150:250})", clamp, true}},
        {"abs", {"add({-150:-50}),abs"}},
        {"square", {"square", square, true}},
        {"pow", {"pow({0.4:1.2})"}},
        {"quantize", {"quantize({0.2:2},{-20:20})", quantize, true}},
        {"expr", {"expr(v*(1-{0.2:0.9}*x/width)+{0:20})"}},
        {"gamma", {"gamma({0.4:2.8})"}},
        {"threshold", {"threshold({40:200},200)", threshold, true}},
        {"absdiff", {"absdiff({40:200})", absdiff, true}},
        {"normalize", {"normalize({90:140},{40:80})", normalize}},
        {"blend", {"blend({0:255},{0.1:0.9})"}},
        {"count", {"count(v>{40:200})"}},
        {"accumulate", {"accumulate({0.02:0.5})"}},
        {"resize", {"resize(width*{0.3|0.5|0.7|1.3},height*{0.3|0.5|0.7|1.3})", resize}},
        {"blur", {"blur({3|5|15})", blur}},
        {"gaussian", {"gaussian({3|5|15})", gaussian}},
        {"sobel", {"sobel", sobel}},
        {"sharpen", {"sharpen({0.3:2})", sharpen}},
        {"erode", {"erode({3|5|15})", erode}},
        {"dilate", {"dilate({3|5|15})", dilate}},
        {"median", {"median({3|5})", median}},
    };
    return forms;
}

std::vector<Contender> opencv_kernel(const KernelForm &form, const Numbers &numbers,
                                     const Slot &first)
{
    const JitcvLayout &layout = first.inputs[0].layout;
    if (!form.call || layout.model == JITCV_MODEL_YUV || layout.big_endian ||
        first.inputs[0].count_planes() > 1 || first.in().channels() > 3)
        return {};
    std::vector<Contender> peers = {
        opencv("call", [=](Slot &slot) { form.call(slot.in(), slot.out(), numbers); })};
    if (form.tone && layout.type == JITCV_U8) {
        cv::Mat table(1, 256, CV_8U);
        form.call(make_table([](double v) { return v; }), table, numbers);
        peers.push_back(opencv("LUT", [=](Slot &slot) { cv::LUT(slot.in(), table, slot.out()); }));
    }
    return peers;
}

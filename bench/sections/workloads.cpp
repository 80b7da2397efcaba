// The main table's workloads, each with its reference and its peers.
#include "peers/ffmpeg.hpp"
#include "peers/halide.hpp"
#include "peers/opencv.hpp"
#include "sections/sections.hpp"

namespace
{

using Peers = std::vector<Contender>;

const Shape large_floats = {"float32", 4096, 4096};
// videobalance scales about 16, and eq about 128.
const char *const balance_levels = "videobalance contrast=1.37 brightness=-0.023843";
const char *const eq_levels = "eq=contrast=1.37:brightness=0.1387";

Contender opencv_table(const Curve &curve)
{
    return opencv("LUT", [table = make_table(curve)](Slot &slot) {
        cv::LUT(slot.in(), table, slot.out());
        copy_chroma(slot);
    });
}

Contender opencv_affine(double a, double b)
{
    return opencv("convertTo", [=](Slot &slot) {
        slot.in().convertTo(slot.out(), -1, a, b);
        copy_chroma(slot);
    });
}

Contender ffmpeg_table(const std::string &formula, const Slot &first)
{
    const std::string entry = "'round(" + formula + ")'";
    return ffmpeg_filter("lutrgb=r=" + entry + ":g=" + entry + ":b=" + entry, first);
}

Workload gain()
{
    const Curve curve = [](double v) { return 2 * v; };
    const auto add = [](Slot &slot) { cv::add(slot.in(), slot.in(), slot.out()); };
    const auto peers = [=](const Slot &first) -> Peers {
        return {opencv_affine(2, 0), opencv("add", add), ffmpeg_table("2*val", first)};
    };
    return {{"scale(2),clamp(0,255)", {hd("RGB")}}, apply_curve(curve), {0}, peers, halide_gain};
}

double levels_curve(double v)
{
    return v * 1.37 - 12;
}

// Peers that work in f32, or that round halves up, miss a few table entries by one.
const Tolerance nearly_exact = {0, 0, 0.02};

Workload levels()
{
    const auto peers = [](const Slot &first) -> Peers {
        return {opencv_affine(1.37, -12), opencv_table(levels_curve),
                ffmpeg_table("1.37*val-12", first)};
    };
    const Job job = {"scale(1.37),add(-12)", {hd("RGB")}};
    return {job, apply_curve(levels_curve), nearly_exact, peers, halide_levels};
}

Workload gamma8()
{
    const Curve curve = [](double v) { return 255 * std::pow(v / 255, 1 / 2.2); };
    const auto peers = [=](const Slot &first) -> Peers {
        return {opencv_table(curve), ffmpeg_table("255*pow(val/255,1/2.2)", first)};
    };
    const auto halide = [=](const Slot &first) { return halide_table(first, make_table(curve)); };
    const Job job = {"scale(1/255),pow(1/2.2),scale(255)", {hd("RGB")}};
    return {job, apply_curve(curve), {0}, peers, halide};
}

Workload decoded()
{
    const auto reference = [](Slot &slot) {
        store_exact_i420(exact_rgb(slot.inputs[0]) * 2, slot.output);
    };
    const auto calls = [rgb = cv::Mat()](Slot &slot) mutable {
        convert_to_rgb(slot.inputs[0], rgb);
        cv::add(rgb, rgb, rgb);
        const cv::Mat planes(rgb.rows * 3 / 2, rgb.cols, CV_8U, slot.output.bytes());
        cv::cvtColor(rgb, planes, cv::COLOR_RGB2YUV_I420);
    };
    const auto peers = [=](const Slot &first) -> Peers {
        return {approximate(opencv("3 calls", calls)),
                approximate(ffmpeg_filter("lutrgb=r=2*val:g=2*val:b=2*val", first)),
                yardstick(stock_element_in_place("videobalance contrast=2", first))};
    };
    // An allowed error of one level in RGB is doubled, and then rounded again.
    const Job job = {"scale(2),clamp(0,255)", {hd("I420")}};
    return {job, reference, {2}, peers, halide_decoded, {{"videobalance", 3, 1}}};
}

Workload luma()
{
    const auto peers = [](const Slot &first) -> Peers {
        return {opencv_affine(1.37, -12), approximate(ffmpeg_filter(eq_levels, first)),
                approximate(stock_element_in_place(balance_levels, first))};
    };
    const Job job = {"yuv,scale(1.37),add(-12)", {hd("I420")}};
    return {job, apply_curve(levels_curve), nearly_exact, peers, halide_levels};
}

Workload gamma10()
{
    const Curve curve = [](double v) { return 1023 * std::pow(v / 1023, 1 / 2.2); };
    const auto peers = [](const Slot &first) -> Peers {
        return {ffmpeg_filter("lutyuv=y='round(1023*pow(val/1023,1/2.2))':u=val:v=val", first)};
    };
    const auto halide = [=](const Slot &first) {
        cv::Mat_<uint16_t> table(1, 1024);
        for (int i = 0; i < table.cols; i++)
            table(i) = cvRound(curve(i));
        return halide_table(first, table);
    };
    const Job job = {"yuv,scale(1/1023),pow(1/2.2),scale(1023)", {hd("I420_10LE")}};
    return {job, apply_curve(curve), {1}, peers, halide};
}

void store_totals(const cv::Scalar &totals, const Slot &slot)
{
    std::copy_n(totals.val, slot.output.shape.channels, slot.out().ptr<uint64_t>());
}

Workload sum()
{
    const auto call = [](Slot &slot) { store_totals(cv::sum(slot.in()), slot); };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("sum", call)}; };
    return {{"sum(channels=false)", {hd("RGB")}}, call, {0}, peers, halide_sum};
}

Workload chain()
{
    const Curve curve = [](double v) { return std::clamp(std::pow(v * 1.5 - 100, 2), 10., 5000.); };
    // In strips, so that only the first call waits for memory. Squaring makes abs needless.
    const auto calls = [](Slot &slot) {
        const cv::Mat in = slot.in();
        const cv::Mat out = slot.out();
        for (int y = 0; y < in.rows; y += 4) {
            cv::Mat strip = out.rowRange(y, y + 4);
            in.rowRange(y, y + 4).convertTo(strip, -1, 1.5, -100);
            cv::multiply(strip, strip, strip);
            cv::threshold(strip, strip, 5000, 0, cv::THRESH_TRUNC);
            cv::max(strip, 10, strip);
        }
    };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("4 calls", calls)}; };
    const Job job = {"scale(1.5),add(-100),abs,square,clamp(10,5000)", {large_floats}};
    return {job, apply_curve(curve), {0, 1e-5}, peers, halide_chain};
}

Workload power()
{
    const auto peers = [](const Slot &) -> Peers {
        return {opencv("pow", [](Slot &slot) { cv::pow(slot.in(), 2.2, slot.out()); })};
    };
    const Work reference = apply_curve([](double v) { return std::pow(v, 2.2); });
    return {{"pow(2.2)", {large_floats}}, reference, {0, 1e-5}, peers, halide_pow};
}

Workload blend()
{
    const auto call = [](Slot &slot) {
        cv::addWeighted(slot.in(), 0.3, slot.inputs[1].plane(), 0.7, 0, slot.out());
    };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("addWeighted", call)}; };
    return {{"blend(in1,0.7)", {hd("RGB"), hd("RGB")}}, call, {1}, peers, halide_blend};
}

Workload motion()
{
    const auto calls = [mask = cv::Mat()](Slot &slot) mutable {
        cv::absdiff(slot.in(), slot.inputs[1].plane(), mask);
        cv::threshold(mask, mask, 25, 255, cv::THRESH_BINARY);
        store_totals(cv::countNonZero(mask), slot);
    };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("3 calls", calls)}; };
    const Job job = {"absdiff(in1),count(v>25)", {hd("GRAY8"), hd("GRAY8")}};
    return {job, calls, {0}, peers, halide_motion};
}

Workload stretch()
{
    const auto call = [](Slot &slot) {
        cv::normalize(slot.in(), slot.out(), 0, 255, cv::NORM_MINMAX, CV_8U);
    };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("normalize", call)}; };
    return {{"stretch", {hd("GRAY16_LE")}}, call, {1}, peers, halide_stretch, {}, 2};
}

Workload edges()
{
    const auto calls = [m = std::array<cv::Mat, 3>()](Slot &slot) mutable {
        auto &[blurred, gx, gy] = m;
        cv::GaussianBlur(slot.in(), blurred, {3, 3}, 0);
        cv::spatialGradient(blurred, gx, gy);
        cv::convertScaleAbs(gx, blurred);
        cv::convertScaleAbs(gy, slot.out());
        cv::add(blurred, slot.out(), blurred);
        cv::threshold(blurred, slot.out(), 100, 255, cv::THRESH_BINARY);
    };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("6 calls", calls)}; };
    // OpenCV's blur rounds halves up, which moves a few samples over the threshold.
    const Job job = {"gaussian(3),cast(u8),sobel,threshold(100)", {hd("GRAY8")}};
    return {job, calls, {0, 0, 0.01}, peers, halide_edges};
}

} // namespace

Workloads main_workloads()
{
    return {
        {"gain", gain()},
        {"levels", levels()},
        {"gamma", gamma8()},
        {"decoded", decoded()},
        {"luma", luma()},
        {"gamma10", gamma10()},
        {"sum", sum()},
        {"chain", chain()},
        {"pow", power()},
        {"blend", blend()},
        {"motion", motion()},
        {"stretch", stretch()},
        {"edges", edges()},
        {"tensor", tensor_workload({"RGB", 640, 640})},
        {"detector", detector_workload(hd("NV12"))},
    };
}

// Formulas that users write, and statistics that they measure.
#include "peers/ffmpeg.hpp"
#include "peers/halide.hpp"
#include "peers/opencv.hpp"
#include "sections/sections.hpp"

namespace
{

using Peers = std::vector<Contender>;

cv::Mat vignette_gains(cv::Size size)
{
    cv::Mat_<double> gains(size);
    const cv::Point2d centre(size / 2);
    gains.forEach([&](double &gain, const int *at) {
        const cv::Point2d offset = cv::Point2d(at[1], at[0]) - centre;
        gain = 1 - offset.dot(offset) / centre.dot(centre);
    });
    return std::move(gains);
}

Workload vignette()
{
    const auto reference = [](Slot &slot) {
        cv::multiply(slot.in(), vignette_gains(slot.in().size()), slot.out(), 1, CV_8U);
    };
    const auto peers = [](const Slot &first) -> Peers {
        cv::Mat mask;
        vignette_gains(first.in().size()).convertTo(mask, CV_8U, 255);
        const auto call = [=](Slot &slot) { cv::multiply(slot.in(), mask, slot.out(), 1 / 255.0); };
        const char *graph =
            "geq=i=nearest:lum='p(X,Y)*(1-((X-960)*(X-960)+(Y-540)*(Y-540))/1213200)'";
        return {opencv("multiply by a mask", call), ffmpeg_filter(graph, first)};
    };
    const Job job = {"expr(v*(1-4*((x-width/2)^2+(y-height/2)^2)/(width^2+height^2)))",
                     {hd("GRAY8")}};
    return {job, reference, {1}, peers, halide_vignette, {{"FFmpeg geq", 50}, {"Halide", 2}}};
}

Workload chroma_key()
{
    const auto calls = [planes = std::vector<cv::Mat>(), limit = cv::Mat()](Slot &slot) mutable {
        cv::split(slot.in(), planes);
        cv::max(planes[0], planes[2], limit);
        limit.convertTo(limit, -1, 1.3, -0.45); // the whole part of the product
        cv::compare(planes[1], limit, planes[3], cv::CMP_LE);
        cv::merge(planes, slot.out());
    };
    const auto peers = [=](const Slot &first) -> Peers {
        return {opencv("5 calls", calls),
                yardstick(ffmpeg_filter("colorkey=color=0x00FF00:similarity=0.4", first)),
                yardstick(stock_element("alpha method=green", first))};
    };
    // Where green is just 1.3 times the larger, f32 may decide either way.
    const Job job = {"expr(v.g>1.3*max(v.r,v.b) ? 0 : 255, on=a)", {hd("RGBA")}};
    return {job, calls, {0, 0, 2e-4}, peers, halide_chroma_key};
}

Workload steered_gamma()
{
    const Curve curve = [](double v) { return 255 * std::pow(v / 255, 1 / 2.2); };
    const auto calls = [=](Slot &slot) { cv::LUT(slot.in(), make_table(curve), slot.out()); };
    const auto peers = [=](const Slot &) -> Peers { return {opencv("LUT", calls)}; };
    return {{"param(g=2.2),gamma(g)", {hd("RGB")}, "", 1, true}, apply_curve(curve), {1}, peers};
}

} // namespace

void run_expressions()
{
    compare("vignette", vignette(), {});
    compare("chroma-key", chroma_key(), {});
    compare("steered-gamma", steered_gamma(), {});
}

void run_statistics()
{
    const auto calls = [](Slot &slot) {
        slot.measures = {cv::mean(slot.in())[0], 0, 0};
        cv::minMaxIdx(slot.in(), &slot.measures[1], &slot.measures[2]);
    };
    const auto calls_for_check = [=](Slot &slot) {
        calls(slot);
        memcpy(slot.output.bytes(), slot.inputs[0].bytes(), slot.output.size);
    };
    const auto peers = [=](const Slot &first) -> Peers {
        return {{"OpenCV 2 calls", Role::library, calls, calls_for_check},
                yardstick(stock_element_in_place("videoanalyse", first))};
    };
    const Job job = {"yuv,measure(mean=frame_mean(v),low=frame_min(v),high=frame_max(v))",
                     {hd("I420")}};
    const double luma_share = 2.0 / 3;
    compare("mean-min-max",
            {job, calls_for_check, {1e-6}, peers, nullptr, {{"videoanalyse", 5}}, luma_share}, {});
}

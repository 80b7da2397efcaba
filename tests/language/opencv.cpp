/* Tone and measuring kernels, against the OpenCV calls that they replace. */
#include "harness.h"

#include <opencv2/core/core_c.h>
#include <opencv2/imgproc.hpp>
#include <opencv2/imgproc/imgproc_c.h>

namespace
{

Planes planes_of(const cv::Mat &mat)
{
    cv::Mat wide;
    mat.convertTo(wide, CV_64F);
    std::vector<cv::Mat> planes;
    cv::split(wide, planes);
    return {planes.begin(), planes.end()};
}

const Test arithmetic("/opencv/arithmetic", [] {
    const struct {
        const char *chain;
        void (*call)(const CvMat *a, const CvMat *b, CvMat *out);
        double tolerance;
    } rows[] = {
        {"scale(1.37),add(-12)", [](auto a, auto, auto out) { cvConvertScale(a, out, 1.37, -12); },
         1e-4},
        {"add([1,-2.5,3])", [](auto a, auto, auto out) { cvAddS(a, cvScalar(1, -2.5, 3), out); },
         1e-4},
        {"pow(2)", [](auto a, auto, auto out) { cvPow(a, out, 2); }, 1e-2},
        {"pow(0.45)", [](auto a, auto, auto out) { cvPow(a, out, 0.45); }, 2e-4},
        {"clamp(min=77)", [](auto a, auto, auto out) { cvMaxS(a, 77, out); }, 0},
        {"absdiff(in1)", [](auto a, auto b, auto out) { cvAbsDiff(a, b, out); }, 1e-4},
        {"expr(v*in1/255)", [](auto a, auto b, auto out) { cvMul(a, b, out, 1.0 / 255); }, 1e-4},
        {"blend(in1,0.7)", [](auto a, auto b, auto out) { cvAddWeighted(a, 0.3, b, 0.7, 0, out); },
         1e-4},
        {"threshold(100,200)",
         [](auto a, auto, auto out) { cvThreshold(a, out, 100, 200, CV_THRESH_BINARY); }, 0},
        {"stretch", [](auto a, auto, auto out) { cvNormalize(a, out, 0, 255, CV_MINMAX); }, 0},
    };
    for (const char *name : {"u8x3", "s16x3", "s32x3", "f32x3", "f64x3", "BGRx", "RGBP_16LE"}) {
        const std::vector<Picture> inputs = {Picture::random(name, 131, 5),
                                             Picture::random(name, 131, 5, 1)};
        const cv::Mat first = inputs[0].merged(CV_64F);
        const cv::Mat second = inputs[1].merged(CV_64F);
        const cv::Mat expected = first.clone();
        const CvMat a = cvMat(first);
        const CvMat b = cvMat(second);
        CvMat out = cvMat(expected);
        for (const auto &row : rows) {
            row.call(&a, &b, &out);
            expect_planes(describe(row.chain, name, inputs[0]),
                          Session(row.chain, inputs).push(inputs), planes_of(expected),
                          row.tolerance);
        }
    }
});

const Test statistics("/opencv/statistics", [] {
    for (const char *name : {"u8", "s8", "s32", "f16", "f32", "f64", "GRAY16_BE"}) {
        const Picture input = Picture::random(name, 643, 97);
        const cv::Mat mat = input.merged(CV_64F);
        const cv::Mat bright = mat > 100;
        const CvMat array = cvMat(mat);
        const CvMat mask = cvMat(bright);
        for (const std::string where : {"", ", where=v>100"}) {
            const CvMat *chosen = where.empty() ? nullptr : &mask;
            CvScalar mean;
            CvScalar deviation;
            double low = 0;
            double high = 0;
            cvAvgSdv(&array, &mean, &deviation, chosen);
            cvMinMaxLoc(&array, &low, &high, nullptr, nullptr, chosen);
            const std::pair<std::string, double> values[] = {
                {"mean", mean.val[0]},
                {"stddev", deviation.val[0]},
                {"min", low},
                {"max", high},
                {"sum", chosen ? mean.val[0] * cvCountNonZero(chosen) : cvSum(&array).val[0]}};

            std::string chain = "measure(";
            for (const auto &value : values)
                chain += cv::format("m_%s=frame_%s(v%s),", value.first.c_str(), value.first.c_str(),
                                    where.c_str());
            Session session(chain + ")", {input});
            session.push({input});
            for (const auto &[statistic, value] : values) {
                expect_near(describe(statistic + where, name, input),
                            session.measure("m_" + statistic), value, 1e-11 * value);
            }
        }
    }
});

const Test psnr("/opencv/psnr", [] {
    const std::vector<Picture> inputs = {Picture::random("RGB", 320, 99),
                                         Picture::random("BGRx", 320, 99)};
    const double expected = cv::PSNR(inputs[0].merged(CV_8U), inputs[1].merged(CV_8U));
    Session session("measure(psnr=10*log10(peak^2/frame_mean((v-in1)^2)))", inputs);
    session.push(inputs);
    expect_near("PSNR", session.measure("psnr"), expected, 1e-9);
});

const Test running_average("/opencv/running-average", [] {
    for (const char *name : {"RGB", "f32x3"}) {
        cv::Mat average = Picture::random(name, 131, 5).merged(CV_32F);
        Session session("accumulate(0.05)", {Picture::random(name, 131, 5)});
        for (unsigned frame = 0; frame < 40; frame++) {
            const Picture input = Picture::random(name, 131, 5, frame);
            cv::accumulateWeighted(input.merged(CV_32F), average, 0.05);
            expect_planes(describe("accumulate", name, input), session.push({input}),
                          planes_of(average), 1e-3);
        }
    }
});

const Test tables("/opencv/tables", [] {
    Picture ramp(format("u8:bgr"), 256, 1);
    const Picture table = Picture::random("u8", 256, 1);
    std::string entries;
    for (unsigned x = 0; x < 256; x++) {
        ramp.set(0, x, 0, x);
        entries += show(table.get(0, x, 0)) + ",";
    }

    cv::Mat expected;
    const Picture input = Picture::random("RGB", 131, 9);
    cv::LUT(input.merged(CV_8U), table.merged(CV_8U), expected);
    expect_planes("lut", run("lut([" + entries + "])", input), planes_of(expected), 0);

    for (const auto &[chain, map] : {std::pair{"colormap(turbo)", cv::COLORMAP_TURBO},
                                     {"colormap(inferno)", cv::COLORMAP_INFERNO},
                                     {"colormap(viridis)", cv::COLORMAP_VIRIDIS},
                                     {"colormap(jet)", cv::COLORMAP_JET}}) {
        cv::applyColorMap(ramp.merged(CV_8U), expected, map);
        expect_planes(chain, run(chain, ramp), planes_of(expected), 0);
    }
});

const Test colour("/opencv/colour", [] {
    const Picture input = Picture::random("u8x3:bgr", 131, 9);
    cv::Mat expected;
    cv::cvtColor(input.merged(CV_32F), expected, cv::COLOR_BGR2GRAY);
    expect_planes("gray", run("gray", input), planes_of(expected), 0);
    expect_planes("gray as f32", run("gray,cast(f32)", input), planes_of(expected), 1e-4);

    /* OpenCV's own conversion is in fixed point, and reads luma below 16 as 16. */
    const Picture video = run("yuv,clamp(16)", Picture::random("YUY2", 130, 9));
    const JitcvImage image = video.image();
    cv::cvtColor(cv::Mat(9, 130, CV_8UC2, image.data[0], image.stride[0]), expected,
                 cv::COLOR_YUV2RGB_YUY2);
    expect_planes("rgb", run("rgb", video), planes_of(expected), 1);
});

} // namespace

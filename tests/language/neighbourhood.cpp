/* Neighbourhood kernels against OpenCV's floating-point results, borders included. */
#include "harness.h"

#include <opencv2/imgproc.hpp>

namespace
{

using Filter = std::function<Plane(const Plane &)>;

struct Step {
    std::string chain;
    Filter filter;
    bool mixing = false;
    double gain = 1; /* how much it can magnify a rounding error */
    Filter others = [](const Plane &plane) { return plane; }; /* for alpha and chroma */
};

Step step(const std::string &chain, const std::function<void(const Plane &, cv::Mat &)> &call,
          bool mixing = false, double gain = 1)
{
    const auto filter = [call](const Plane &plane) {
        cv::Mat result;
        call(plane, result);
        return Plane(result);
    };
    return mixing ? Step{chain, filter, true, gain, filter} : Step{chain, filter, false, gain};
}

Step blur(int size)
{
    return step(
        cv::format("blur(%d)", size),
        [=](auto in, auto &out) {
            cv::blur(in, out, {size, size});
        },
        true);
}

Step gaussian(int size, double sigma = 0)
{
    return step(
        "gaussian(" + show(size) + "," + show(sigma) + ")",
        [=](auto in, auto &out) {
            cv::GaussianBlur(in, out, {size, size}, sigma);
        },
        true);
}

Step morphology(const char *name, cv::MorphTypes kind, int size)
{
    return step(cv::format("%s(%d)", name, size), [=](auto in, auto &out) {
        cv::morphologyEx(in, out, kind, cv::Mat::ones(size, size, CV_8U));
    });
}

Step median(int size)
{
    return step(cv::format("median(%d)", size),
                [=](auto in, auto &out) { cv::medianBlur(cv::Mat_<float>(in), out, size); });
}

Plane derivative(const Plane &plane, int dx)
{
    Plane result;
    cv::Sobel(plane, result, CV_64F, dx, 1 - dx);
    return result;
}

Step convolve(const Plane &matrix, double divisor)
{
    std::string text;
    for (int y = 0; y < matrix.rows; y++) {
        text += "[";
        for (int x = 0; x < matrix.cols; x++)
            text += show(matrix(y, x)) + ",";
        text += "],";
    }
    return step(
        "convolve([" + text + "]," + show(divisor) + ")",
        [=](auto in, auto &out) { cv::filter2D(in, out, CV_64F, matrix / divisor); }, false,
        cv::norm(matrix, cv::NORM_L1) / divisor);
}

/* Whole numbers from -4 to 7, times `unit`. */
Plane random_matrix(int columns, int rows, double unit = 1)
{
    cv::Mat whole(rows, columns, CV_32S);
    cv::RNG(columns * 64 + rows).fill(whole, cv::RNG::UNIFORM, -4, 8);
    return Plane(whole) * unit;
}

const Step sobel_x = {"sobel(x)", [](auto in) { return derivative(in, 1); }, false, 8};
const Step sobel_y = {"sobel(y)", [](auto in) { return derivative(in, 0); }, false, 8};
const Step sobel = {
    "sobel", [](auto in) { return Plane(cv::abs(derivative(in, 1)) + cv::abs(derivative(in, 0))); },
    false, 16};
const Step sharpen = {"sharpen(1.5)",
                      [](auto in) { return Plane(in + 1.5 * (in - gaussian(3).filter(in))); },
                      false, 4};
const Step levels = {"scale(0.7),add(-9)", [](auto in) { return Plane(in * 0.7 - 9); }};

Step then(const std::vector<Step> &steps)
{
    Step all = {"", [](auto in) { return in; }, true};
    for (const Step &next : steps) {
        all = {all.chain + next.chain + ",", [=](auto in) { return next.filter(all.filter(in)); },
               all.mixing && next.mixing, all.gain * next.gain,
               [=](auto in) { return next.others(all.others(in)); }};
    }
    return all;
}

void check(const Step &step, const std::vector<std::string> &names)
{
    for (const std::string &name : names) {
        const bool yuv = format(name).model == JITCV_MODEL_YUV;
        const std::string chain = (yuv && !step.mixing ? "yuv," : "") + step.chain;
        for (const cv::Size size :
             {cv::Size(1, 1), {2, 1}, {1, 4}, {2, 2}, {3, 3}, {6, 5}, {17, 9}, {133, 20}}) {
            const Picture input = Picture::random(name, size.width, size.height);
            Planes expected = input.planes();
            const size_t acted_on = !input.layout.depth ? expected.size()
                                    : yuv               ? 1
                                                        : std::min<size_t>(expected.size(), 3);
            for (size_t c = 0; c < expected.size(); c++)
                expected[c] = (c < acted_on ? step.filter : step.others)(expected[c]);

            const JitcvType type = input.layout.type;
            /* OpenCV has no median in double precision. */
            const bool in_f64 = type == JITCV_F64 && chain.find("median") == std::string::npos;
            const double unit = in_f64 ? 1e-10 : type == JITCV_F16 ? 0.13 : 3e-4;
            const double in_f32 = input.layout.depth == 16 ? 0.5 + 0.03 * step.gain : 0;
            expect_planes(describe(chain, name, input), run(chain, input), expected,
                          std::max(unit * step.gain, in_f32));
        }
    }
}

const Test each_kernel("/neighbourhood/each-kernel", [] {
    for (const Step &step : {blur(3),
                             blur(5),
                             blur(15),
                             gaussian(3),
                             gaussian(5),
                             gaussian(7),
                             gaussian(9),
                             gaussian(15),
                             gaussian(5, 2.5),
                             sobel_x,
                             sobel_y,
                             sobel,
                             sharpen,
                             median(3),
                             median(5),
                             morphology("erode", cv::MORPH_ERODE, 3),
                             morphology("erode", cv::MORPH_ERODE, 15),
                             morphology("dilate", cv::MORPH_DILATE, 5),
                             convolve(random_matrix(3, 3), 1),
                             convolve(random_matrix(7, 3), 23),
                             convolve(random_matrix(1, 5, 0.125), 1),
                             convolve(random_matrix(1, 5) * random_matrix(3, 1), 16),
                             convolve(random_matrix(11, 11), 170)})
        check(step, {"u8", "f32x2", "RGBA", "GRAY16_BE", "NV12"});
});

const Test each_type("/neighbourhood/each-type-and-format", [] {
    std::vector<std::string> names = all_types;
    names.insert(names.end(), {"RGB", "BGRx", "u8x5:planar", "YUY2", "IYU1", "A420", "P010"});
    for (const Step &step :
         {blur(5), gaussian(3), sobel_x, median(3), morphology("dilate", cv::MORPH_DILATE, 3)})
        check(step, names);
});

const Test chains("/neighbourhood/chains", [] {
    for (const Step &step :
         {then({gaussian(5), sobel}), then({blur(3), gaussian(7), blur(5)}),
          then({sobel_x, levels, sobel_y}),
          then({median(3), sharpen, morphology("erode", cv::MORPH_ERODE, 5)}),
          then({convolve(random_matrix(3, 5), 20), median(5), convolve(random_matrix(5, 3), 20)})})
        check(step, {"u8", "f32", "RGB", "I420"});
});

const Test largest("/neighbourhood/largest-windows", [] {
    for (const Step &step : {blur(63), gaussian(63), morphology("erode", cv::MORPH_ERODE, 63)})
        check(step, {"u8", "f32"});
});

} // namespace

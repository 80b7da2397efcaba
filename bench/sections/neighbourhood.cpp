// Each neighbourhood kernel alone, beside OpenCV's.
#include "peers/opencv-kernels.hpp"
#include "sections/sections.hpp"

namespace
{

void compare_kernel(const std::string &name, const KernelForm &form, const Numbers &numbers)
{
    const auto reference = [=](Slot &slot) {
        cv::Mat in;
        slot.in().convertTo(in, CV_32F);
        cv::Mat out(in.size(), in.type());
        form.call(in, out, numbers);
        out.convertTo(slot.out(), slot.out().depth());
    };
    const auto peers = [=](const Slot &first) { return opencv_kernel(form, numbers, first); };
    for (const char *format : {"GRAY8", "RGB", "GRAY16_LE"}) {
        // OpenCV's integer Gaussian has coarser coefficients than its float one.
        const Tolerance tolerance = {name == "gaussian15" ? 2.0 : 1.0};
        const Job job = {form.text, {hd(format)}};
        compare(name + "-" + format, {job, reference, tolerance, peers, nullptr, {{"OpenCV", 1}}},
                {0.15});
    }
}

// Small whole weights at random, so that the matrix is not separable.
KernelForm random_convolution(int size)
{
    cv::Mat_<int> weights(size, size);
    cv::theRNG().fill(weights, cv::RNG::UNIFORM, 1, 8);
    const double total = cv::sum(weights)[0];
    std::string rows;
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++)
            rows += (x ? "," : "[") + std::to_string(weights(y, x));
        rows += y + 1 < size ? "]," : "]";
    }
    cv::Mat matrix;
    weights.convertTo(matrix, CV_32F, 1 / total);
    return {cv::format("convolve([%s],%g)", rows.c_str(), total),
            [=](const cv::Mat &in, const cv::Mat &out, const Numbers &) {
                cv::filter2D(in, out, -1, matrix);
            }};
}

} // namespace

void run_neighbourhood()
{
    for (const int size : {3, 5, 15}) {
        for (const std::string kernel : {"blur", "gaussian", "erode", "dilate", "median"}) {
            const std::string text = kernel + "(" + std::to_string(size) + ")";
            if (kernel != "median" || size <= 5)
                compare_kernel(kernel + std::to_string(size),
                               {text, kernel_forms().at(kernel).call}, {double(size)});
        }
        compare_kernel("convolve" + std::to_string(size), random_convolution(size), {});
    }
    compare_kernel("sobel", kernel_forms().at("sobel"), {});
    compare_kernel("sharpen", {"sharpen", kernel_forms().at("sharpen").call}, {1});
}

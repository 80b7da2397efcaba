/* Conversions to and from YUV, against the formulas that define them. */
#include "harness.h"

#include <array>

namespace
{

using Pixel = std::array<double, 3>;

/* Between code values and the standards' signals: y in 0..1, and u and v in -0.5..0.5. */
struct Coding {
    explicit Coding(const JitcvLayout &layout)
        : kr(layout.kr), kb(layout.kb), peak((1 << layout.depth) - 1), mid(1 << (layout.depth - 1)),
          black(layout.full_range ? 0 : mid / 8),
          luma_span(layout.full_range ? peak : 219 * mid / 128),
          chroma_span(layout.full_range ? peak : 224 * mid / 128)
    {
    }

    Pixel to_rgb(const Pixel &yuv) const
    {
        const double y = (yuv[0] - black) / luma_span;
        const double r = y + 2 * (1 - kr) * (yuv[2] - mid) / chroma_span;
        const double b = y + 2 * (1 - kb) * (yuv[1] - mid) / chroma_span;
        return {r * peak, (y - kr * r - kb * b) / (1 - kr - kb) * peak, b * peak};
    }

    Pixel to_yuv(const Pixel &rgb) const
    {
        const double y = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
        return {black + luma_span * y / peak,
                mid + chroma_span * (rgb[2] - y) / (2 * (1 - kb) * peak),
                mid + chroma_span * (rgb[0] - y) / (2 * (1 - kr) * peak)};
    }

    double tolerance() const
    {
        return peak == 255 ? 0.5 + 1.0 / 8 : 0.5 + 1.0 / 4;
    }

    double kr, kb, peak, mid, black, luma_span, chroma_span;
};

/* Converts each pixel, and gives subsampled components the mean of the pixels that they cover. */
Planes convert(const Picture &input, const Picture &like, const std::function<Pixel(Pixel)> &map)
{
    Planes planes;
    for (unsigned c = 0; c < 3; c++) {
        const JitcvComponent &where = like.layout.components[c];
        Plane sum(int(like.rows(c)), int(like.columns(c)), 0.0);
        Plane count = sum.clone();
        for (int y = 0; y < int(input.height); y++) {
            for (int x = 0; x < int(input.width); x++) {
                const Pixel pixel = {double(input.at(0, x, y)), double(input.at(1, x, y)),
                                     double(input.at(2, x, y))};
                sum(y >> where.y_shift, x >> where.x_shift) += map(pixel)[c];
                count(y >> where.y_shift, x >> where.x_shift) += 1;
            }
        }
        planes.emplace_back(sum / count);
    }
    if (like.layout.channels == 4)
        planes.push_back(input.planes().at(3));
    return planes;
}

/* Each YUV format with an RGB one of its depth. */
const std::pair<const char *, const char *> pairs[] = {
    {"I420", "RGB"},
    {"I420:709", "BGRx"},
    {"I420:full", "RGBP"},
    {"NV12:709", "BGR"},
    {"NV12:2020:full", "RGB"},
    {"YUY2", "RGB"},
    {"IYU1:709:full", "RGB"},
    {"YUV9", "BGRx"},
    {"Y444:2020", "RGB"},
    {"A420", "RGBA"},
    {"AYUV:709", "ABGR"},
    {"P010:2020", "RGBP_10LE"},
    {"I422_10BE:709:full", "RGBP_10LE"},
    {"P016:709", "RGBP_16LE"},
    {"AYUV64:full", "RGBA64_LE"},
};

const cv::Size sizes[] = {{1, 1}, {2, 2}, {3, 5}, {131, 7}, {404, 6}};

void for_each_pair(const std::function<void(const char *, const char *, cv::Size)> &check)
{
    for (const auto &[yuv, rgb] : pairs) {
        for (const cv::Size size : sizes)
            check(yuv, rgb, size);
    }
}

const Test to_rgb("/colour/to-rgb", [] {
    for_each_pair([](const char *yuv, const char *rgb, cv::Size size) {
        const Picture input = Picture::random(yuv, size.width, size.height);
        const Coding coding(input.layout);
        const Picture actual = run("rgb", input, rgb);
        expect_planes(describe("rgb", yuv, input), actual,
                      convert(input, actual, [&](Pixel pixel) { return coding.to_rgb(pixel); }),
                      coding.tolerance());
    });
});

const Test to_yuv("/colour/to-yuv", [] {
    for_each_pair([](const char *yuv, const char *rgb, cv::Size size) {
        const Picture input = Picture::random(rgb, size.width, size.height);
        const Picture actual = run("", input, yuv);
        const Coding coding(actual.layout);
        expect_planes(describe(std::string("storing ") + yuv, rgb, input), actual,
                      convert(input, actual, [&](Pixel pixel) { return coding.to_yuv(pixel); }),
                      coding.tolerance());
    });
});

const Test to_gray("/colour/to-gray", [] {
    for_each_pair([](const char *yuv, const char *, cv::Size size) {
        const Picture input = Picture::random(yuv, size.width, size.height);
        const Coding coding(input.layout);
        const Plane luma = (input.planes()[0] - coding.black) * (coding.peak / coding.luma_span);
        const Plane expected(cv::min(luma, coding.peak));
        expect_planes(describe("gray", yuv, input), run("gray", input), {expected},
                      coding.tolerance());
    });
});

/* Later steps may go on from any RGB that the first conversion allows. So the result must lie
 * between the least and the greatest that those give, within the second conversion's tolerance. */
void check_round_trip(const char *chain, double (*tone)(double, double), const char *name,
                      cv::Size size)
{
    const Picture input = Picture::random(name, size.width, size.height);
    const Picture actual = run(chain, input);
    const Coding coding(input.layout);

    const auto bound = [&](double side) {
        return convert(input, actual, [&](Pixel yuv) {
            Pixel extreme = {-side * 1e9, -side * 1e9, -side * 1e9};
            for (int corner = 0; corner < 8; corner++) {
                Pixel rgb = coding.to_rgb(yuv);
                for (int c = 0; c < 3; c++) {
                    const double allowed = corner >> c & 1 ? floor(rgb[c] + coding.tolerance())
                                                           : ceil(rgb[c] - coding.tolerance());
                    rgb[c] = std::clamp(tone(std::clamp(allowed, 0.0, coding.peak), coding.peak),
                                        0.0, coding.peak);
                }
                for (int c = 0; c < 3; c++)
                    extreme[c] = side * std::max(side * extreme[c], side * coding.to_yuv(rgb)[c]);
            }
            return extreme;
        });
    };
    const Planes low = bound(-1);
    const Planes high = bound(1);
    Planes nearest = actual.planes();
    for (size_t c = 0; c < nearest.size(); c++)
        nearest[c] =
            cv::min(cv::Mat(cv::max(cv::Mat(nearest[c]), cv::Mat(low[c]))), cv::Mat(high[c]));
    expect_planes(describe(chain, name, input), actual, nearest, coding.tolerance());
}

const Test round_trip("/colour/round-trip", [] {
    for_each_pair([](const char *yuv, const char *, cv::Size size) {
        check_round_trip(
            "scale(2),clamp(0,peak)", [](double v, double) { return 2 * v; }, yuv, size);
        check_round_trip(
            "invert", [](double v, double peak) { return peak - v; }, yuv, size);
    });
});

const Test repacking("/colour/repacking-keeps-samples", [] {
    for (const auto &[from, to] : {std::pair{"I420", "NV12"},
                                   {"YUY2", "Y42B"},
                                   {"Y42B", "YUY2"},
                                   {"P010", "I420_10LE"},
                                   {"RGB", "BGRx"},
                                   {"ABGR", "RGBA"},
                                   {"GRAY16_LE", "GRAY16_BE"}}) {
        for (const cv::Size size : sizes) {
            const Picture input = Picture::random(from, size.width, size.height);
            expect_same(describe(to, from, input), run("", input, to), input);
        }
    }
});

} // namespace

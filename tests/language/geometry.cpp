/* Resampling, against OpenCV where the language names it and else against the definition. */
#include "harness.h"

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

namespace
{

/* Row i holds the weight of each source sample in output sample i. */
Plane weights(const std::string &method, int from, int to)
{
    const double step = double(from) / to;
    Plane matrix(to, from);
    for (int i = 0; i < to; i++) {
        for (int j = 0; j < from; j++) {
            const double overlap = std::min((i + 1) * step, j + 1.0) - std::max(i * step, 1.0 * j);
            const double triangle = 1 - std::abs(j + 0.5 - (i + 0.5) * step) / std::max(step, 1.0);
            matrix(i, j) = std::max(method == "area" ? overlap : triangle, 0.0);
        }
        matrix.row(i) /= cv::sum(matrix.row(i))[0];
    }
    return matrix;
}

Plane resized(const Plane &plane, cv::Size size, const std::string &method)
{
    if (method == "area" || method == "antialias")
        return weights(method, plane.rows, size.height) * plane *
               weights(method, plane.cols, size.width).t();
    Plane result;
    cv::resize(plane, result, size, 0, 0,
               method == "linear" ? cv::INTER_LINEAR : cv::INTER_NEAREST);
    return result;
}

/* OpenCV places its linear samples in single precision, which is felt at 16 bits. */
double tolerance_for(const Picture &input)
{
    return input.layout.depth == 16 ? 1 : 5e-3;
}

const std::pair<cv::Size, cv::Size> changes[] = {
    {{1, 1}, {5, 4}},     {{7, 5}, {1, 1}},     {{64, 48}, {32, 24}}, {{131, 37}, {50, 21}},
    {{33, 9}, {140, 31}}, {{150, 8}, {70, 19}}, {{200, 90}, {9, 7}},
};

const Test resize("/geometry/resize", [] {
    for (const char *name : {"u8", "f32x3", "f64", "s16x2:planar", "RGB", "RGBA", "GRAY16_BE",
                             "I420", "P010", "YUY2"}) {
        for (const char *method : {"nearest", "linear", "area", "antialias"}) {
            for (const auto &[from, to] : changes) {
                const std::string chain =
                    cv::format("resize(%d,%d,%s)", to.width, to.height, method);
                const Picture input = Picture::random(name, from.width, from.height);
                const Picture like(input.layout, to.width, to.height);
                Planes expected = input.planes();
                for (unsigned c = 0; c < expected.size(); c++)
                    expected[c] = resized(
                        expected[c], cv::Size(int(like.columns(c)), int(like.rows(c))), method);
                expect_planes(describe(chain, name, input), run(chain, input), expected,
                              tolerance_for(input));
            }
        }
    }
});

const Test area("/geometry/area-shrinks-as-opencv", [] {
    const Picture input = Picture::random("f32", 131, 37);
    Plane expected;
    cv::resize(input.planes()[0], expected, {50, 21}, 0, 0, cv::INTER_AREA);
    expect_planes("area", run("resize(50,21,area)", input), {expected}, 1e-3);
});

const Test crop("/geometry/crop", [] {
    for (const char *name :
         {"f64x2", "u8x3:planar", "BGRx", "I420", "P010", "YUY2", "IYU1", "YUV9"}) {
        const Picture input = Picture::random(name, 150, 20);
        for (const cv::Rect window : {cv::Rect(4, 8, 132, 8), {3, 1, 147, 19}, {149, 19, 1, 1}}) {
            Picture expected(input.layout, window.width, window.height);
            for (unsigned c = 0; c < input.layout.channels; c++) {
                const JitcvComponent &where = input.layout.components[c];
                for (size_t i = 0; i < expected.rows(c) * expected.columns(c); i++) {
                    const size_t x = i % expected.columns(c);
                    const size_t y = i / expected.columns(c);
                    expected.set(c, x, y,
                                 input.get(c, x + (window.x >> where.x_shift),
                                           y + (window.y >> where.y_shift)));
                }
            }
            for (const char *form : {"crop(%d,%d,%d,%d)", "param(a=%d,b=%d),crop(a,b,%d,%d)"}) {
                const std::string chain =
                    cv::format(form, window.x, window.y, window.width, window.height);
                expect_same(describe(chain, name, input), run(chain, input), expected);
            }
        }
    }
});

void check_letterbox(const char *name, cv::Size from, cv::Size to)
{
    const Picture input = Picture::random(name, from.width, from.height);
    const double scale = std::min(double(to.width) / from.width, double(to.height) / from.height);
    const cv::Size inner(std::max(1, cvRound(from.width * scale)),
                         std::max(1, cvRound(from.height * scale)));
    const cv::Rect window({(to.width - inner.width) / 2, (to.height - inner.height) / 2}, inner);

    Planes expected;
    for (const Plane &plane : run("rgb", input).planes()) {
        expected.emplace_back(to, 114.0);
        resized(plane, inner, "linear").copyTo(expected.back()(window));
    }
    const std::string chain =
        cv::format("rgb,letterbox(%d,%d),cast(f32),tensor(nchw)", to.width, to.height);
    const std::string label = describe(chain, name, input);
    Session session(chain, {input});
    /* Two conversions from YUV may each round a sample their own way. */
    expect_planes(label, session.push({input}), expected,
                  input.layout.model == JITCV_MODEL_YUV ? 1.01 : 5e-3);
    expect_near(label + ": scale", session.measure("letterbox-scale"), scale, 1e-12);
    expect_near(label + ": x", session.measure("letterbox-x"), window.x, 0);
    expect_near(label + ": y", session.measure("letterbox-y"), window.y, 0);
    expect_near(label + ": offset_x", session.geometry.offset_x, window.x, 0);
    expect_near(label + ": scale_y", session.geometry.scale_y, double(inner.height) / from.height,
                1e-12);
    expect_near(label + ": aspect", session.geometry.aspect, 1, 0);
}

const Test letterbox("/geometry/letterbox", [] {
    for (const char *name : {"BGR", "NV12:709", "YUY2"}) {
        for (const auto &[from, to] : changes)
            check_letterbox(name, from, to);
    }
});

const Test mapping("/geometry/where-the-input-lies", [] {
    const Picture input = Picture::random("I420", 100, 60);
    Session session("crop(10,20,80,40), resize(40,10)", {input});
    session.push({input});
    expect_near("scale_x", session.geometry.scale_x, 0.5, 0);
    expect_near("scale_y", session.geometry.scale_y, 0.25, 0);
    expect_near("offset_x", session.geometry.offset_x, -5, 0);
    expect_near("offset_y", session.geometry.offset_y, -5, 0);
    expect_near("aspect", session.geometry.aspect, 0.5, 0);
});

const Test blob("/geometry/blob-from-image", [] {
    const Picture input = Picture::random("f32x3:bgr", 320, 180);
    cv::Mat blob =
        cv::dnn::blobFromImage(input.merged(CV_32F), 1 / 58.0, {224, 200}, {123, 117, 104}, true);
    Planes expected;
    for (int c = 0; c < 3; c++)
        expected.emplace_back(cv::Mat(200, 224, CV_32F, blob.ptr(0, c)));
    const Picture actual =
        run("resize(224,200),channels(rgb),normalize([123,117,104],58),tensor(nchw)", input);
    expect(actual.layout.planar, "the tensor is planar");
    expect_planes("blobFromImage", actual, expected, 1e-3);
});

} // namespace

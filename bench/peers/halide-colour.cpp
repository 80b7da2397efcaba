// The Halide pipelines that convert colour.
#include "peers/halide-sketch.hpp"

using namespace Halide;
using namespace Halide::ConciseCasts;

namespace
{

// Rounded, saturated 8-bit RGB at (x, y), from I420, NV12 or YUY2.
Func to_rgb(Sketch &s, const Slot &first)
{
    const std::string &format = first.inputs[0].shape.format;
    const Var &x = s.x;
    const Var &y = s.y;
    const Func plane = s.input();
    Func rgb;
    if (format == "RGB") {
        rgb(x, y) = {plane(3 * x, y), plane(3 * x + 1, y), plane(3 * x + 2, y)};
        return rgb;
    }
    Expr luma = plane(x, y);
    Expr u;
    Expr v;
    if (format == "YUY2") {
        luma = plane(2 * x, y);
        u = plane(x / 2 * 4 + 1, y);
        v = plane(x / 2 * 4 + 3, y);
    } else if (format == "NV12") {
        const Func chroma = s.input(1);
        u = chroma(x / 2 * 2, y / 2);
        v = chroma(x / 2 * 2 + 1, y / 2);
    } else {
        u = s.input(1)(x / 2, y / 2);
        v = s.input(2)(x / 2, y / 2);
    }
    // Sixteen-bit fixed point with four bits of fraction, through the high half of a product.
    const auto times = [](const Expr &sample, int offset, double factor) {
        return i16((i32((i16(sample) - offset) << 7) * i32(i16(cvRound(factor * 8192)))) >> 16);
    };
    const Expr base = times(luma, 16, 1.164384) + 9;
    rgb(x, y) = {u8_sat((base + times(v, 128, 1.596027)) >> 4),
                 u8_sat((base + times(u, 128, -0.391762) + times(v, 128, -0.812968)) >> 4),
                 u8_sat((base + times(u, 128, 2.017232)) >> 4)};
    return rgb;
}

// Pixels go in pairs, so that chroma is loaded densely and converted once for both.
void schedule_rgb_rows(Func rgb, const Sketch &s, const Func &consumer, const Var &level)
{
    const Var pair;
    const Var side;
    rgb.compute_at(consumer, level)
        .align_bounds(s.x, 2)
        .split(s.x, pair, side, 2, TailStrategy::RoundUp)
        .unroll(side)
        .vectorize(pair, byte_lanes(), TailStrategy::RoundUp);
}

} // namespace

Contender halide_decoded(const Slot &first)
{
    Sketch s(first);
    const Var &x = s.x;
    const Var &y = s.y;
    const Func rgb = to_rgb(s, first);
    const auto doubled = [&](const Expr &column, const Expr &row, int c) {
        const Expr v = u16(rgb(column, row)[c]);
        return u16(u8_sat(v + v));
    };
    const auto mean = [&](int c) {
        return i16((doubled(2 * x, 2 * y, c) + doubled(2 * x + 1, 2 * y, c) +
                    doubled(2 * x, 2 * y + 1, c) + doubled(2 * x + 1, 2 * y + 1, c) + 2) >>
                   2);
    };
    Func luma;
    Func chroma;
    luma(x, y) =
        u8((66 * doubled(x, y, 0) + 129 * doubled(x, y, 1) + 25 * doubled(x, y, 2) + 4224) >> 8);
    chroma(x, y) = {u8(((112 * mean(2) - 38 * mean(0) - 74 * mean(1) + 128) >> 8) + 128),
                    u8(((112 * mean(0) - 94 * mean(1) - 18 * mean(2) + 128) >> 8) + 128)};

    // Halide cannot share rows between outputs of two sizes, and converting twice costs less than
    // a whole frame of RGB.
    const Var pair;
    const Var side;
    luma.split(x, pair, side, 2, TailStrategy::RoundUp)
        .unroll(side)
        .vectorize(pair, byte_lanes(), TailStrategy::RoundUp);
    chroma.vectorize(x, byte_lanes());
    return s.compile({luma, chroma});
}

Contender halide_tensor(const Slot &first, const cv::Scalar &mean)
{
    Sketch s(first);
    const Func rgb = to_rgb(s, first);
    const auto plane = [&](int c) {
        return (rgb(s.x, s.y)[2 - c] - float(mean[c])) * (1 / 255.0F);
    };
    Func output;
    output(s.x, s.y) = {plane(0), plane(1), plane(2)};
    output.vectorize(s.x, byte_lanes());
    if (first.inputs[0].layout.model == JITCV_MODEL_YUV)
        schedule_rgb_rows(rgb, s, output, s.y);
    return s.compile({output});
}

Contender halide_detector(const Slot &first, const cv::Rect &inner)
{
    Sketch s(first);
    const Var &x = s.x;
    const Var &y = s.y;
    const Func rgb = to_rgb(s, first);
    const auto source = [&](const Expr &at, int side) {
        const Expr centre = (at + 0.5F) * (float(s.width) / float(inner.width)) - 0.5F;
        const Expr before = clamp(i32(centre), 0, side - 2);
        return std::pair{before, centre - before};
    };
    Func columns;
    columns(x) = {source(x, s.width).first, source(x, s.width).second};
    const Expr left = unsafe_promise_clamped(columns(x)[0], 0, s.width - 2);
    const auto [top, weight] = source(y - inner.y, s.height);

    std::vector<Expr> between(3);
    for (int c = 0; c < 3; c++)
        between[c] = lerp(f32(rgb(x, top)[c]), f32(rgb(x, top + 1)[c]), weight);
    Func row;
    row(x, y) = Tuple(between);
    const auto plane = [&](int c) {
        return select(likely(y >= inner.y && y < inner.br().y),
                      lerp(row(left, y)[c], row(left + 1, y)[c], columns(x)[1]), 114) *
               (1 / 255.0F);
    };
    Func output;
    output(x, y) = {plane(0), plane(1), plane(2)};

    output.vectorize(x, byte_lanes() / 4);
    columns.compute_root();
    row.compute_at(output, y).vectorize(x, byte_lanes());
    schedule_rgb_rows(rgb, s, output, y);
    return s.compile({output});
}

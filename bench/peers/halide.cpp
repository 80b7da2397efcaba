// The Halide pipelines that work on samples as they are.
#include "peers/halide-sketch.hpp"

using namespace Halide;
using namespace Halide::ConciseCasts;

Contender halide_gain(const Slot &first)
{
    Sketch s(first);
    const Expr v = s.input()(s.x, s.y);
    return s.compile(u8_sat(u16(v) + u16(v)), 2 * byte_lanes());
}

Contender halide_levels(const Slot &first)
{
    Sketch s(first);
    return s.compile(to_byte(s.input()(s.x, s.y) * 1.37F - 12), byte_lanes());
}

Contender halide_table(const Slot &first, const cv::Mat &table)
{
    Sketch s(first);
    Buffer<> entries(UInt(int(table.elemSize()) * 8), table.cols);
    memcpy(entries.data(), table.data, entries.size_in_bytes());
    const Expr index = unsafe_promise_clamped(i32(s.input()(s.x, s.y)), 0, table.cols - 1);
    Func output;
    output(s.x, s.y) = entries(index);
    // Scalar look-ups beat the inserts and extracts that a vector of them becomes.
    output.unroll(s.x, 8);
    return s.compile({output});
}

Contender halide_chain(const Slot &first)
{
    Sketch s(first);
    const Expr v = abs(s.input()(s.x, s.y) * 1.5F - 100);
    return s.compile(clamp(v * v, 10, 5000), byte_lanes());
}

Contender halide_pow(const Slot &first)
{
    Sketch s(first);
    return s.compile(pow(s.input()(s.x, s.y), 2.2F), byte_lanes() / 2);
}

Contender halide_blend(const Slot &first)
{
    Sketch s(first);
    // lerp() on bytes is in 16-bit fixed point.
    return s.compile(lerp(s.input()(s.x, s.y), s.input(0, 1)(s.x, s.y), u8(179)), byte_lanes());
}

Contender halide_vignette(const Slot &first)
{
    Sketch s(first);
    const Expr dx = f32(s.x - s.width / 2);
    const Expr dy = f32(s.y - s.height / 2);
    const float scale = 4.0F / float(s.width * s.width + s.height * s.height);
    return s.compile(to_byte(s.input()(s.x, s.y) * (1 - (dx * dx + dy * dy) * scale)),
                     byte_lanes());
}

Contender halide_chroma_key(const Slot &first)
{
    Sketch s(first);
    const Expr pixel = s.input()(s.x, s.y);
    const auto channel = [&](int index) { return i32((pixel >> 8 * index) & 255); };
    const Expr keyed = channel(1) * 10 > max(channel(0), channel(2)) * 13;
    const Expr colour = pixel & 0xFFFFFF;
    return s.compile(select(keyed, colour, colour | Expr(0xFF000000U)), byte_lanes());
}

Contender halide_edges(const Slot &first)
{
    Sketch s(first);
    const Var &x = s.x;
    const Var &y = s.y;
    const Func in = BoundaryConditions::mirror_interior(s.input(), {{0, s.width}, {0, s.height}});
    Func down;
    Func blurred;
    Func output;
    down(x, y) = u16(in(x, y - 1)) + 2 * u16(in(x, y)) + u16(in(x, y + 1));
    blurred(x, y) = i16((down(x - 1, y) + 2 * down(x, y) + down(x + 1, y) + 8) >> 4);
    const auto b = [&](int dx, int dy) -> Expr { return blurred(x + dx, y + dy); };
    // Half of |gx| + |gy| is the greater of the two diagonal slopes.
    const Expr across = b(1, 0) - b(-1, 0);
    const Expr half = max(abs((b(0, 1) + b(1, 1)) - (b(-1, -1) + b(0, -1)) + across),
                          abs((b(0, -1) + b(1, -1)) - (b(-1, 1) + b(0, 1)) + across));
    output(x, y) = select(half > 50, u8(255), u8(0));

    output.vectorize(x, byte_lanes());
    blurred.store_root().compute_at(output, y).fold_storage(y, 4).vectorize(x, byte_lanes());
    down.compute_at(blurred, y).vectorize(x, byte_lanes());
    return s.compile({output});
}

Contender halide_sum(const Slot &first)
{
    Sketch s(first);
    const Func in = s.input();
    const int block = 3 * byte_lanes();
    const Var lane;
    const RDom across(0, s.width * 3 / block);
    const RDom down(0, s.height);
    const RDom pixels(0, block / 3);
    Func row; // a row's sums fit 16 bits
    Func lanes;
    Func output;
    row(lane, s.y) += u16(in(across * block + lane, s.y));
    lanes(lane) += u32(row(lane, down));
    output(s.x, s.y) = sum(u64(lanes(pixels * 3 + s.x)));

    lanes.compute_root().bound(lane, 0, block).update().reorder(lane, down).vectorize(lane);
    row.compute_at(lanes, down).vectorize(lane).update().reorder(lane, across).vectorize(lane);
    return s.compile({output});
}

Contender halide_motion(const Slot &first)
{
    Sketch s(first);
    const int block = 2 * byte_lanes();
    const Var lane;
    const RDom across(0, s.width / block);
    const RDom down(0, s.height);
    const RDom every(0, block);
    const Expr x = across * block + lane;
    Func row; // a row's counts fit 8 bits
    Func lanes;
    Func output;
    row(lane, s.y) += u8(absd(s.input()(x, s.y), s.input(0, 1)(x, s.y)) > 25);
    lanes(lane) += u16(row(lane, down));
    output(s.x, s.y) = sum(u64(lanes(every)));

    lanes.compute_root().bound(lane, 0, block).update().reorder(lane, down).vectorize(lane);
    row.compute_at(lanes, down).vectorize(lane).update().reorder(lane, across).vectorize(lane);
    return s.compile({output});
}

Contender halide_stretch(const Slot &first)
{
    Sketch s(first);
    const Func in = s.input();
    const int block = byte_lanes();
    const Var lane;
    const RDom r(0, s.width / block, 0, s.height);
    const RDom every(0, block);
    const Expr v = in(r.x * block + lane, r.y);
    Func lanes;
    Func range;
    lanes(lane) = {u16(65535), u16(0)};
    lanes(lane) = {min(lanes(lane)[0], v), max(lanes(lane)[1], v)};
    const Expr low = f32(minimum(lanes(every)[0]));
    range() = {low, 255 / (f32(maximum(lanes(every)[1])) - low)};

    lanes.compute_root().bound(lane, 0, block).update().reorder(lane, r.x, r.y).vectorize(lane);
    range.compute_root();
    return s.compile(to_byte((in(s.x, s.y) - range()[0]) * range()[1]), byte_lanes());
}

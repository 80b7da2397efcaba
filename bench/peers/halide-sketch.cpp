#include "peers/halide-sketch.hpp"

#include "harness/timing.hpp"

using namespace Halide;

namespace
{

Target host()
{
    // Halide 14 takes Zen 4 and 5 for Sapphire Rapids, and then emits instructions that they lack.
    return get_host_target()
        .without_feature(Target::AVX512_SapphireRapids)
        .with_feature(Target::NoAsserts)
        .with_feature(Target::NoBoundsQuery);
}

Buffer<> view(const Frame &frame, int plane)
{
    const cv::Mat pixels = frame.plane(plane);
    const cv::Mat samples =
        pixels.type() == CV_8UC4 ? cv::Mat(pixels.size(), CV_32S, pixels.data) : pixels.reshape(1);
    const int bits = int(samples.elemSize()) * 8;
    const halide_dimension_t sides[] = {{0, samples.cols, 1},
                                        {0, samples.rows, int(samples.step1())}};
    const Type type = frame.layout.type == JITCV_F32 ? Float(bits) : UInt(bits);
    return Buffer<>(type, samples.data, 2, sides);
}

void fix_shape(OutputImageParam parameter, const Buffer<> &like)
{
    for (int i = 0; i < 2; i++)
        parameter.dim(i).set_bounds(0, like.dim(i).extent()).set_stride(like.dim(i).stride());
}

// A process's first compile includes Halide's runtime, which is not any one pipeline's cost.
void compile_runtime()
{
    Func nothing;
    nothing() = 0;
    nothing.compile_jit(host());
}

} // namespace

Sketch::Sketch(const Slot &slot)
    : width(slot.inputs[0].shape.width), height(slot.inputs[0].shape.height), first(slot)
{
}

Func Sketch::input(int plane, int frame)
{
    const Buffer<> like = view(first.inputs[frame], plane);
    const ImageParam parameter(like.type(), 2);
    fix_shape(parameter, like);
    bindings.push_back({parameter, frame, plane});
    return parameter;
}

Contender Sketch::compile(const std::vector<Func> &outputs)
{
    int planes = 0;
    for (const Func &output : outputs) {
        // The buffers of a tuple take the first one's shape.
        fix_shape(output.output_buffers()[0], view(first.output, planes));
        planes += output.outputs();
    }
    compile_runtime();
    Pipeline pipeline(outputs);
    const Target target = host();
    const double compile_time = time_once([&] { pipeline.compile_jit(target); });

    const auto run = [=, inputs = bindings](Slot &slot) mutable {
        for (Binding &binding : inputs)
            binding.parameter.set(view(slot.inputs[binding.frame], binding.plane));
        std::vector<Buffer<>> buffers(planes);
        for (int i = 0; i < planes; i++)
            buffers[i] = view(slot.output, i);
        pipeline.realize(Realization(buffers), target);
        for (int i = planes; i < slot.output.count_planes(); i++)
            slot.in(i).copyTo(slot.out(i));
    };
    return {"Halide", Role::halide, run, nullptr, false, compile_time / 1000};
}

Contender Sketch::compile(const Expr &value, int lanes)
{
    Func output;
    output(x, y) = value;
    output.vectorize(x, lanes);
    return compile({output});
}

int byte_lanes()
{
    return host().natural_vector_size<uint8_t>();
}

Expr to_byte(const Expr &value)
{
    return saturating_cast<uint8_t>(saturating_cast<int16_t>(cast<int32_t>(value + 0.5F)));
}

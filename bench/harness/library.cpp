#include "harness/library.hpp"

#include "harness/output.hpp"
#include "harness/timing.hpp"

#include <map>

ParsedJob::ParsedJob(const Job &job)
{
    g_autoptr(GError) error = nullptr;
    JitcvChain *parsed = jitcv_chain_parse(job.chain.c_str(), -1, &error);
    throw_if(error);
    chain.reset(parsed, jitcv_chain_unref);
    signature.keep_video_type = TRUE;
    for (const Shape &input : job.inputs)
        signature.inputs[signature.n_inputs++] = input.layout();
}

std::optional<JitcvResult> ParsedJob::infer() const
{
    JitcvResult result;
    if (!jitcv_chain_infer(chain.get(), &signature, &result, nullptr))
        return std::nullopt;
    return result;
}

Shape output_shape(const Job &job)
{
    static const std::map<std::pair<JitcvModel, guint>, const char *> formats = {
        {{JITCV_MODEL_GRAY, 8}, "GRAY8"}, {{JITCV_MODEL_GRAY, 16}, "GRAY16_LE"},
        {{JITCV_MODEL_RGB, 8}, "RGB"},    {{JITCV_MODEL_RGB, 10}, "GBR_10LE"},
        {{JITCV_MODEL_YUV, 8}, "I420"},   {{JITCV_MODEL_YUV, 10}, "I420_10LE"},
    };
    const ParsedJob parsed(job);
    std::vector<JitcvImage> sizes;
    sizes.reserve(job.inputs.size());
    for (const Shape &input : job.inputs)
        sizes.push_back({gsize(input.width), gsize(input.height)});
    g_autoptr(GError) error = nullptr;
    JitcvGeometry geometry;
    jitcv_chain_geometry(parsed.chain.get(), &parsed.signature, sizes.data(), &geometry, &error);
    throw_if(error);

    const JitcvResult result = parsed.infer().value();
    const JitcvLayout &input = parsed.signature.inputs[0];
    Shape shape = Shape::tensor(result.plain, int(geometry.width), int(geometry.height));
    const auto other = formats.find({result.model, result.depth});
    if (!job.output_format.empty())
        return {job.output_format, shape.width, shape.height};
    if (result.tensor || result.model == JITCV_MODEL_PLAIN)
        return shape;
    if (result.model == input.model && result.depth == input.depth)
        return {job.inputs[0].format, shape.width, shape.height};
    return other == formats.end() ? shape : Shape{other->second, shape.width, shape.height};
}

Library::Library(const Job &job, const Shape &output) : parsed(job), steered(job.steered)
{
    g_autoptr(GError) error = nullptr;
    const JitcvLayout layout = output.is_video() ? output.layout() : parsed.infer().value().plain;
    JitcvStream *made = nullptr;
    compile_ms = time_once([&] {
                     made =
                         jitcv_stream_new(parsed.chain.get(), &parsed.signature, &layout, &error);
                 }) /
                 1000;
    throw_if(error);
    stream.reset(made, jitcv_stream_free);
    jitcv_stream_set_threads(made, job.threads);
}

bool Library::passthrough() const
{
    return jitcv_stream_info(stream.get())->passthrough;
}

void Library::run(const Slot &slot)
{
    JitcvImage inputs[JITCV_MAX_INPUTS];
    for (size_t i = 0; i < slot.inputs.size(); i++)
        inputs[i] = slot.inputs[i].image;
    if (steered) {
        const double initial = jitcv_chain_parameter_default(parsed.chain.get(), 0);
        jitcv_stream_set_parameter(stream.get(), 0, steer(initial, frames++));
    }
    g_autoptr(GError) error = nullptr;
    jitcv_stream_push(stream.get(), inputs, passthrough() ? nullptr : &slot.output.image, &error);
    throw_if(error);
}

void Library::run_for_check(Slot &slot)
{
    frames = 0;
    run(slot);
    if (!passthrough())
        return;
    for (int i = 0; i < slot.output.count_planes(); i++)
        slot.in(i).copyTo(slot.out(i));
    for (guint i = 0; i < jitcv_chain_count_measures(parsed.chain.get()); i++)
        slot.measures.push_back(jitcv_stream_get_measure(stream.get(), i));
}

double steer(double initial, uint64_t frame)
{
    return initial * (1 + 1e-6 * double(frame % 16));
}

Contender library_contender(const std::shared_ptr<Library> &library)
{
    return {"library",
            Role::jitcv,
            [=](Slot &slot) { library->run(slot); },
            [=](Slot &slot) { library->run_for_check(slot); },
            false,
            library->compile_ms};
}

// The costs that do not grow with the frame: compiling, calling, and memory.
#include "../../tests/library/allocator.h"
#include "harness/element.hpp"
#include "harness/library.hpp"
#include "harness/process.hpp"
#include "harness/timing.hpp"
#include "sections/sections.hpp"

namespace
{

const Shape tiny = {"GRAY8", 8, 8};

std::string join(const std::vector<std::string> &steps)
{
    std::string chain;
    for (const std::string &step : steps)
        chain += step + ",";
    return chain;
}

// The cache shares code between chains that differ only in constants or tables, so the steps are
// shuffled, and only the orders that did compile are counted.
double median_compile_ms(std::vector<std::string> steps, const Shape &shape, int tries)
{
    std::vector<double> times;
    for (int i = 0; i < tries; i++) {
        const Library library({join(steps), {shape}}, shape);
        if (jitcv_stream_info(library.stream.get())->compiled)
            times.push_back(library.compile_ms);
        std::swap(steps[cv::theRNG()(steps.size())], steps[cv::theRNG()(steps.size())]);
    }
    if (times.empty())
        throw std::runtime_error("nothing was compiled");
    return median(times);
}

void time_compiling()
{
    const std::vector<std::string> steps = {
        "scale(1.37)", "add(-12)",   "clamp(0,peak)", "gamma(2.2)", "invert",
        "absdiff(40)", "scale(0.8)", "abs",           "add(3)",     "blend(mid,0.2)"};
    for (const std::string format : {"RGB", "I420", "GRAY16_LE"}) {
        const std::string name = "compile-ten-steps-" + format;
        if (wanted(name))
            report_figure(name, median_compile_ms(steps, hd(format), 15), "ms", {"<=", 10, 3});
    }
}

void time_cache_hit()
{
    const Library first({"scale(2),clamp(0,255)", {hd("I420")}}, hd("I420"));
    const ParsedJob &job = first.parsed;
    const auto again = [&] {
        g_autoptr(JitcvStream) stream =
            jitcv_stream_new(job.chain.get(), &job.signature, job.signature.inputs, nullptr);
        if (!stream || jitcv_stream_info(stream)->compiled)
            throw std::runtime_error("the cache missed");
    };
    report_figure("cache-hit", race({again}, 0.2)[0], "us", {"<=", 50, 3});
}

// The whole cost of a tiny frame with a new value, which bounds that of the change.
void time_parameter_change()
{
    for (const std::string format : {"GRAY8", "GBR_10LE", "GRAY16_LE"}) {
        const Shape input = {format, tiny.width, tiny.height};
        const Prepared gamma = prepare_element({"param(g=2.2),gamma(g)", {input}, "", 1, true});
        report_figure("parameter-change-" + format, race({gamma.run}, 0.2)[0], "us", {"<=", 50, 3});
    }
}

double allocations_per_call(const Action &action)
{
    constexpr int calls = 1000;
    const guint before = count_allocations();
    for (int i = 0; i < calls; i++)
        action();
    return double(count_allocations() - before) / calls;
}

void time_element()
{
    const Job job = {"scale(2)", {tiny}};
    const std::vector<Frame> inputs = make_inputs(job);
    const auto identity = make_element("identity", tiny);
    const auto element = make_jitcv_element(job);
    const std::vector<Action> actions = {[&] { identity->process(inputs, nullptr); },
                                         [&] { element->process(inputs, nullptr); }};
    const std::vector<double> times = race(actions, 0.5);
    report_figure("element-over-identity", times[1] - times[0], "us", {"<=", 3, 4});
    report_figure("element-allocations",
                  allocations_per_call(actions[1]) - allocations_per_call(actions[0]), "a buffer",
                  {"<=", 0, 4});
}

// What jitcvcombine's thread adds to a frame that is waited for.
void time_hand_off()
{
    const Job job = {"absdiff(in1)", {tiny, tiny}};
    const std::vector<Frame> inputs = make_inputs(job);
    const auto element = make_jitcv_element(job);
    report_figure("combine-round-trip", race({[&] { element->process(inputs, nullptr); }}, 0.2)[0],
                  "us");
}

Action apply_function(const std::string &chain, const Shape &shape)
{
    const std::shared_ptr<JitcvFunction> function(jitcv_function_new(chain.c_str(), nullptr),
                                                  jitcv_function_free);
    jitcv_function_set_threads(function.get(), 1);
    const Slot slot = {make_inputs({chain, {shape}}), Frame(shape)};
    const auto wrap = [&](const Frame &frame) {
        return jitcv_matrix_wrap(frame.bytes(), JITCV_U8, frame.layout.channels, shape.width,
                                 shape.height, 1);
    };
    const auto apply = [function, slot, in = wrap(slot.inputs[0]), out = wrap(slot.output)] {
        g_autoptr(GError) error = nullptr;
        jitcv_function_apply_into(function.get(), &in, 1, &out, &error);
        throw_if(error);
    };
    apply();
    if (cv::norm(slot.out(), cv::Mat(slot.in() * 2), cv::NORM_INF) != 0)
        throw std::runtime_error("the function's result is wrong");
    return apply;
}

void time_function()
{
    const char *chain = "scale(2)";
    report_figure("function-8x8", race({apply_function(chain, tiny)}, 0.2)[0], "us", {"<=", 1});
    const std::vector<double> times =
        race({apply_function(chain, hd("RGB")), prepare_element({chain, {hd("RGB")}}).run}, 0.5);
    report_figure("function-1080p-over-element", times[0] / times[1], "x", {"<=", 1.1});
}

} // namespace

void run_latency()
{
    time_compiling();
    const std::pair<const char *, Action> parts[] = {{"cache-hit", time_cache_hit},
                                                     {"parameter-change", time_parameter_change},
                                                     {"element", time_element},
                                                     {"combine-round-trip", time_hand_off},
                                                     {"function", time_function}};
    for (const auto &[name, measure] : parts) {
        if (wanted(name))
            measure();
    }
}

void run_memory()
{
    const std::vector<std::string> stages = {"gaussian(3)", "blur(3)",   "sharpen",     "erode(3)",
                                             "dilate(5)",   "median(3)", "gaussian(5)", "sobel",
                                             "blur(5)",     "dilate(3)"};
    const Shape shape = {"GRAY8", 7680, 4320};
    const Slot slot = {make_inputs({"", {shape}}), Frame(shape)};
    Library({stages[0], {shape}}, shape).run(slot);
    const double one_stage = peak_megabytes();
    Library({join(stages), {shape}}, shape).run(slot);
    report_figure("ten-stages-over-one-at-8K", peak_megabytes() - one_stage, "MB", {"<=", 8, 7});
    report_figure("compile-ten-stages", median_compile_ms(stages, shape, 9), "ms", {"<=", 50});
}

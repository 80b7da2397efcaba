/* Reductions and percentiles, against plain loops. */
#include "harness.h"

#include <map>
#include <numeric>

namespace
{

const char *const axis_names[] = {"channels", "columns", "rows", "frames"};

using Values = std::vector<Real>;

Real total(const Values &values)
{
    return std::accumulate(values.begin(), values.end(), 0.0L);
}

const std::pair<const char *, Real (*)(const Values &)> reducers[] = {
    {"sum", total},
    {"mean", [](const Values &values) { return total(values) / values.size(); }},
    {"min", [](const Values &values) { return *std::min_element(values.begin(), values.end()); }},
    {"max", [](const Values &values) { return *std::max_element(values.begin(), values.end()); }},
};

/* Bit i of `axes` reduces axis i. */
void check_reduction(const std::string &name, unsigned kind, unsigned axes)
{
    std::string chain = std::string(reducers[kind].first) + "(";
    for (unsigned axis = 0; axis < 4; axis++)
        chain += cv::format("%s=%s,", axis_names[axis], axes >> axis & 1 ? "true" : "false");
    chain += ")";

    const auto kept = [&](unsigned axis, size_t index) { return axes >> axis & 1 ? 0 : index; };
    std::map<std::array<size_t, 4>, Values> groups;
    std::vector<Picture> outputs;
    Session session(chain, {Picture::random(name, 1, 1)}, {"plain", true});
    for (unsigned frame = 0; frame < 3; frame++) {
        const Picture input = Picture::random(name, 67, 4, frame);
        outputs.push_back(session.push({input}));
        for (size_t i = 0; i < input.width * input.height; i++) {
            for (unsigned c = 0; c < input.layout.channels; c++) {
                groups[{kept(0, c), kept(1, i % input.width), kept(2, i / input.width),
                        kept(3, frame)}]
                    .push_back(input.get(c, i % input.width, i / input.width));
            }
        }
    }
    if (session.info().result.reduces_frames)
        outputs = {session.finish()};

    const std::string label = chain + " on " + name;
    const Picture &first = outputs[0];
    if (!expect_near(label + ": the count of samples",
                     first.layout.channels * first.width * first.height * outputs.size(),
                     groups.size(), 0))
        return;
    for (const auto &[at, values] : groups) {
        const Real expected = reducers[kind].second(values);
        if (!expect_near(label, outputs[at[3]].get(at[0], at[1], at[2]), expected,
                         1e-14L * expected))
            return;
    }
    for (unsigned c = 0; (axes & 14) == 14 && c < first.layout.channels; c++)
        expect_near(label + ": the total", jitcv_stream_get_total(session.stream.get(), c),
                    first.get(c, 0, 0), 0);
}

const Test every_axis("/reductions/every-choice-of-axes", [] {
    for (unsigned kind = 0; kind < std::size(reducers); kind++) {
        for (unsigned axes = 1; axes < 16; axes++) {
            check_reduction("u8x3", kind, axes);
            check_reduction("f32x2:planar", kind, axes);
        }
    }
});

const Test every_type("/reductions/every-type", [] {
    for (unsigned kind = 0; kind < std::size(reducers); kind++) {
        for (const std::string &name : all_types)
            check_reduction(name, kind, 15);
    }
});

const Test no_overflow("/reductions/white-4k", [] {
    for (const char *name : {"GRAY16_LE", "GRAY8"}) {
        const Picture white(format(name), 3840, 2160);
        for (size_t y = 0; y < white.height; y++)
            memset(white.image().data[0] + y * white.image().stride[0], 0xFF,
                   white.width * white.layout.depth / 8);
        expect_near(name, run("sum", white).get(0, 0, 0), white.peak() * 3840 * 2160, 0);
        expect_near(name, run("count(v>0)", white).get(0, 0, 0), 3840 * 2160, 0);
    }
});

const Test long_axes("/reductions/long-axes", [] {
    for (const auto &[chain, size] : {std::pair{"square,sum(over=rows)", cv::Size(1, 70001)},
                                      {"square,sum(over=columns)", cv::Size(300001, 1)}}) {
        for (const char *name : {"GRAY8", "GRAY16_LE", "f32"}) {
            const Picture input = Picture::random(name, size.width, size.height);
            Real expected = 0;
            for (int i = 0; i < size.area(); i++) {
                const Real v = input.get(0, i % size.width, i / size.width);
                expected += v * v;
            }
            expect_near(describe(chain, name, input), run(chain, input).get(0, 0, 0), expected,
                        is_float(input.layout.type) ? 1e-9L * expected : 0);
        }
    }
});

const Test short_batch("/reductions/each-batch-starts-afresh", [] {
    const Picture input = Picture::random("u8", 5, 3);
    Session session("sum(over=frames)", {input}, {"", true});
    for (const int frames : {300, 1, 2}) {
        for (int i = 0; i < frames; i++)
            session.push({input});
        expect_planes("the sum of " + show(frames), session.finish(), {input.planes()[0] * frames},
                      0);
    }
});

const Test percentiles("/reductions/percentiles", [] {
    for (const char *name : {"u8", "s8", "RGB", "GRAY16_BE", "RGBP_10LE", "s64", "f32", "f64"}) {
        const Picture input = Picture::random(name, 201, 31);
        std::vector<double> sorted;
        for (const Plane &plane : input.planes())
            std::copy_if(plane.begin(), plane.end(), back_inserter(sorted),
                         [](double v) { return v > 0; });
        std::sort(sorted.begin(), sorted.end());
        const bool exact = !is_float(input.layout.type) && (input.layout.type & 0xFF) <= 16;

        Session session("param(p=0), measure(m=frame_percentile(v, p, where=v>0))", {input});
        for (const double p : {0.0, 0.1, 1.0, 33.3, 50.0, 90.0, 100.0}) {
            jitcv_stream_set_parameter(session.stream.get(), 0, p);
            session.push({input});
            expect_near(describe("percentile " + show(p), name, input), session.measure("m"),
                        sorted[size_t(floor(p * double(sorted.size() - 1) / 100 + 0.5))],
                        exact ? 0 : (sorted.back() - sorted.front()) / 65536);
        }
    }
});

const Test argmax("/reductions/argmax-of-many-channels", [] {
    for (const auto &[name, type] :
         {std::pair{"u8x21", JITCV_U8}, {"f32x256:planar", JITCV_U8}, {"f32x1000", JITCV_U16}}) {
        const Picture input = Picture::random(name, 37, 2);
        Plane expected(2, 37, 0.0);
        for (int i = 0; i < 74; i++) {
            for (unsigned c = 0; c < input.layout.channels; c++) {
                if (input.get(c, i % 37, i / 37) > input.get(unsigned(expected(i)), i % 37, i / 37))
                    expected(i) = c;
            }
        }
        const Picture actual = run("argmax", input);
        expect(actual.layout.type == type, describe("the type of argmax", name, input));
        expect_planes(describe("argmax", name, input), actual, {expected}, 0);
    }
});

} // namespace

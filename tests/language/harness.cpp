#include "harness.h"

#include <cmath>

namespace
{

template <typename Call> void check(Call call)
{
    g_autoptr(GError) error = nullptr;
    if (call(&error))
        return;
    if (!error)
        throw std::logic_error("a call failed with no error");
    throw Refusal(error);
}

std::vector<JitcvImage> images_of(const std::vector<Picture> &pictures)
{
    std::vector<JitcvImage> images(pictures.size());
    std::transform(pictures.begin(), pictures.end(), images.begin(), std::mem_fn(&Picture::image));
    return images;
}

bool is_near(Real actual, Real expected, Real tolerance)
{
    return actual == expected || std::abs(actual - expected) <= tolerance ||
           (std::isnan(actual) && std::isnan(expected));
}

using Expected = std::function<Real(unsigned component, size_t x, size_t y)>;

void expect_samples(const std::string &label, const Picture &actual, const Expected &expected,
                    Real tolerance)
{
    for (unsigned c = 0; c < actual.layout.channels; c++) {
        for (size_t y = 0; y < actual.rows(c); y++) {
            for (size_t x = 0; x < actual.columns(c); x++) {
                if (is_near(actual.get(c, x, y), expected(c, x, y), tolerance))
                    continue;
                expect_near(label + cv::format(": component %u at %zu,%zu", c, x, y),
                            actual.get(c, x, y), expected(c, x, y), tolerance);
                return;
            }
        }
    }
}

std::vector<std::pair<std::string, std::function<void()>>> &tests()
{
    static std::vector<std::pair<std::string, std::function<void()>>> all;
    return all;
}

void run_test(gconstpointer body)
{
    try {
        (*static_cast<const std::function<void()> *>(body))();
    } catch (const std::exception &exception) {
        fail(exception.what());
    }
}

} // namespace

bool is_of_kind(const JitcvLayout &layout, const JitcvResult &result)
{
    if (layout.model == JITCV_MODEL_PLAIN) {
        return layout.type == result.type && layout.channels == result.channels &&
               (layout.channels == 1 || layout.planar == result.plain.planar);
    }
    return layout.type == result.type && layout.depth == result.depth && !result.tensor &&
           layout.model == result.model && (layout.channels == 4) == bool(result.alpha);
}

Session::Session(const std::string &text, const std::vector<Picture> &inputs,
                 const Options &options)
    : storage(options.storage)
{
    check([&](GError **error) {
        chain.reset(jitcv_chain_parse(text.data(), gssize(text.size()), error));
        return chain != nullptr;
    });
    signature.batched = options.batched;
    signature.keep_video_type = inputs[0].layout.model != JITCV_MODEL_PLAIN;
    for (const Picture &input : inputs) {
        signature.inputs[signature.n_inputs++] = input.layout;
        signature.large |= std::max(input.width, input.height) > JITCV_SMALL_SIDE;
    }

    JitcvResult result;
    check(
        [&](GError **error) { return jitcv_chain_infer(chain.get(), &signature, &result, error); });
    if (options.output.empty() && inputs[0].layout.depth && is_of_kind(inputs[0].layout, result))
        output = inputs[0].layout;
    else if (options.output.empty() || options.output == "plain")
        output = result.plain;
    else
        output = format(options.output);

    check([&](GError **error) {
        stream.reset(jitcv_stream_new(chain.get(), &signature, &output, error));
        return stream != nullptr;
    });
    jitcv_stream_set_threads(stream.get(), options.threads);
}

Picture Session::push(const std::vector<Picture> &inputs)
{
    const std::vector<JitcvImage> images = images_of(inputs);
    check([&](GError **error) {
        return jitcv_chain_geometry(chain.get(), &signature, images.data(), &geometry, error);
    });
    Picture picture(output, geometry.width, geometry.height, storage);
    const JitcvImage target = picture.image();
    check([&](GError **error) {
        return jitcv_stream_push(stream.get(), images.data(),
                                 info().result.reduces_frames ? nullptr : &target, error);
    });
    expect(picture.padding_is_intact(), "the padding of the output is left alone");
    return picture;
}

Picture Session::finish()
{
    Picture picture(output, geometry.width, geometry.height, storage);
    const JitcvImage target = picture.image();
    check([&](GError **error) { return jitcv_stream_finish(stream.get(), &target, error); });
    return picture;
}

void Session::push_in_place(Picture &picture)
{
    const JitcvImage image = picture.image();
    check([&](GError **error) { return jitcv_stream_push(stream.get(), &image, &image, error); });
}

const JitcvStreamInfo &Session::info() const
{
    return *jitcv_stream_info(stream.get());
}

double Session::measure(const std::string &name) const
{
    for (guint i = 0; i < jitcv_chain_count_measures(chain.get()); i++) {
        if (name == jitcv_chain_measure_name(chain.get(), i))
            return jitcv_stream_get_measure(stream.get(), i);
    }
    throw std::invalid_argument("the chain does not measure " + name);
}

Picture run(const std::string &chain, const Picture &input, const std::string &output)
{
    try {
        return Session(chain, {input}, {output}).push({input});
    } catch (const Refusal &refusal) {
        throw std::runtime_error(chain.substr(0, 200) + " is refused: " + refusal.what());
    }
}

void fail(const std::string &message)
{
    g_test_message("FAILED %s", message.c_str());
    g_test_fail();
}

void expect(bool condition, const std::string &label)
{
    if (!condition)
        fail(label);
}

bool expect_near(const std::string &label, Real actual, Real expected, Real tolerance)
{
    const bool near = is_near(actual, expected, tolerance);
    if (!near)
        fail(label + " is " + show(actual) + ", not " + show(expected) + " ~" + show(tolerance));
    return near;
}

void expect_same(const std::string &label, const Picture &actual, const Picture &expected,
                 Real tolerance)
{
    const auto shape = [](const Picture &picture) {
        return cv::format("%sx%u of %zux%zu", jitcv_type_name(picture.layout.type),
                          picture.layout.channels, picture.width, picture.height);
    };
    if (shape(actual) != shape(expected))
        return fail(label + " is " + shape(actual) + ", not " + shape(expected));
    expect_samples(
        label, actual, [&](unsigned c, size_t x, size_t y) { return expected.get(c, x, y); },
        tolerance);
}

void expect_planes(const std::string &label, const Picture &actual, const Planes &expected,
                   double tolerance)
{
    if (actual.layout.channels != expected.size())
        return fail(label + cv::format(" has %u components", actual.layout.channels));
    for (unsigned c = 0; c < expected.size(); c++) {
        if (expected[c].size() != cv::Size(int(actual.columns(c)), int(actual.rows(c))))
            return fail(label + cv::format(" is %zux%zu", actual.width, actual.height));
    }
    const bool whole = !is_float(actual.layout.type);
    const Real low = whole ? lowest(actual.layout.type) : -INFINITY;
    const Real high = whole ? actual.peak() : INFINITY;
    expect_samples(
        label, actual,
        [&](unsigned c, size_t x, size_t y) {
            return std::clamp(Real(expected[c](int(y), int(x))), low, high);
        },
        whole ? std::max(tolerance, fixed_point_tolerance) : tolerance);
}

std::string show(Real value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (std::abs(value) < 1e20L && value == std::rint(value))
        return cv::format("%.0Lf", value);
    return g_ascii_formatd(text, sizeof text, "%.9g", double(value));
}

std::string describe(const std::string &chain, const std::string &name, const Picture &input)
{
    return chain.substr(0, 200) + " on " + name + cv::format(" %zux%zu", input.width, input.height);
}

Test::Test(const std::string &path, std::function<void()> body)
{
    tests().emplace_back(path, std::move(body));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_set_nonfatal_assertions();
    cv::setNumThreads(0);
    for (const auto &[path, body] : tests())
        g_test_add_data_func(path.c_str(), &body, run_test);
    return g_test_run();
}

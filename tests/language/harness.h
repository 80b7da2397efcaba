/* Runs chains through the public interface, and compares pictures. */
#pragma once

#include "picture.h"

#include <functional>
#include <memory>
#include <stdexcept>

/* The engine's GError. */
struct Refusal : std::runtime_error {
    explicit Refusal(const GError *error) : std::runtime_error(error->message), code(error->code)
    {
    }
    int code;
};

struct Options {
    /* A format's name, or "plain" for the result as a matrix. If empty, it is the input's format
     * where that is video of the result's kind, and plain otherwise. */
    std::string output;
    bool batched = false;
    unsigned threads = 0;
    Storage storage = {};
};

/* One stream. Video keeps its type under `pow`, as it does in the elements. Throws Refusal. */
class Session
{
  public:
    Session(const std::string &text, const std::vector<Picture> &inputs,
            const Options &options = {});

    /* If the result reduces frames, the picture is not written until finish(). */
    Picture push(const std::vector<Picture> &inputs);
    Picture finish();
    void push_in_place(Picture &picture);

    const JitcvStreamInfo &info() const;
    double measure(const std::string &name) const;

    std::unique_ptr<JitcvChain, void (*)(JitcvChain *)> chain{nullptr, jitcv_chain_unref};
    std::unique_ptr<JitcvStream, void (*)(JitcvStream *)> stream{nullptr, jitcv_stream_free};
    JitcvSignature signature{};
    JitcvLayout output{};
    JitcvGeometry geometry{};

  private:
    Storage storage;
};

/* Whether the layout has the result's type, depth, colour model and components. */
bool is_of_kind(const JitcvLayout &layout, const JitcvResult &result);

Picture run(const std::string &chain, const Picture &input, const std::string &output = "");

/* These fail the test and go on. */
void fail(const std::string &message);
void expect(bool condition, const std::string &label);
bool expect_near(const std::string &label, Real actual, Real expected, Real tolerance);
void expect_same(const std::string &label, const Picture &actual, const Picture &expected,
                 Real tolerance = 0);

/* How far an integer result may be from the reference. */
constexpr double fixed_point_tolerance = 0.5 + 1.0 / 32;

/* Compares with unrounded values: within `tolerance` for a float picture, and else within the
 * language's promise of the saturated value, if that is wider. */
void expect_planes(const std::string &label, const Picture &actual, const Planes &expected,
                   double tolerance);

std::string show(Real value);
std::string describe(const std::string &chain, const std::string &name, const Picture &input);

/* A test for each of these objects is added before main() starts. */
struct Test {
    Test(const std::string &path, std::function<void()> body);
};

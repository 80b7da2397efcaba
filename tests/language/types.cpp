/* All twelve types, against values worked out in extended precision. */
#include "harness.h"

#include <cmath>

namespace
{

/* The ends of the type, the values around each power of two that matters, and ties. */
Picture extremes(const std::string &name)
{
    const JitcvType type = format(name).type;
    std::vector<Real> values = {lowest(type), lowest(type) + 1, highest(type) - 1, highest(type)};
    for (const int power : {0, 1, 2, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64}) {
        for (const Real step : {-1.0L, -0.5L, 0.0L, 0.5L, 1.0L})
            values.insert(values.end(),
                          {std::ldexp(1.0L, power) + step, step - std::ldexp(1.0L, power)});
    }
    values.insert(values.end(), {INFINITY, -INFINITY, NAN, 1e-7L, 0.3L});

    Picture picture(format(name), values.size(), 1);
    for (size_t x = 0; x < values.size(); x++)
        picture.set(0, x, 0, stored(type, values[x]));
    return picture;
}

using Formula = Real (*)(Real);

/* `relative` is of the exact value; an integer result also has the room that fixed point needs. */
void check_formula(const std::string &chain, const Picture &input, const std::string &result,
                   Formula formula, Real relative, const std::string &output = "")
{
    const Picture actual = run(chain, input, output);
    const JitcvType type = format(result).type;
    const std::string label =
        describe(chain + " into " + result, jitcv_type_name(input.layout.type), input);
    if (actual.layout.type != type)
        return fail(label + " is " + jitcv_type_name(actual.layout.type) + ", not " + result);

    for (size_t x = 0; x < input.width; x++) {
        const Real exact = formula(input.get(0, x, 0));
        const Real room = relative == 0 || !std::isfinite(exact)
                              ? 0
                              : relative * (std::abs(exact) + 1) + (is_float(type) ? 0 : 1.0L / 32);
        const Real got = actual.get(0, x, 0);
        if (got >= stored(type, exact - room) && got <= stored(type, exact + room))
            continue;
        if (!expect_near(label + " of " + show(input.get(0, x, 0)), got, stored(type, exact), 0))
            return;
    }
}

Real precision_of(JitcvType type)
{
    return type == JITCV_F64 || (!is_float(type) && (type & 0xFF) >= 32) ? 1e-15L : 3e-7L;
}

const Test casts("/types/casts", [] {
    for (const std::string &from : all_types) {
        for (const std::string &to : all_types)
            check_formula(
                "cast(" + to + ")", extremes(from), to, [](Real v) { return v; }, 0);
    }
});

const Test stores("/types/stores", [] {
    for (const char *from : {"s16", "u64", "f32"}) {
        for (const std::string &to : all_types)
            check_formula(
                "abs", extremes(from), to, [](Real v) { return std::abs(v); }, 0, to);
    }
});

const Test core_kernels("/types/core-kernels", [] {
    const struct {
        const char *chain;
        Formula formula;
        bool whole;
        const char *result;
    } rows[] = {
        {"add(1)", [](Real v) { return v + 1; }, true},
        {"add(-100),abs", [](Real v) { return std::abs(v - 100); }, true},
        {"scale(-3)", [](Real v) { return v * -3; }, true},
        {"square", [](Real v) { return v * v; }, true},
        {"clamp(-2,130)", [](Real v) { return std::clamp(v, -2.0L, 130.0L); }, true},
        {"threshold(127,v,1)", [](Real v) { return v > 127 ? v : 1; }, true},
        {"expr(v%7)", [](Real v) { return std::fmod(v, 7.0L); }, true},
        {"scale(0.37)", [](Real v) { return v * 0.37L; }, false},
        {"quantize(0.25,3)", [](Real v) { return v * 0.25L + 3; }, false, "u8"},
    };
    for (const std::string &name : all_types) {
        const JitcvType type = format(name).type;
        for (const auto &row : rows) {
            const bool exact = !is_float(type) && (row.whole || (type & 0xFF) <= 8);
            check_formula(row.chain, extremes(name), row.result ? row.result : name, row.formula,
                          exact ? 0 : precision_of(type));
        }
        check_formula(
            "pow(3)", extremes(name), type == JITCV_F64 ? "f64" : "f32",
            [](Real v) { return v * v * v; }, precision_of(type == JITCV_F64 ? type : JITCV_F32));
    }
});

const Test every_half_float("/types/every-half-float", [] {
    Picture halves(format("f16"), 65536, 1);
    for (unsigned bits = 0; bits < halves.width; bits++) {
        const guint16 word = bits;
        memcpy(halves.image().data[0] + sizeof word * bits, &word, sizeof word);
    }
    check_formula(
        "cast(f32)", halves, "f32", [](Real v) { return v; }, 0);
    check_formula(
        "scale(0.75)", halves, "f16", [](Real v) { return v * 0.75L; }, 0);
});

/* The formulas are in double, which is what the language names as the reference. */
const Test one_byte("/types/one-byte-is-exact", [] {
    const struct {
        const char *chain;
        double (*formula)(double);
    } rows[] = {
        {"scale(1.37),add(-12)", [](double v) { return v * 1.37 - 12; }},
        {"scale(0.1),add(0.3)", [](double v) { return v * 0.1 + 0.3; }},
        {"scale(1/6)", [](double v) { return v * (1.0 / 6); }},
        {"expr(v/6)", [](double v) { return v / 6; }},
        {"scale(-0.7),add(200.5)", [](double v) { return v * -0.7 + 200.5; }},
        {"expr(255*(v/255)^(1/2.2))", [](double v) { return 255 * pow(v / 255, 1 / 2.2); }},
        {"expr(128+127*sin(v/10))", [](double v) { return 128 + 127 * sin(v / 10); }},
        {"expr(46*log(v+1))", [](double v) { return 46 * log(v + 1); }},
        {"expr(exp(v/46))", [](double v) { return exp(v / 46); }},
        {"expr(v*0.1>=12.3 ? v%10*9 : 1)",
         [](double v) { return v * 0.1 >= 12.3 ? fmod(v, 10) * 9 : 1; }},
        {"square,scale(1/300),add(1/3)", [](double v) { return v * v * (1.0 / 300) + 1.0 / 3; }},
    };
    for (const char *name : {"u8", "s8", "BGRx"}) {
        Picture input(format(name), 256, 1);
        for (unsigned i = 0; i < 256 * input.layout.channels; i++)
            input.set(i / 256, i % 256, 0, lowest(input.layout.type) + (i + i / 256) % 256);
        for (const auto &row : rows) {
            Picture expected = input;
            for (unsigned i = 0; i < 256 * input.layout.channels; i++) {
                const double value = row.formula(double(input.get(i / 256, i % 256, 0)));
                expected.set(i / 256, i % 256, 0, stored(input.layout.type, value));
            }
            expect_same(describe(row.chain, name, input), run(row.chain, input), expected);
        }
    }
});

Picture row_of(const std::vector<Real> &values)
{
    Picture picture(format("f32"), values.size(), 1);
    for (size_t x = 0; x < values.size(); x++)
        picture.set(0, x, 0, values[x]);
    return picture;
}

const std::vector<Real> special_values = {0, -0.0L, 1,    -1,     0.5,      -0.5,      2,  -2,
                                          3, -3,    1e30, -1e30L, INFINITY, -INFINITY, NAN};

/* `floor` is the magnitude below which the error is absolute. */
bool expect_accurate(const std::string &label, Real actual, Real exact, Real floor)
{
    const Real expected = stored(JITCV_F32, exact);
    const Real room = std::isfinite(expected) ? 1e-5L * std::max(std::abs(expected), floor) : 0;
    if (expected == 0 && actual == 0 && std::signbit(actual) != std::signbit(expected))
        fail(label + " has the wrong sign of zero");
    return expect_near(label, actual, expected, room);
}

const Test transcendental("/types/transcendental-functions", [] {
    const struct {
        const char *chain;
        Formula formula;
        Real floor;
    } rows[] = {
        {"expr(exp(v))", expl, FLT_MIN},
        {"expr(log(v))", logl, 1},
        {"expr(log10(v))", log10l, 1},
        {"expr(sin(v))", sinl, 1},
        {"expr(cos(v))", cosl, 1},
        {"expr(sqrt(v))", sqrtl, 0},
        {"pow(2.2)", [](Real v) { return powl(v, 2.2L); }, FLT_MIN},
        {"pow(0.5)", [](Real v) { return powl(v, 0.5L); }, FLT_MIN},
        {"pow(-0.45)", [](Real v) { return powl(v, -0.45L); }, FLT_MIN},
        {"pow(7)", [](Real v) { return powl(v, 7); }, FLT_MIN},
        {"pow(-3)", [](Real v) { return powl(v, -3); }, FLT_MIN},
        {"pow(101)", [](Real v) { return powl(v, 101); }, FLT_MIN},
        {"pow(300.5)", [](Real v) { return powl(v, 300.5L); }, FLT_MIN},
        {"expr(2^v)", exp2l, FLT_MIN},
    };
    std::vector<Real> values = special_values;
    cv::RNG random(1);
    for (int i = 0; i < 3000; i++) {
        const double magnitude = exp2(random.uniform(-149.0, 127.9));
        values.insert(values.end(), {random.uniform(-110.0, 110.0), random.uniform(0.7, 1.4),
                                     i % 2 ? magnitude : -magnitude});
    }
    const Picture input = row_of(values);
    for (const auto &row : rows) {
        const Picture actual = run(row.chain, input);
        for (size_t x = 0; x < input.width; x++) {
            const Real v = input.get(0, x, 0);
            if (!expect_accurate(row.chain + (" of " + show(v)), actual.get(0, x, 0),
                                 row.formula(v), row.floor))
                break;
        }
    }
});

const Test varying_exponents("/types/varying-exponents", [] {
    std::vector<Real> bases;
    std::vector<Real> exponents;
    for (const Real base : special_values) {
        bases.insert(bases.end(), special_values.size(), base);
        exponents.insert(exponents.end(), special_values.begin(), special_values.end());
    }
    cv::RNG random(2);
    for (int i = 0; i < 5000; i++) {
        bases.push_back(exp2(random.uniform(-4.0, 4.0)));
        exponents.push_back(random.uniform(-30.0, 30.0));
    }
    const std::vector<Picture> inputs = {row_of(bases), row_of(exponents)};
    const Picture actual = Session("pow(in1)", inputs).push(inputs);
    for (size_t x = 0; x < bases.size(); x++) {
        const Real base = inputs[0].get(0, x, 0);
        const Real exponent = inputs[1].get(0, x, 0);
        if (!expect_accurate(show(base) + "^" + show(exponent), actual.get(0, x, 0),
                             powl(base, exponent), FLT_MIN))
            break;
    }
});

} // namespace

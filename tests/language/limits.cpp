/* At each limit a chain runs and is right; one past it, the chain is refused by name. */
#include "harness.h"

namespace
{

/* Each '@' in the text becomes the number of the copy, from 1. */
std::string repeat(const std::string &text, int count)
{
    std::string all;
    for (int i = 1; i <= count; i++) {
        for (const char letter : text)
            all += letter == '@' ? std::to_string(i) : std::string(1, letter);
    }
    return all;
}

const Picture &sevens()
{
    static const Picture picture = run("expr(7)", Picture::random("s32", 70, 3));
    return picture;
}

void expect_limit(const std::string &chain, const std::string &named,
                  const Picture &input = sevens())
{
    try {
        Session(chain, {input}).push({input});
        fail(chain.substr(0, 80) + " is not refused");
    } catch (const Refusal &refusal) {
        const std::string message = refusal.what();
        expect(refusal.code == JITCV_ERROR_LIMIT && message.find(named) != std::string::npos &&
                   message.size() < 500,
               chain.substr(0, 80) + " is refused with: " + message.substr(0, 600));
    }
}

void expect_value(const std::string &chain, Real value)
{
    expect_near(chain.substr(0, 80), run(chain, sevens()).get(0, 69, 2), value, 0);
}

const Test text("/limits/text", [] {
    expect_value("add(1)" + repeat(" ", 65536 - 6), 8);
    expect_limit("add(1)" + repeat(" ", 65536 - 5), "64 KiB");
    expect_value("lut([" + repeat("@,", 12000) + "])", 8);
});

const Test steps("/limits/steps", [] {
    expect_value(repeat("add(1),", 1024), 1031);
    expect_value(repeat("expr(abs(v-x%5)+v%2*0+5),", 1024), 1031);
    expect_limit(repeat("add(1),", 1025), "1,024");
    expect_limit("stitch(" + repeat("stitch(abs,abs),", 513) + ")", "1,024");
});

const Test nesting("/limits/nesting", [] {
    expect_value("expr" + repeat("(1+", 63) + "v" + repeat(")", 63), 70);
    expect_value(repeat("stitch(", 63) + "add(1)" + repeat(")", 63), 8);
    expect_limit("expr" + repeat("(", 65) + "v" + repeat(")", 65), "64");
    for (const char *opening : {"(", "[", "-", "!", "2^", "abs(", "1?1:", "1?", "v["})
        expect_limit("expr(" + repeat(opening, 15000), "64");
    expect_limit(repeat("stitch(", 9000), "64");
});

const Test operators("/limits/operators", [] {
    expect_value("expr(v" + repeat("+v", 16384) + ")", 7 * 16385);
    expect_value("expr(v" + repeat("*x%251", 8192) + ")", [] {
        int value = 7;
        for (int i = 0; i < 8192; i++)
            value = value * 69 % 251;
        return value;
    }());
    expect_limit("expr(v" + repeat("+v", 16385) + ")", "16,384");
});

const Test windows("/limits/windows", [] {
    const std::string row = "[" + repeat("1,", 63) + "],";
    expect_value("convolve([" + repeat(row, 62) + "[" + repeat("@,", 63) + "]])",
                 7 * (62 * 63 + 63 * 32));
    expect_limit("convolve([[" + repeat("1,", 65) + "]])", "63");
    expect_limit("convolve([" + repeat("[1],", 65) + "])", "63");
    expect_limit("gaussian(65)", "63");
    expect_value("expr(v[31,31]+v[-31,-31])", 14);
    expect_limit("expr(v[0,32])", "31");
});

const Test radii("/limits/radii", [] {
    expect_value(repeat("blur(63),", 8) + "dilate(15)", 7);
    expect_value(repeat("gaussian(3),", 255), 7);
    expect_limit(repeat("blur(63),", 8) + "dilate(17)", "255");
    expect_limit(repeat("expr(v[1,0]),", 256), "255");
});

const Test statistics("/limits/statistics", [] {
    expect_value("expr(0" + repeat("+frame_max(v+@)", 32) + ")", 7 * 32 + 33 * 16);
    expect_value(repeat("expr(frame_min(v)+1),", 32), 39);
    expect_limit("expr(0" + repeat("+frame_max(v+@)", 33) + ")", "32");
});

const Test state("/limits/state", [] {
    expect_value("expr(0" + repeat("+running_max(v+@)", 16) + ")", 7 * 16 + 17 * 8);
    expect_value(repeat("add(1),expr(prev),", 16), 23);
    expect_limit("expr(0" + repeat("+running_max(v+@)", 17) + ")", "16");
    expect_limit(repeat("add(1),expr(prev),", 17), "16");
});

const Test memory("/limits/state-and-scratch",
                  [] { expect_limit("resize(60000,60000),accumulate(0.5),sum", "4 GiB"); });

const Test long_chains("/limits/long-chains-of-other-steps", [] {
    expect_value(repeat("resize(80,5),resize(70,3),", 20), 7);
    expect_value(repeat("crop(0,0,width,height),", 1024), 7);
    expect_value(repeat("param(p@=1),add(p@),", 512), 519);
    const Picture gray = run("expr(100)", Picture::random("RGB", 70, 3));
    expect_same("many conversions", run(repeat("add(1,on=y),add(-1,on=rgb),", 100), gray), gray);
});

} // namespace

/* Runs the tables in cases/, whose notation cases/README.md explains. */
#include "harness.h"

#include <clocale>
#include <cmath>
#include <fstream>
#include <map>

namespace
{

using Words = std::vector<std::string>;
using Frames = std::vector<Picture>;

Words split(const std::string &text, const char *separator, int limit = -1)
{
    g_auto(GStrv) parts = g_strsplit(text.c_str(), separator, limit);
    Words words;
    for (char **part = parts; *part; part++) {
        if (*g_strstrip(*part) || limit > 0)
            words.emplace_back(*part);
    }
    return words;
}

bool take_prefix(std::string &text, const std::string &word)
{
    if (text != word && text.rfind(word + " ", 0) != 0)
        return false;
    text.erase(0, word.size() + 1);
    return true;
}

Real number(const std::string &word)
{
    char *end = nullptr;
    Real value = g_ascii_strtod(word.c_str(), &end);
    if (*end || word.empty())
        throw std::invalid_argument("'" + word + "' is not a number");
    if (word.find_first_not_of("-0123456789") == std::string::npos)
        value = std::stold(word);
    return value;
}

Picture read_picture(const JitcvLayout &layout, const std::string &text)
{
    const Words rows = split(text, "/");
    Picture picture(layout, split(rows.at(0), " ").size(), rows.size());
    /* Backwards, so that shared chroma is that of its first pixel. */
    for (size_t y = picture.height; y-- > 0;) {
        const Words pixels = split(rows[y], " ");
        for (size_t x = picture.width; x-- > 0;) {
            const Words samples = split(pixels.at(x), ",");
            for (unsigned c = 0; c < samples.size(); c++) {
                const JitcvComponent &where = layout.components[layout.depth ? c : 0];
                picture.set(c, x >> where.x_shift, y >> where.y_shift, number(samples[c]));
            }
        }
    }
    return picture;
}

Frames read_frames(const std::string &text, unsigned seed = 0)
{
    const Words parts = split(text, " ", 2);
    Frames frames;
    for (unsigned i = 0; parts.at(1) == "random" && i < 3; i++)
        frames.push_back(Picture::random(parts[0], 70, 22, seed * 3 + i));
    for (const std::string &frame : frames.empty() ? split(parts[1], ";") : Words())
        frames.push_back(read_picture(format(parts[0]), frame));
    return frames;
}

/* Repeats a picture until it is wide enough for whole vectors. */
Picture tiled(const Picture &tile)
{
    Picture picture(tile.layout, tile.width * 134, tile.height * 2);
    for (unsigned c = 0; c < tile.layout.channels; c++) {
        for (size_t y = 0; y < picture.rows(c); y++) {
            for (size_t x = 0; x < picture.columns(c); x++)
                picture.set(c, x, y, tile.get(c, x % tile.columns(c), y % tile.rows(c)));
        }
    }
    return picture;
}

struct Case {
    std::string label;
    std::string chain;
    std::string given;
    std::string wanted;
    bool pointwise;
};

struct Trial {
    Trial(const std::string &chain, std::string given, const std::string &output, bool tile)
    {
        const bool batched = take_prefix(given, "batch");
        std::vector<Frames> inputs;
        for (const std::string &input : split(given, "&"))
            inputs.push_back(read_frames(input, inputs.size()));

        for (size_t frame = 0; frame < inputs[0].size(); frame++) {
            Frames pictures;
            for (const Frames &input : inputs) {
                const Picture &picture = input[std::min(frame, input.size() - 1)];
                pictures.push_back(tile ? tiled(picture) : picture);
            }
            if (!session)
                session = std::make_unique<Session>(chain, pictures, Options{output, batched});
            jitcv_stream_set_time(session->stream.get(), double(frame) / 2);
            outputs.push_back(session->push(pictures));
        }
        if (session->info().result.reduces_frames)
            outputs = {session->finish()};
    }

    std::unique_ptr<Session> session;
    Frames outputs;
};

void expect_phrases(const Case &row, const std::string &message, const std::string &phrases)
{
    for (const std::string &phrase : split(phrases, "|")) {
        expect(
            message.find(phrase) != std::string::npos,
            cv::format("%s: '%s' lacks '%s'", row.label.c_str(), message.c_str(), phrase.c_str()));
    }
    expect(g_utf8_validate(message.c_str(), -1, nullptr), row.label + ": the message is not UTF-8");
}

void check_error(const Case &row, const std::string &phrases)
{
    try {
        const Trial trial(row.chain, row.given, "", false);
        fail(row.label + ": there is no error");
    } catch (const Refusal &refusal) {
        /* The later lines quote the chain, where any of its words would be found. */
        expect_phrases(row, split(refusal.what(), "\n").at(0), phrases);
    }
}

void check_warning(const Case &row, const std::string &phrases)
{
    const Trial trial(row.chain, row.given, "", false);
    const char *warning = trial.session->info().warning;
    if (phrases.empty() == bool(warning))
        fail(row.label + ": " + (warning ? warning : "there is no warning"));
    else if (warning)
        expect_phrases(row, warning, phrases);
}

void expect_frames(const Case &row, const Frames &actual, const Frames &expected, Real tolerance,
                   bool tile)
{
    expect_near(row.label + ": the count of frames", actual.size(), expected.size(), 0);
    for (size_t i = 0; i < std::min(actual.size(), expected.size()); i++) {
        expect_same(row.label + cv::format(": frame %zu", i), actual[i],
                    tile ? tiled(expected[i]) : expected[i], tolerance);
    }
}

void check_like(const Case &row, std::string other)
{
    Real tolerance = 0;
    if (other[0] == '~') {
        const Words parts = split(other.substr(1), " ", 2);
        tolerance = number(parts.at(0));
        other = parts.at(1);
    }
    expect_frames(row, Trial(row.chain, row.given, "", false).outputs,
                  Trial(other, row.given, "", false).outputs, tolerance, false);
}

void check_values(const Case &row, bool tile)
{
    std::string pictures;
    std::map<std::string, Real> measures;
    Real tolerance = 0;
    for (const std::string &word : split(row.wanted, " ")) {
        if (word[0] == '~')
            tolerance = number(word.substr(1));
        else if (word.find('=') != std::string::npos)
            measures[split(word, "=").at(0)] = number(split(word, "=").at(1));
        else
            pictures += (pictures.empty() ? "" : " ") + word;
    }
    const bool converted = take_prefix(pictures, "as");
    const bool unchanged = pictures == "unchanged";
    if (unchanged)
        pictures = split(row.given, "&")[0];

    const Trial trial(row.chain, row.given, split(pictures, " ")[0], tile);
    const JitcvStreamInfo &info = trial.session->info();
    expect(converted || is_of_kind(trial.session->output, info.result),
           row.label + cv::format(": the result is %sx%u, of depth %u and model %d",
                                  jitcv_type_name(info.result.type), info.result.channels,
                                  info.result.depth, info.result.model));
    expect(converted || trial.session->output.channels < 3 || trial.session->output.depth ||
               trial.session->output.bgr == info.result.plain.bgr,
           row.label + ": the result is in the other order");
    expect(!unchanged || info.passthrough, row.label + ": it is not a passthrough");
    expect_frames(row, trial.outputs, read_frames(pictures), unchanged ? 0 : tolerance, tile);
    for (const auto &[name, value] : measures)
        expect_near(row.label + ": " + name, trial.session->measure(name), value, tolerance);
}

void check(const Case &row)
{
    std::string rest = row.wanted;
    try {
        if (take_prefix(rest, "error"))
            return check_error(row, rest);
        if (take_prefix(rest, "warning") || take_prefix(rest, "quiet"))
            return check_warning(row, rest);
        if (take_prefix(rest, "like"))
            return check_like(row, rest);
        check_values(row, false);
        if (row.pointwise)
            check_values(row, true);
    } catch (const std::exception &exception) {
        fail(row.label + ": " + exception.what());
    }
}

/* The cases of a file, by section. */
std::map<std::string, std::vector<Case>> read_cases(const std::string &name)
{
    std::ifstream file(CASES_FOLDER "/" + name + ".txt");
    std::map<std::string, std::vector<Case>> sections;
    Words section;
    std::string line;
    for (int place = 1; std::getline(file, line); place++) {
        if (take_prefix(line, "==")) {
            section = split(line, ",");
        } else if (!line.empty() && !take_prefix(line, "//")) {
            const Words sides = split(line, "=>", 2);
            const Words left = split(" " + sides.at(0), " @ ", 2);
            g_autofree char *chain = g_strcompress(left.at(0).c_str());
            sections[section.at(0)].push_back(
                {cv::format("%s.txt:%d: %s", name.c_str(), place, left[0].c_str()), chain,
                 left.size() > 1 ? left[1] : "u8 1", sides.at(1), section.size() > 1});
        }
    }
    if (sections.empty())
        throw std::runtime_error("there are no cases in " + name);
    return sections;
}

const bool added = [] {
    for (const char *name : {"syntax", "values", "colour", "expressions", "tone", "measuring",
                             "geometry", "neighbourhood", "errors"}) {
        for (const auto &section : read_cases(name)) {
            const std::vector<Case> &rows = section.second;
            Test(cv::format("/cases/%s/%s", name, section.first.c_str()),
                 [rows] { std::for_each(rows.begin(), rows.end(), check); });
        }
    }
    return true;
}();

const Test quoting("/cases/errors-quote-the-text", [] {
    using namespace std::string_literals;
    const std::pair<std::string, const char *> rows[] = {
        {"abs,\n\tadd(1), clmap # é\n,abs", "\n   add(1), clmap # é\n           ^^^^^"},
        {"add(%s%n)", "\n  add(%s%n)\n      ^"},
        {"abs\033[1m", "U+001B is not part of the language\n  abs [1m\n"},
        {"a\0b\0"s, "NUL"},
    };
    for (const auto &[text, quote] : rows) {
        g_autoptr(GError) error = nullptr;
        g_autoptr(JitcvChain) chain = jitcv_chain_parse(text.data(), gssize(text.size()), &error);
        expect(!chain && strstr(error->message, quote), chain ? text : error->message);
    }
});

/* The tables hold numbers with a decimal point, in chains and in the messages that they expect. */
const Test other_locales("/cases/other-locales", [] {
    /* German has a decimal comma, and in Turkish the lower case of I is not i. */
    for (const char *locale : {"de_DE.UTF-8", "tr_TR.UTF-8"}) {
        if (!setlocale(LC_ALL, locale) || strcmp(localeconv()->decimal_point, ",") != 0)
            return fail(std::string(locale) + " is missing: meson builds it, and sets LOCPATH");
        for (const char *name : {"syntax", "errors"}) {
            for (const auto &section : read_cases(name))
                std::for_each(section.second.begin(), section.second.end(), check);
        }

        const Session session("scale(0.375), cast(f32)", {Picture::random("u8", 1, 1)});
        g_autofree char *plan =
            jitcv_chain_list(session.chain.get(), &session.signature, &session.output,
                             JITCV_LISTING_PLAN, nullptr, nullptr);
        expect(plan && strstr(plan, "0.375") && !strstr(plan, "0,375"), "the plan prints 0.375");
        setlocale(LC_ALL, "C");
    }
});

} // namespace

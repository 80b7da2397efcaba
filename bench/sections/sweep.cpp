// Every kernel on every family of format, with random constants, and random chains of them.
#include "harness/library.hpp"
#include "peers/opencv-kernels.hpp"
#include "sections/sections.hpp"

#include <regex>

namespace
{

const Shape families[] = {
    {"GRAY8"},
    {"RGB"},
    {"BGRx"},
    {"I420"},
    {"NV12"},
    {"YUY2"},
    {"I420_10LE"},
    {"P010_10LE"},
    {"GRAY16_LE"},
    {"GRAY16_BE"},
    {"float32", 0, 0, 3},
};
const cv::Size sizes[] = {{64, 64}, {641, 479}, {1920, 1080}, {3840, 2160}};
constexpr int random_chains = 4;

struct Drawn {
    std::string text;
    Numbers numbers;
    bool steered = false;
};

// Rows draw from their own generator, so that a seed gives the same row with or without a filter.
cv::RNG generator_for(const std::string &name)
{
    return {std::hash<std::string>()(name + std::to_string(options.seed))};
}

Drawn fill_blanks(std::string text, bool as_parameters, cv::RNG random)
{
    static const std::regex blank(R"(\{([^}]*)\})");
    Drawn drawn;
    std::string declarations;
    for (std::smatch match; std::regex_search(text, match, blank);) {
        const std::string inside = match[1];
        const bool real = inside.find(':') != std::string::npos;
        g_auto(GStrv) words = g_strsplit_set(inside.c_str(), ":|", -1);
        std::string filled =
            real ? cv::format("%.4g", random.uniform(std::stod(words[0]), std::stod(words[1])))
                 : words[random(g_strv_length(words))];
        drawn.numbers.push_back(std::stod(filled));
        if (real && as_parameters) {
            const std::string name = "p" + std::to_string(drawn.numbers.size());
            declarations += cv::format("param(%s=%s),", name.c_str(), filled.c_str());
            filled = name;
            drawn.steered = true;
        }
        text.replace(match.position(), match.length(), filled);
    }
    drawn.text = declarations + text;
    return drawn;
}

void sweep_row(const std::string &name, const KernelForm &form, const Shape &input,
               const Drawn &drawn)
{
    const Job job = {drawn.text, {input}, "", 1, drawn.steered};
    // A few kernels make no sense on some families, such as `yuv` on floats.
    if (!wanted(name) || !ParsedJob(job).infer())
        return;
    const auto peers = [&](const Slot &first) { return opencv_kernel(form, drawn.numbers, first); };
    // OpenCV rounds constants and the weights of blurs and resizes in its own ways.
    const Tolerance tolerance = {input.format == "GRAY16_LE" ? 32.0 : 2.0, 1e-4};
    compare(name, {job, nullptr, tolerance, peers}, {0.004});
}

void sweep_kernel(const std::string &kernel, const KernelForm &form)
{
    for (Shape input : families) {
        const std::string name = kernel + "-" + input.format;
        cv::RNG random = generator_for(name);
        // Large frames are drawn less often, since they take so much longer.
        const int drawn_size = std::array{0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3}[random(12)];
        const bool drawn_parameters = random(2);
        for (int size = 0; size < int(std::size(sizes)); size++) {
            input.width = sizes[size].width;
            input.height = sizes[size].height;
            if (!options.full && size != drawn_size)
                continue;
            const Drawn drawn = fill_blanks(form.text, options.full || drawn_parameters, random);
            sweep_row(name, form, input, drawn);
            if (options.full && drawn.steered)
                sweep_row(name, form, input, fill_blanks(form.text, false, random));
        }
    }
}

KernelForm random_chain(cv::RNG random)
{
    const char *const steps[] = {"scale", "add",  "clamp", "abs",   "gamma",  "absdiff", "expr",
                                 "blend", "blur", "erode", "sobel", "resize", "sharpen"};
    std::string text;
    for (int left = random.uniform(2, 6); left > 0; left--)
        text += kernel_forms().at(steps[random(std::size(steps))]).text + (left > 1 ? "," : "");
    return {text};
}

} // namespace

void run_sweep()
{
    const JitcvKernelInfo *kernel = nullptr;
    for (guint i = 0; (kernel = jitcv_catalog_get(i)); i++) {
        const auto form = kernel_forms().find(kernel->name);
        sweep_kernel(kernel->name,
                     form == kernel_forms().end() ? KernelForm{kernel->example} : form->second);
    }
    for (int i = 1; i <= random_chains; i++) {
        const std::string name = "random" + std::to_string(i);
        sweep_kernel(name, random_chain(generator_for(name)));
    }
}

// Variants of a job beside its plain sibling, in time for each byte moved.
#include "harness/timing.hpp"
#include "sections/sections.hpp"

namespace
{

using Variants = std::vector<std::pair<std::string, Job>>;

void compare_siblings(const std::string &family, const Job &plain, const Variants &variants)
{
    for (const auto &[variant, job] : variants) {
        const std::string name = cv::format("%s-%s", family.c_str(), variant.c_str());
        if (!wanted(name))
            continue;
        const Prepared sibling = prepare_element(plain);
        const Prepared odd = prepare_element(job);
        const std::vector<double> times = race({sibling.run, odd.run}, 0.08);
        report_figure(name, times[1] / odd.bytes / (times[0] / sibling.bytes), "x", {"<=", 2, 6});
    }
}

void compare_formats(const std::string &family, const std::string &chain,
                     const std::vector<std::string> &formats)
{
    Variants variants = {{formats[0] + "-odd", {chain, {{formats[0], 1917, 1079}}}}};
    for (size_t i = 1; i < formats.size(); i++)
        variants.push_back({formats[i], {chain, {hd(formats[i])}}});
    compare_siblings(family, {chain, {hd(formats[0])}}, variants);
}

Job steered(const std::string &chain, const std::string &format)
{
    return {chain, {hd(format)}, "", 1, true};
}

} // namespace

void run_cliffs()
{
    const std::pair<std::string, std::string> chains[] = {
        {"levels", "scale(1.37),add(-12)"}, {"gamma", "gamma(2.2)"}, {"gaussian", "gaussian(5)"}};
    for (const auto &[family, chain] : chains) {
        compare_formats(family, chain, {"RGB", "BGRx", "ARGB", "GBR", "GBR_10LE", "ARGB64"});
        compare_formats(family, chain, {"GRAY8", "GRAY16_LE", "GRAY16_BE"});
        compare_formats(
            family, chain,
            {"I420", "NV12", "YUY2", "Y444", "AYUV", "P010_10LE", "I420_10LE", "I420_10BE"});
    }
    compare_siblings("scale", {"scale(1.37)", {hd("RGBA")}},
                     {{"on-r", {"scale(1.37,on=r)", {hd("RGBA")}}},
                      {"on-a", {"scale(1.37,on=a)", {hd("RGBA")}}},
                      {"on-all", {"scale(1.37,on=all)", {hd("RGBA")}}},
                      {"list", {"scale([1.37,1.1,0.9])", {hd("RGBA")}}}});
    compare_siblings("gamma", {"gamma(2.2)", {hd("RGB")}},
                     {{"on-rb", {"gamma(2.2,on=rb)", {hd("RGB")}}},
                      {"list", {"gamma([2.2,2,1.8])", {hd("RGB")}}},
                      {"parameter", steered("param(g=2.2),gamma(g)", "RGB")}});
    compare_siblings("luma", {"yuv,scale(1.37)", {hd("NV12")}},
                     {{"on-u", {"scale(1.37,on=u)", {hd("NV12")}}},
                      {"parameter", steered("param(a=1.37),yuv,scale(a)", "NV12")}});
    for (const std::string format : {"RGB", "I420"}) {
        compare_siblings("gain", {"scale(2)", {hd(format)}},
                         {{"parameter-" + format, steered("param(a=2),scale(a)", format)}});
        compare_siblings(
            "levels", {"scale(1.37),add(-12)", {hd(format)}},
            {{"parameter-" + format, steered("param(a=1.37,b=-12),scale(a),add(b)", format)}});
    }
    compare_siblings("gaussian", {"gaussian(5,1.3)", {hd("GRAY8")}},
                     {{"parameter", steered("param(s=1.3),gaussian(5,s)", "GRAY8")}});
}

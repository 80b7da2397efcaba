// The main workloads, under each set of conditions.
#include "sections/sections.hpp"

namespace
{

void run_workloads(const Conditions &conditions)
{
    for (const auto &[name, workload] : main_workloads())
        compare(name, workload, conditions);
}

} // namespace

void run_main()
{
    run_workloads({1.5, true, false, true});
}

// bench/report sets JITCV_CPU for this section.
void run_avx2()
{
    for (auto &[name, workload] : main_workloads()) {
        workload.goals = {{"best library", 1, 6}};
        compare(name, workload, {0.3, false});
    }
}

void run_cold()
{
    for (auto &[name, workload] : main_workloads()) {
        workload.goals = {};
        compare(name, workload, {0.4, false, true});
    }
}

// Always cold, or the largest sizes would be the only ones to wait for memory.
void run_scaling()
{
    const cv::Size sizes[] = {{1920, 1080}, {3840, 2160}, {5760, 3600}};
    for (const auto &[name, workload] : main_workloads()) {
        if (name != "gamma" && name != "decoded" && name != "edges")
            continue;
        for (const cv::Size &size : sizes) {
            const Shape input = {workload.job.inputs[0].format, size.width, size.height};
            compare(name, {{workload.job.chain, {input}}}, {0.3, false, true});
        }
    }
}

// The arguments are a chain, a format, a width, a height and, for a tensor, its channels.
void run_custom()
{
    const std::vector<std::string> &words = options.arguments;
    const Shape input = {words.at(1), std::stoi(words.at(2)), std::stoi(words.at(3)),
                         words.size() > 4 ? std::stoi(words[4]) : 1};
    compare("custom", {{words[0], {input}}}, {});
}

// Measures one section. bench/run.sh is the way to run it.
#include "harness/library.hpp"
#include "sections/sections.hpp"

extern "C" {
#include <libavutil/avutil.h>
}

#include <iostream>

namespace
{

const std::map<std::string, void (*)()> sections = {
    {"main", run_main},
    {"avx2", run_avx2},
    {"cold", run_cold},
    {"scaling", run_scaling},
    {"expressions", run_expressions},
    {"geometry", run_geometry},
    {"statistics", run_statistics},
    {"neighbourhood", run_neighbourhood},
    {"latency", run_latency},
    {"memory", run_memory},
    {"threads", run_threads},
    {"affinity", run_affinity},
    {"cliffs", run_cliffs},
    {"sweep", run_sweep},
    {"custom", run_custom},
};

} // namespace

int main(int argc, char **argv)
{
    if (argc == 2 && std::string(argv[1]) == "--versions") {
        std::cout << "OpenCV " CV_VERSION ", Halide " HALIDE_VERSION ", FFmpeg "
                  << av_version_info() << " and " << gst_version_string() << '\n';
        return 0;
    }
    if (argc < 7) {
        std::cerr << "usage: jitcv-bench SECTION ROWS CONTENDERS EFFORT SEED FULL [ARGUMENT...]\n";
        return 2;
    }
    try {
        options = {argv[1],
                   argv[2],
                   argv[3],
                   std::stod(argv[4]),
                   unsigned(std::stoul(argv[5])),
                   std::stoi(argv[6]) != 0,
                   {argv + 7, argv + argc}};
        gst_init(nullptr, nullptr);
        cv::setNumThreads(0);
        cv::setRNGSeed(int(options.seed));
        // LLVM's first compile in a process is not what a later row should be charged.
        const Library first({"add(1)", {hd("int16")}}, hd("int16"));
        sections.at(options.section)();
    } catch (const std::exception &error) {
        report_failure(options.section, error.what());
    }
    return 0;
}

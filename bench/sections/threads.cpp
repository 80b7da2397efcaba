#include "harness/process.hpp"
#include "harness/timing.hpp"
#include "sections/sections.hpp"

#include <thread>

namespace
{

constexpr double within_noise = 0.95;

void compare_with_one_thread(const std::string &name, Job job, double bound)
{
    if (!wanted(name))
        return;
    const Prepared one = prepare_element(job);
    job.threads = 2;
    const std::vector<double> times = race({one.run, prepare_element(job).run}, 0.3);
    report_figure(name, times[0] / times[1], "x", {">=", bound, 5});
}

Action sixteen_pipelines(int threads)
{
    std::vector<Prepared> pipelines(16);
    for (Prepared &pipeline : pipelines)
        pipeline = prepare_element({"gamma(2.2)", {hd("I420")}, "", threads});
    return [=] {
        std::vector<std::thread> running;
        running.reserve(pipelines.size());
        for (const Prepared &pipeline : pipelines) {
            running.emplace_back([&] {
                for (int frame = 0; frame < 4; frame++)
                    pipeline.run();
            });
        }
        for (std::thread &thread : running)
            thread.join();
    };
}

// Returns how many threads a job that would gladly use them all has started.
int start_workers()
{
    const int before = count_threads();
    prepare_element({"gamma(2.2)", {uhd("I420")}, "", 0}).run();
    return count_threads() - before;
}

} // namespace

void run_threads()
{
    const int threads_at_start = count_threads();
    // On floats, or with a table for the power of a sample, one AVX-512 core waits for memory.
    compare_with_one_thread("two-threads-pow-f32-4K", {"pow(2.2)", {uhd("float32")}}, within_noise);
    compare_with_one_thread("two-threads-pow-4K", {"add(0.5),pow(0.9)", {uhd("GRAY16_LE")}}, 1.7);
    compare_with_one_thread("two-threads-gamma-4K", {"gamma(2.2)", {uhd("I420")}}, 1.7);
    compare_with_one_thread("two-threads-median-4K", {"median(5)", {uhd("GRAY8")}}, 1.7);
    for (const int width : {64, 320, 640, 1280, 1920, 3840}) {
        for (const char *format : {"GRAY8", "I420"}) {
            compare_with_one_thread(cv::format("two-threads-gain-%s-%d", format, width),
                                    {"scale(2)", {{format, width, width * 9 / 16}}}, within_noise);
        }
    }
    if (wanted("sixteen-pipelines")) {
        const std::vector<Action> crowds = {sixteen_pipelines(1), sixteen_pipelines(0)};
        const std::vector<double> times = race(crowds, 1);
        report_figure("sixteen-pipelines-automatic-over-one-thread", times[0] / times[1], "x",
                      {">=", within_noise});
        report_figure("sixteen-pipelines-workers", count_threads() - threads_at_start, "threads",
                      {"<=", double(std::thread::hardware_concurrency())});
    }
    if (wanted("idle-workers")) {
        start_workers();
        const double before = cpu_seconds();
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        report_figure("idle-workers", (cpu_seconds() - before) * 200, "% of a CPU", {"<=", 1});
    }
}

// bench/report confines this section's process to one CPU.
void run_affinity()
{
    report_figure("workers-when-confined-to-one-CPU", start_workers(), "threads", {"<=", 0});
}

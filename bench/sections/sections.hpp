// Each section reports its rows and figures. bench/report runs each in a process of its own.
#pragma once

#include "harness/compare.hpp"
#include "harness/output.hpp"

#include <map>

void run_main();
void run_avx2();
void run_cold();
void run_scaling();
void run_expressions();
void run_geometry();
void run_statistics();
void run_neighbourhood();
void run_latency();
void run_memory();
void run_threads();
void run_affinity();
void run_cliffs();
void run_sweep();
void run_custom();

using Workloads = std::vector<std::pair<std::string, Workload>>;

// The fifteen of the main table.
Workloads main_workloads();
Workload tensor_workload(const Shape &input);
Workload detector_workload(const Shape &input);

inline Shape hd(const std::string &format)
{
    return {format, 1920, 1080};
}

inline Shape uhd(const std::string &format)
{
    return {format, 3840, 2160};
}

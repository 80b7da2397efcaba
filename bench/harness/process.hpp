// What this process is using.
#pragma once

#include <cstdint>

// The calls to malloc and its kin so far, on the calling thread.
uint64_t count_allocations();
int count_threads();
double cpu_seconds();
double peak_megabytes();

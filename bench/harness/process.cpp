#include "harness/process.hpp"

#include <sys/resource.h>

#include <ctime>
#include <filesystem>

int count_threads()
{
    return int(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
}

double cpu_seconds()
{
    return double(std::clock()) / CLOCKS_PER_SEC;
}

double peak_megabytes()
{
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return double(usage.ru_maxrss) / 1024;
}

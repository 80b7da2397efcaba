#include "harness/process.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <ctime>
#include <filesystem>

namespace
{

thread_local uint64_t allocations;

} // namespace

// These stand in for the C library's, in every library of the process.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    static const auto real =
        reinterpret_cast<decltype(&posix_memalign)>(dlsym(RTLD_NEXT, "posix_memalign"));
    allocations++;
    return real(memory, alignment, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

uint64_t count_allocations()
{
    return allocations;
}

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

// Sums in a parallel_for of 64 parts. The ITT client in TBB reports it as a task.
#define TBB_USE_PROFILING_TOOLS 1
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

#include <atomic>
#include <cstdio>

int main()
{
    // Each worker that happened to join in would add a task.
    const tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
    std::atomic<int> sum{0};

    tbb::parallel_for(
        tbb::blocked_range<int>(0, 64, 1),
        [&](const tbb::blocked_range<int> &range) { sum += range.begin(); },
        tbb::simple_partitioner());
    std::printf("%d\n", sum.load());
    return 0;
}

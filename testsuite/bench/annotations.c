/* annotations COUNT: begins and ends a task COUNT times, and prints the nanoseconds per task. It
   uses <sled/sled.h>, or with -DINTEL, Intel's client. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef INTEL
#include <ittnotify.h>
typedef __itt_domain domain_type;
typedef __itt_string_handle name_type;
#define MAKE_DOMAIN __itt_domain_create
#define MAKE_NAME __itt_string_handle_create
#define BEGIN(domain, name) __itt_task_begin(domain, __itt_null, __itt_null, name)
#define END __itt_task_end
#else
#include <sled/sled.h>
typedef sled_domain domain_type;
typedef sled_string name_type;
#define MAKE_DOMAIN sled_domain_create
#define MAKE_NAME sled_string_create
#define BEGIN sled_task_begin
#define END sled_task_end
#endif

/* Stands for the task's work, so that neither client's tests are merged or moved out of the loop.
 */
#define WORK() __asm__ volatile("" ::: "memory")

/* Not static, so that they are loaded at each use, as they are between real pieces of work. */
domain_type *bench_domain;
name_type *bench_name;

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static __attribute__((noinline)) void run(long count)
{
    for (; count > 0; count--) {
        BEGIN(bench_domain, bench_name);
        WORK();
        END(bench_domain);
        WORK();
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;

    const long count = atol(argv[1]);

    bench_domain = MAKE_DOMAIN("bench");
    bench_name = MAKE_NAME("step");
    run(1); /* a client may load its collector only now */

    const double start = now_ns();

    run(count - 1);
    printf("%f\n", (now_ns() - start) / (double)(count - 1));
    return 0;
}

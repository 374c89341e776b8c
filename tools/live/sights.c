/* Reads /proc/TID/syscall, and the time by which the runtime can tell that a thread has not moved.
 */
#include "live/sights.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/process.h"
#include "live/tracee.h"

enum {
    NAP_US = 500,
    MOST_NAPS = 40,
};

/* The kernel gives such a process's entries to root. */
bool sights_are_needed(pid_t pid)
{
    char *path = xalloc_format("/proc/%d/syscall", pid);
    struct stat status;
    const bool are_needed = stat(path, &status) == 0 && status.st_uid != process_number(pid, "Uid");

    free(path);
    return are_needed;
}

static uint64_t run_time(pid_t thread)
{
    FILE *file = process_open_entry(thread, "schedstat");
    char line[128];
    const uint64_t ns = file && fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;

    if (file)
        fclose(file);
    return ns;
}

void sights_take(pid_t pid, pid_t borrowed, struct sled_sights *sights)
{
    for (int naps = 0; naps < MOST_NAPS && !thread_look(borrowed).is_blocked; naps++)
        usleep(NAP_US);

    const pid_list threads = process_threads(pid);

    sights->count = 0;
    for (size_t i = 0; i < threads.count && sights->count < SLED_MOST_SIGHTS; i++) {
        /* First, so that any run between the two readings makes the sight stale. */
        const uint64_t run_ns = run_time(threads.items[i]);
        const struct thread_sight sight = thread_look(threads.items[i]);

        if (sight.is_blocked)
            sights->items[sights->count++] = (struct sled_sight){
                (uint64_t)process_number(threads.items[i], "NSpid"), run_ns, sight.sp, sight.pc};
    }
    free(threads.items);
}

/* What the harnesses share. */
#include "fuzz.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* By default, what ASan keeps of freed memory would alone pass the limit of 256 MB. */
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=16:malloc_context_size=8";
}

void fuzz_require(bool holds, const char *claim)
{
    if (holds)
        return;
    /* Unlike stderr, this stays open under -close_fd_mask. */
    __sanitizer_report_error_summary(claim);
    __builtin_abort();
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int file = -1;

    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    fuzz_require(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0,
                 "the input can be saved");
    return path;
}

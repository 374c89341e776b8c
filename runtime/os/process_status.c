/* Counts fields from the last parenthesis, since the name before it may hold anything. */
#include "os/process_status.h"

#include "os/system.h"

#include <string.h>
#include <sys/prctl.h>

enum {
    THREADS_FIELD = 18,
    START_FIELD = 20,
};

static uint64_t number_in_field(const char *at, int field)
{
    uint64_t number = 0;

    for (; *at && field; at++)
        field -= *at == ' ';
    for (; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    return number;
}

bool process_status_read(struct process_status *status)
{
    char text[1024];
    long at = system_read_file("/proc/self/stat", text, sizeof text);

    while (at > 0 && text[at] != ')')
        at--;
    if (at <= 0 || !text[at + 1])
        return false;
    *status = (struct process_status){text[at + 2], number_in_field(text + at, THREADS_FIELD),
                                      number_in_field(text + at, START_FIELD)};
    return true;
}

uint64_t process_count_filters(void)
{
    static const char key[] = "\nSeccomp_filters:\t";
    char text[4096];

    if (sys_prctl(PR_GET_SECCOMP, NULL) <= 0)
        return 0;
    system_read_file("/proc/thread-self/status", text, sizeof text);
    for (const char *at = text; *at; at++)
        if (strncmp(at, key, sizeof key - 1) == 0)
            return number_in_field(at + sizeof key - 1, 0);
    return UINT64_MAX;
}

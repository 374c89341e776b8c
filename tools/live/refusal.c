/* Goes through the kernel's checks in turn. */
#include "live/refusal.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/process.h"

#define INSTEAD "or start the program with SLED_OPTIONS=control=1"

enum yama_scope {
    YAMA_CLASSIC,
    YAMA_DESCENDANTS,
    YAMA_ADMINISTRATORS,
    YAMA_NOBODY,
};

static int yama_scope(void)
{
    FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    const int digit = file ? fgetc(file) : '0';

    if (file)
        fclose(file);
    return digit - '0';
}

static bool may_trace_any(void)
{
    char *set = process_status(getpid(), "CapEff");
    const bool may = set && strtoull(set, NULL, 16) >> CAP_SYS_PTRACE & 1;

    free(set);
    return may;
}

char *refusal_explain(pid_t thread, int error)
{
    const long debugger = process_number(thread, "TracerPid");
    const int scope = yama_scope();

    if (error != EPERM && error != EACCES)
        return xalloc_format("cannot attach: %s", strerror(error));
    if (debugger > 0)
        return xalloc_format("a debugger, process %ld, is already attached to it; detach that",
                             debugger);
    if (scope >= YAMA_NOBODY)
        return xalloc_string("Yama forbids ptrace until the next boot (kernel.yama.ptrace_scope is "
                             "3); start the program with SLED_OPTIONS=control=1");
    if (may_trace_any())
        return xalloc_string("permission denied by a security policy, such as SELinux, AppArmor or "
                             "seccomp; allow ptrace there, " INSTEAD);
    if (geteuid() == 0)
        return xalloc_string("permission denied, for want of the capability CAP_SYS_PTRACE; grant "
                             "it, as with docker's --cap-add=SYS_PTRACE, " INSTEAD);
    if (process_number(thread, "Uid") != geteuid())
        return xalloc_string("permission denied: it is another user's; run as that user, or as "
                             "root or with the capability CAP_SYS_PTRACE");
    if (scope > YAMA_CLASSIC)
        return xalloc_format("permission denied by Yama (kernel.yama.ptrace_scope is %d); run as "
                             "root, set that to 0, " INSTEAD,
                             scope);
    return xalloc_string("permission denied: it has changed its user, holds capabilities or is not "
                         "dumpable; run as root or with the capability CAP_SYS_PTRACE, " INSTEAD);
}

/* Starts a command and outlives it, so that even an interrupted run is reported. */
#include "sledtrace/launch.h"

#include "common/abi/portable.h"
#include "sledtrace/lock_watch.h"
#include "util/cli.h"
#include "util/clock.h"
#include "util/xalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COLLECTOR "libsled-collector.so"

enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    GLANCE_NS = 20000000,
};

static bool exists(const char *folder, const char *name)
{
    char *path = xalloc_format("%s/%s", folder, name);
    const bool found = access(path, F_OK) == 0;

    free(path);
    return found;
}

/* An installed runtime is found without help; one that was only built is not. */
static void offer_built_runtime(const char *root)
{
    if (exists(root, "lib/libsled.so.1") && (exists(root, "obj") || exists(root, "install"))) {
        const char *old = getenv("LD_LIBRARY_PATH");
        char *path =
            old && *old ? xalloc_format("%s:%s/lib", old, root) : xalloc_format("%s/lib", root);

        setenv("LD_LIBRARY_PATH", path, 1);
        free(path);
    }
}

/* One that was installed with another libdir is left for the loader to find. */
static void offer_collector(const char *root)
{
    static const char *const variables[] = {LAUNCH_ITT_VARIABLE, "INTEL_JIT_PROFILER64"};
    char *path = root && exists(root, "lib/" COLLECTOR) ? xalloc_format("%s/lib/" COLLECTOR, root)
                                                        : xalloc_string(COLLECTOR);

    for (size_t i = 0; i < SLED_COUNT(variables); i++) {
        const char *named = getenv(variables[i]);

        if (!named || !*named)
            setenv(variables[i], path, 1);
    }
    free(path);
}

static void offer_libraries(void)
{
    char *tool = realpath("/proc/self/exe", NULL);
    const char *root = tool ? dirname(dirname(tool)) : NULL;

    if (root)
        offer_built_runtime(root);
    offer_collector(root);
    free(tool);
}

const char *launch_other_collector(void)
{
    const char *path = getenv(LAUNCH_ITT_VARIABLE);
    const char *slash = path ? strrchr(path, '/') : NULL;

    return path && *path && strcmp(slash ? slash + 1 : path, COLLECTOR) != 0 ? path : NULL;
}

static _Noreturn void become(char *const *command, int failure_pipe)
{
    execvp(command[0], command);

    const int error = errno;

    if (error == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0)
        cli_warn("%s: not found in PATH; did you mean ./%s?", command[0], command[0]);
    else
        cli_warn("%s: cannot run: %s", command[0], strerror(error));
    if (write(failure_pipe, "", 1) != 1)
        _exit(CLI_FAILURE);
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

/* The terminal sends Ctrl-C to the child too, so only what a process sent is passed on. */
static struct launch_result wait_for(pid_t child, const sigset_t *signals,
                                     void (*glance)(void *argument), void *argument)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        const int received = sigtimedwait(signals, &info, &(struct timespec){.tv_nsec = GLANCE_NS});

        if (received < 0)
            glance(argument);
        if (received > 0 && received != SIGCHLD && info.si_code <= 0 && info.si_pid != child)
            kill(child, received);
    }
    return (struct launch_result){child, status, monotonic_ns()};
}

/* Returns once the child has become the command, or else ends as the child does. */
static void confirm_start(pid_t child, int failure_pipe)
{
    char failed;
    int status;

    if (read(failure_pipe, &failed, 1) == 1 && waitpid(child, &status, 0) == child)
        exit(WEXITSTATUS(status));
    close(failure_pipe);
}

struct launch_result launch(char *const *command, const char *sled_options,
                            void (*glance)(void *argument), void *argument)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals, old_mask;
    int failure_pipe[2];

    setenv("SLED_OPTIONS", sled_options, 1);
    offer_libraries();
    sigemptyset(&signals);
    for (size_t i = 0; i < SLED_COUNT(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &old_mask);

    /* While SIGCHLD is ignored, a child leaves no status. */
    const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    const pid_t child = pipe2(failure_pipe, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        cli_fail("%s: cannot run: %s", command[0], strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &old_mask, NULL);
        become(command, failure_pipe[1]);
    }
    close(failure_pipe[1]);
    confirm_start(child, failure_pipe[0]);

    const struct launch_result result = wait_for(child, &signals, glance, argument);

    /* What was meant for the command must not end the report. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return result;
}

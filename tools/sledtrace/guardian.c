/* The guardian waits on a socket, which the kernel closes however the tool ends. A child that is
   still attaching holds it too, so the guardian acts only after that one's command. */
#include "sledtrace/guardian.h"

#include "util/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int line = -1;

/* Returns in a grandchild that has a session of its own, and heeds no signal. */
static void detach(void)
{
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    /* So that `pkill sledtrace` passes it by. */
    prctl(PR_SET_NAME, "sled-guardian");
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        dup2(nothing, standard);

    const pid_t child = fork();

    if (child != 0)
        _exit(child < 0);
}

void guardian_post(void (*finish)(void *argument), void *argument)
{
    int ends[2], status = 0;
    char word;

    fflush(NULL);

    const pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

    if (child == 0) {
        close(ends[1]);
        if (line >= 0)
            close(line);
        detach();
        if (read(ends[0], &word, 1) != 1)
            finish(argument);
        _exit(0);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (child < 0 || status != 0)
        cli_fail("cannot start a process: %s", strerror(child < 0 ? errno : EAGAIN));
    close(ends[0]);
    guardian_dismiss();
    line = ends[1];
}

void guardian_dismiss(void)
{
    if (line < 0)
        return;
    send(line, "", 1, MSG_NOSIGNAL);
    close(line);
    line = -1;
}

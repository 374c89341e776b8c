/* Makes 5,000 calls and dies in the way that its first argument names. */
#include "traced.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static volatile int endless = 1;

TRACED static void work(void)
{
}
TRACED static void last_words(void)
{
}

TRACED static void on_fault(int number)
{
    last_words();
    _exit(number + 30);
}

TRACED static void descend(void)
{
    if (endless)
        descend();
    NOT_A_TAIL_CALL();
}

UNTRACED static void handle_faults(void)
{
    static char room[64 << 10];

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
}

TRACED static void die(const char *how)
{
    static int *volatile nowhere;

    if (strcmp(how, "_exit") == 0)
        _exit(3);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "overflow") == 0)
        descend();
    *nowhere = 1; /* NOLINT: it is what is tested */
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){256 << 10, 256 << 10});
    if (argc > 2)
        handle_faults();
    for (int i = 0; i < 5000; i++)
        work();
    die(argv[1]);
    return 0;
}

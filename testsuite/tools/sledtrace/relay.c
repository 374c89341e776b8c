/* A parent, its forked child and the program that the child then runs take turns, passing a byte
   through pipes. turn(N) is the Nth call of all, and prints CLOCK_MONOTONIC from inside it.
   An argument is the SLED_OPTIONS of the program that the child runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    TURNS = 40,
    EXEC_AT = 21,
    FROM_OTHER = 20,
    TO_OTHER,
};

__attribute__((noipa)) static void turn(int number)
{
    struct timespec now;

    usleep(500);
    clock_gettime(CLOCK_MONOTONIC, &now);
    dprintf(STDOUT_FILENO, "%d %lld\n", number, now.tv_sec * 1000000000LL + now.tv_nsec);
    usleep(500);
}

static void take_turns(int first, int end)
{
    char byte = 0;

    for (int number = first; number < end; number += 2) {
        if (number && read(FROM_OTHER, &byte, 1) != 1)
            exit(1);
        turn(number);
        if (write(TO_OTHER, &byte, 1) != 1)
            exit(1);
    }
}

int main(int argc, char **argv)
{
    int down[2], up[2], status = 0;

    if (strcmp(argv[0], "second") == 0) {
        take_turns(EXEC_AT, TURNS);
        return 0;
    }
    if (pipe(down) != 0 || pipe(up) != 0)
        return 1;

    const pid_t child = fork();

    dup2(child ? up[0] : down[0], FROM_OTHER);
    dup2(child ? down[1] : up[1], TO_OTHER);
    if (child) {
        take_turns(0, TURNS);
        return wait(&status) != child || status != 0;
    }
    take_turns(1, EXEC_AT);
    if (argc > 1)
        setenv("SLED_OPTIONS", argv[1], 1);
    execl(argv[0], "second", NULL);
    return 1;
}

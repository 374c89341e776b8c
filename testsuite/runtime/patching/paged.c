/* Fills several buffers on each of two threads, or with `fork`, in each of two processes. With
   `size`, prints the size of a page. */
#include "traced.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

TRACED static void leaf(void)
{
}

TRACED static void work(void)
{
    for (int i = 0; i < 40000; i++)
        leaf();
    NOT_A_TAIL_CALL();
}

TRACED static void *worker(void *unused)
{
    work();
    return unused;
}

TRACED int main(int argc, char **argv)
{
    pthread_t thread;

    if (strcmp(argv[argc - 1], "size") == 0)
        return printf("%d\n", getpagesize()) < 0;
    if (strcmp(argv[argc - 1], "fork") == 0) {
        fork();
        wait(NULL);
    } else {
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
    }
    work();
    return 0;
}

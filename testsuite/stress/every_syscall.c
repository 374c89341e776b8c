/* Does once each thing that makes the runtime allocate or ask the kernel for something. */
#include "traced.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int sum;

TRACED static void work(void)
{
    sum++;
}

TRACED static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    sum++;
}

TRACED static void *labour(void *unused)
{
    for (int i = 0; i < 400; i++)
        work();
    return unused;
}

int main(void)
{
    int status = 0;

    labour(NULL);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;

        pthread_create(&thread, NULL, labour, NULL);
        pthread_join(thread, NULL);
    }
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("./library.so", RTLD_NOW);

        sum += ((int (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    descend(20);
    if (fork() == 0) {
        labour(NULL);
        exit(sum % 100);
    }
    wait(&status);
    labour(NULL);
    printf("%d %d\n", sum, status >> 8);
    return 0;
}

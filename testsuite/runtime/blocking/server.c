/* Answers support/shell/served.bash. Between orders it sleeps in read, and a worker on a condition.
 */
#include "traced.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int pending;

static TRACED void nap(void)
{
    usleep(1000);
}

static TRACED void *worker(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (;;) {
        while (!pending)
            pthread_cond_wait(&changed, &mutex);
        nap();
        pending = 0;
        pthread_cond_broadcast(&changed);
    }
    return unused;
}

static TRACED int handle(void)
{
    int error = pthread_mutex_lock(&mutex);

    pending = 1;
    error |= pthread_cond_broadcast(&changed);
    while (pending)
        error |= pthread_cond_wait(&changed, &mutex);
    return error | pthread_mutex_unlock(&mutex);
}

int main(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, worker, NULL))
        return 1;
    for (char order[2]; read(STDIN_FILENO, order, sizeof order) == sizeof order;)
        dprintf(STDOUT_FILENO, "%d\n", *order == 'p' ? getpid() : handle());
    puts("goodbye");
    return 0;
}

/* Two threads deadlock, and the first waits for them. A third answers each line of input. */
#include "traced.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold_one;

TRACED static void take(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    NOT_A_TAIL_CALL();
}

TRACED static void *cross(void *is_second)
{
    pthread_mutex_lock(&locks[is_second != NULL]);
    pthread_barrier_wait(&both_hold_one);
    take(&locks[is_second == NULL]);
    return NULL;
}

TRACED static void answer(void)
{
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    NOT_A_TAIL_CALL();
}

TRACED static void *listen_for_lines(void *unused)
{
    for (char line[16]; fgets(line, sizeof line, stdin);)
        answer();
    return unused;
}

TRACED static void await(pthread_t thread)
{
    pthread_join(thread, NULL);
    NOT_A_TAIL_CALL();
}

int main(void)
{
    pthread_t threads[3];

    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_create(&threads[0], NULL, cross, NULL);
    pthread_create(&threads[1], NULL, cross, threads);
    pthread_create(&threads[2], NULL, listen_for_lines, NULL);
    await(threads[0]);
    return 0;
}

/* Preloaded, it counts the calls that lock a mutex, and those that only try to. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

typedef int locker(pthread_mutex_t *mutex);

static int locks, tries;

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    __atomic_add_fetch(&locks, 1, __ATOMIC_RELAXED);
    return ((locker *)dlsym(RTLD_NEXT, "pthread_mutex_lock"))(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    __atomic_add_fetch(&tries, 1, __ATOMIC_RELAXED);
    return ((locker *)dlsym(RTLD_NEXT, "pthread_mutex_trylock"))(mutex);
}

__attribute__((destructor)) static void report(void)
{
    printf("%d locks, %d tries\n", locks, tries);
}

/* The example of the guide to waits. Requests read a cache under a lock. Once, a janitor holds that
   lock while it writes the cache out to a slow reader, so one request stalls. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* A program this small would otherwise be inlined into one function. */
#define KEPT __attribute__((noinline))

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned char table[1 << 20];

KEPT static int lookup(int key)
{
    pthread_mutex_lock(&cache_lock);

    const int value = ++table[key];

    pthread_mutex_unlock(&cache_lock);
    return value;
}

KEPT static int handle(int key)
{
    return lookup(key) + lookup(key + 1);
}

KEPT static int flush_table(FILE *backup)
{
    return write(fileno(backup), table, sizeof table) == sizeof table;
}

KEPT static void evict(FILE *backup)
{
    pthread_mutex_lock(&cache_lock);
    if (flush_table(backup))
        table[0] = 0;
    pthread_mutex_unlock(&cache_lock);
}

static void *janitor(void *backup)
{
    pthread_setname_np(pthread_self(), "janitor");
    usleep(20000);
    evict(backup);
    return NULL;
}

int main(void)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is fixed */
    FILE *backup = popen("sleep 0.2; cat >/dev/null", "w");
    pthread_t thread;
    int sum = 0;

    if (!backup || pthread_create(&thread, NULL, janitor, backup) != 0)
        return 1;
    for (int key = 0; key < 200; key++) {
        sum += handle(key);
        usleep(500);
    }
    pthread_join(thread, NULL);
    return pclose(backup) != 0 || !sum;
}

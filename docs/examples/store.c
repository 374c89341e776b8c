/* The demo's server: a thread for each connection, on a loopback port that it prints. It answers
   client.c from a cache, under a lock. Every two seconds a janitor holds that lock while it copies
   the cache to a slow replica. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* A program this small would otherwise be inlined into one function. */
#define KEPT __attribute__((noipa))

enum {
    USERS = 100,
    ENTRIES = 1 << 18,
    RENDER_STEPS = 200000,
    JANITOR_SECONDS = 2,
    REPLICA_MICROSECONDS = 6000, /* for each block */
};

struct request {
    int connection;
    char key[16];
};

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t cache[ENTRIES];
static int to_replica[2];

KEPT static uint32_t hash(const char *key)
{
    uint32_t sum = 0;

    while (*key)
        sum = sum * 31 + (unsigned char)*key++;
    return sum;
}

KEPT static uint32_t lookup(const char *key)
{
    const uint32_t slot = hash(key) % ENTRIES;

    pthread_mutex_lock(&cache_lock);

    const uint32_t value = ++cache[slot];

    pthread_mutex_unlock(&cache_lock);
    return value;
}

KEPT static uint32_t render(uint32_t value)
{
    for (int i = 0; i < RENDER_STEPS; i++)
        value = value * 1664525 + 1013904223;
    return value;
}

KEPT static int handle(const struct request *request)
{
    const uint32_t reply = render(lookup(request->key));

    return send(request->connection, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply;
}

static void *serve(void *connection)
{
    struct request request = {.connection = (int)(intptr_t)connection};

    pthread_setname_np(pthread_self(), "worker");
    for (uint32_t id; recv(request.connection, &id, sizeof id, MSG_WAITALL) == sizeof id;) {
        snprintf(request.key, sizeof request.key, "user:%u", id % USERS);
        if (!handle(&request))
            break;
    }
    close(request.connection);
    return NULL;
}

KEPT static int flush_table(void)
{
    return write(to_replica[1], cache, sizeof cache) == sizeof cache;
}

KEPT static void evict(void)
{
    pthread_mutex_lock(&cache_lock);
    if (flush_table())
        for (int i = 0; i < ENTRIES; i++)
            cache[i] /= 2;
    pthread_mutex_unlock(&cache_lock);
}

static void *janitor(void *unused)
{
    pthread_setname_np(pthread_self(), "janitor");
    while (sleep(JANITOR_SECONDS) == 0)
        evict();
    return unused;
}

/* It stands for another machine. */
static void *replica(void *unused)
{
    static char block[1 << 16];

    pthread_setname_np(pthread_self(), "replica");
    while (read(to_replica[0], block, sizeof block) > 0)
        usleep(REPLICA_MICROSECONDS);
    return unused;
}

static int start(void *(*body)(void *), intptr_t argument)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, body, (void *)argument) == 0 &&
           pthread_detach(thread) == 0;
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);

    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 || pipe(to_replica) != 0 ||
        !start(replica, 0) || !start(janitor, 0)) {
        perror("store");
        return 1;
    }
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;)
        if (!start(serve, connection))
            return 1;
    return 0;
}

/* sled/jit.h at its limits, or with an argument, from threads while traces come and go. */
#include <errno.h>
#include <pthread.h>
#include <sled/jit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    EACH = 500,
    CHAIN = 200000,
};

static struct sled_jit_method methods[SLED_JIT_MAX_METHODS + 1];
static char long_name[100000];

static void try_registering(size_t count)
{
    const char *name = long_name;
    const struct sled_jit_batch batch = SLED_JIT_BATCH(methods, count, &name, 1);
    struct sled_jit_error error;

    if (sled_jit_register(&batch, &error) == 0)
        puts("registered");
    else
        printf("%s: %s\n", strerrorname_np(errno), error.text);
}

static int reach_limits(void)
{
    static struct sled_jit_line lines[SLED_JIT_MAX_LINES + 1];

    try_registering(SLED_JIT_MAX_METHODS + 1);
    for (uint32_t i = 0; i < CHAIN; i++)
        methods[i] = (struct sled_jit_method){.id = i, .parent = (i + 1) % CHAIN + 1};
    try_registering(CHAIN);
    methods[CHAIN - 1].parent = 0;
    try_registering(CHAIN);
    sled_jit_unregister(&(struct sled_jit_range){CHAIN - 1, 1}, 1, NULL);

    memset(long_name, 'x', sizeof long_name - 1);
    for (uint32_t i = 0; i < CHAIN; i++)
        methods[i].name = 1;
    try_registering(CHAIN);
    methods[0] =
        (struct sled_jit_method){.name = 1, .lines = lines, .line_count = SLED_JIT_MAX_LINES + 1};
    try_registering(1);
    methods[0].line_count = 0;
    try_registering(1);
    sled_jit_register(&(struct sled_jit_batch){0}, NULL);
    return sled_start("output=trace.sled quiet=1");
}

static pthread_barrier_t under_way;

static void *register_many(void *first)
{
    for (uintptr_t id = (uintptr_t)first; id < (uintptr_t)first + EACH; id++) {
        if (sled_jit_register_code(id, "f", (void *)id, 1) != 0)
            abort();
        if (id % EACH == EACH / 10)
            pthread_barrier_wait(&under_way);
    }
    return NULL;
}

static int race(void)
{
    pthread_t threads[THREADS];

    pthread_barrier_init(&under_way, NULL, THREADS + 1);
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, register_many, (void *)(i * EACH));
    pthread_barrier_wait(&under_way);
    for (int i = 0; i < 5; i++)
        if (sled_stop() != 0 || sled_start("output=trace.sled quiet=1") != 0)
            abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

int main(int count, char **arguments)
{
    (void)arguments;
    return count > 1 ? race() : reach_limits();
}

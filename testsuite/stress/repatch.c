/* Usage: app SEED ROUNDS. Patches and unpatches itself that often while two threads run sleds that
   lie across cache lines and pages. Link it with the runtime's objects, and keep its order.
   `app halfway` instead runs one state that patching passes through. */
#include "traced.h"

#include "os/lock.h"
#include "os/signals.h"
#include "patch/patch.h"
#include "session/session.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLACE(boundary, offset) \
    __asm__(".text; .balign " #boundary "; .skip " #boundary "-" #offset);
#define DEFINE(boundary, offset)                          \
    PLACE(boundary, offset)                               \
    TRACED static long leaf_##boundary##_##offset(long x) \
    {                                                     \
        return x + 1;                                     \
    }                                                     \
    PLACE(boundary, offset)                               \
    TRACED static long tail_##boundary##_##offset(long x) \
    {                                                     \
        return leaf_##boundary##_##offset(x);             \
    }
#define LIST(boundary, offset) leaf_##boundary##_##offset, tail_##boundary##_##offset,
#define FOUR(X, boundary, a, b, c, d) X(boundary, a) X(boundary, b) X(boundary, c) X(boundary, d)
#define OFFSETS(X, boundary) \
    FOUR(X, boundary, 1, 2, 3, 4) FOUR(X, boundary, 6, 7, 8, 9) FOUR(X, boundary, 10, 11, 12, 13)
#ifdef __aarch64__
/* An instruction is never split, but a function can be. */
#define ALL(X) FOUR(X, 64, 4, 8, 12, 16) FOUR(X, 4096, 4, 8, 12, 16)
#define NOP SLED_AARCH64_NOP
#else
#define ALL(X) OFFSETS(X, 64) OFFSETS(X, 4096)
#define NOP SLED_X86_64_NOP
#endif

ALL(DEFINE)

static long (*const functions[])(long) = {ALL(LIST)};
static atomic_bool stopping;
static atomic_long progress;

TRACED static long outer(long (*function)(long), long x)
{
    return function(x) + 1;
}

UNTRACED static void *work(void *seed_bits)
{
    unsigned seed = (unsigned)(uintptr_t)seed_bits;

    for (long x = 0; !stopping; x++) {
        if (outer(functions[(size_t)rand_r(&seed) % SLED_COUNT(functions)], x) != x + 2)
            abort();
        /* Keeps the trace small. */
        for (volatile int idle = rand_r(&seed) % 128; idle > 0; idle--)
            continue;
        progress++;
    }
    return NULL;
}

/* A bit for each kind of sled, and each of its bytes that somewhere starts a page. */
UNTRACED static unsigned splits(void)
{
    unsigned found = 0;

    for (uint32_t id = modules->first_id; id < module_end_id(modules); id++) {
        const struct sled_function function = function_decode(id);

        for (size_t i = 0; i < function.sled_count; i++) {
            const struct sled_site site = sled_function_site(&function, i);
            const uintptr_t before = -site.address % 4096;

            if (before > 0 && before < TARGET_SLED_SIZE)
                found |= 1U << (site.kind * 4U + before - 1);
        }
    }
    return found;
}

UNTRACED static void set_patched(bool wanted)
{
    const signal_mask mask = signals_block();

    lock(LOCK_CONTROL);
    for (uint32_t id = modules->first_id; id < module_end_id(modules); id++) {
        function_clear(id, FUNCTION_WANTED);
        *function_state(id) |= wanted ? FUNCTION_WANTED : 0;
    }

    const struct patch_result result = patch_module(modules, session.trampolines);
    const bool is_nop = memcmp((const void *)functions[0], (uint8_t[]){NOP}, TARGET_SLED_SIZE) == 0;

    unlock(LOCK_CONTROL);
    signals_restore(mask);
    if (result.error || result.occupied.count || is_nop == wanted)
        abort();
}

/* The first jump's callee is not patched, and the second jumper has only its exits patched. */
UNTRACED static int run_halfway(void)
{
    const signal_mask mask = signals_block();

    lock(LOCK_CONTROL);
    for (uint32_t id = modules->first_id; id < module_end_id(modules); id++) {
        if (function_address(id) == (uintptr_t)leaf_64_4 ||
            function_address(id) == (uintptr_t)outer)
            function_clear(id, FUNCTION_WANTED);
        if (function_address(id) == (uintptr_t)tail_64_8)
            function_clear(id, FUNCTION_ENTRY_WANTED);
    }
    patch_module(modules, session.trampolines);
    unlock(LOCK_CONTROL);
    signals_restore(mask);
    return outer(tail_64_4, 0) + outer(tail_64_8, 0) != 4;
}

UNTRACED int main(int argc, char **argv)
{
    if (strcmp(argv[argc - 1], "halfway") == 0)
        return run_halfway();

    const uintptr_t seed = strtoul(argv[argc - 2], NULL, 10);
    const long rounds = strtol(argv[argc - 1], NULL, 10);
    pthread_t threads[2];

    for (uintptr_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, (void *)(2 * seed + i));
    while (progress < 1000)
        sched_yield();
    for (long round = 0; round < rounds; round++) {
        set_patched(false);
        set_patched(true);
    }
    stopping = true;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("%x\n", splits());
    return 0;
}

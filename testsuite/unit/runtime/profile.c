/* A profile's quick loop adds events as its plain code does, which takes a batch of one event. */
// clang-format off
/* Links: runtime/recorder/stores/profile.c runtime/recorder/stores/usual_events.c runtime/recorder/stores/call_tree.c runtime/os/array.c */
// clang-format on
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "os/lock.h"
#include "os/memory.h"
#include "program/function_table.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"
#include "recorder/stores/call_tree.h"
#include "recorder/stores/growing.h"
#include "recorder/stores/profile.h"
#include "session/view.h"

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 60000,
    DEEPEST = 5,
    RECORDS_SIZE = 16 << 20,
};

static __typeof__(**function_pages) page;
__typeof__(function_pages) function_pages = {&page};
__typeof__(page_size) page_size = 4096;

static uint64_t events[WORDS + 8];
static size_t count;
static unsigned char records[2][RECORDS_SIZE], *next_region;

void lock(enum lock which)
{
    (void)which;
}

void unlock(enum lock which)
{
    (void)which;
}

void *memory_allocate(size_t size)
{
    return calloc(1, size);
}

void memory_free(void *block, size_t size)
{
    (void)size;
    free(block);
}

void *memory_map(size_t size)
{
    return calloc(1, size);
}

void memory_unmap(void *pages, size_t size)
{
    (void)size;
    if ((uintptr_t)pages - (uintptr_t)records >= sizeof records)
        free(pages);
}

void *pool_add_region(size_t size, uint64_t *offset)
{
    *offset = 0;
    next_region += size;
    return next_region - size;
}

void pool_give_back(uint64_t offset, size_t size)
{
    (void)offset;
    (void)size;
}

bool growing_provide(struct log *log, size_t largest)
{
    (void)log;
    (void)largest;
    return true;
}

uint64_t view_patching_time(uint32_t id)
{
    (void)id;
    return 0;
}

void writer_count_lost(int64_t lost)
{
    (void)lost;
}

void writer_count_stalls(uint64_t stalls, uint64_t ticks)
{
    (void)stalls;
    (void)ticks;
}

void writer_out_of_memory(void)
{
    fail();
}

static uint32_t draw(uint32_t choices)
{
    static uint64_t state;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % choices;
}

/* With loops of leaves, times of every size, a clock that steps back, and a new epoch. */
static void make_events(void)
{
    uint64_t time = UINT32_MAX - 5000000;
    uint32_t open[DEEPEST], depth = 0, function = 1, epoch = 0;

    for (count = 0; count < WORDS;) {
        const uint32_t choice = draw(40);

        time += draw(draw(8) ? 100 : 1U << draw(16));
        time -= draw(200) ? 0 : 50;
        if (time >> 32 != epoch)
            events[count++] = sled_event(SLED_EVENT_EPOCH, 0, epoch = (uint32_t)(time >> 32));
        function = draw(2) ? function : 1 + draw(3);
        if (!depth || (choice < 16 && depth < DEEPEST)) {
            events[count++] = sled_event(SLED_EVENT_ENTRY, open[depth++] = function, time);
        } else if (choice == 16) {
            events[count++] = sled_event(SLED_EVENT_JUMP, open[depth - 1], time);
        } else if (choice == 17) {
            events[count++] = sled_extended_event(SLED_EXTENDED_STALL, 2, time);
            events[count++] = 20;
            events[count++] = 1;
        } else {
            const unsigned kind = choice == 18   ? SLED_EVENT_TAIL
                                  : choice == 19 ? SLED_EVENT_LAPSE
                                                 : SLED_EVENT_EXIT;

            events[count++] = sled_event(kind, open[--depth], time);
        }
    }
}

static void add_in_batches(unsigned char *file, uint64_t max_size, uint32_t most_words)
{
    static struct {
        struct sled_events_head head;
        uint64_t events[SLED_COUNT(events)];
    } copy;
    static struct buffer window;
    struct log log = {.window = &window};

    next_region = memset(file, 0, RECORDS_SIZE);
    profile_store.reset(&(const struct options){.max_size = max_size});
    assert_true(profile_store.provide(&log));
    for (size_t done = 0, epoch = 0; done < count;) {
        const size_t least = 1 + draw(most_words);
        size_t words = 0;

        copy.head.epoch = (uint32_t)epoch;
        for (; words < least && done + words < count;
             words += 1 + sled_event_payload_words(events[done + words]))
            if (sled_event_kind(events[done + words]) == SLED_EVENT_EPOCH)
                epoch = (uint32_t)events[done + words];
        memcpy(copy.events, events + done, words * sizeof *events);
        assert_true(profile_store.save(&log, &(const struct batch){&copy.head, words, 0, true}));
        done += words;
    }
    assert_in_range(next_region - file, 8192, RECORDS_SIZE);
    profile_store.reset(NULL);
}

static void assert_same_records(uint64_t max_size)
{
    make_events();
    add_in_batches(records[0], max_size, 1);
    add_in_batches(records[1], max_size, 500);
    assert_int_equal(memcmp(records[0], records[1], RECORDS_SIZE), 0);
}

static void the_records_are_the_same_in_batches_of_any_size(void **state)
{
    (void)state;
    assert_same_records(UINT64_MAX);
}

static void so_they_are_once_the_profile_is_full(void **state)
{
    (void)state;
    assert_same_records(64 << 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_records_are_the_same_in_batches_of_any_size),
        cmocka_unit_test(so_they_are_once_the_profile_is_full),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

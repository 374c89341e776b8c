/* A thread's log, with a store that only keeps what it is given, and a clock that the test sets. */
/* Links: runtime/recorder/log/log.c runtime/common/text/text.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "os/clock.h"
#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/clock_points.h"
#include "recorder/file/writer.h"
#include "recorder/log/log.h"
#include "recorder/log/store.h"
#include "session/fastpath.h"

/* So that a signal can come before any step of an append. */
static bool replace_after_signal(uint64_t *word, uint64_t expected, uint64_t value);
#define machine_replace replace_after_signal
#include "recorder/append_words.h"
#undef machine_replace

#include <cmocka.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SIZE = 4096,
    CAPACITY = (SIZE - 40) / 8 - 1, /* less the heads, and the slot that is never empty */
    WINDOW_SIZE = 64 << 10,
};

#define ENTRY(id, time) sled_event(SLED_EVENT_ENTRY, id, time)
#define EXIT(id, time) sled_event(SLED_EVENT_EXIT, id, time)
#define VALUES(words, time) sled_extended_event(SLED_EXTENDED_VALUES, words, time)
#define RESULTS(words, time) sled_extended_event(SLED_EXTENDED_RESULTS, words, time)
#define STALL(time) sled_extended_event(SLED_EXTENDED_STALL, 2, time)
#define EPOCH(epoch) sled_event(SLED_EVENT_EPOCH, 0, epoch)
#define ASSERT_WORDS(words, count, ...)                        \
    do {                                                       \
        const uint64_t expected[] = {__VA_ARGS__};             \
        assert_int_equal(count, SLED_COUNT(expected));         \
        assert_memory_equal(words, expected, sizeof expected); \
    } while (0)
#define ASSERT_BUFFER(...) ASSERT_WORDS(own.window->events, own.position.index, __VA_ARGS__)

static struct log own;
static struct store store;
static uint64_t now, min_ticks;
static struct {
    struct sled_events_head head;
    uint64_t events[CAPACITY];
    size_t count;
    unsigned batches;
    bool fails;
    bool released;
} saved;

/* What the log asks of the rest of the runtime. */

__thread struct hot hot;
struct process process;
enum sled_trace_clock clock_kind = SLED_CLOCK_MONOTONIC;
int memory_protection = PROT_READ | PROT_WRITE;
uint32_t writer_traces;

uint64_t clock_monotonic(void)
{
    return now;
}

uint64_t clock_ns_to_ticks(uint64_t ns)
{
    return ns;
}

bool clock_points_keep(uint64_t ticks)
{
    (void)ticks;
    return true;
}

uint64_t writer_min_ticks(void)
{
    return min_ticks;
}

bool writer_append(enum sled_chunk_kind kind, const void *body, size_t size)
{
    (void)body, (void)size;
    return kind == SLED_CHUNK_THREAD;
}

void writer_out_of_memory(void)
{
    fail();
}

void lock(enum lock which)
{
    (void)which;
}

void unlock(enum lock which)
{
    (void)which;
}

#ifdef __x86_64__
void machine_number_words(uint64_t *to, uint64_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = first + i;
}
#endif

static bool provide(struct log *log)
{
    log->offset = log->size = SIZE;
    return true;
}

static bool save(struct log *log, const struct batch *batch)
{
    (void)log;
    saved.head = *batch->head;
    saved.count = batch->count;
    saved.batches++;
    memcpy(saved.events, batch->head + 1, batch->count * sizeof(uint64_t));
    return !saved.fails;
}

static void release(struct log *log, uint64_t offset)
{
    (void)log;
    saved.released = offset == SIZE;
}

static uint32_t open_function(uint32_t depth)
{
    return 100 + depth;
}

static struct open_values values_by_depth[4];

static struct open_values open_values(uint32_t depth)
{
    return depth < SLED_COUNT(values_by_depth) ? values_by_depth[depth] : (struct open_values){0};
}

static void observe(const uint64_t *events, size_t count)
{
    (void)events, (void)count;
}

/* Each test begins with an empty buffer. */
static int begin(void **unused)
{
    (void)unused;
    memset(&saved, 0, sizeof saved);
    now = min_ticks = 0;
    store = (struct store){.provide = provide, .save = save, .release = release};
    log_policy = (struct log_policy){&store, open_function, observe, NULL, open_values};
    memset(values_by_depth, 0, sizeof values_by_depth);
    own = (struct log){
        .window = mmap(NULL, WINDOW_SIZE, memory_protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    writer_traces++;
    log_join(&own);
    assert_true(log_reserve(&own, 1, 0));
    own.stalls = 0;
    hot.events = own.window->events;
    return 0;
}

static uint64_t cursor_at(uint32_t index)
{
    return (uint32_t)own.position.generation << 16 | index;
}

/* As the fast path does: behind the log's back. */
static void append(uint32_t index, unsigned kind, uint32_t id, uint64_t time)
{
    assert_true(hot_append(cursor_at(index), 1, kind, id, time));
}

static void fill_with_calls(uint32_t id, uint64_t time)
{
    while (own.position.index + 4U <= own.capacity) {
        assert_true(log_event(&own, SLED_EVENT_ENTRY, id, time));
        assert_true(log_event(&own, SLED_EVENT_EXIT, id, time));
    }
}

#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(catching_up_finds_the_truth_whatever_the_cursor)
{
    const uint16_t generation = own.position.generation;
    const struct log_position start = own.position;
    const struct log_position cursors[] = {{6, generation, 2},
                                           {1, generation, 1},
                                           {3, generation + 1, 9},
                                           {CAPACITY + 1, generation, 9}};
    const uint64_t looks_like_an_exit = EXIT(1, 0);

    append(0, SLED_EVENT_ENTRY, 1, 10);
    assert_true(append_words(cursor_at(1), SLED_EXTENDED_ARGUMENT, &looks_like_an_exit, 1, 10));
    append(3, SLED_EVENT_ENTRY, 2, 11);
    append(4, SLED_EVENT_LAPSE, 2, 12);
    append(5, SLED_EVENT_ENTRY, 3, 13);
    for (size_t i = 0; i < SLED_COUNT(cursors); i++) {
        own.position = start;
        log_catch_up(&own, cursors[i]);
        assert_int_equal(own.position.index, 6);
        assert_int_equal(own.position.depth, 2);
    }
}

TEST(a_stale_cursor_appends_nothing)
{
    const uint64_t old = cursor_at(0), later = cursor_at(9);

    append(0, SLED_EVENT_ENTRY, 1, 10);
    assert_false(hot_append(old, 1, SLED_EVENT_ENTRY, 2, 11));
    log_catch_up(&own, own.position);
    assert_true(log_reserve(&own, CAPACITY - 1, 12));
    assert_false(hot_append(later, 1, SLED_EVENT_ENTRY, 2, 13));
    assert_false(hot_append(cursor_at(CAPACITY), 1, SLED_EVENT_ENTRY, 2, 13));
    assert_false(append_words(cursor_at(CAPACITY - 1), SLED_EXTENDED_ARGUMENT, &old, 1, 13));
}

TEST(a_full_buffer_is_saved_and_the_next_goes_on_from_it)
{
    for (uint32_t i = 1; i <= CAPACITY; i++, own.position.depth++)
        assert_true(log_event(&own, SLED_EVENT_ENTRY, i, i));
    assert_int_equal(saved.batches, 1);
    assert_int_equal(saved.head.sequence, 1);
    assert_int_equal(saved.count, CAPACITY - 1);
    for (uint32_t i = 1; i < CAPACITY; i++)
        assert_int_equal(saved.events[i - 1], ENTRY(i, i));
    assert_int_equal(own.window->head.sequence, 2);
    assert_int_equal(own.window->head.depth, CAPACITY - 1);
    ASSERT_BUFFER(ENTRY(CAPACITY, CAPACITY));
}

TEST(a_buffer_that_could_not_be_saved_still_stands)
{
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 1, 5));
    saved.fails = true;
    assert_false(log_reserve(&own, CAPACITY - 1, 6));
    assert_int_equal(own.window->head.sequence, 1);
    ASSERT_BUFFER(ENTRY(1, 5));
}

TEST(a_buffer_that_stands_alone_states_the_open_calls)
{
    const uint64_t open = sled_extended_event(SLED_EXTENDED_OPEN, 3, 9);

    store.stands_alone = true;
    fill_with_calls(1, 5);
    own.position.depth = 2;
    assert_true(log_reserve(&own, 4, 9));
    ASSERT_BUFFER(open, 101, 0, 9, open, 102, 1, 9);
}

TEST(space_for_stated_values_goes_first_to_a_watched_call)
{
    static const uint64_t large[200] = {7}, small[] = {8};
    const uint64_t *const events = own.window->events;

    values_by_depth[1] = (struct open_values){large, 200, false};
    values_by_depth[2] = (struct open_values){small, 1, false};
    values_by_depth[3] = (struct open_values){large, 200, true};
    store.stands_alone = true;
    fill_with_calls(1, 5);
    own.position.depth = 3;
    assert_true(log_reserve(&own, 4, 9));

    const uint64_t open = sled_extended_event(SLED_EXTENDED_OPEN, 3, 9);

    assert_int_equal(own.position.index, 16 + 199);
    ASSERT_WORDS(events, 16, open, 101, 0, 9, open, 102, 1, 9, VALUES(1, 9), 8, open, 103, 2, 9,
                 VALUES(200, 9), 7);
}

TEST(a_new_epoch_is_stated_once_and_only_by_the_slow_path)
{
    const uint64_t late = (uint64_t)7 << 32;

    assert_false(hot_append(cursor_at(0), 1, SLED_EVENT_ENTRY, 1, late));
    assert_false(append_words(cursor_at(0), SLED_EXTENDED_ARGUMENT, &late, 1, late));
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 1, late + 1));
    assert_true(log_event(&own, SLED_EVENT_EXIT, 1, late + 2));
    ASSERT_BUFFER(EPOCH(7), ENTRY(1, 1), EXIT(1, 2));
}

TEST(stalls_are_summed_from_the_first)
{
    fill_with_calls(1, 5);
    assert_true(log_reserve(&own, 4, 100));
    log_begin_stall(&own, 120);
    now = 150;
    assert_true(log_end_stall(&own));
    assert_true(log_end_stall(&own));
    ASSERT_BUFFER(sled_extended_event(SLED_EXTENDED_STALL, 2, 150), 50, 2);
}

TEST(min_time_drops_short_calls_and_holds_back_a_recent_entry)
{
    min_ticks = 10;
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 1, 0));
    assert_true(log_event(&own, SLED_EVENT_EXIT, 1, 10));
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 2, 20));
    fill_with_calls(3, 30);
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 4, 40));
    own.position.depth = 2;
    assert_true(log_reserve(&own, 4, 45));
    ASSERT_WORDS(saved.events, saved.count, ENTRY(1, 0), EXIT(1, 10), ENTRY(2, 20));
    ASSERT_BUFFER(ENTRY(4, 40));
    assert_int_equal(own.window->head.depth, 1);
}

/* Each payload looks like an entry, or like the end of a stall. */
TEST(min_time_drops_and_holds_back_values_with_their_calls)
{
    /* Call 1 is long. Calls 2 to 4 are short but for a stall. Call 6 may yet prove short. */
    const uint64_t events[] = {ENTRY(1, 0),
                               VALUES(1, 0),
                               ENTRY(9, 9),
                               ENTRY(2, 1),
                               VALUES(2, 1),
                               3,
                               1,
                               ENTRY(3, 2),
                               ENTRY(4, 3),
                               VALUES(1, 3),
                               ENTRY(9, 9),
                               STALL(20),
                               15,
                               1,
                               RESULTS(1, 21),
                               5,
                               EXIT(4, 21),
                               EXIT(3, 22),
                               RESULTS(1, 23),
                               6,
                               EXIT(2, 23),
                               RESULTS(1, 30),
                               7,
                               EXIT(1, 30),
                               ENTRY(5, 31),
                               VALUES(1, 31),
                               8,
                               ENTRY(6, 40),
                               VALUES(1, 40),
                               ENTRY(9, 9)};

    min_ticks = 10;
    memcpy(own.window->events, events, sizeof events);
    own.position.index = SLED_COUNT(events);
    own.position.depth = 2;
    assert_true(log_reserve(&own, CAPACITY - 9, 45));
    ASSERT_WORDS(saved.events, saved.count, ENTRY(1, 0), VALUES(1, 0), ENTRY(9, 9), STALL(20), 15,
                 1, RESULTS(1, 30), 7, EXIT(1, 30), ENTRY(5, 31), VALUES(1, 31), 8);
    ASSERT_BUFFER(ENTRY(6, 40), VALUES(1, 40), ENTRY(9, 9));
    assert_int_equal(own.window->head.depth, 1);
}

TEST(min_time_saves_no_empty_chunk_and_skips_no_sequence)
{
    min_ticks = 10;
    fill_with_calls(3, 30);
    assert_true(log_reserve(&own, 4, 45));
    assert_int_equal(saved.batches, 0);
    assert_int_equal(own.window->head.sequence, 1);
}

TEST(muting_saves_what_came_before_and_nothing_after)
{
    assert_true(log_event(&own, SLED_EVENT_ENTRY, 1, 0));
    assert_true(log_mute(&own));
    assert_true(saved.released);
    for (int i = 0; i < 10000; i++)
        assert_true(log_event(&own, SLED_EVENT_ENTRY, 2, 1));
    assert_int_equal(saved.batches, 1);
    ASSERT_WORDS(saved.events, saved.count, ENTRY(1, 0));
}

static int steps_until_signal;
static uint64_t handlers_value;

/* The signal's handler takes the slow path, and records an argument. */
static bool replace_after_signal(uint64_t *word, uint64_t expected, uint64_t value)
{
    if (steps_until_signal && !--steps_until_signal) {
        assert_int_equal(sled_event_kind(own.window->events[0]), SLED_EVENT_NONE);
        log_catch_up(&own, own.position);
        assert_true(log_extended(&own, SLED_EXTENDED_ARGUMENT, &handlers_value, 1, 8));
    }
    return machine_replace(word, expected, value);
}

TEST(an_interrupted_append_of_several_words_leaves_no_part_of_itself)
{
    const uint64_t payload[] = {UINT64_MAX, ENTRY(9, 9)};
    const uint64_t argument = sled_extended_event(SLED_EXTENDED_ARGUMENT, 1, 8);

    for (int step = 1; step <= 4; step++) {
        begin(NULL);
        /* What the interrupted append expects to find in its second slot. */
        handlers_value = cursor_at(1);
        steps_until_signal = step;
        assert_false(append_words(cursor_at(0), SLED_EXTENDED_MARKER, payload, 2, 7));
        log_catch_up(&own, own.position);
        if (step == 1)
            ASSERT_BUFFER(argument, handlers_value);
        else
            ASSERT_BUFFER(EPOCH(0), EPOCH(0), EPOCH(0), argument, handlers_value);
        assert_int_equal(own.position.depth, 0);
    }
    begin(NULL);
    assert_true(append_words(cursor_at(0), SLED_EXTENDED_MARKER, payload, 2, 7));
    assert_int_equal(hot.cursor, cursor_at(3));
    log_catch_up(&own, own.position);
    ASSERT_BUFFER(sled_extended_event(SLED_EXTENDED_MARKER, 2, 7), UINT64_MAX, ENTRY(9, 9));
}

int main(void)
{
#define RUN(name) cmocka_unit_test_setup(name, begin)
    const struct CMUnitTest tests[] = {
        RUN(catching_up_finds_the_truth_whatever_the_cursor),
        RUN(a_stale_cursor_appends_nothing),
        RUN(a_full_buffer_is_saved_and_the_next_goes_on_from_it),
        RUN(a_buffer_that_could_not_be_saved_still_stands),
        RUN(a_buffer_that_stands_alone_states_the_open_calls),
        RUN(space_for_stated_values_goes_first_to_a_watched_call),
        RUN(a_new_epoch_is_stated_once_and_only_by_the_slow_path),
        RUN(stalls_are_summed_from_the_first),
        RUN(min_time_drops_short_calls_and_holds_back_a_recent_entry),
        RUN(min_time_drops_and_holds_back_values_with_their_calls),
        RUN(min_time_saves_no_empty_chunk_and_skips_no_sequence),
        RUN(muting_saves_what_came_before_and_nothing_after),
        RUN(an_interrupted_append_of_several_words_leaves_no_part_of_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Whole programs are played against the budget, with a made-up clock and known costs. */
/* Links: runtime/session/budget.c runtime/session/meter.c runtime/session/excess.c */
/* Links: runtime/session/advice.c runtime/session/state.c runtime/common/text/text.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/fork_page.h"
#include "os/lock.h"
#include "os/message.h"
#include "os/signals.h"
#include "os/wait.h"
#include "program/function_name.h"
#include "session/advice.h"
#include "session/budget.h"
#include "session/excess.h"
#include "session/patch_plan.h"
#include "session/session.h"
#include "session/traps.h"
#include "session/view.h"

#include <cmocka.h>

#define MS 1000000ULL
#define SECOND (1000 * MS)

enum {
    FUNCTIONS = 3000,
    PERCENT = 10000,
    READING_NS = 10,
    CALL_NS = 100,
    PATCHING_NS = 300000,
    BUFFER_CALLS = 1024,
    THREADS = 64,
};

static struct function_page page;
static struct {
    struct meter meter;
    uint32_t entries[BUFFER_CALLS];
    size_t count;
} threads[THREADS];
static uint64_t now_ns, processor_ns, own_ns, traced_calls;
static unsigned changes_applied, messages, processor_readings, sleeps, wakes;
static void (*while_patching)(void);
static char said[1024];

/* What the budget uses of the rest of the runtime. A tick is a nanosecond. */

struct process process = {.generation = 1};
struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE] = {&page};
enum sled_trace_clock clock_kind = SLED_CLOCK_MONOTONIC;

uint64_t clock_monotonic(void)
{
    return now_ns += READING_NS;
}

uint64_t clock_read(clockid_t clock __attribute__((unused)))
{
    processor_readings++;
    return processor_ns;
}

uint64_t clock_ticks_to_ns(uint64_t ticks)
{
    return ticks;
}

uint64_t clock_ns_to_ticks(uint64_t ns)
{
    return ns;
}

void lock(enum lock which)
{
    assert_int_equal(process.locks[which]++, 0);
}

void unlock(enum lock which)
{
    assert_int_equal(process.locks[which]--, 1);
}

/* The thread that settles cannot go on meanwhile, since it is the test's only one. */
void wait_while(const uint32_t *word, uint32_t value, uint64_t deadline_ns)
{
    assert_int_equal(*word, value);
    assert_true(deadline_ns > now_ns);
    sleeps++;
}

void wait_wake_all(const uint32_t *word __attribute__((unused)))
{
    wakes++;
}

uint32_t function_last_id(void)
{
    return FUNCTIONS;
}

struct name *function_name(uint32_t id)
{
    static _Alignas(struct name) char bytes[sizeof(struct name) + 16];
    struct name *name = (struct name *)bytes;

    name->length = sprintf(name->text, "f%u", id);
    return name;
}

void view_note_patching(uint32_t id)
{
    assert_in_range(id, 1, FUNCTIONS);
}

void traps_lift(void)
{
}

void traps_note_gap(void)
{
}

void process_revise(void)
{
}

void session_apply_changes(void)
{
    assert_true(process.locks[LOCK_CONTROL]);
    changes_applied++;
    processor_ns += PATCHING_NS;
    if (while_patching)
        while_patching();
}

void message(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(said, sizeof said, format, arguments);
    va_end(arguments);
    messages++;
}

void patch_plan_warn(const char *line)
{
    message("%s", line);
}

static void begin(unsigned percent)
{
    static const struct backend backend;

    memset(&page, 0, sizeof page);
    memset(threads, 0, sizeof threads);
    for (uint32_t id = 1; id <= FUNCTIONS; id++)
        *function_state(id) = FUNCTION_WANTED | FUNCTION_PATCHED;
    session = (struct session){.backend = &backend, .options.budget = (uint64_t)percent * PERCENT};
    processor_ns = own_ns = traced_calls = 0;
    budget_start(&threads[0].meter);
    meter_end_job(&threads[0].meter, now_ns);
    changes_applied = messages = processor_readings = sleeps = wakes = 0;
    while_patching = NULL;
}

static void work(uint64_t ns)
{
    own_ns += ns;
    processor_ns += ns;
    now_ns += ns;
}

/* A job, as when the thread's buffer is full. */
static void review(size_t thread)
{
    struct meter *meter = &threads[thread].meter;
    const uint64_t start = now_ns;

    meter->cost_ticks += threads[thread].count * CALL_NS;
    budget_review(meter, threads[thread].entries, threads[thread].count);
    threads[thread].count = 0;
    budget_settle(meter, now_ns);
    if (session.options.budget)
        meter_end_job(meter, start);
}

static bool is_traced(uint32_t id)
{
    return *function_state(id) & FUNCTION_ENTRY_WANTED;
}

static void call_on(size_t thread, uint32_t id)
{
    if (!is_traced(id))
        return;
    traced_calls++;
    processor_ns += CALL_NS;
    threads[thread].entries[threads[thread].count++] = id;
    if (threads[thread].count == BUFFER_CALLS)
        review(thread);
}

/* Function 1 is called every `step_ns`, 2 a quarter as often, 3 a sixteenth, and so on. */
static void play_skewed(uint64_t ns, uint64_t step_ns)
{
    for (uint64_t step = 1; step <= ns / step_ns; step++) {
        work(step_ns);
        for (uint32_t id = 1; step % (1ULL << 2 * (id - 1)) == 0; id++)
            call_on(0, id);
    }
}

/* A round of all the functions takes 3 ms. */
static void play_flat(uint64_t ns, size_t thread_count)
{
    for (uint64_t round = 0; round < ns / (3 * MS); round++) {
        for (uint32_t id = 1; id <= FUNCTIONS; id++) {
            work(1000);
            call_on(id % thread_count, id);
        }
    }
}

static unsigned count_traced(void)
{
    unsigned count = 0;

    for (uint32_t id = 1; id <= FUNCTIONS; id++)
        count += is_traced(id);
    return count;
}

/* Tracing less than a quarter of what is allowed would keep the budget, and be of little use. */
static void assert_spent(unsigned percent)
{
    assert_in_range(processor_ns - own_ns, own_ns * percent / 400, own_ns * percent / 100);
}

static const char *excess(void)
{
    static char line[512];
    struct text text = text_in(line, sizeof line);

    excess_describe(&text);
    return line;
}

#define UNUSED __attribute__((unused))

static const unsigned budgets[] = {1, 2, 5};

static void a_cost_within_the_budget_drops_nothing(void **state UNUSED)
{
    begin(5);
    play_skewed(5 * SECOND, 5000); /* 2.7% */
    assert_int_equal(changes_applied, 0);
    assert_int_equal(messages, 0);
}

static void a_first_burst_is_free(void **state UNUSED)
{
    begin(1);
    for (int i = 0; i < 9000; i++)
        call_on(0, 1);
    assert_true(is_traced(1));
    for (int i = 0; i < 2000; i++)
        call_on(0, 1);
    assert_false(is_traced(1));
}

static void only_the_most_frequent_are_dropped(void **state UNUSED)
{
    begin(5);
    play_skewed(SECOND, 2000); /* 5%, 1.25%, 0.3%... */
    assert_false(is_traced(1));
    assert_int_equal(count_traced(), FUNCTIONS - 1);
}

static void evenly_called_functions_keep_the_budget_in_any_number_of_threads(void **state UNUSED)
{
    for (size_t i = 0; i < SLED_COUNT(budgets); i++) {
        for (size_t thread_count = 1; thread_count <= THREADS; thread_count *= THREADS) {
            begin(budgets[i]);
            play_flat(3 * SECOND, thread_count);
            assert_spent(budgets[i]);
            assert_int_equal(messages, 0);
        }
    }
}

static void threads_that_never_fill_a_buffer_keep_the_budget(void **state UNUSED)
{
    begin(2);
    for (int thread = 0; thread < 20000; thread++) {
        threads[0].meter = (struct meter){0};
        for (uint32_t id = 1; id <= 100; id++) {
            work(1000);
            call_on(0, id);
        }
        threads[0].meter.has_ended = true;
        review(0);
    }
    assert_spent(2);
}

static void the_time_of_threads_that_call_nothing_counts(void **state UNUSED)
{
    begin(5);
    for (int i = 0; i < 50; i++) {
        work(20 * MS);
        for (int call = 0; call < 4 * BUFFER_CALLS; call++)
            call_on(0, 1);
    }
    assert_true(is_traced(1));
}

static void functions_leave_room_for_what_must_be_kept(void **state UNUSED)
{
    begin(5);
    for (int i = 0; i < 100; i++) {
        play_flat(30 * MS, 1);
        processor_ns += 900000; /* 3% */
        meter_charge(COST_WATCHDOG, 900000);
    }
    assert_spent(5);
    assert_true(count_traced() > 0);
    assert_int_equal(messages, 0);
}

static void a_function_pays_for_the_jobs_that_it_causes(void **state UNUSED)
{
    begin(5);
    for (int i = 0; i < 20000; i++) {
        work(20000);
        call_on(0, 1);
        call_on(0, 2);
        if (is_traced(2)) {
            const uint64_t start = now_ns;

            now_ns += 4000;
            processor_ns += 4000;
            threads[0].meter.job.function = 2;
            meter_end_job(&threads[0].meter, start);
        }
    }
    assert_true(is_traced(1));
    assert_false(is_traced(2));
}

static void a_preempted_job_counts_for_little(void **state UNUSED)
{
    const uint64_t start = (begin(5), now_ns);

    now_ns += 50 * MS;
    meter_end_job(&threads[0].meter, start);
    assert_in_range(meter_owed_ns(COST_OTHER), 1, MS);
}

/* The kernel may preempt a thread that asks, and that thread may hold a lock. */
static void reviews_seldom_read_the_processor_time(void **state UNUSED)
{
    begin(5);
    play_skewed(5 * SECOND, 5000);
    assert_in_range(processor_readings, 1, traced_calls / BUFFER_CALLS / 3);
}

static void events_are_priced_by_the_quickest_run(void **state UNUSED)
{
    begin(5);
    meter_note_run(8, 8 * 15);
    meter_note_run(8, 8 * 500);
    assert_int_equal(meter_least_ticks_of(1000), 15000);
    meter_note_run(8, 0);
    assert_int_equal(meter_least_ticks_of(1000), 1000 * READING_NS);
}

static void rare_and_named_functions_are_never_dropped(void **state UNUSED)
{
    begin(1);
    session.options.keep = "";
    *function_role(1) = ROLE_ARGUMENT;
    *function_keep_mark(2) = true;
    page.kinds[3] = FUNCTION_NAMED;
    for (int i = 0; i < 3; i++)
        call_on(0, 5);
    for (uint32_t i = 0; i < 400000; i++)
        call_on(0, 1 + i % 4);
    assert_false(is_traced(4));
    assert_int_equal(count_traced(), FUNCTIONS - 1);
}

static void nothing_is_dropped_once_the_session_has_ended(void **state UNUSED)
{
    begin(1);
    session.backend = NULL;
    play_skewed(100 * MS, 1000);
    assert_int_equal(changes_applied, 0);
}

static void heat(void)
{
    while (is_traced(1))
        call_on(0, 1);
}

static void each_retry_waits_twice_as_long_up_to_64_seconds(void **state UNUSED)
{
    static const unsigned waits[] = {2, 4, 8, 16, 32, 64, 64};

    begin(5);
    for (size_t i = 0; i < SLED_COUNT(waits); i++) {
        heat();
        work(waits[i] * SECOND - MS);
        review(0);
        assert_false(is_traced(1));
        work(2 * MS);
        review(0);
        assert_true(is_traced(1));
    }
}

static void a_retry_waits_until_it_is_paid_for(void **state UNUSED)
{
    begin(5);
    heat();
    now_ns += 100 * SECOND;
    review(0);
    assert_false(is_traced(1));
    work(3 * SECOND);
    review(0);
    assert_true(is_traced(1));
}

static void a_retry_leaves_a_closed_library_alone(void **state UNUSED)
{
    begin(5);
    heat();
    *function_state(1) |= FUNCTION_UNLOADED;
    work(3 * SECOND);
    review(0);
    assert_int_equal(changes_applied, 2);
    assert_false(is_traced(1));
}

static void an_excess_is_told_once_with_its_figure_and_only_its_cause(void **state UNUSED)
{
    begin(5);
    session.options.budget += PERCENT / 4;
    session.options.keep = session.options.args = "";
    *function_keep_mark(1) = true;
    for (int i = 0; i < 2000000; i++) {
        work(540); /* 18.5% */
        call_on(0, 1);
    }
    assert_int_equal(messages, 1);
    assert_string_equal(excess(),
                        "budget=5.25% is exceeded: tracing adds about 19% to the processor "
                        "time, mostly by what cannot be dropped: calls named in keep=");
    assert_memory_equal(said, excess(), strlen(excess()));
    play_flat(3 * SECOND, 1);
    assert_string_equal(excess(), "");
}

/* The events are counted, and the meter prices them. In truth a call takes two readings. */
static void play_watched(uint64_t gap_ns, uint64_t calls)
{
    for (uint64_t done = 0; done < calls; done += BUFFER_CALLS) {
        struct meter *meter = &threads[0].meter;

        for (size_t i = 0; i < BUFFER_CALLS; i++)
            threads[0].entries[i] = 1;
        work(BUFFER_CALLS * gap_ns);
        processor_ns += 2ULL * READING_NS * BUFFER_CALLS;
        meter->events += 2ULL * BUFFER_CALLS;
        budget_review(meter, threads[0].entries, BUFFER_CALLS);
        review(0);
    }
}

static void begin_watching(unsigned percent)
{
    begin(percent);
    session.options.slow = "";
    *function_role(1) = 1 << ROLE_SLOW_SHIFT;
}

static void the_margin_for_cache_misses_is_no_excess(void **state UNUSED)
{
    begin_watching(5);
    play_watched(600, 2000000); /* 3.3% */
    assert_int_equal(messages, 0);
}

static void the_figure_for_a_tiny_function_is_within_a_third(void **state UNUSED)
{
    begin_watching(5);
    play_watched(60, 10000000); /* 33% */

    const char *figure = strstr(excess(), "about ");

    assert_non_null(figure);
    assert_in_range(strtol(figure + strlen("about "), NULL, 10), 22, 44);
}

static void an_excess_from_brief_threads_blames_them(void **state UNUSED)
{
    begin_watching(1);
    for (int thread = 0; thread < 1000; thread++) {
        threads[0].meter = (struct meter){.shared_ns = 100000, .has_ended = true};
        processor_ns += 100000;
        work(2 * MS);
        call_on(0, 1);
        review(0);
    }
    assert_non_null(strstr(said, "cannot be dropped: setting up each new thread;"));
}

/* While one thread unpatches, the others take the slow path at each sled that is half gone. */
static void the_cost_of_dropping_is_no_excess(void **state UNUSED)
{
    begin(1);
    heat();
    for (int i = 0; i < 600000; i++) {
        const uint64_t start = now_ns;

        now_ns += 1000;
        processor_ns += 1000;
        threads[0].meter.job.function = 1;
        budget_settle(&threads[0].meter, now_ns);
        threads[0].meter.job.is_amid_settling = true;
        meter_end_job(&threads[0].meter, start);
    }
    assert_int_equal(messages, 0);
}

static void call_from_another_thread(void)
{
    for (int i = 0; i < 4 * BUFFER_CALLS; i++)
        call_on(1, 2);
    assert_int_equal(sleeps, 0);
    for (int i = 0; i < 20 * BUFFER_CALLS; i++)
        call_on(1, 2);
    assert_true(sleeps > 0);
    assert_int_equal(wakes, 0);
}

static void others_wait_for_a_settling_only_once_they_have_cost_much(void **state UNUSED)
{
    begin(1);
    while_patching = call_from_another_thread;
    heat();
    assert_int_equal(wakes, 1);
}

static void one_snapshot_is_no_excess(void **state UNUSED)
{
    begin(1);
    processor_ns += 15 * MS;
    meter_charge(COST_SNAPSHOTS, 15 * MS);
    play_flat(SECOND, 1);
    assert_int_equal(messages, 0);
}

static void samples_may_cost_less_in_a_process_that_runs_less(void **state UNUSED)
{
    begin(4);
    assert_int_equal(budget_for_samples(SECOND), 10 * MS);
    for (int i = 0; i < 100; i++) {
        play_skewed(50 * MS, 10000);
        now_ns += 50 * MS;
    }
    assert_in_range(budget_for_samples(SECOND), 4 * MS, 6 * MS);
}

static void without_a_budget_a_high_cost_only_earns_advice(void **state UNUSED)
{
    begin(0);
    play_skewed(100 * MS, 100);
    advice_print();
    assert_int_equal(messages, 0);
    play_skewed(100 * MS, 100);
    advice_print();
    assert_int_equal(count_traced(), FUNCTIONS);
    assert_non_null(strstr(said, "93% of the calls were to f1, f2;"));
}

static void a_small_share_of_a_long_run_earns_no_advice(void **state UNUSED)
{
    begin(0);
    play_skewed(SECOND, 500);
    advice_print();
    assert_int_equal(messages, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cost_within_the_budget_drops_nothing),
        cmocka_unit_test(a_first_burst_is_free),
        cmocka_unit_test(only_the_most_frequent_are_dropped),
        cmocka_unit_test(evenly_called_functions_keep_the_budget_in_any_number_of_threads),
        cmocka_unit_test(threads_that_never_fill_a_buffer_keep_the_budget),
        cmocka_unit_test(the_time_of_threads_that_call_nothing_counts),
        cmocka_unit_test(functions_leave_room_for_what_must_be_kept),
        cmocka_unit_test(a_function_pays_for_the_jobs_that_it_causes),
        cmocka_unit_test(a_preempted_job_counts_for_little),
        cmocka_unit_test(reviews_seldom_read_the_processor_time),
        cmocka_unit_test(events_are_priced_by_the_quickest_run),
        cmocka_unit_test(rare_and_named_functions_are_never_dropped),
        cmocka_unit_test(nothing_is_dropped_once_the_session_has_ended),
        cmocka_unit_test(each_retry_waits_twice_as_long_up_to_64_seconds),
        cmocka_unit_test(a_retry_waits_until_it_is_paid_for),
        cmocka_unit_test(a_retry_leaves_a_closed_library_alone),
        cmocka_unit_test(an_excess_is_told_once_with_its_figure_and_only_its_cause),
        cmocka_unit_test(the_margin_for_cache_misses_is_no_excess),
        cmocka_unit_test(the_figure_for_a_tiny_function_is_within_a_third),
        cmocka_unit_test(an_excess_from_brief_threads_blames_them),
        cmocka_unit_test(the_cost_of_dropping_is_no_excess),
        cmocka_unit_test(others_wait_for_a_settling_only_once_they_have_cost_much),
        cmocka_unit_test(one_snapshot_is_no_excess),
        cmocka_unit_test(samples_may_cost_less_in_a_process_that_runs_less),
        cmocka_unit_test(without_a_budget_a_high_cost_only_earns_advice),
        cmocka_unit_test(a_small_share_of_a_long_run_earns_no_advice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

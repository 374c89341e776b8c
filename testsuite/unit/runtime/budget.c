/* The budget drops the most frequent functions once its credit is spent, and tries them again. */
/* Links: runtime/session/budget.c runtime/session/state.c runtime/common/text/text.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "os/fork_page.h"
#include "os/lock.h"
#include "os/message.h"
#include "program/function_name.h"
#include "session/budget.h"
#include "session/session.h"
#include "session/traps.h"
#include "session/view.h"

#include <cmocka.h>

#define MS 1000000ULL
#define SECOND (1000 * MS)

enum {
    FUNCTIONS = 4,
    TEN_PERCENT = 100000,
};

/* How often each function was called in the 1,000 calls that a review sees. */
static const unsigned skewed[FUNCTIONS] = {700, 200, 97, 3};

static struct function_page page;
static struct meter meter;
static uint64_t now_ns, processor_ns;
static unsigned changes_applied, messages;
static char said[1024];

/* What the budget uses of the rest of the runtime. A tick is a nanosecond. */

struct process process = {.generation = 1};
struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE] = {&page};
enum sled_trace_clock clock_kind = SLED_CLOCK_MONOTONIC;

uint64_t clock_monotonic(void)
{
    return now_ns++;
}

uint64_t clock_read(clockid_t clock __attribute__((unused)))
{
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
}

void message(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(said, sizeof said, format, arguments);
    va_end(arguments);
    messages++;
}

static int begin_session(void **state)
{
    static const struct backend backend;

    (void)state;
    memset(&page, 0, sizeof page);
    for (uint32_t id = 1; id <= FUNCTIONS; id++)
        *function_state(id) = FUNCTION_WANTED | FUNCTION_PATCHED;
    session = (struct session){.backend = &backend, .options.budget = TEN_PERCENT};
    meter = (struct meter){.processor_ns = processor_ns};
    changes_applied = messages = 0;
    budget_start();
    return 0;
}

/* The program has run for `own_ns`, and tracing for `cost_ns` more. */
static void review(const unsigned calls[FUNCTIONS], uint64_t cost_ns, uint64_t own_ns)
{
    uint32_t entries[1000];
    size_t count = 0;

    for (uint32_t id = 1; id <= FUNCTIONS; id++)
        for (unsigned i = 0; i < calls[id - 1]; i++)
            entries[count++] = id;
    processor_ns += cost_ns + own_ns;
    meter.cost_ticks = cost_ns - 1; /* a review adds one, so as never to divide by zero */
    budget_review(&meter, entries, count);
}

/* The ids of the functions that are still wanted, as digits. */
static const char *kept(void)
{
    static char digits[FUNCTIONS + 1];
    size_t count = 0;

    for (uint32_t id = 1; id <= FUNCTIONS; id++) {
        const unsigned wanted = *function_state(id) & FUNCTION_WANTED;

        assert_int_equal(wanted, *function_role(id) & ROLE_DROPPED ? 0 : FUNCTION_WANTED);
        if (wanted)
            digits[count++] = (char)('0' + id);
    }
    digits[count] = '\0';
    return digits;
}

/* Half of a budget is for what is measured, so here the program earns 5% of its own time. */
static void a_cost_within_the_budget_drops_nothing(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++)
        review(skewed, 1 * MS, 20 * MS);
    assert_string_equal(kept(), "1234");
    assert_int_equal(changes_applied, 0);
    assert_false(budget_retry(now_ns + 1000 * SECOND));
}

static void the_first_millisecond_is_free(void **state)
{
    (void)state;
    review(skewed, 1 * MS, 0);
    assert_string_equal(kept(), "1234");
    review(skewed, 1, 0);
    assert_string_equal(kept(), "4");
}

static void credit_is_saved_for_a_tenth_of_a_second_at_most(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++)
        review(skewed, 1, 100 * MS);
    review(skewed, 5 * MS, 0);
    assert_string_equal(kept(), "1234");
    review(skewed, 1, 0);
    assert_string_equal(kept(), "4");
}

static void twice_the_budget_drops_only_the_most_frequent(void **state)
{
    (void)state;
    review(skewed, 10 * MS, 100 * MS);
    assert_string_equal(kept(), "234");
    assert_int_equal(changes_applied, 1);
}

static void four_times_the_budget_drops_the_next_too(void **state)
{
    (void)state;
    review(skewed, 10 * MS, 50 * MS);
    assert_string_equal(kept(), "34");
}

static void calls_to_what_was_dropped_are_not_paid_for_twice(void **state)
{
    (void)state;
    review(skewed, 10 * MS, 100 * MS);
    review(skewed, 10 * MS, 100 * MS);
    assert_string_equal(kept(), "234");
    assert_int_equal(changes_applied, 1);
}

static void rare_functions_are_never_dropped(void **state)
{
    (void)state;
    review((unsigned[]){3, 3, 4, 3}, 10 * MS, 0);
    assert_string_equal(kept(), "124");
}

static void probed_functions_stay_and_others_do_not_pay_for_them(void **state)
{
    (void)state;
    *function_role(1) = ROLE_ARGUMENT;
    review(skewed, 10 * MS, 50 * MS);
    assert_string_equal(kept(), "134");
}

static void nothing_is_dropped_once_the_session_has_ended(void **state)
{
    (void)state;
    session.backend = NULL;
    review(skewed, 10 * MS, 0);
    assert_string_equal(kept(), "1234");
    assert_int_equal(changes_applied, 0);
}

static void each_retry_waits_twice_as_long_up_to_64_seconds(void **state)
{
    static const unsigned waits[] = {2, 4, 8, 16, 32, 64, 64};

    (void)state;
    for (size_t i = 0; i < SLED_COUNT(waits); i++) {
        review(skewed, 10 * MS, 100 * MS);
        now_ns += waits[i] * SECOND;
        assert_false(budget_retry(now_ns - MS));
        assert_string_equal(kept(), "234");
        assert_true(budget_retry(now_ns));
        assert_string_equal(kept(), "1234");
        assert_int_equal(changes_applied, 2 * (i + 1));
    }
}

static void a_retry_leaves_a_closed_library_alone(void **state)
{
    (void)state;
    review(skewed, 10 * MS, 50 * MS);
    *function_state(1) |= FUNCTION_UNLOADED;
    assert_true(budget_retry(now_ns + 2 * SECOND));
    assert_string_equal(kept(), "234");
}

static void a_budget_that_cannot_be_met_is_reported_once(void **state)
{
    (void)state;
    *function_role(1) = ROLE_UNDER;
    for (int i = 1; i <= 30; i++) {
        review((unsigned[]){1000, 0, 0, 0}, 10 * MS, 10 * MS);
        assert_int_equal(messages, i > 10);
    }
    assert_non_null(strstr(said, "the budget cannot be met"));
}

static void without_a_budget_a_high_cost_only_earns_advice(void **state)
{
    (void)state;
    session.options.budget = 0;
    review(skewed, 150 * MS, 0);
    budget_print_advice();
    assert_int_equal(messages, 0);
    review(skewed, 150 * MS, 300 * MS);
    budget_print_advice();
    assert_string_equal(kept(), "1234");
    assert_non_null(strstr(said, "99% of the calls were to f1, f2, f3;"));
}

static void a_small_share_of_a_long_run_earns_no_advice(void **state)
{
    (void)state;
    session.options.budget = 0;
    review(skewed, 300 * MS, 700 * MS);
    budget_print_advice();
    assert_int_equal(messages, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, begin_session)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_cost_within_the_budget_drops_nothing),
        TEST(the_first_millisecond_is_free),
        TEST(credit_is_saved_for_a_tenth_of_a_second_at_most),
        TEST(twice_the_budget_drops_only_the_most_frequent),
        TEST(four_times_the_budget_drops_the_next_too),
        TEST(calls_to_what_was_dropped_are_not_paid_for_twice),
        TEST(rare_functions_are_never_dropped),
        TEST(probed_functions_stay_and_others_do_not_pay_for_them),
        TEST(nothing_is_dropped_once_the_session_has_ended),
        TEST(each_retry_waits_twice_as_long_up_to_64_seconds),
        TEST(a_retry_leaves_a_closed_library_alone),
        TEST(a_budget_that_cannot_be_met_is_reported_once),
        TEST(without_a_budget_a_high_cost_only_earns_advice),
        TEST(a_small_share_of_a_long_run_earns_no_advice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every change of a session's state, and what its backend hears of each. */
// clang-format off
/* Links: runtime/session/session.c runtime/session/state.c runtime/session/patch_plan.c runtime/common/text/text.c -pthread */
// clang-format on
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "os/barrier.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/message.h"
#include "patch/patch.h"
#include "session/session.h"
#include "session/traps.h"
#include "session/view.h"
#include "os/clock.h"

#include <cmocka.h>

static struct function_page page;
static struct module program;
static const struct options no_options;
static const struct trampolines trampolines;

/* The calls to the backend, and the messages, since they were last checked. */
static char heard[512];
/* The backend's function that is to fail. */
static const char *failing;

static bool hear(const char *call)
{
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%s%s", *heard ? " " : "", call);
    return strcmp(call, failing) != 0;
}

#define assert_heard(calls) (assert_string_equal(heard, calls), *heard = '\0')
#define UNUSED __attribute__((unused))

/* What the session uses of the rest of the runtime: one module, with one function. */

struct process process;
struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE] = {&page};
struct module *modules = &program;
bool message_verbose;

void lock(enum lock which)
{
    while (__atomic_exchange_n(&process.locks[which], 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

void unlock(enum lock which)
{
    __atomic_store_n(&process.locks[which], 0, __ATOMIC_RELEASE);
}

void traps_lift(void)
{
}

void view_note_patching(uint32_t id UNUSED)
{
}

void view_show_session(void)
{
}

void view_hide_session(void)
{
}

uint64_t clock_monotonic(void)
{
    return 0;
}

void process_revise(void)
{
    process.revision++;
}

void process_begin_generation(void)
{
    process.generation = 2;
}

void message(const char *format UNUSED, ...)
{
    hear("message");
}

void message_line(const char *line UNUSED)
{
    hear("message");
}

void memory_unmap(void *pages UNUSED, size_t size UNUSED)
{
}

size_t options_storage_size(const char *text UNUSED)
{
    return 0;
}

const char *system_error(long result UNUSED)
{
    return "error";
}

bool barrier_is_possible(void)
{
    return true;
}

void barrier_on_all_threads(void)
{
}

struct module *module_find(const struct sled_module_descriptor *descriptor UNUSED)
{
    return NULL;
}

void module_remove(struct module *module UNUSED)
{
}

struct module *module_add(const struct sled_module_descriptor *descriptor UNUSED,
                          const struct image *image UNUSED, void (*report)(const char *line) UNUSED)
{
    return &program;
}

bool selection_init(struct selection *selection UNUSED, const struct options *options UNUSED)
{
    return strcmp(failing, "selection") != 0;
}

size_t selection_apply(struct selection *selection UNUSED, const struct module *module UNUSED)
{
    *function_state(1) |= FUNCTION_WANTED;
    return 1;
}

struct glob_list *glob_list_of(const char *globs UNUSED)
{
    static struct glob_list list;

    return &list;
}

bool select_matches(struct glob_list *list UNUSED, const struct module *module UNUSED,
                    uint32_t id UNUSED)
{
    return true;
}

bool select_matches_module(struct glob_list *list UNUSED, const struct module *module UNUSED)
{
    return false;
}

void selection_report_unmatched_values(const struct selection *selection UNUSED,
                                       void (*report)(const char *line) UNUSED)
{
}

void selection_report_unmatched(const struct selection *selection UNUSED,
                                void (*report)(const char *line) UNUSED)
{
}

void selection_report_unmatched_stuck(const struct selection *selection UNUSED,
                                      void (*report)(const char *line) UNUSED)
{
}

void selection_report_unmatched_so_far(const struct selection *selection UNUSED,
                                       void (*report)(const char *line) UNUSED)
{
}

struct patch_result patch_module(struct module *module UNUSED,
                                 const struct trampolines *given UNUSED)
{
    function_clear(1, FUNCTION_PATCHED);
    if (*function_state(1) & FUNCTION_ENTRY_WANTED)
        *function_state(1) |= FUNCTION_ENTRY_PATCHED;
    if (*function_state(1) & FUNCTION_EXITS_WANTED)
        *function_state(1) |= FUNCTION_EXITS_PATCHED;
    return (struct patch_result){0};
}

/* The backend. */

static const struct trampolines *start(const struct options *options UNUSED)
{
    return hear("start") ? &trampolines : NULL;
}

static bool prepare(struct module *module UNUSED)
{
    return hear("prepare");
}

static bool forked(const struct options *options UNUSED)
{
    return hear("forked");
}

static bool note(const char *line UNUSED)
{
    return hear("note");
}

static bool changes(struct module *module UNUSED, bool by_budget UNUSED)
{
    return hear("changes");
}

static void out_of_memory(void)
{
    hear("out_of_memory");
}

static void stop(void)
{
    hear("stop");
}

static void release(void)
{
    hear("release");
}

static const struct backend backend = {
    .capabilities = BACKEND_WRITES_TRACE,
    .start = start,
    .prepare = prepare,
    .forked = forked,
    .note = note,
    .changes = changes,
    .out_of_memory = out_of_memory,
    .stop = stop,
    .release = release,
};

static bool call_is_open;

static void keep_exits(void)
{
    if (call_is_open)
        *function_state(1) |= FUNCTION_EXITS_WANTED;
}

static const struct backend least_backend = {
    .start = start, .prepare = prepare, .forked = forked, .keep_exits = keep_exits};

static void assert_state(enum session_state state, unsigned patched)
{
    const bool tracing = state == SESSION_TRACING || state == SESSION_FAILING;

    assert_int_equal(session.state, state);
    assert_int_equal(session_backend() != NULL, tracing);
    assert_int_equal(*function_state(1) & FUNCTION_PATCHED, patched);
    for (int which = 0; which < LOCKS; which++)
        assert_int_equal(process.locks[which], 0);
}

static int begin_process(void **state UNUSED)
{
    process = (struct process){.generation = 1};
    session = (struct session){0};
    program =
        (struct module){.path = "program", .first_id = 1, .function_count = 1, .loaded = true};
    *function_state(1) = 0;
    *heard = '\0';
    failing = "";
    return 0;
}

static void begin_tracing(const struct backend *with)
{
    assert_int_equal(session_start(with, &no_options), 0);
    assert_heard("start prepare");
    assert_state(SESSION_TRACING, FUNCTION_PATCHED);
}

static void a_start_and_a_stop_each_change_the_serial_and_the_revision(void **state UNUSED)
{
    assert_null(session_enter());
    begin_tracing(&backend);
    assert_true(session_can(BACKEND_WRITES_TRACE));
    assert_int_equal(session_serial(), 1);
    assert_int_equal(process.revision, 1);
    session_end(SESSION_END_REQUESTED);
    assert_heard("stop release");
    assert_state(SESSION_IDLE, 0);
    assert_false(session_can(BACKEND_WRITES_TRACE));
    assert_int_equal(session_serial(), 2);
    assert_int_equal(process.revision, 2);
}

static void a_second_start_is_refused(void **state UNUSED)
{
    begin_tracing(&backend);
    assert_int_equal(session_start(&least_backend, &no_options), EBUSY);
    assert_heard("");
    assert_ptr_equal(session_backend(), &backend);
    assert_state(SESSION_TRACING, FUNCTION_PATCHED);
}

static void a_start_can_fail_at_each_step_and_be_tried_again(void **state UNUSED)
{
    static const char *const cases[][2] = {
        {"selection", "message"}, {"start", "start"}, {"prepare", "start prepare release"}};

    for (size_t i = 0; i < SLED_COUNT(cases); i++) {
        failing = cases[i][0];
        assert_int_equal(session_start(&backend, &no_options), EIO);
        assert_heard(cases[i][1]);
        assert_state(SESSION_GIVEN_UP, 0);
    }
    failing = "";
    begin_tracing(&backend);
}

static void ending_no_session_tells_no_backend(void **state UNUSED)
{
    session_end(SESSION_END_REQUESTED);
    session_end(SESSION_END_FAILED);
    session_end(SESSION_END_EXITING);
    assert_state(SESSION_IDLE, 0);
    session_end(SESSION_END_OUT_OF_MEMORY);
    assert_state(SESSION_GIVEN_UP, 0);
    assert_heard("");
}

static void a_failure_releases_once_and_outlasts_a_stop(void **state UNUSED)
{
    begin_tracing(&backend);
    session_end(SESSION_END_FAILED);
    assert_heard("release");
    session_end(SESSION_END_FAILED);
    session_end(SESSION_END_REQUESTED);
    session_warn("no news");
    assert_heard("");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void the_last_to_leave_a_failed_session_releases_it(void **state UNUSED)
{
    begin_tracing(&backend);
    assert_ptr_equal(session_enter(), &backend);
    assert_ptr_equal(session_enter(), &backend);
    session_end(SESSION_END_FAILED);
    assert_null(session_enter());
    session_leave();
    assert_heard("");
    session_leave();
    assert_heard("release");
}

static void *leave_once_withdrawn(void *argument)
{
    while (session_backend())
        sched_yield();
    for (int i = 0; i < 10; i++)
        sched_yield();
    hear("left");
    session_leave();
    return argument;
}

static void a_stop_waits_for_threads_inside_the_session(void **state UNUSED)
{
    pthread_t user;

    begin_tracing(&backend);
    session_enter();
    assert_int_equal(pthread_create(&user, NULL, leave_once_withdrawn, NULL), 0);
    session_end(SESSION_END_REQUESTED);
    pthread_join(user, NULL);
    assert_heard("left stop release");
}

static void running_out_of_memory_is_said_by_the_backend_or_for_it(void **state UNUSED)
{
    begin_tracing(&backend);
    session_end(SESSION_END_OUT_OF_MEMORY);
    assert_heard("out_of_memory release");
    assert_state(SESSION_GIVEN_UP, 0);
    begin_tracing(&least_backend);
    session_end(SESSION_END_OUT_OF_MEMORY);
    assert_heard("message");
}

static void an_exit_leaves_the_code_patched(void **state UNUSED)
{
    begin_tracing(&backend);
    session_end(SESSION_END_EXITING);
    assert_heard("");
    assert_state(SESSION_IDLE, FUNCTION_PATCHED);
    assert_int_equal(process.revision, 2);
}

static void a_trace_that_takes_no_more_makes_the_session_fail(void **state UNUSED)
{
    begin_tracing(&backend);
    failing = "note";
    session_warn("first");
    session_warn("second");
    assert_heard("message note note");
    assert_state(SESSION_FAILING, FUNCTION_PATCHED);
    session_end(SESSION_END_REQUESTED);
    assert_heard("stop release");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void a_module_that_the_backend_refuses_ends_the_session(void **state UNUSED)
{
    begin_tracing(&backend);
    failing = "prepare";
    session_add_module(NULL, NULL);
    assert_heard("prepare release");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void a_change_needs_a_session_and_ends_it_if_refused(void **state UNUSED)
{
    struct change change = {.id = 1};

    session_change(&change);
    assert_int_equal(change.error, ENOTCONN);
    begin_tracing(&backend);
    session_change(&change);
    assert_int_equal(change.error, 0);
    assert_heard("prepare changes");
    assert_state(SESSION_TRACING, 0);
    failing = "changes";
    session_change(&change);
    assert_int_equal(change.error, EIO);
    assert_heard("prepare changes release");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void a_refused_change_of_the_budget_ends_the_session(void **state UNUSED)
{
    begin_tracing(&backend);
    failing = "changes";
    session_apply_changes();
    assert_heard("changes release");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void a_forked_child_goes_on_or_gives_up(void **state UNUSED)
{
    begin_tracing(&backend);
    process = (struct process){0};
    session_notice_fork();
    session_notice_fork();
    assert_heard("forked");
    assert_state(SESSION_TRACING, FUNCTION_PATCHED);
    process = (struct process){0};
    failing = "forked";
    session_notice_fork();
    assert_heard("forked release");
    assert_state(SESSION_GIVEN_UP, 0);
}

static void a_child_releases_what_its_parent_had_yet_to(void **state UNUSED)
{
    begin_tracing(&backend);
    session_enter();
    session_end(SESSION_END_FAILED);
    assert_heard("");
    process = (struct process){0};
    session_notice_fork();
    assert_heard("release");
}

static void exits_of_open_calls_outlast_their_session_and_the_next(void **state UNUSED)
{
    call_is_open = true;
    begin_tracing(&least_backend);
    session_end(SESSION_END_REQUESTED);
    assert_state(SESSION_IDLE, FUNCTION_EXITS_PATCHED);
    begin_tracing(&backend);
    session_end(SESSION_END_REQUESTED);
    assert_state(SESSION_IDLE, FUNCTION_EXITS_PATCHED);
    call_is_open = false;
    session_settle();
    assert_state(SESSION_IDLE, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, begin_process)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_start_and_a_stop_each_change_the_serial_and_the_revision),
        TEST(a_second_start_is_refused),
        TEST(a_start_can_fail_at_each_step_and_be_tried_again),
        TEST(ending_no_session_tells_no_backend),
        TEST(a_failure_releases_once_and_outlasts_a_stop),
        TEST(the_last_to_leave_a_failed_session_releases_it),
        TEST(a_stop_waits_for_threads_inside_the_session),
        TEST(running_out_of_memory_is_said_by_the_backend_or_for_it),
        TEST(an_exit_leaves_the_code_patched),
        TEST(a_trace_that_takes_no_more_makes_the_session_fail),
        TEST(a_module_that_the_backend_refuses_ends_the_session),
        TEST(a_change_needs_a_session_and_ends_it_if_refused),
        TEST(a_refused_change_of_the_budget_ends_the_session),
        TEST(a_forked_child_goes_on_or_gives_up),
        TEST(a_child_releases_what_its_parent_had_yet_to),
        TEST(exits_of_open_calls_outlast_their_session_and_the_next),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Tries the threads in turn, and first those that a stop cannot disturb at all. */
#include "live/subject.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>

#include "live/process.h"
#include "live/refusal.h"
#include "live/seccomp.h"
#include "live/shield.h"
#include "util/clock.h"

enum {
    MOST_FRAMES = 2048,
    SHORTEST_PAUSE_NS = 200000,
    LONGEST_PAUSE_NS = 128 * SHORTEST_PAUSE_NS,
    /* A thread that is found asleep where it was refused is left alone for this long. */
    SAME_PLACE_NS = 500000000,
    RESURVEY_NS = 100000000,
    /* After this long, a stack that cannot be unwound to its start will do. */
    WHOLE_STACKS_ONLY_NS = 300000000,
    WORDS_SEARCHED = 16 << 10,
};

struct candidate {
    pid_t thread;
    struct thread_sight sight;
};

typedef ARRAY(struct candidate) candidate_list;

struct refused_stop {
    pid_t thread;
    struct cpu_registers registers;
};

struct search {
    struct subject *subject;
    struct borrowed_thread *borrowed;
    struct machine_stack stack;
    candidate_list refused;
    uint64_t refused_since;
    ARRAY(struct refused_stop) latest_stops; /* one for each thread that was running */
    bool found_unmoved;
    long pause_ns;
    uint64_t began_at;
    uint64_t surveyed_at;
    long most_filters;
    size_t seen[HAZARDS];
};

bool subject_refuse(struct subject *subject, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    free(subject->refusal);
    subject->refusal =
        process_is_alive(subject->memory.pid) ? xalloc_format_list(format, arguments) : NULL;
    va_end(arguments);
    return false;
}

static bool refuse_with(struct subject *subject, char *text)
{
    subject_refuse(subject, "%s", text);
    free(text);
    return false;
}

static void forget_modules(struct subject *subject)
{
    hazards_free(&subject->hazards);
    subject->hazards = (struct hazards){0};
    loaded_free(&subject->loaded);
}

/* After loaded_find. */
static bool survey(struct subject *subject)
{
    loaded_open_files(&subject->loaded, NULL);
    hazards_find(&subject->hazards, &subject->loaded);
    if (!subject->hazards.loader || !subject->hazards.libc)
        return subject->loaded.modules.count &&
               subject_refuse(subject,
                              "it is a static program, or does not use glibc, so nothing can be "
                              "loaded into it; link it with -lsled, and start it with "
                              "SLED_OPTIONS=control=1");
    return unwind_prepare(&subject->loaded) ||
           subject_refuse(subject, "cannot unwind its stacks: %s", dwfl_errmsg(-1));
}

static bool has_shadow_stack(pid_t pid)
{
    char *features = process_status(pid, "x86_Thread_features");
    const bool has = features && strstr(features, "shstk");

    free(features);
    return has;
}

bool subject_open(struct subject *subject, pid_t pid)
{
    *subject = (struct subject){0};

    const int error = memory_map_open(&subject->memory, pid, true);

    if (error)
        return refuse_with(subject, refusal_explain(pid, error));
    if (has_shadow_stack(pid))
        return subject_refuse(subject, "attaching would break its hardware shadow stack; start it "
                                       "with SLED_OPTIONS=control=1");
    loaded_find(&subject->loaded, &subject->memory);
    if (!survey(subject))
        return false;
    subject->signal_return =
        memory_map_search(&subject->memory, exports_address(subject->hazards.libc, "sigaction"),
                          cpu_signal_return, cpu_signal_return_size);
    return subject->signal_return != 0;
}

void subject_close(struct subject *subject)
{
    forget_modules(subject);
    memory_map_close(&subject->memory);
    free(subject->refusal);
}

/* The kernel cannot resume these for the rest of their time, so a stop makes them start over. */
static bool would_wait_longer(const struct cpu_syscall *call)
{
    switch (call->number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (int)call->arguments[3] > 0;
    case SYS_rt_sigtimedwait:
        return call->arguments[2] != 0;
    case SYS_epoll_pwait2:
    case SYS_semtimedop:
        return call->arguments[3] != 0;
    default:
        return false;
    }
}

static int cost_of_stopping(const struct candidate *candidate)
{
    return would_wait_longer(&candidate->sight.call) ? 2 : !candidate->sight.is_blocked;
}

static int cheaper_first(const void *one, const void *other)
{
    return cost_of_stopping(one) - cost_of_stopping(other);
}

static candidate_list look_at_threads(pid_t pid)
{
    const pid_list threads = process_threads(pid);
    candidate_list list = {0};

    for (size_t i = 0; i < threads.count; i++) {
        const struct thread_sight sight = thread_look(threads.items[i]);

        if (sight.state && sight.state != 'Z' && sight.state != 'X')
            *ARRAY_PUSH(&list) = (struct candidate){threads.items[i], sight};
    }
    free(threads.items);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, cheaper_first);
    return list;
}

static enum hazard hazard_of_sleepers(struct search *search, const candidate_list *list,
                                      bool needs_loader)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct thread_sight *sight = &list->items[i].sight;

        if (sight->state == 'T')
            return HAZARD_SUSPENDED;
        if (sight->state != 'S' || !sight->is_blocked)
            continue;
        unwind_blocked(&search->subject->loaded, sight, MOST_FRAMES, &search->stack);

        const enum hazard hazard =
            hazard_of_sleeper(&search->subject->hazards, &search->stack, &sight->call);

        if (hazard == HAZARD_ALLOCATOR || (hazard && needs_loader))
            return hazard;
    }
    return HAZARD_NONE;
}

static bool was_refused_there(struct search *search, const struct candidate *candidate)
{
    if (monotonic_ns() - search->refused_since > SAME_PLACE_NS) {
        search->refused.count = 0;
        search->refused_since = monotonic_ns();
    }
    for (size_t i = 0; i < search->refused.count; i++) {
        const struct candidate *earlier = &search->refused.items[i];

        if (earlier->thread == candidate->thread && earlier->sight.sp == candidate->sight.sp &&
            earlier->sight.pc == candidate->sight.pc)
            return true;
    }
    return false;
}

static void note_stop(struct search *search, const struct tracee *tracee)
{
    size_t i = 0;

    while (i < search->latest_stops.count && search->latest_stops.items[i].thread != tracee->thread)
        i++;
    if (i == search->latest_stops.count)
        *ARRAY_PUSH(&search->latest_stops) = (struct refused_stop){.thread = tracee->thread};

    struct cpu_registers *latest = &search->latest_stops.items[i].registers;

    search->found_unmoved |= memcmp(latest, &tracee->registers, sizeof *latest) == 0;
    *latest = tracee->registers;
}

/* On a busy machine a thread may not get a processor between two stops, and would never move on. */
static void let_threads_run(struct search *search)
{
    const long pause = search->found_unmoved ? search->pause_ns * 2 : search->pause_ns * 3 / 4;

    search->pause_ns = MIN(MAX(pause, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS);
    search->found_unmoved = false;
    nanosleep(&(const struct timespec){.tv_nsec = search->pause_ns}, NULL);
}

/* Fibers, generated code and code without tables all stop an unwinder. What could do harm beyond
   them is an interrupted malloc, and the frame of the signal that interrupted it would show. */
static bool may_trust_rest(const struct search *search, uint64_t sp)
{
    static uint64_t words[WORDS_SEARCHED];
    const struct subject *subject = search->subject;
    const struct mapping *stack = memory_map_find(&subject->memory, sp);
    const size_t size = stack ? MIN(stack->high - sp, sizeof words) : 0;

    return monotonic_ns() - search->began_at > WHOLE_STACKS_ONLY_NS &&
           !subject->hazards.is_allocator_unknown && stack &&
           memory_map_read(&subject->memory, sp, words, size) &&
           !memmem(words, size, &subject->signal_return, sizeof subject->signal_return);
}

static enum hazard judge_stopped(struct search *search)
{
    const struct tracee *tracee = search->borrowed->tracee;
    const struct cpu_syscall call = cpu_syscall_of(&tracee->registers);

    if (!tracee->is_steerable)
        return tracee->signal ? HAZARD_SIGNAL_HANDLER : HAZARD_SYSTEM_CALL;
    unwind_stopped(&search->subject->loaded, &tracee->registers, MOST_FRAMES, &search->stack);

    const enum hazard hazard = hazard_of_borrowing(
        &search->subject->hazards, &search->stack, &call,
        !search->stack.is_whole && may_trust_rest(search, cpu_sp(&tracee->registers)));

    return hazard                                              ? hazard
           : tracee_read_rest(tracee, &search->borrowed->rest) ? HAZARD_NONE
                                                               : HAZARD_STACK_SPACE;
}

/* True with the thread stopped. Sets `refusal` if no other need be tried. */
static bool try_thread(struct search *search, struct candidate *candidate)
{
    struct subject *subject = search->subject;
    struct tracee *tracee = search->borrowed->tracee;

    /* It has had time to move on. */
    candidate->sight = thread_look(candidate->thread);
    if (candidate->sight.state != 't' && thread_minds_stop(&candidate->sight)) {
        search->seen[HAZARD_SYSTEM_CALL]++;
        return false;
    }
    if (candidate->sight.is_blocked && was_refused_there(search, candidate))
        return false;

    const int error = tracee_stop(tracee, &subject->memory, candidate->thread);
    const char state = (char)(error ? process_state(candidate->thread) : 0);

    if (error == ETIMEDOUT)
        return subject_refuse(subject, "its thread %d is %s; try again later", candidate->thread,
                              state == 'D' ? "stuck in the kernel"
                                           : "slow to stop, as on a busy machine");
    if (error)
        return error != ESRCH && state && state != 'Z' && state != 'X' &&
               refuse_with(subject, refusal_explain(candidate->thread, error));

    const enum hazard hazard = judge_stopped(search);
    char *objection = hazard ? NULL : seccomp_objection(tracee, search->most_filters);

    if (!hazard && !objection)
        return true;
    tracee_release(tracee);
    search->seen[hazard]++;
    if (!candidate->sight.is_blocked)
        note_stop(search, tracee);
    if (candidate->sight.is_blocked && cpu_pc(&tracee->registers) == candidate->sight.pc)
        *ARRAY_PUSH(&search->refused) = *candidate;
    return objection && refuse_with(subject, objection);
}

/* Libraries and threads' stacks come and go. */
static bool keep_up(struct search *search)
{
    struct subject *subject = search->subject;

    memory_map_refresh(&subject->memory);
    if (!search->seen[HAZARD_UNWINDING] || monotonic_ns() - search->surveyed_at < RESURVEY_NS)
        return subject->memory.mappings.count != 0;
    forget_modules(subject);
    loaded_find(&subject->loaded, &subject->memory);
    search->surveyed_at = monotonic_ns();
    return survey(subject);
}

static bool try_all(struct search *search, bool needs_loader)
{
    const candidate_list list = look_at_threads(search->subject->memory.pid);
    const enum hazard obstacle = hazard_of_sleepers(search, &list, needs_loader);
    bool found = false;

    search->seen[obstacle] += obstacle != HAZARD_NONE;
    for (size_t i = 0; i < list.count && !obstacle && !found && !search->subject->refusal; i++)
        found = try_thread(search, &list.items[i]);
    free(list.items);
    return found;
}

static bool is_same_program(const struct subject *subject)
{
    char byte;

    return memory_map_read(&subject->memory, subject->signal_return, &byte, sizeof byte);
}

static void refuse_as_busy(const struct search *search)
{
    enum hazard usual = HAZARD_NONE;

    for (enum hazard hazard = HAZARD_NONE; hazard < HAZARDS; hazard++)
        usual = search->seen[hazard] > search->seen[usual] ? hazard : usual;
    subject_refuse(
        search->subject,
        "no safe moment to attach came in %d seconds, since a thread was %s; nothing was "
        "changed. %s",
        SUBJECT_PATIENCE_SECONDS, hazard_text(usual),
        usual == HAZARD_SUSPENDED ? "Send it SIGCONT"
                                  : "Try again, or see where it is with 'sledctl PID stacks'");
}

bool subject_borrow(struct subject *subject, bool needs_loader, struct borrowed_thread *borrowed)
{
    struct search search = {.subject = subject,
                            .borrowed = borrowed,
                            .began_at = monotonic_ns(),
                            .surveyed_at = monotonic_ns(),
                            .most_filters = seccomp_most_filters(subject->memory.pid)};
    const uint64_t deadline = monotonic_ns() + SUBJECT_PATIENCE_SECONDS * UINT64_C(1000000000);
    bool found = false;

    borrowed->signal_return = subject->signal_return;
    while (!shield_is_abandoned() && is_same_program(subject) &&
           !(found = try_all(&search, needs_loader)) && !subject->refusal) {
        if (monotonic_ns() >= deadline) {
            refuse_as_busy(&search);
            break;
        }
        let_threads_run(&search);
        if (!keep_up(&search))
            break;
    }
    free(search.stack.frames.items);
    free(search.refused.items);
    free(search.latest_stops.items);
    return found;
}

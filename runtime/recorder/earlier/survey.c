/* Keeps a list of the threads that were there at the start, and writes each change to the trace. A
   thread that begins later has no calls but those that are recorded. */
#include "recorder/earlier/survey.h"

#include "os/clock.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/tasks.h"
#include "os/wait.h"
#include "recorder/earlier/open_calls.h"
#include "recorder/file/writer.h"
#include "recorder/log/thread_log.h"
#include "session/state.h"

#include <string.h>

enum {
    /* For threads that are only passing from one sleep to the next. */
    ATTEMPTS = 8,
    PAUSE_NS = 500000,
};

#define OWN_THREADS_PREFIX "sled-"

/* A chunk's body. Those that are replaced stay until the session ends, since others may be reading.
 */
struct sighting {
    struct sighting *earlier;
    size_t size;
    bool is_whole;
    _Alignas(uint64_t) struct sled_silent_thread thread;
    uint32_t functions[];
};

struct silent {
    struct silent *next;
    pid_t tid;
    bool is_over;
    struct sighting *latest; /* NULL until something is written */
};

/* Set once it is complete. */
static struct silent *silents;

static size_t body_size(uint32_t count)
{
    return sizeof(struct sled_silent_thread) + round_up(count * sizeof(uint32_t), sizeof(uint64_t));
}

static struct sighting *latest_of(const struct silent *silent)
{
    return __atomic_load_n(&silent->latest, __ATOMIC_ACQUIRE);
}

static void state(struct silent *silent, enum sled_silence silence, const struct backtrace *calls,
                  uint64_t since)
{
    const size_t size = offsetof(struct sighting, thread) + body_size(calls->count);
    struct sighting *sighting = memory_allocate(size);

    if (!sighting) {
        writer_out_of_memory();
        return;
    }
    *sighting = (struct sighting){NULL, size, calls->is_whole,
                                  .thread = {since, (uint32_t)silent->tid, silence, calls->count}};
    task_name(silent->tid, sighting->thread.name);
    for (uint32_t i = 0; i < calls->count; i++)
        sighting->functions[i] = calls->frames[i].function;
    lock(LOCK_STORE);
    sighting->earlier = silent->latest;
    __atomic_store_n(&silent->latest, sighting, __ATOMIC_RELEASE);
    writer_append(SLED_CHUNK_SILENT_THREAD, &sighting->thread, body_size(calls->count));
    unlock(LOCK_STORE);
}

static bool is_over(const struct silent *silent)
{
    return __atomic_load_n(&silent->is_over, __ATOMIC_RELAXED);
}

static void withdraw(struct silent *silent)
{
    if (!__atomic_exchange_n(&silent->is_over, true, __ATOMIC_RELAXED) && latest_of(silent))
        state(silent, SLED_SILENCE_OVER, &(struct backtrace){0}, 0);
}

static enum task_state unwind_task(pid_t tid, struct backtrace *backtrace)
{
    struct task_position position;
    struct view view;

    if (tid == sys_gettid()) {
        unwind_self(backtrace);
        return TASK_STILL;
    }

    const enum task_state task = task_locate(tid, &position);

    if (task != TASK_STILL)
        return task;
    if (!view_open_copying(&view))
        return TASK_HIDDEN;
    unwind_stopped(backtrace, &view, position.sp, position.pc);
    view_close(&view);
    return task_has_moved(tid, &position) ? TASK_RUNNING : TASK_STILL;
}

/* Returns false if it is worth another try. */
static bool look_at(struct silent *silent, bool is_last_try)
{
    const struct sighting *latest = latest_of(silent);
    struct backtrace backtrace = {0};

    if (is_over(silent) || (latest && latest->is_whole))
        return true;

    const enum task_state task = unwind_task(silent->tid, &backtrace);

    if (task == TASK_STILL) {
        const uint64_t since = open_calls_choose(&backtrace);

        if (backtrace.is_whole && !backtrace.count)
            withdraw(silent);
        else if (!latest || backtrace.is_whole || backtrace.count > latest->thread.count)
            state(silent, SLED_SILENCE_SEEN, &backtrace, since);
    } else if (task == TASK_GONE) {
        withdraw(silent);
    } else if (!latest && (task == TASK_HIDDEN || is_last_try)) {
        state(silent, task == TASK_HIDDEN ? SLED_SILENCE_HIDDEN : SLED_SILENCE_RUNNING,
              &(struct backtrace){0}, 0);
    }

    /* sledctl may have had it on loan, with frames that lead nowhere. */
    const bool is_settled = task == TASK_STILL ? backtrace.is_whole : task != TASK_RUNNING;

    backtrace_free(&backtrace);
    return is_settled;
}

static struct silent *first_silent(void)
{
    return __atomic_load_n(&silents, __ATOMIC_ACQUIRE);
}

void survey_withdraw_if_recording(struct thread *thread)
{
    const struct log *log = thread_log(thread);

    for (struct silent *silent = first_silent(); silent && log->trace == writer_serial();
         silent = silent->next)
        if ((uint32_t)silent->tid == log->thread.tid)
            withdraw(silent);
}

static void look_at_all(void)
{
    for (int attempt = 1;; attempt++) {
        bool is_done = true;

        threads_visit(survey_withdraw_if_recording);
        for (struct silent *silent = first_silent(); silent; silent = silent->next)
            is_done &= look_at(silent, attempt == ATTEMPTS);
        if (is_done || attempt == ATTEMPTS)
            return;
        wait_while(&(uint32_t){0}, 0, clock_monotonic() + PAUSE_NS);
    }
}

static void add_task(pid_t tid, void *argument)
{
    struct silent ***end = argument;
    char name[TASK_NAME_SIZE];

    task_name(tid, name);
    if (strncmp(name, OWN_THREADS_PREFIX, sizeof OWN_THREADS_PREFIX - 1) == 0)
        return;
    if (!(**end = memory_allocate(sizeof ***end))) {
        writer_out_of_memory();
        return;
    }
    (**end)->tid = tid;
    *end = &(**end)->next;
}

static bool any_is_hidden(void)
{
    for (const struct silent *silent = first_silent(); silent; silent = silent->next) {
        const struct sighting *latest = latest_of(silent);

        if (latest && latest->thread.silence == SLED_SILENCE_HIDDEN)
            return true;
    }
    return false;
}

void survey_begin(void)
{
    struct silent *first = NULL, **end = &first;

    if (!open_calls_are_sought())
        return;
    open_calls_note_start();
    if (system_is_single_threaded()) {
        add_task(sys_gettid(), &end);
    } else if (!tasks_visit(add_task, &end)) {
        lock(LOCK_CONTROL);
        session_note("/proc cannot be read, so threads that make no traced call are not shown");
        unlock(LOCK_CONTROL);
    }
    __atomic_store_n(&silents, first, __ATOMIC_RELEASE);
    look_at_all();
    /* Otherwise the user would wait for a snapshot, and take its absence to mean no hang. */
    if (session_options()->stuck && any_is_hidden())
        message("stuck= cannot watch a sleeping thread until it makes a traced call, since the "
                "process may not read its own /proc; 'sledctl PID stacks' shows a hang that has "
                "already begun");
}

void survey_refresh(bool retries)
{
    threads_visit(survey_withdraw_if_recording);
    for (struct silent *silent = first_silent(); silent; silent = silent->next)
        if (!is_over(silent) && !task_exists(silent->tid))
            withdraw(silent);
    if (retries)
        look_at_all();
}

void survey_visit(survey_visitor *visit, void *argument)
{
    survey_refresh(false);
    for (const struct silent *silent = first_silent(); silent; silent = silent->next) {
        const struct sighting *latest = latest_of(silent);

        if (!is_over(silent) && latest && latest->thread.count)
            visit(&latest->thread, latest->functions, argument);
    }
}

void survey_forget(void)
{
    for (struct silent *next; silents; silents = next) {
        next = silents->next;
        for (struct sighting *earlier; silents->latest; silents->latest = earlier) {
            earlier = silents->latest->earlier;
            memory_free(silents->latest, silents->latest->size);
        }
        memory_free(silents, sizeof *silents);
    }
}

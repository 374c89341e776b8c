/* Looks over every stack for frames of the watched functions, which bear the time of their entry.
 */
#include "recorder/snapshot/stuck_call.h"

#include "os/array.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "program/function_name.h"
#include "recorder/earlier/survey.h"
#include "recorder/file/writer.h"
#include "recorder/snapshot/peek.h"
#include "recorder/snapshot/saver.h"
#include "recorder/snapshot/slow_call.h"
#include "session/session.h"
#include "shadow/fibers.h"

/* A processor that needs the size to find the return address takes it to be intact. */
#define UNKNOWN_FRAME_SIZE UINT32_MAX

enum {
    ATTEMPTS = 16,
    RETRY_NS = 1000000,
    IDLE_LOOKS = 16, /* the most that an idle call causes, in the time that `stuck` allows */
    FIRST_REPORTS = 16,
    NAMED_CALLERS = 8,
    ABSENCES = 16, /* a busy thread may escape a few searches */
};

/* What tells one call from another. */
struct call {
    uint64_t begin;
    uintptr_t place; /* its stack pointer; or its thread's id, if it began before the trace */
    bool is_earlier; /* if so, `begin` is only since when it is known to have been open */
    uint32_t function;
    uint32_t absences; /* once it is reported: how many searches have not found it */
};

/* One stack, as far as it is open. */
struct place {
    const struct frame *frames;
    uint32_t depth;
    const struct log *log; /* of its thread; NULL for a fiber that has none */
    bool is_own;           /* the thread's, rather than a fiber */
    bool is_suspended;
};

struct suspect {
    struct call call; /* its function is 0 if there is none */
    uint32_t depth;
    uint32_t marks; /* enum sled_trigger_mark */
    bool is_suspended;
    uint64_t idle_ticks;
    struct log log; /* zeros if it has no thread */
    /* From the innermost open call outwards, if the rings do not show them. */
    uint32_t path[NAMED_CALLERS];
};

/* Only the watchdog uses these. */
static struct watch {
    uint32_t trace;
    uint32_t generation;
    uint64_t start;
    struct call *reported;
    uint32_t count;
    uint32_t capacity;
    uint64_t next_survey; /* in ticks; 0 before the first */
    bool awaits_silent;   /* a thread with no event has a watched call open */
    bool is_exhausted;
    bool refuses_doubtful;
} watch;

static struct {
    uint64_t now;
    uint64_t wait_ns;
    struct suspect suspect;
} scan;

static void notice_new_trace(void)
{
    if (watch.trace == writer_serial())
        return;
    /* A fork may have caught it growing, so a child leaves its parent's array alone. */
    if (watch.generation == process.generation)
        memory_free(watch.reported, watch.capacity * sizeof *watch.reported);
    watch = (struct watch){writer_serial(), process.generation, .start = slow_call_trace_start()};
}

static void look_again_in(uint64_t ns)
{
    scan.wait_ns = ns < scan.wait_ns ? ns : scan.wait_ns;
}

static bool is_reported(struct call call)
{
    for (struct call *at = watch.reported; at < watch.reported + watch.count; at++) {
        if (at->function == call.function && at->place == call.place &&
            at->is_earlier == call.is_earlier && (call.is_earlier || at->begin == call.begin)) {
            at->absences = 0;
            return true;
        }
    }
    return false;
}

static bool remember(struct call call)
{
    if (watch.count == watch.capacity) {
        struct call *grown =
            array_grow(watch.reported, &watch.capacity, sizeof *grown, FIRST_REPORTS);

        if (!grown)
            return false;
        watch.reported = grown;
    }
    watch.reported[watch.count++] = call;
    return true;
}

/* Its time counts from `start`. */
static bool is_newly_stuck(struct call call, uint64_t start)
{
    const uint64_t limit = session_stuck_ns(call.function);
    const uint64_t age = scan.now > start ? clock_ticks_to_ns(scan.now - start) : 0;

    if (age < limit)
        look_again_in(limit - age);
    /* Without its exits, the call's end would not be seen. */
    return age >= limit && *function_state(call.function) & FUNCTION_EXITS_PATCHED;
}

/* The idle call may end at once, and the watched one then has only the rest of its time left. */
static void await_end_of_idle(struct call call, uint64_t start, uint64_t idle_since)
{
    const uint64_t limit = session_stuck_ns(call.function);
    const uint64_t used = idle_since > start ? clock_ticks_to_ns(idle_since - start) : 0;
    const uint64_t shortest = limit / IDLE_LOOKS + RETRY_NS;

    look_again_in(used + shortest < limit ? limit - used : shortest);
}

/* Of a recursion only the outermost call counts, since its snapshot holds the others. */
static bool is_outermost(const struct place *place, const struct frame *frame)
{
    for (const struct frame *outer = frame - 1; outer > place->frames; outer--)
        if (frame_function(outer) == frame_function(frame))
            return false;
    return true;
}

/* Whether it has jumped to code without sleds, whose return is seen only at the next sled. */
static bool may_have_ended(const struct place *place, const struct frame *frame)
{
    const struct frame *top = &place->frames[place->depth];

    while (frame < top && frame[1].tag & FRAME_IS_CALLEE)
        frame++;
    return frame == top && frame_has_jumped(frame) && !place->is_suspended;
}

/* After such a return, the caller's next call overwrites the return address. A fiber's stack may be
   freed at any moment, so it is not read. */
static bool has_evidently_ended(const struct place *place, struct frame frame)
{
    return place->is_own &&
           !(system_readable(frame.sp) &&
             target_return_is_intact(frame.sp, UNKNOWN_FRAME_SIZE, frame.return_address));
}

static void accuse(const struct place *place, uint32_t depth, struct call call, uint32_t marks)
{
    scan.suspect = (struct suspect){call, depth, marks, place->is_suspended, .log = {0}};
    if (idle_shifted_start(&place->frames[depth]) > call.begin)
        scan.suspect.idle_ticks = idle_shifted_start(&place->frames[depth]) - call.begin;
    if (place->log)
        scan.suspect.log = *place->log;
    for (uint32_t i = 0; place->is_suspended && i < NAMED_CALLERS && i < place->depth; i++)
        scan.suspect.path[i] = frame_function(&place->frames[place->depth - i]);
}

static void search_stack(const struct place *place)
{
    for (uint32_t depth = 1; depth <= place->depth && !scan.suspect.call.function; depth++) {
        const struct frame *open = &place->frames[depth];
        const struct frame frame = *open;

        if (!session_watches(frame_function(&frame)) || frame_is_over(&frame))
            continue;

        const bool earlier = frame.tag & FRAME_BEGUN_EARLIER || frame.stamp < watch.start;

        /* A forked child inherits every fiber, though it may mean to resume none. */
        if (earlier && !place->log)
            continue;

        const struct call call = {frame.stamp < watch.start ? watch.start : frame.stamp,
                                  earlier ? place->log->thread.tid : frame.sp, earlier,
                                  frame_function(&frame), 0};

        if (!is_outermost(place, open) || is_reported(call))
            continue;

        const struct frame *idle = idle_find_within(open, &place->frames[place->depth]);
        const uint64_t shifted = idle_shifted_start(open);
        const uint64_t start = shifted > call.begin ? shifted : call.begin;

        if (idle)
            await_end_of_idle(call, start, idle->stamp);
        if (idle || !is_newly_stuck(call, start))
            continue;

        const bool doubtful = may_have_ended(place, open);

        if (!doubtful || !(watch.refuses_doubtful || has_evidently_ended(place, frame)))
            accuse(place, depth, call,
                   doubtful * SLED_TRIGGER_LAPSED | earlier * SLED_TRIGGER_BEGUN_EARLIER);
    }
}

/* False if the thread has moved meanwhile. */
static bool try_thread(struct thread *thread)
{
    struct peek calls;
    uint32_t still_open = 0;

    if (!peek_begin(&calls, thread))
        return false;
    search_stack(&(struct place){calls.frames, calls.progress.depth, &calls.log,
                                 .is_own = calls.stack == &thread->shadow.own});
    search_stack(&(struct place){thread->shadow.own.frames, calls.own_depth, &calls.log,
                                 .is_own = true, .is_suspended = true});
    if (!peek_confirm(&calls, &still_open) ||
        (!scan.suspect.is_suspended && scan.suspect.depth > still_open))
        return false;
    /* A thread can end with no notice, and with its calls open. */
    if (scan.suspect.call.function && sys_tgkill(process.pid, (pid_t)calls.log.thread.tid, 0) != 0)
        scan.suspect = (struct suspect){0};
    return true;
}

static void search_thread(struct thread *thread)
{
    if (thread == hot.thread || scan.suspect.call.function)
        return;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (try_thread(thread))
            return;
        scan.suspect = (struct suspect){0};
    }
    look_again_in(RETRY_NS);
}

static void search_fibers(void)
{
    fibers_lock(session_serial());
    for (const struct stack *fiber = fibers_from(0); fiber; fiber = fibers_after(fiber))
        if (!fiber->running && !fiber->superseded)
            search_stack(&(struct place){fiber->frames, fiber->depth, .is_suspended = true});
    fibers_unlock();
}

static uint32_t first_past_idle(const uint32_t *functions, uint32_t count)
{
    while (count && !function_is_idle(functions[count - 1]))
        count--;
    return count;
}

static void search_silent(const struct sled_silent_thread *thread, const uint32_t *functions,
                          void *unused)
{
    (void)unused;
    for (uint32_t i = first_past_idle(functions, thread->count); i < thread->count; i++) {
        const struct call call = {thread->ticks, thread->tid, true, functions[i], 0};

        if (!session_watches(call.function) || is_reported(call))
            continue;
        watch.awaits_silent = true;
        if (!scan.suspect.call.function && is_newly_stuck(call, call.begin))
            scan.suspect = (struct suspect){call, .marks = SLED_TRIGGER_BEGUN_EARLIER,
                                            .log.thread.tid = thread->tid};
    }
}

/* Threads that have had no event since the start have no frames. One that could not be unwound then
   is tried again, ever less often. */
static void search_silent_threads(void)
{
    if (scan.now >= watch.next_survey) {
        survey_refresh(true);
        watch.next_survey = scan.now + (scan.now - watch.start) / 2;
    } else if (!watch.awaits_silent) {
        return;
    }
    watch.awaits_silent = false;
    survey_visit(search_silent, NULL);
}

static const char *name_of(uint32_t id)
{
    const struct name *name = id ? function_name(id) : NULL;

    return name ? name->text : "a call";
}

/* The rings close a stack's calls as its thread leaves it. */
static const char *describe_suspension(const struct suspect *suspect)
{
    char bytes[SNAPSHOT_REMARK_SIZE];
    struct text text = text_in(bytes, sizeof bytes);

    text_format(&text,
                "the stuck call is not shown as open, since no thread is on its stack; "
                "that was left in %s",
                name_of(suspect->path[0]));
    for (size_t i = 1; i < NAMED_CALLERS && suspect->path[i]; i++)
        text_format(&text, " < %s", name_of(suspect->path[i]));

    const struct name *kept = name_intern(bytes, text.length);

    return kept ? kept->text : NULL;
}

static void report(const struct suspect *suspect)
{
    const bool holds_ring =
        !suspect->is_suspended && suspect->log.offset && !suspect->call.is_earlier;
    const struct cause cause = {
        .trigger = {scan.now, suspect->call.begin, SLED_TRIGGER_STUCK,
                    suspect->call.is_earlier ? suspect->log.thread.tid : suspect->log.thread.thread,
                    suspect->call.function, suspect->marks},
        .idle_ticks = suspect->idle_ticks,
        .subject = name_of(suspect->call.function),
        .tid = suspect->log.thread.tid,
        .remark = suspect->is_suspended ? describe_suspension(suspect) : NULL,
    };

    if (!remember(suspect->call)) {
        message("stuck= saves no more snapshots: out of memory");
        watch.is_exhausted = true;
        return;
    }
    survey_refresh(false);

    const enum saver_answer answer = saver_request(&cause, holds_ring ? &suspect->log : NULL,
                                                   suspect->marks & SLED_TRIGGER_LAPSED);

    /* It may yet be found stuck for certain. */
    watch.count -= answer == SAVER_REFUSES_DOUBTFUL;
    watch.refuses_doubtful |= answer == SAVER_REFUSES_DOUBTFUL;
    watch.is_exhausted = answer == SAVER_IS_EXHAUSTED;
}

/* With retain=, reports never end. A silent thread is not seen at every search. */
static void forget_ended_calls(void)
{
    uint32_t count = 0;

    for (struct call *at = watch.reported; at < watch.reported + watch.count; at++)
        if (at->is_earlier || ++at->absences < ABSENCES)
            watch.reported[count++] = *at;
    watch.count = count;
}

/* Finds one at a time, since it can be reported only with no lock held. */
static bool find_suspect(void)
{
    scan.now = clock_ticks();
    scan.suspect = (struct suspect){0};
    if (session_is_paused())
        return false;
    threads_visit(search_thread);
    search_fibers();
    if (session_options()->starts_late)
        search_silent_threads();
    if (!scan.suspect.call.function)
        forget_ended_calls();
    return scan.suspect.call.function;
}

uint64_t stuck_calls_check(void)
{
    scan.wait_ns = session_soonest_stuck_ns();
    if (!saver_enter_flight())
        return scan.wait_ns;
    notice_new_trace();
    while (!watch.is_exhausted && session_backend() && find_suspect()) {
        if (!saver_has_room()) {
            look_again_in(RETRY_NS);
            break;
        }
        report(&scan.suspect);
    }

    const uint64_t wait_ns = watch.is_exhausted ? UINT64_MAX : scan.wait_ns;

    session_leave();
    return wait_ns;
}

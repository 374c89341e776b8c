/* A wrapper makes the hits that sleds would have made, so one set of rules keeps the shadow stack.
 */
#include "recorder/libcall.h"

#include "os/clock.h"
#include "recorder/append.h"
#include "recorder/append_words.h"
#include "recorder/brief_absence.h"
#include "recorder/calls.h"
#include "recorder/slow_path.h"
#include "session/narrowing.h"
#include "shadow/callee.h"

struct note {
    const struct libcall *call; /* NULL if it belongs to none */
    enum sled_extended_type type;
    const uint64_t *payload;
    uint16_t words;
};

struct departure {
    const struct libcall *call;
    uintptr_t target;
};

static bool may_record(void)
{
    return session_can(BACKEND_WRITES_TRACE) && !hot.busy;
}

/* Such as the runtime's own threads, whose allocator may take locks. They stay out of the trace. */
static bool is_ignored(void)
{
    return hot.thread && hot.thread->ignored;
}

/* A child that only execs should leave no trace, so the end of its parent's call begins none. */
static bool is_recorded(const struct libcall *call)
{
    return call->session && call->session == session_serial() && process.generation;
}

static uint64_t read_cursor(void)
{
    return __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
}

static bool write_space(struct log *log, uint64_t time, const void *unused)
{
    (void)unused;
    return log_reserve(log, LOG_ENTRY_WORDS, time);
}

/* NULL if the thread records nothing. */
static const struct frame *find_top(void)
{
    const struct frame *top = hot_top(read_cursor());

    if (top)
        return top;
    slow_path_write(write_space, NULL);
    return hot_top(read_cursor());
}

static bool is_frame_of(const struct frame *frame, const struct libcall *call)
{
    return frame && frame->sp == call->entry.sp &&
           frame_function(frame) == hit_function(&call->entry) && !frame_has_jumped(frame);
}

static struct hit hit_like(const struct hit *entry, unsigned kind, uint32_t id)
{
    return (struct hit){entry->sp, kind << SLED_EVENT_VALUE_BITS | id, entry->frame_size,
                        entry->return_address};
}

static bool borrow(struct libcall *call, uint32_t outer)
{
    const struct frame *top = find_top();

    if (!top || frame_function(top) != outer || frame_has_jumped(top))
        return false;
    call->entry.sp = top->sp;
    call->entry.tag = (uint32_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS | outer;
    return true;
}

bool libcall_begin(struct libcall *call)
{
    const uint32_t serial = session_serial(), id = hit_function(&call->entry);

    call->session = 0;
    call->ended = 0;
    call->is_borrowed = call->is_plain = false;
    if (!may_record() || !id || !named_function_is_recorded(id))
        return false;
    call->session = serial;
    call->is_borrowed = named_function(id)->outer && borrow(call, named_function(id)->outer);
    if (call->is_borrowed) {
        call->began = clock_ticks();
        return true;
    }

    if (!recorder_enter_plainly(&call->entry, &call->began)) {
        struct hit entry = call->entry;

        if (is_ignored()) {
            call->session = 0;
            return false;
        }
        recorder_on_sled(&entry);
        call->began = clock_ticks();
    }
    return true;
}

static __attribute__((noinline)) bool begin_and_remember(struct libcall *call,
                                                         union libcall_memo *memo)
{
    /* Read first: a session that ends after this changes it. */
    union libcall_memo found = {.revision = __atomic_load_n(&process.revision, __ATOMIC_ACQUIRE)};

    if (!libcall_begin(call))
        return false;
    found.session = call->session;
    call->is_plain = !*function_role(hit_function(&call->entry));
    /* All threads read that line, so it is written only to change it. */
    if (call->is_plain && found.both != __atomic_load_n(&memo->both, __ATOMIC_RELAXED))
        __atomic_store_n(&memo->both, found.both, __ATOMIC_RELAXED);
    return true;
}

bool libcall_begin_by_memo(struct libcall *call, union libcall_memo *memo)
{
    const uint64_t cursor = read_cursor();
    const union libcall_memo known = {.both = __atomic_load_n(&memo->both, __ATOMIC_RELAXED)};
    const uint32_t limit = __atomic_load_n(&hot.limit, __ATOMIC_ACQUIRE);
    struct frame *const top = hot_top(cursor);

    if (UNLIKELY(!top || known.revision != __atomic_load_n(&process.revision, __ATOMIC_RELAXED) ||
                 hot.busy || cursor >> 32 >= limit ||
                 !frame_expects_entry(top, call->entry.sp, hot.floor + HOT_STACK_USE)))
        return begin_and_remember(call, memo);
    /* The EXIT's slot may be in the next line. */
    __builtin_prefetch(&hot.events[(uint16_t)cursor + 2], 1);
    call->session = known.session;
    call->ended = 0;
    call->is_borrowed = false;
    call->is_plain = true;
    top[1].sp = call->entry.sp;
    top[1].return_address = call->entry.return_address;
    top[1].tag = call->entry.tag;
    top[1].frame_size = call->entry.frame_size;
    top[1].stamp = call->began = clock_ticks();
    return hot_append(cursor, ONE_FRAME + 1, SLED_EVENT_ENTRY, hit_function(&call->entry),
                      call->began) ||
           begin_and_remember(call, memo);
}

/* The child's trace, if it comes to have one, goes by the cursor for the calls that are open. */
static void forget_in_child(const struct libcall *call)
{
    const signal_mask mask = signals_block();
    const uint64_t cursor = read_cursor();
    const struct frame *top = (const struct frame *)((const char *)hot.frames + (cursor >> 32));

    if (!process.generation && cursor >> 32 && is_frame_of(top, call))
        hot_move(cursor - (uint64_t)(top - frame_first_of_chain(top) + 1) * ONE_FRAME);
    signals_restore(mask);
}

void libcall_leave(struct libcall *call)
{
    if (!call->session || call->is_borrowed)
        return;
    if (!is_recorded(call)) {
        if (!process.generation)
            forget_in_child(call);
        return;
    }

    struct hit exit = hit_like(&call->entry, SLED_EVENT_EXIT, hit_function(&call->entry));

    wait_sample_before_exit(libcall_duration(call));
    brief_absence_append(&call->cursor_at_end, &call->ended);
    if (!recorder_exit_plainly(&exit, call->cursor_at_end, call->ended))
        recorder_on_sled(&exit);
}

/* A callback or a signal handler may have left frames above the call's, or changed fibers. */
static bool return_to(const struct libcall *call, uint64_t time)
{
    const struct frame *top = stack_top(hot.thread->shadow.current);
    const struct hit landing = {.sp = call->entry.sp - call->entry.frame_size - sizeof(uintptr_t),
                                .tag = hit_function(&call->entry)};

    return is_frame_of(top, call) || (session_narrows() && top->sp >= call->entry.sp) ||
           calls_record_hit(hot.thread, &landing, time);
}

static bool write_note(struct log *log, uint64_t time, const void *argument)
{
    const struct note *note = argument;

    if (note->call && !return_to(note->call, time))
        return false;
    return (note->call && !is_frame_of(stack_top(hot.thread->shadow.current), note->call)) ||
           log_extended(log, note->type, note->payload, note->words, time);
}

static void append_note(const struct note *note)
{
    const uint64_t cursor = read_cursor();
    const struct frame *top = hot_top(cursor);
    const bool is_top = !note->call || is_frame_of(top, note->call);

    if (top && !is_top && cursor >> 32 >= hot.hidden && top->sp > note->call->entry.sp)
        return;
    if (!top || !is_top ||
        !append_words(cursor, note->type, note->payload, note->words, clock_ticks()))
        slow_path_write(write_note, note);
}

void libcall_note(const struct libcall *call, enum sled_extended_type type, const uint64_t *payload,
                  uint16_t words)
{
    if (is_recorded(call))
        append_note(&(const struct note){call, type, payload, words});
}

void libcall_event(enum sled_extended_type type, const uint64_t *payload, uint16_t words)
{
    if (!may_record() || !session_options()->waits || is_ignored())
        return;
    if (type == SLED_EXTENDED_WAKE)
        wait_sample_before_wake();
    append_note(&(const struct note){NULL, type, payload, words});
}

static bool write_departure(struct log *log, uint64_t time, const void *argument)
{
    const struct departure *departure = argument;

    if (!return_to(departure->call, time))
        return false;

    struct frame *top = stack_top(hot.thread->shadow.current);

    if (!is_frame_of(top, departure->call))
        return true;
    step_jump_to(top, departure->target, session_narrows());
    return log_reserve(log, LOG_ENTRY_WORDS, time) &&
           log_event(log, SLED_EVENT_JUMP, frame_function(top), time);
}

void libcall_depart(const struct libcall *call, uintptr_t target)
{
    if (is_recorded(call))
        slow_path_write(write_departure, &(const struct departure){call, target});
}

void libcall_end_jump(const struct hit *entry)
{
    const struct frame *top =
        may_record() && process.generation && hit_function(entry) ? find_top() : NULL;

    if (!top || !frame_has_jumped(top) || frame_is_over(top) || top->sp != entry->sp ||
        !callee_of_jump(top, entry, true))
        return;

    struct hit exit = hit_like(entry, SLED_EVENT_EXIT, frame_function(top));

    recorder_on_sled(&exit);
}

/* One event of a trace: a little-endian 64-bit word. Assembly includes this file too.

    63   60 59          32 31                        0
   | kind  |    value     | low half of the timestamp | */
#ifndef SLED_COMMON_ABI_EVENT_H
#define SLED_COMMON_ABI_EVENT_H

#define SLED_EVENT_VALUE_BITS 28
#define SLED_EVENT_VALUE_MASK 0x0fffffff

#define SLED_EVENT_NONE 0  /* whatever its other bits: the events of a buffer end here */
#define SLED_EVENT_ENTRY 1 /* value: function id */
#define SLED_EVENT_EXIT 2  /* value: the id of the innermost open call, which returns */
/* As EXIT, for a call that ended in a jump: its callee has returned, or it was one turn of a cycle
   of jumps. In version 1 this came at the jump, so the call's time left out its callee's. */
#define SLED_EVENT_TAIL 3
#define SLED_EVENT_UNWIND 4 /* value: how many innermost calls were left without returning */
#define SLED_EVENT_CLOSE 5  /* value: how many innermost calls lost their exits to unpatching */
/* value: the stack that the thread now runs on. 0 is its own; others are fibers, numbered across
   the process, and keep their open calls while parked, even if another thread resumes them. */
#define SLED_EVENT_SWITCH 6
#define SLED_EVENT_EPOCH 7 /* its low half is the high half of the following timestamps */
/* Annotated tasks nest among themselves on each stack, but need not nest with calls, and do not
   count in a chunk's depth. */
#define SLED_EVENT_TASK_BEGIN 8 /* value: label */
/* value: a domain's label. Ends its innermost task; if it has none, that began before recording. */
#define SLED_EVENT_TASK_END 9
/* As TAIL, but the jump led to untraced code, so the end was not seen. The call ended at some time
   between the previous event and this one. */
#define SLED_EVENT_LAPSE 10
/* value: the id of the innermost call, which jumps to another function and stays open. Unless its
   callee's ENTRY comes next, it may end unseen at any time from here on. */
#define SLED_EVENT_JUMP 11
/* 12 to 14 are free for one-word events. A reader skips those that it does not know. */
#define SLED_EVENT_EXTENDED 15 /* value: type << 16 | number of payload words that follow */

#ifndef __ASSEMBLER__

#include "common/abi/portable.h"

/* A reader skips types that it does not know, and payload words past those it knows. */
enum sled_extended_type {
    /* Function id, depth from 0, full entry timestamp. States a call that was open before the
       trace began, as in a forked child: part of call paths, but not counted as a call. A reader
       that already has a call at that depth ignores it. Id 0 stands for callers that unwinding
       could not find. */
    SLED_EXTENDED_OPEN = 1,
    /* Ticks, count. Between the previous event and this one, the recorder held the thread up so
       many times, for so long in all, as to save a buffer. The last of them ends here. */
    SLED_EXTENDED_STALL = 2,
    SLED_EXTENDED_ARGUMENT = 3, /* the argument of the innermost open call */
    SLED_EXTENDED_MARKER = 4,   /* label, enum sled_trace_scope */
    /* These three: label, enum sled_span_kind, key; and for a whole span, its full begin and end
       timestamps. Spans need not nest. An end closes the latest span of the same kind, domain and
       key; its label may be only the domain's. A begin or an end may have a fourth word: if that is
       1, the two must have the same label too. */
    SLED_EXTENDED_SPAN_BEGIN = 5,
    SLED_EXTENDED_SPAN_END = 6,
    SLED_EXTENDED_SPAN = 7,
    SLED_EXTENDED_COUNTER = 8, /* label, enum sled_value_type, its new value */
    /* The key's label, enum sled_trace_scope, enum sled_value_type, how many values or bytes, the
       span's key for SLED_TRACE_SCOPE_SPAN; then the values, a word each, or the bytes. */
    SLED_EXTENDED_METADATA = 9,
    /* enum sled_mute_reason. The thread records nothing from here until UNMUTE, and its open tasks
       end. Its calls have just been closed; those still open afterwards are stated again. */
    SLED_EXTENDED_MUTE = 10,
    SLED_EXTENDED_UNMUTE = 11,
    SLED_EXTENDED_PAUSE = 12, /* 1 as the program pauses all threads, and 0 as it resumes them */
    /* The thread ends, and so do its open tasks. Events of late destructors may follow. */
    SLED_EXTENDED_THREAD_END = 13,
    /* Ticks waiting, ticks preempted. Between the previous event and this one, the thread was off
       the processor for so long. Then, optionally, ticks that may have been spent in any way; and
       ticks off the processor in short stretches among earlier events, which pass for running. */
    SLED_EXTENDED_OFF_CPU = 14,
    /* Of the innermost open call, a library's, as it ends: its descriptor or -1, its error number
       if it failed (ETIMEDOUT too) or else 0, and how many bytes follow; then those, a path or a
       peer. Every failure has one; a quick success may not. */
    SLED_EXTENDED_OUTCOME = 15,
    /* enum sled_lock_kind, its address, the tid of its holder or 0, and a condition's mutex or 0.
       The innermost open call, a library's, waits for it from here until that call ends. A
       condition's wait releases its mutex here, and takes it back with no event of its own: from
       the WAKE of the condition, any wait is for the mutex, and ends with a WAKE of that. */
    SLED_EXTENDED_LOCK_WAIT = 16,
    /* enum sled_lock_kind, its address, and at most how many waiters resume, or SLED_WAKE_ALL. The
       thread is about to release or signal it, so this comes before the end of any wait that it
       ends. libc's own words say whether there are waiters, so there may be none left; and a
       waiter that was not yet asleep, or was already woken, may cause none. */
    SLED_EXTENDED_WAKE = 17,
    SLED_EXTENDED_SAMPLE = 18, /* the machine's stack: see common/abi/sample.h */
    /* Of the innermost open call, or of the one that an OPEN has just stated: what its entry read.
       See common/abi/values.h. */
    SLED_EXTENDED_VALUES = 19,
    SLED_EXTENDED_RESULTS = 20, /* likewise what its exit read, just before that */
    /* The address of a C++20 coroutine's frame; a count << 32 | enum sled_piece_flag. The innermost
       open call is a piece of it. See common/abi/coroutine.h. */
    SLED_EXTENDED_COROUTINE = 21,
    /* label, a key that no other has, and 0 for its begin or 1 for its end. A task that may end out
       of turn, or on another thread; a reader then takes it for an overlapped one. */
    SLED_EXTENDED_KEYED_TASK = 22,
};

enum sled_lock_kind {
    SLED_LOCK_MUTEX = 1,
    SLED_LOCK_RWLOCK,
    SLED_LOCK_CONDITION,
    SLED_LOCK_SEMAPHORE,
    SLED_LOCK_FUTEX,
    SLED_LOCK_BARRIER,
};

#define SLED_WAKE_ALL UINT32_MAX

#define SLED_STALL_WORDS 3 /* with its head */

enum sled_trace_scope {
    SLED_TRACE_SCOPE_GLOBAL = 1,
    SLED_TRACE_SCOPE_PROCESS,
    SLED_TRACE_SCOPE_THREAD,
    SLED_TRACE_SCOPE_TASK,       /* the thread's innermost task */
    SLED_TRACE_SCOPE_MARKER,     /* the thread's latest marker */
    SLED_TRACE_SCOPE_SPAN,       /* an overlapped task */
    SLED_TRACE_SCOPE_KEYED_TASK, /* with its key, as a span */
};

enum sled_span_kind {
    SLED_SPAN_TASK = 1, /* an overlapped task, which any thread may end */
    /* A named event, whose key is its label. It ends on its own thread, and one that never ends, or
       starts again first, is an instant. */
    SLED_SPAN_EVENT,
    SLED_SPAN_FRAME, /* any thread may end it; with key 0, the domain's next frame ends it too */
};

enum sled_value_type {
    SLED_VALUE_UNSIGNED = 1,
    SLED_VALUE_SIGNED,
    SLED_VALUE_DOUBLE,
    SLED_VALUE_TEXT,
};

enum sled_mute_reason {
    SLED_MUTE_PAUSED = 1,
    SLED_MUTE_IGNORED,
};

static inline uint64_t sled_event(unsigned kind, uint32_t value, uint64_t time)
{
    return (uint64_t)(kind << SLED_EVENT_VALUE_BITS | value) << 32 | (uint32_t)time;
}

static inline unsigned sled_event_kind(uint64_t event)
{
    return (unsigned)(event >> (32 + SLED_EVENT_VALUE_BITS));
}

/* Whether an event of this kind ends the one call that its value names. */
static inline bool sled_kind_ends_call(unsigned kind)
{
    return kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL || kind == SLED_EVENT_LAPSE;
}

static inline uint32_t sled_event_value(uint64_t event)
{
    return (uint32_t)(event >> 32) & SLED_EVENT_VALUE_MASK;
}

static inline uint64_t sled_extended_event(enum sled_extended_type type, uint16_t words,
                                           uint64_t time)
{
    return sled_event(SLED_EVENT_EXTENDED, (uint32_t)type << 16 | words, time);
}

static inline enum sled_extended_type sled_extended_type_of(uint64_t event)
{
    return (enum sled_extended_type)(sled_event_value(event) >> 16);
}

static inline size_t sled_event_payload_words(uint64_t event)
{
    return sled_event_kind(event) == SLED_EVENT_EXTENDED ? sled_event_value(event) & 0xffff : 0;
}

#endif
#endif

/* The thread-local words that the recorder's fast path uses. Assembly includes this file too. */
#ifndef SLED_SESSION_FASTPATH_H
#define SLED_SESSION_FASTPATH_H

#include "shadow/frame_flags.h"

#define POINTER_SIZE __SIZEOF_POINTER__

#define HOT_CURSOR 0
#define HOT_EVENTS 8
#define HOT_FRAMES (HOT_EVENTS + POINTER_SIZE)
#define HOT_FLOOR (HOT_FRAMES + POINTER_SIZE)
#define HOT_KEY (HOT_FLOOR + POINTER_SIZE)
#define HOT_LIMIT (HOT_KEY + 4)
#define HOT_HIDDEN (HOT_KEY + 8)
#define HOT_THREAD (HOT_KEY + 16)

/* Spoils the key of a thread that keeps a lookout, so that no other pays for asking. */
#define HOT_WATCHED 0x40000000

#define LOOKOUT_HEAD 0
#define LOOKOUT_SEEN POINTER_SIZE
#define LOOKOUT_DEADLINE (LOOKOUT_SEEN + 8)
#define LOOKOUT_GAP (LOOKOUT_SEEN + 12)
#define LOOKOUT_DUE (LOOKOUT_SEEN + 16)

/* `floor` is lowered by this, so that the fast path can compare its own stack pointer with it. */
#define HOT_STACK_USE 64

#define FRAME_SP 0
#define FRAME_RETURN_ADDRESS POINTER_SIZE
#define FRAME_STAMP (2 * POINTER_SIZE)
#define FRAME_TAG (2 * POINTER_SIZE + 8)
#define FRAME_SIZE (FRAME_TAG + 4)
#define FRAME_TARGET (FRAME_SIZE + 4)
#define FRAME_CALLERS (FRAME_TARGET + POINTER_SIZE)
#define FRAME_VALUES (FRAME_CALLERS + POINTER_SIZE + 8)
#define FRAME_STRIDE (4 * POINTER_SIZE + 32)

#ifndef __ASSEMBLER__

#include "os/fork_page.h"
#include "shadow/stack.h"

/* A cursor that finds no slot empty, since no buffer is of generation 0. */
#define HOT_SHUT 1

/* What a frame adds to a cursor. */
#define ONE_FRAME ((uint64_t)FRAME_STRIDE << 32)

struct thread;

/* How far the kernel's records of switches are in the trace. See recorder/brief_absence.c. */
union ring_progress {
    struct {
        uint32_t seen;
        /* The last `length` bytes before that count only if this slot holds their event. */
        uint16_t length, slot;
    };
    uint64_t word;
};

/* With waits=1: how the fast path notices that its thread may have been off the processor since the
   last event. It comes first in struct thread. Times are low halves, in the buffer's epoch. */
struct lookout {
    const uint32_t *head; /* of the kernel's records of switches; NULL to go by the time */
    union ring_progress progress;
    uint32_t deadline; /* `gap` after the last event */
    uint32_t gap;
    uint32_t due; /* however short the gaps */
    /* The fast path may record so many more ticks off the processor itself, until this time. */
    uint32_t allowance;
    uint64_t allowed_until;
};

_Static_assert(offsetof(struct lookout, progress.seen) == LOOKOUT_SEEN &&
                   offsetof(struct lookout, deadline) == LOOKOUT_DEADLINE &&
                   offsetof(struct lookout, gap) == LOOKOUT_GAP &&
                   offsetof(struct lookout, due) == LOOKOUT_DUE,
               "assembly knows struct lookout");

struct hot {
    /* From the low end: 16 bits of slot index, 16 of generation, and 32 of the top frame's offset.
       See recorder/log/log.h. */
    uint64_t cursor;
    uint64_t *events;
    struct frame *frames;
    uintptr_t floor; /* for the fast path's own stack pointer */
    uint32_t key;    /* the clock's high half, exclusive-or the revision */
    uint32_t limit;  /* the offset of the last frame that fits */
    uint32_t hidden; /* the offset from which callees are left out, or UINT32_MAX */
    bool busy;       /* in a job */
    struct thread *thread;
};

/* The loader keeps little initial-exec storage for a library that is opened late. */
_Static_assert(sizeof(struct hot) < 64, "struct hot must stay small");
_Static_assert(offsetof(struct hot, events) == HOT_EVENTS &&
                   offsetof(struct hot, frames) == HOT_FRAMES &&
                   offsetof(struct hot, floor) == HOT_FLOOR &&
                   offsetof(struct hot, key) == HOT_KEY &&
                   offsetof(struct hot, limit) == HOT_LIMIT &&
                   offsetof(struct hot, hidden) == HOT_HIDDEN &&
                   offsetof(struct hot, thread) == HOT_THREAD,
               "assembly knows struct hot");
_Static_assert(offsetof(struct frame, return_address) == FRAME_RETURN_ADDRESS &&
                   offsetof(struct frame, stamp) == FRAME_STAMP &&
                   offsetof(struct frame, tag) == FRAME_TAG &&
                   offsetof(struct frame, frame_size) == FRAME_SIZE &&
                   offsetof(struct frame, target) == FRAME_TARGET &&
                   offsetof(struct frame, callers) == FRAME_CALLERS &&
                   offsetof(struct frame, values) == FRAME_VALUES &&
                   sizeof(struct frame) == FRAME_STRIDE,
               "assembly knows struct frame");

extern __attribute__((tls_model("initial-exec"), visibility("hidden"))) __thread struct hot hot;

static inline bool lookout_is_clear(struct lookout *lookout, uint32_t time)
{
    const uint32_t *const head = __atomic_load_n(&lookout->head, __ATOMIC_RELAXED);

    if (head)
        return __atomic_load_n(head, __ATOMIC_RELAXED) == lookout->progress.seen;
    if (time > lookout->deadline || time > lookout->due)
        return false;
    lookout->deadline = time + lookout->gap;
    return true;
}

/* Whether the thread keeps a lookout, and nothing else stands against an event at `time`. */
static inline bool hot_is_watched(uint64_t time)
{
    return ((uint32_t)(time >> 32) ^ hot.key ^ HOT_WATCHED) ==
           __atomic_load_n(&process.revision, __ATOMIC_RELAXED);
}

/* Whether the fast path may stamp an event with `time`: it is in the buffer's epoch, nothing has
   been revised, and no time off the processor must be recorded first. */
static inline bool hot_is_current(uint64_t time)
{
    return LIKELY(((uint32_t)(time >> 32) ^ hot.key) == process.revision) ||
           (hot_is_watched(time) && lookout_is_clear((struct lookout *)hot.thread, (uint32_t)time));
}

/* The top frame; or NULL if the cursor is stale or shut, and so may name any. */
static inline struct frame *hot_top(uint64_t cursor)
{
    char *const frames = (char *)__atomic_load_n(&hot.frames, __ATOMIC_ACQUIRE);

    return __atomic_load_n(&hot.events[(uint16_t)cursor], __ATOMIC_ACQUIRE) == (uint32_t)cursor
               ? (struct frame *)(frames + (cursor >> 32))
               : NULL;
}

/* A signal handler must never see half of a cursor, whatever the size of a word. */
static inline void hot_move(uint64_t cursor)
{
    __atomic_store_n(&hot.cursor, cursor, __ATOMIC_RELAXED);
}

/* Appends one word, and moves the cursor on by `step`. False if that is for
   the slow path to do. Read `cursor` before the clock, so that times never go backwards. */
static inline bool hot_append(uint64_t cursor, uint64_t step, unsigned kind, uint32_t value,
                              uint64_t time)
{
    if (UNLIKELY(!hot_is_current(time) ||
                 !machine_replace(&hot.events[(uint16_t)cursor], (uint32_t)cursor,
                                  sled_event(kind, value, time))))
        return false;
    hot_move(cursor + step);
    return true;
}

#endif
#endif

/* What the runtime keeps for each thread.

   A backend's state for a thread is a part: bytes at a fixed offset in struct thread, which begin
   as zeros and whose type only that backend knows. Parts last as long as the thread, not the
   session, since a thread may be inside a sled as its session ends. */
#ifndef SLED_SESSION_THREAD_H
#define SLED_SESSION_THREAD_H

#include "session/budget.h"
#include "session/fastpath.h"
#include "shadow/repair.h"

/* Address space that each thread has for a backend to map its buffers into. */
#define THREAD_WINDOW_SIZE (256 << 10)

enum thread_slot {
    THREAD_SLOT_RECORDER,
    THREAD_SLOT_CALLOUT,
    THREAD_SLOT_OFF_CPU,
    THREAD_SLOTS,
};

enum {
    /* Each backend asserts that its part fits. */
    THREAD_PART_SIZE = 512,
    THREAD_VALUE_ROOM = 3968,
};

struct thread_part {
    enum thread_slot slot;
    /* With signals blocked, as the thread's state is made. May be NULL. */
    void (*init)(struct thread *thread, void *window);
    /* As ordinary code on the thread, first of all as it ends. May be NULL. */
    void (*ending)(struct thread *thread);
    /* In another thread's job, once the kernel no longer knows this one. */
    void (*free)(struct thread *thread);
};

/* How far another thread has followed this one's events. */
struct thread_progress {
    uint64_t job_edges;
    uint32_t index;
    uint32_t depth;
};

/* For recorder/samples/. Times are in ticks. */
struct thread_sampling {
    uint64_t woke_at, wake_sampled_at;
    /* The tripwire's. */
    uint32_t laying, hits;
    uint32_t arming, burst_left;
    uint64_t due, covered_until, burst_end;
    /* The watchdog's, as of its latest look. */
    uint32_t number, tid;
    uint64_t active_at, overdue_age_ns;
};

struct thread {
    union {
        struct lookout lookout;
        char lookout_room[64]; /* callout/layout.h knows what follows, up to the meter */
    };
    struct shadow shadow;
    _Alignas(16) char parts[THREAD_SLOTS][THREAD_PART_SIZE];
    uint32_t session;    /* the serial of the session that its shadow belongs to */
    uint32_t generation; /* process.generation when it was last seen */
    /* process.revision, while its sleds may go straight to outside code; else NO_REVISION. */
    uint32_t callout_revision;
    uint32_t callout_is_unusual; /* it is muted, or its sink is no collector */
    struct meter meter;
    /* Set while outside code may hold calls open on it. Given the thread, it ends them. */
    context_job *leave_callout;
    signal_mask mask; /* the program's, during a job */
    int pid;          /* these two only once its end must be looked for */
    int tid;
    uintptr_t stack_number; /* Valgrind's, for the stack of its jobs */
    uintptr_t stack_bottom; /* of its own stack, for imports/arguments.c; 0 until that has looked */
    bool ignored;
    bool end_is_watched;
    struct thread *next;
    struct thread **link;
    uint64_t
        job_edges; /* odd during a job, so that another thread can tell what it may have missed */
    struct thread_progress progress; /* the watchdog's */
    struct thread_sampling sampling;
    uint32_t sample_count; /* functions lately called, for the budget or the advice */
    uint32_t samples[1024];
    _Alignas(uint64_t) char value_room[THREAD_VALUE_ROOM]; /* for recorder/call_values.c */
};

_Static_assert(offsetof(struct thread, lookout) == 0, "the fast path knows the lookout's place");

static inline void *thread_part(const struct thread *thread, enum thread_slot slot)
{
    return (void *)thread->parts[slot];
}

/* Before any thread has state. */
void threads_add_part(const struct thread_part *part);

/* `thread_ends` will run as ordinary code on each thread that has state, as it ends. It must begin
   with thread_begin_end, and finish with a job of thread_retire. */
void threads_init(void (*thread_ends)(void));
void thread_begin_end(void);
void thread_retire(void);

/* For job.c. The first returns NULL if there is no memory; the job stack lies just below what it
   returns. The second begins each job: it notices a fork, and sees that the thread is listed. */
struct thread *thread_create(void);
void thread_check_in(struct thread *thread);

/* In a job: forgets the calls that the thread had open in an earlier session. */
void thread_join_session(struct thread *thread, uint32_t serial);

/* Outside a job: ends the calls that outside code holds open on this thread. */
void thread_leave_callout(void);

/* In a job: calls `visit` for each thread of this process whose state is still kept. */
void threads_visit(void (*visit)(struct thread *thread));

#endif

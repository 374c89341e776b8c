/* Makes a thread's state at its first sled, and frees it once the thread has gone. */
#include "session/thread.h"

#include "os/clock.h"
#include "os/memory.h"
#include "os/lock.h"
#include "os/valgrind.h"
#include "session/session.h"
#include "session/view.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    /* The demangler can take most of this. Untouched pages cost nothing. */
    STACK_SIZE = 320 << 10,
    REAPED_AT_ONCE = 4,
    /* glibc keeps this many keys in the thread itself, and calls calloc to set any other. */
    INLINE_KEYS = 32,
    FIRST_SWEEP = 8,
};

/* One mapping for each thread. */
struct block {
    char window[THREAD_WINDOW_SIZE];
    char guard[MACHINE_LARGEST_PAGE]; /* or an overflow would write into the trace */
    char stack[STACK_SIZE - sizeof(struct thread)];
    _Alignas(16) struct thread thread;
};

static uint64_t no_events[HOT_SHUT + 1];

__thread struct hot hot = {.cursor = HOT_SHUT, .events = no_events};

static const struct thread_part *parts[THREAD_SLOTS];
static void (*on_end)(void);
static pthread_key_t end_key;
static bool has_end_key;
/* The main thread's, until its page has been set apart. */
static const struct hot *exposed_hot;

/* Under LOCK_THREADS. Sleds can still fire after a thread's last destructor, so its state waits in
   the second list until the kernel no longer knows the thread. */
static struct {
    uint32_t generation;
    struct thread *living;
    struct thread *ending;
} threads;

static void lock_threads(void)
{
    lock(LOCK_THREADS);
    /* A forked child cannot tell which thread it kept until that one comes by, so it frees none. */
    if (threads.generation != process.generation)
        threads.living = threads.ending = NULL;
    threads.generation = process.generation;
}

static void enlist(struct thread **list, struct thread *thread)
{
    thread->next = *list;
    thread->link = list;
    if (*list)
        (*list)->link = &thread->next;
    *list = thread;
}

static void delist(const struct thread *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
}

static struct block *block_of(struct thread *thread)
{
    return (struct block *)((char *)thread - offsetof(struct block, thread));
}

static void destroy(struct thread *thread)
{
    for (size_t slot = 0; slot < THREAD_SLOTS; slot++)
        if (parts[slot])
            parts[slot]->free(thread);
    stack_free_frames(&thread->shadow.own);
    valgrind_remove_stack(thread->stack_number);
    memory_unmap(block_of(thread), sizeof(struct block));
}

/* Frees the list's threads that have gone, until it has met `patience` that have not. Returns how
   many of those it met. */
static size_t reap(struct thread *const *list, size_t patience)
{
    const pid_t pid = sys_getpid();
    struct thread *gone = NULL;
    size_t alive = 0;

    lock_threads();
    for (struct thread *thread = *list, *next; thread && alive < patience; thread = next) {
        next = thread->next;
        if (thread->pid == pid && sys_tgkill(pid, thread->tid, 0) == -ESRCH) {
            delist(thread);
            enlist(&gone, thread);
        } else {
            alive++;
        }
    }
    unlock(LOCK_THREADS);
    for (struct thread *next; gone; gone = next) {
        next = gone->next;
        destroy(gone);
    }
    return alive;
}

/* A thread may end before it has made enough calls for a review. */
static void review_last_calls(struct thread *thread)
{
    thread->meter.has_ended = true;
    if (!session.options.budget || !thread->sample_count || thread->session != session_serial())
        return;
    budget_review(&thread->meter, thread->samples, thread->sample_count);
    thread->sample_count = 0;
    budget_settle(&thread->meter, clock_ticks());
}

void thread_retire(void)
{
    struct thread *thread = hot.thread;

    DEBUG_ASSERT(hot.busy);
    review_last_calls(thread);
    reap(&threads.ending, REAPED_AT_ONCE);
    lock_threads();
    thread->pid = sys_getpid();
    thread->tid = sys_gettid();
    delist(thread);
    enlist(&threads.ending, thread);
    unlock(LOCK_THREADS);
    thread->end_is_watched = false;
}

/* The main thread's storage is an anonymous mapping of the loader's, which a test of memory would
   overwrite. Other threads have theirs on their stacks. */
static void set_storage_apart(void)
{
    extern const ptrdiff_t rseq_offset __asm__("__rseq_offset")
        __attribute__((weak, visibility("default")));
    const uintptr_t self = machine_thread_pointer();
    const uintptr_t rseq = self + (uintptr_t)(&rseq_offset ? rseq_offset : 0);

    if (exposed_hot != &hot)
        return;
    exposed_hot = NULL;
    memory_set_apart((uintptr_t)&hot, (uintptr_t)(&hot + 1));
    memory_set_apart(self, self + sizeof self);
    /* The kernel kills a thread that is preempted with rubbish there, and tracing makes that
     * likely. */
    memory_set_apart(rseq, rseq + 1);
}

void thread_join_session(struct thread *thread, uint32_t serial)
{
    DEBUG_ASSERT(hot.busy && thread == hot.thread);
    if (thread->session == serial)
        return;
    thread->session = serial;
    set_storage_apart();
    thread->meter.events = 0;
    thread->meter.is_counted = false;
    thread->meter.cost_ticks = thread->meter.probed_ticks = thread->meter.shared_ns = 0;
    thread->sample_count = 0;
    hot.cursor = HOT_SHUT;
    shadow_join(&thread->shadow, serial);
}

void thread_leave_callout(void)
{
    if (hot.thread && hot.thread->leave_callout)
        context_call_preserving(hot.thread->leave_callout, hot.thread);
}

void thread_begin_end(void)
{
    for (size_t slot = 0; hot.thread && slot < THREAD_SLOTS; slot++)
        if (parts[slot] && parts[slot]->ending)
            parts[slot]->ending(hot.thread);
    thread_leave_callout();
}

static void key_is_destroyed(void *thread __attribute__((unused)))
{
    on_end();
}

void threads_add_part(const struct thread_part *part)
{
    parts[part->slot] = part;
}

void threads_init(void (*thread_ends)(void))
{
    view_show_threads(&threads.living, &threads.ending, STACK_SIZE - sizeof(struct thread));
    on_end = thread_ends;
    if (sys_gettid() == sys_getpid())
        exposed_hot = &hot;
    if (pthread_key_create(&end_key, key_is_destroyed) != 0)
        return;
    has_end_key = end_key < INLINE_KEYS;
    if (!has_end_key)
        pthread_key_delete(end_key);
}

static void watch_end(void *thread)
{
    const int error_number = errno;

    pthread_setspecific(end_key, thread);
    errno = error_number;
}

/* With no key to say when a thread ends, all are looked over each time that their number doubles.
 */
static void sweep_for(struct thread *newcomer)
{
    static size_t until_sweep = FIRST_SWEEP;

    newcomer->pid = sys_getpid();
    newcomer->tid = sys_gettid();
    if (__atomic_sub_fetch(&until_sweep, 1, __ATOMIC_RELAXED) == 0)
        __atomic_store_n(&until_sweep, FIRST_SWEEP + reap(&threads.living, SIZE_MAX),
                         __ATOMIC_RELAXED);
}

void thread_check_in(struct thread *thread)
{
    if (thread->generation != process.generation || !thread->generation) {
        session_notice_fork();
        thread->generation = process.generation;
        if (!has_end_key)
            sweep_for(thread);
        lock_threads();
        enlist(&threads.living, thread);
        unlock(LOCK_THREADS);
    }
    if (has_end_key && !thread->end_is_watched) {
        thread->end_is_watched = true;
        context_call_preserving(watch_end, thread);
    }
}

struct thread *thread_create(void)
{
    struct block *block = memory_map(sizeof *block);

    if (!block)
        return NULL;
    sys_madvise((uintptr_t)block, sizeof *block, MADV_NOHUGEPAGE);
    block->thread.callout_revision = NO_REVISION;
    if (shadow_init(&block->thread.shadow)) {
        sys_mprotect((uintptr_t)block->guard, sizeof block->guard, PROT_NONE);
        block->thread.stack_number = valgrind_add_stack(block->stack, &block->thread);
        for (size_t slot = 0; slot < THREAD_SLOTS; slot++)
            if (parts[slot] && parts[slot]->init)
                parts[slot]->init(&block->thread, block->window);
        return &block->thread;
    }
    memory_unmap(block, sizeof *block);
    return NULL;
}

void threads_visit(void (*visit)(struct thread *thread))
{
    lock_threads();
    for (struct thread *thread = threads.living; thread; thread = thread->next)
        visit(thread);
    for (struct thread *thread = threads.ending; thread; thread = thread->next)
        visit(thread);
    unlock(LOCK_THREADS);
}

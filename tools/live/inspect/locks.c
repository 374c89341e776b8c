/* libc is usually stripped, and some of its functions leave no named frame. So a lock is known by
   the futex's operation and by the shape of the memory there, as well as by name. */
#include "live/inspect/locks.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

enum {
    CONTENDED = 2,
    /* In a mutex's kind. */
    KIND_ROBUST = 16,
    KIND_INHERITS = 32,
    KIND_SHARED = 128,
    KIND_ALL = 0x3f3,
    LARGEST_THREAD_ID = 1 << 22,
    /* Of the thread's id in glibc's descriptor of a thread, which begins with its own address. */
    THREAD_ID_OFFSET = 0x2d0,
    /* A wait for a reader-writer lock's phase expects no more than this. */
    LARGEST_PHASE = 3,
    LIBC_STACK_WORDS = 128,
};

typedef __typeof__(((pthread_mutex_t *)0)->__data) mutex_fields;
typedef __typeof__(((pthread_rwlock_t *)0)->__data) rwlock_fields;

static unsigned operation_of(const struct cpu_syscall *call)
{
    return (unsigned)call->arguments[1] & (unsigned)FUTEX_CMD_MASK;
}

bool locks_is_futex(const struct cpu_syscall *call)
{
    return call->number == SYS_futex ||
           (call->number == SYS_restart_syscall && operation_of(call) == FUTEX_WAIT_BITSET &&
            call->arguments[3] && (uint32_t)call->arguments[5] == FUTEX_BITSET_MATCH_ANY);
}

static bool inherits_priority(const struct cpu_syscall *call)
{
    return operation_of(call) == FUTEX_LOCK_PI || operation_of(call) == FUTEX_LOCK_PI2;
}

/* When the kernel finds that a priority-inheriting mutex would deadlock, glibc waits for ever on a
   zero of its own, on the stack. */
static bool waits_on_zero_below(const struct thread_sight *sight, uint64_t end)
{
    const struct cpu_syscall *call = &sight->call;

    return locks_is_futex(call) && !inherits_priority(call) && !(uint32_t)call->arguments[2] &&
           call->arguments[0] >= sight->sp && call->arguments[0] < end;
}

bool locks_need_registers(const struct seen_thread *thread)
{
    const struct machine_stack *stack = &thread->stack;

    /* The wait itself and the locking function are the first two frames. */
    return stack->frames.count > 2 &&
           waits_on_zero_below(&thread->glimpse.sight, stack->frames.items[2].sp);
}

static bool is_thread_id(int number)
{
    return number > 0 && number <= LARGEST_THREAD_ID;
}

/* False if the memory is not that of a mutex that is held. */
static bool read_mutex(const struct memory_map *memory, uint64_t address, struct lock *lock,
                       int *kind)
{
    mutex_fields mutex;

    if (address % _Alignof(pthread_mutex_t) ||
        !memory_map_read(memory, address, &mutex, sizeof mutex) || mutex.__kind & ~KIND_ALL ||
        !mutex.__lock || !mutex.__nusers || mutex.__nusers > LARGEST_THREAD_ID)
        return false;

    const int holder = mutex.__kind & (KIND_ROBUST | KIND_INHERITS) ? mutex.__lock & FUTEX_TID_MASK
                                                                    : mutex.__owner;

    if (!is_thread_id(holder) ||
        (!(mutex.__kind & KIND_ROBUST) && (mutex.__list.__prev || mutex.__list.__next)))
        return false;
    *kind = mutex.__kind;
    *lock = (struct lock){WAIT_MUTEX, address, lock->is_timed, mutex.__kind & KIND_SHARED,
                          .holder = holder};
    return true;
}

static bool read_wanted_mutex(const struct memory_map *memory, const struct seen_thread *thread,
                              struct lock *lock)
{
    const struct cpu_syscall *call = &thread->glimpse.sight.call;
    const uint32_t expected = (uint32_t)call->arguments[2];
    struct lock mutex = *lock;
    int kind = 0;

    if (!read_mutex(memory, lock->address, &mutex, &kind) ||
        inherits_priority(call) != ((kind & KIND_INHERITS) != 0) ||
        !(inherits_priority(call) || expected & (CONTENDED | FUTEX_WAITERS)))
        return false;
    /* The kernel has just handed it over. */
    if (inherits_priority(call) && mutex.holder == thread->inner_id)
        mutex.holder = 0;
    *lock = mutex;
    return true;
}

/* The mutex's address is left only among the registers, and those that libc has saved. These hold
   others too, such as one that the thread has locked. Only a clear answer is taken. */
static void find_refused_mutex(const struct memory_map *memory, const struct seen_thread *thread,
                               uint64_t caller_sp, struct lock *lock)
{
    const struct glimpse *glimpse = &thread->glimpse;
    uint64_t words[LIBC_STACK_WORDS];
    size_t count = (caller_sp - glimpse->sight.sp) / sizeof *words;
    struct lock found[2] = {{0}}; /* held by another thread, and by itself */
    bool is_unclear[2] = {false, false};

    if (count > LIBC_STACK_WORDS ||
        !memory_map_read(memory, glimpse->sight.sp, words, count * sizeof *words))
        count = 0;
    for (size_t i = 0; glimpse->register_count && i < count + glimpse->register_count; i++) {
        struct lock mutex = *lock;
        int kind = 0;

        if (!read_mutex(memory, i < count ? words[i] : glimpse->registers[i - count], &mutex,
                        &kind) ||
            !(kind & KIND_INHERITS))
            continue;

        const bool is_own = mutex.holder == thread->inner_id;

        is_unclear[is_own] |= found[is_own].address && found[is_own].address != mutex.address;
        found[is_own] = mutex;
    }

    const bool takes_own = !found[false].address;

    if (found[takes_own].address && !is_unclear[takes_own])
        *lock = found[takes_own];
}

static bool describes_thread(const struct memory_map *memory, uint64_t address)
{
    uint64_t head[3];

    return memory_map_read(memory, address, head, sizeof head) && head[0] == address &&
           head[2] == address;
}

/* The id of the living thread that glibc describes at `address`; or 0. */
static pid_t thread_described_at(const struct memory_map *memory, uint64_t address)
{
    pid_t id = 0;

    return describes_thread(memory, address) &&
                   memory_map_read(memory, address + THREAD_ID_OFFSET, &id, sizeof id) &&
                   is_thread_id(id)
               ? id
               : 0;
}

/* The thread may have ended since, and another have taken its place. */
static bool read_join(const struct memory_map *memory, const struct cpu_syscall *call,
                      struct lock *lock)
{
    const uint64_t descriptor = lock->address - THREAD_ID_OFFSET;
    const pid_t joined = thread_described_at(memory, descriptor);

    if (!describes_thread(memory, descriptor))
        return false;
    *lock = (struct lock){WAIT_JOIN, .is_timed = lock->is_timed,
                          .holder = joined == (pid_t)call->arguments[2] ? joined : 0};
    return true;
}

/* A stream's lock names its holder. The allocator's and the others do not. */
static void read_libc_lock(const struct memory_map *memory, struct lock *lock)
{
    struct {
        int word;
        int depth;
        uint64_t holder;
    } stream;

    if (memory_map_read(memory, lock->address, &stream, sizeof stream) && stream.word)
        lock->holder = thread_described_at(memory, stream.holder);
}

/* A waiter sleeps on one of three of its words. */
static void read_rwlock(const struct memory_map *memory, const struct cpu_syscall *call,
                        struct lock *lock)
{
    enum {
        WRITE_PHASE = 1,
        READER_SHIFT = 3
    };
    rwlock_fields rwlock;

    lock->address -=
        lock->address % _Alignof(pthread_rwlock_t)      ? offsetof(rwlock_fields, __writers_futex)
        : (uint32_t)call->arguments[2] <= LARGEST_PHASE ? offsetof(rwlock_fields, __wrphase_futex)
                                                        : offsetof(rwlock_fields, __readers);
    if (!memory_map_read(memory, lock->address, &rwlock, sizeof rwlock))
        return;
    lock->is_shared = rwlock.__shared;
    if (!(rwlock.__readers & WRITE_PHASE))
        lock->has_readers = rwlock.__readers >> READER_SHIFT;
    else if (is_thread_id(rwlock.__cur_writer))
        lock->holder = rwlock.__cur_writer;
}

/* Of libc's other waits that leave no name, none expects a zero. */
static bool is_semaphore(const struct memory_map *memory, const struct cpu_syscall *call)
{
    struct {
        uint32_t value;
        int waiters;
        int sharing;
    } semaphore;

    return operation_of(call) == FUTEX_WAIT_BITSET && !(uint32_t)call->arguments[2] &&
           memory_map_read(memory, call->arguments[0], &semaphore, sizeof semaphore) &&
           semaphore.waiters > 0 && !(semaphore.sharing & ~FUTEX_PRIVATE_FLAG);
}

struct lock locks_read(const struct memory_map *memory, const struct seen_thread *thread,
                       const struct futex_context *context)
{
    const struct thread_sight *sight = &thread->glimpse.sight;
    const struct cpu_syscall *call = &sight->call;
    const enum wait_kind kind = context->kind;
    const bool may_be_mutex =
        kind == WAIT_MUTEX || (kind == WAIT_FUTEX && (context->is_libc || context->is_nameless));
    /* A condition variable's waiter takes its mutex again, with other operations than its own. */
    const bool takes_mutex_again =
        kind == WAIT_CONDITION && operation_of(call) != FUTEX_WAIT_BITSET;
    struct lock lock = {kind, call->arguments[0], .is_timed = call->arguments[3] != 0};

    if (may_be_mutex && waits_on_zero_below(sight, context->caller_sp)) {
        lock = (struct lock){WAIT_MUTEX, .is_timed = lock.is_timed};
        find_refused_mutex(memory, thread, context->caller_sp, &lock);
    } else if (kind == WAIT_RWLOCK) {
        read_rwlock(memory, call, &lock);
    } else if (kind == WAIT_LIBC_LOCK) {
        read_libc_lock(memory, &lock);
    } else if (kind == WAIT_FUTEX && context->is_libc && is_semaphore(memory, call)) {
        lock.kind = WAIT_SEMAPHORE;
    } else if (!((kind == WAIT_JOIN || may_be_mutex) && read_join(memory, call, &lock)) &&
               (may_be_mutex || takes_mutex_again)) {
        read_wanted_mutex(memory, thread, &lock);
    }
    /* The futex of these lies somewhere inside the object. */
    if (lock.kind == WAIT_CONDITION || lock.kind == WAIT_BARRIER || lock.kind == WAIT_JOIN)
        lock.address = 0;
    return lock;
}

/* The process runs on meanwhile. So a holder is believed only if the waiter did not run while the
   lock was read; and a deadlock only if no thread of it ran while all their locks were read again,
   a little later. */
#include "live/inspect/waits.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/text/text.h"
#include "live/inspect/blocking_calls.h"
#include "live/inspect/locks.h"
#include "live/inspect/stillness.h"
#include "live/process.h"

enum {
    /* In a static program, how far from the top the C library's waiting function may be. */
    LIBC_FRAMES = 4,
    SETTLING_NS = 1000000,
    SETTLING_PAUSES = 500,
    CONFIRMATION_NS = 100000000,
};

/* What is kept of each thread between the two readings. */
struct reading {
    struct futex_context context;
    struct stillness still;
    struct lock lock;
    size_t walk; /* which search for a cycle came by, from 1 */
};

static bool is_in_libc(const struct scene *scene, const struct stack_frame *frame)
{
    static const char *const starts[] = {"libc.so", "libc-2.", "libpthread"};
    const struct loaded_module *module = loaded_module_at(&scene->loaded, frame_address(frame));

    for (size_t i = 0; module && i < SLED_COUNT(starts); i++)
        if (strncmp(path_name(module->path), starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* Sets the wait's function: the outermost of the C library's that is known to wait, or else the one
   that the program called. */
static struct futex_context read_top(const struct scene *scene, struct names *names,
                                     struct seen_thread *thread)
{
    const struct stack_frame *frames = thread->stack.frames.items;
    const size_t count = thread->stack.frames.count;
    struct futex_context context = {.kind = WAIT_FUTEX};
    size_t end = 0;

    while (end < count && is_in_libc(scene, &frames[end]) && !(end && frames[end].is_interrupted))
        end++;

    const bool is_static = !end;
    const char *called = end ? names_function(names, frame_address(&frames[end - 1])) : NULL;

    thread->wait.function = called ? blocking_public_name(called) : NULL;
    context.is_libc = end && !called;
    context.is_nameless = is_static && count && !names_function(names, frame_address(frames));
    context.caller_sp = end && end < count ? frames[end].sp : 0;
    for (size_t i = 0; i < (is_static ? LIBC_FRAMES : end) && i < count; i++) {
        const char *name = names_function(names, frame_address(&frames[i]));
        const struct blocking_call *known = name ? blocking_function(name) : NULL;

        if (i && frames[i].is_interrupted)
            break;
        /* pthread_once is also below whatever its function waits in. */
        if (!known || (context.kind != WAIT_FUTEX && known->kind != context.kind) ||
            (known->kind == WAIT_ONCE && i))
            continue;
        context.kind = known->kind;
        if (known->kind != WAIT_LIBC_LOCK && (is_static || i + 1 == end || !called))
            thread->wait.function = known->name;
        if (is_static && i + 1 < count)
            context.caller_sp = frames[i + 1].sp;
    }
    return context;
}

/* A thread that was stopped takes a moment to go back to sleep. */
static struct stillness settle(const struct seen_thread *thread, int *pauses_left)
{
    struct stillness still = stillness_begin(thread->id);

    while (thread->glimpse.register_count && !still.sight.is_blocked && still.sight.state &&
           (*pauses_left)-- > 0) {
        nanosleep(&(const struct timespec){.tv_nsec = SETTLING_NS}, NULL);
        still = stillness_begin(thread->id);
    }
    return still;
}

/* The process's living thread that has this id in its own namespace; or 0. */
static pid_t thread_known_as(const struct scene *scene, pid_t inner_id)
{
    for (size_t i = 0; i < scene->threads.count; i++)
        if (scene->threads.items[i].inner_id == inner_id)
            return scene->threads.items[i].id;

    /* It may have begun since they were listed. */
    const pid_list ids = process_threads(scene->pid);
    pid_t found = 0;

    for (size_t i = 0; i < ids.count && !found; i++)
        if (!scene_thread(scene, ids.items[i]) &&
            process_number(ids.items[i], "NSpid") == inner_id && process_state(ids.items[i]) != 'Z')
            found = ids.items[i];
    free(ids.items);
    return found;
}

/* glibc marks every robust mutex as shared, wherever it lies. */
static bool may_be_held_elsewhere(const struct scene *scene, const struct lock *lock)
{
    const struct mapping *mapping = memory_map_find(&scene->memory, lock->address);

    return lock->is_shared && !loaded_module_at(&scene->loaded, lock->address) &&
           (!mapping || *mapping->path == '/' || strstr(mapping->path, "shmem"));
}

static bool is_as_it_was(const struct scene *scene, const struct seen_thread *thread,
                         const struct reading *reading)
{
    const struct lock now = locks_read(&scene->memory, thread, &reading->context);

    return now.holder == reading->lock.holder && now.address == reading->lock.address &&
           stillness_holds(thread->id, &reading->still);
}

static void read_futex(const struct scene *scene, struct seen_thread *thread,
                       struct reading *reading, int *pauses_left)
{
    struct wait *wait = &thread->wait;
    const struct lock *lock = &reading->lock;

    reading->still = settle(thread, pauses_left);
    reading->lock = locks_read(&scene->memory, thread, &reading->context);

    const pid_t holder = lock->holder ? thread_known_as(scene, lock->holder) : 0;

    /* With no name to go by, the memory's shape is believed only if it names a thread. */
    if (reading->context.is_nameless && !holder)
        reading->lock = (struct lock){WAIT_FUTEX, thread->glimpse.sight.call.arguments[0],
                                      .is_timed = lock->is_timed};
    if (!wait->function && !lock->is_timed)
        wait->function = blocking_usual_function(lock->kind);
    wait->kind = lock->kind;
    wait->address = lock->address;
    wait->is_timed = lock->is_timed;
    if (!(lock->holder || lock->has_readers) ||
        !sights_agree(&reading->still.sight, &thread->glimpse.sight) ||
        !is_as_it_was(scene, thread, reading))
        return;
    wait->holder = holder ? holder : lock->holder;
    wait->holder_kind = holder                               ? HOLDER_THREAD
                        : lock->has_readers                  ? HOLDER_READERS
                        : may_be_held_elsewhere(scene, lock) ? HOLDER_ELSEWHERE
                                                             : HOLDER_ENDED;
}

static void read_wait(const struct scene *scene, struct names *names, struct seen_thread *thread,
                      struct reading *reading, int *pauses_left)
{
    const struct cpu_syscall *call = &thread->glimpse.sight.call;
    const struct blocking_call *known = blocking_system_call(call->number);
    struct wait *wait = &thread->wait;

    if (!thread->glimpse.sight.is_blocked || call->number < 0)
        return;
    *wait = (struct wait){.kind = known ? known->kind : WAIT_OTHER,
                          .system_call = known ? known->name : NULL,
                          .descriptor = (int)call->arguments[0]};
    reading->context = read_top(scene, names, thread);

    const enum wait_kind named = reading->context.kind;

    if (wait->kind == WAIT_OTHER && (named == WAIT_SLEEP || named == WAIT_POLL)) {
        wait->kind = named;
    } else if (locks_is_futex(call)) {
        wait->system_call = "futex";
        read_futex(scene, thread, reading, pauses_left);
    }
}

/* The thread without which this one can never go on; or NULL. */
static struct seen_thread *awaited_by(const struct scene *scene, const struct seen_thread *thread)
{
    return thread->wait.holder_kind == HOLDER_THREAD && !thread->wait.is_timed
               ? scene_thread(scene, thread->wait.holder)
               : NULL;
}

/* Every thread's stillness began before this, and is checked after all the locks have been read. */
static bool is_stable(const struct scene *scene, const struct seen_thread *first,
                      const struct reading *readings)
{
    for (int round = 0; round < 2; round++) {
        const struct seen_thread *thread = first;

        do {
            if (!is_as_it_was(scene, thread, &readings[thread - scene->threads.items]))
                return false;
            thread = awaited_by(scene, thread);
        } while (thread != first);
    }
    return true;
}

static void find_deadlocks(struct scene *scene, struct reading *readings)
{
    struct seen_thread *const threads = scene->threads.items;
    bool has_paused = false;

    for (size_t walk = 1; walk <= scene->threads.count; walk++) {
        struct seen_thread *thread = &threads[walk - 1];

        for (; thread && !readings[thread - threads].walk; thread = awaited_by(scene, thread))
            readings[thread - threads].walk = walk;
        if (!thread || readings[thread - threads].walk != walk)
            continue;
        if (!has_paused)
            nanosleep(&(const struct timespec){.tv_nsec = CONFIRMATION_NS}, NULL);
        has_paused = true;
        if (!is_stable(scene, thread, readings))
            continue;
        scene->deadlocks++;
        for (; thread && !thread->deadlock; thread = awaited_by(scene, thread))
            thread->deadlock = scene->deadlocks;
    }
}

void waits_find(struct scene *scene, struct names *names)
{
    struct reading *readings = xalloc_zeroed(scene->threads.count, sizeof *readings);
    int pauses_left = SETTLING_PAUSES;

    for (size_t i = 0; i < scene->threads.count; i++)
        read_wait(scene, names, &scene->threads.items[i], &readings[i], &pauses_left);
    find_deadlocks(scene, readings);
    free(readings);
}

/* Keeps the fibers in a set that is ordered by their highest address, and then by id. */
#include "shadow/fibers.h"

#include "os/memory.h"
#include "os/lock.h"

static struct ordered_set fibers;
static struct stack *spare; /* dropped ones, kept so that ids stay as few as the live fibers */
static uint32_t last_id;
static uint32_t known_session;
static bool changing;

static struct stack *fiber_of(struct ordered_entry *entry)
{
    return entry ? (struct stack *)((char *)entry - offsetof(struct stack, entry)) : NULL;
}

static struct stack *make(void)
{
    struct stack *fiber = memory_allocate(sizeof *fiber);

    if (fiber && !stack_reserve(fiber, 1)) {
        memory_free(fiber, sizeof *fiber);
        return NULL;
    }
    if (fiber)
        fiber->id = ++last_id;
    return fiber;
}

struct stack *fibers_add(uintptr_t high)
{
    struct stack *fiber = spare ? spare : make();

    if (!fiber)
        return NULL;
    spare = fiber->next_spare;
    *fiber = (struct stack){.frames = fiber->frames,
                            .capacity = fiber->capacity,
                            .id = fiber->id,
                            .stated = fiber->stated,
                            .stale = fiber->stale ? fiber->stale : 1,
                            .low = high,
                            .high = high,
                            .entry = {high, fiber->id}};
    fiber->frames[0] = (struct frame){0};
    fiber->frames[1] = (struct frame){.values = fiber->frames[1].values};
    ordered_set_add(&fibers, &fiber->entry);
    return fiber;
}

void fibers_drop(struct stack *fiber)
{
    ordered_set_remove(&fibers, &fiber->entry);
    fiber->next_spare = spare;
    spare = fiber;
}

struct stack *fibers_from(uintptr_t address)
{
    return fiber_of(ordered_set_seek(&fibers, address, 0));
}

struct stack *fibers_after(const struct stack *fiber)
{
    return fiber_of(ordered_next(&fiber->entry));
}

/* Those still running are dropped by their threads. */
static void forget_all(void)
{
    for (struct stack *fiber; (fiber = fibers_from(0));) {
        if (fiber->running) {
            fiber->superseded = true;
            ordered_set_remove(&fibers, &fiber->entry);
        } else {
            fibers_drop(fiber);
        }
    }
}

void fibers_lock(uint32_t session)
{
    lock(LOCK_FIBERS);
    /* A fork caught another thread in here. */
    if (changing) {
        fibers = (struct ordered_set){0};
        spare = NULL;
    }
    changing = true;
    /* A thread that is still in an earlier session must not take the others back to it. */
    if ((int32_t)(session - known_session) > 0) {
        forget_all();
        known_session = session;
    }
}

void fibers_unlock(void)
{
    changing = false;
    unlock(LOCK_FIBERS);
}

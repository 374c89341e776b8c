/* A treap of fibers, whose priorities are a hash of their ids. */
#include "shadow/fibers.h"

#include "os/memory.h"
#include "os/lock.h"

static struct stack *root;
static struct stack *spare; /* dropped ones, kept so that ids stay as few as the live fibers */
static uint32_t last_id;
static uint32_t known_session;
static bool changing;

static uint32_t priority(const struct stack *fiber)
{
    const uint64_t mixed = fiber->id * 0x9e3779b97f4a7c15U;

    return (uint32_t)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U >> 32);
}

static bool comes_after(const struct stack *fiber, uintptr_t high, uint32_t id)
{
    return fiber->high != high ? fiber->high > high : fiber->id > id;
}

static struct stack **toward(struct stack *node, const struct stack *fiber)
{
    return &node->children[comes_after(fiber, node->high, node->id)];
}

static void insert(struct stack *fiber)
{
    struct stack **link = &root;
    struct stack **ends[2] = {&fiber->children[0], &fiber->children[1]};

    while (*link && priority(*link) > priority(fiber))
        link = toward(*link, fiber);
    /* What hung here is split between the newcomer's two sides. */
    for (struct stack *node = *link; node;) {
        const bool side = comes_after(node, fiber->high, fiber->id);

        *ends[side] = node;
        ends[side] = &node->children[!side];
        node = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
    *link = fiber;
}

static void erase(const struct stack *fiber)
{
    struct stack **link = &root;
    struct stack *sides[2] = {fiber->children[0], fiber->children[1]};

    while (*link && *link != fiber)
        link = toward(*link, fiber);
    if (!*link)
        return;
    while (sides[0] && sides[1]) {
        const bool side = priority(sides[1]) > priority(sides[0]);

        *link = sides[side];
        link = &sides[side]->children[!side];
        sides[side] = *link;
    }
    *link = sides[0] ? sides[0] : sides[1];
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
    spare = fiber->children[0];
    *fiber = (struct stack){.frames = fiber->frames,
                            .capacity = fiber->capacity,
                            .id = fiber->id,
                            .stated = fiber->stated,
                            .stale = fiber->stale ? fiber->stale : 1,
                            .low = high,
                            .high = high};
    fiber->frames[0] = fiber->frames[1] = (struct frame){0};
    insert(fiber);
    return fiber;
}

void fibers_drop(struct stack *fiber)
{
    erase(fiber);
    fiber->children[0] = spare;
    spare = fiber;
}

static struct stack *first_after(uintptr_t high, uint32_t id)
{
    struct stack *first = NULL;

    for (struct stack *node = root; node;) {
        const bool after = comes_after(node, high, id);

        if (after)
            first = node;
        node = node->children[!after];
    }
    return first;
}

struct stack *fibers_from(uintptr_t address)
{
    return first_after(address, 0);
}

struct stack *fibers_after(const struct stack *fiber)
{
    return first_after(fiber->high, fiber->id);
}

/* Those still running are dropped by their threads. */
static void forget_all(void)
{
    while (root) {
        if (root->running) {
            root->superseded = true;
            erase(root);
        } else {
            fibers_drop(root);
        }
    }
}

void fibers_lock(uint32_t session)
{
    lock(LOCK_FIBERS);
    /* A fork caught another thread in here. */
    if (changing)
        root = spare = NULL;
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

/* Free lists of power-of-two blocks; large blocks get pages of their own. */
#include "os/memory.h"

#include "common/abi/portable.h"
#include "os/loader.h"
#include "os/lock.h"
#include "os/signals.h"
#include "os/valgrind.h"

#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_SHIFT = 4,
    CLASSES = 10,
    LARGEST = 1 << (SMALLEST_SHIFT + CLASSES - 1),
    SLAB_SIZE = 256 << 10,
};

struct free_block {
    struct free_block *next;
};

static struct {
    struct free_block *free[CLASSES];
    unsigned char *slab;
    size_t slab_left;
} heap;

/* The runtime's variables, and three parts of the main thread's storage. */
static struct {
    uintptr_t low, high;
} apart[4];

int memory_protection = PROT_READ | PROT_WRITE;

/* Emulators go by the protection that was asked for. Blocking no signals only reads the set. */
static bool writable_is_readable(void)
{
    uintptr_t page = 0;

    if (sys_mmap(&page, page_size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != 0)
        return false;

    const bool readable = sys_sigprocmask(SIG_BLOCK, (const signal_mask *)page, NULL) == 0;

    sys_munmap(page, page_size);
    return readable;
}

void memory_init(void)
{
    uintptr_t low = 0, high = 0;

    loader_own_variables(&low, &high);
    if (low == high || valgrind_is_running || !writable_is_readable())
        return;
    memory_protection = PROT_WRITE;
    memory_set_apart(low, high);
}

void memory_set_apart(uintptr_t low, uintptr_t high)
{
    low = round_down(low, page_size);
    high = round_up(high, page_size);
    if (memory_protection != PROT_WRITE || sys_mprotect(low, high - low, PROT_WRITE) != 0)
        return;
    for (size_t i = 0; i < SLED_COUNT(apart); i++) {
        if (!apart[i].high || (apart[i].low == low && apart[i].high == high)) {
            apart[i].low = low;
            __atomic_store_n(&apart[i].high, high, __ATOMIC_RELEASE);
            return;
        }
    }
}

bool memory_is_apart(uintptr_t address)
{
    for (size_t i = 0; i < SLED_COUNT(apart); i++)
        if (address < __atomic_load_n(&apart[i].high, __ATOMIC_ACQUIRE) && address >= apart[i].low)
            return true;
    return false;
}

void *memory_map(size_t size)
{
    uintptr_t pages = 0;

    return sys_mmap(&pages, size, memory_protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                    -1, 0)
               ? NULL
               : (void *)pages;
}

void memory_unmap(void *pages, size_t size)
{
    sys_munmap((uintptr_t)pages, size);
}

void memory_prepare(uintptr_t low, uintptr_t high)
{
    enum {
        POPULATE_WRITE = 23
    }; /* from Linux 5.14; older kernels refuse it */

    low = round_down(low, page_size);
    if (high > low + page_size)
        sys_madvise(low, high - low, POPULATE_WRITE);
}

static size_t class_of(size_t size)
{
    size_t class = 0;

    while ((size_t)1 << (SMALLEST_SHIFT + class) < size)
        class ++;
    return class;
}

static void lock_heap(void)
{
    lock(LOCK_MEMORY);
    if (!process.memory_is_whole) {
        memset(&heap, 0, sizeof heap);
        process.memory_is_whole = true;
    }
}

static void *carve(size_t size)
{
    if (heap.slab_left < size) {
        heap.slab = memory_map(SLAB_SIZE);
        heap.slab_left = heap.slab ? SLAB_SIZE : 0;
        if (!heap.slab)
            return NULL;
    }
    heap.slab_left -= size;
    return heap.slab + heap.slab_left;
}

void *memory_allocate(size_t size)
{
    if (size > LARGEST)
        return memory_map(size);

    const size_t class = class_of(size);

    lock_heap();

    struct free_block *reused = heap.free[class];
    void *block = reused ? reused : carve((size_t)1 << (SMALLEST_SHIFT + class));

    if (reused)
        heap.free[class] = reused->next;
    unlock(LOCK_MEMORY);
    return reused ? memset(block, 0, size) : block;
}

void memory_free(void *block, size_t size)
{
    if (!block)
        return;
    if (size > LARGEST) {
        memory_unmap(block, size);
        return;
    }

    struct free_block *freed = block;
    const size_t class = class_of(size);

    lock_heap();
    freed->next = heap.free[class];
    heap.free[class] = freed;
    unlock(LOCK_MEMORY);
}

char *memory_copy_string(const char *text, size_t length)
{
    char *copy = memory_allocate(length + 1);

    return copy ? memcpy(copy, text, length) : NULL;
}

/* Searches the address space with system calls alone, since /proc may be absent. */
#include "patch/mmap_near.h"

#include "os/memory.h"
#include "os/system.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    FIRST_LEAP = 2 << 20,
};

static bool suits(const struct address_range *request, uintptr_t address)
{
    return address >= request->low && address + request->size <= request->high;
}

static long map(uintptr_t address, size_t size, int flags)
{
    const int error =
        sys_mmap(&address, size, memory_protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    return error ? error : (long)address;
}

long mmap_at(const struct address_range *request, uintptr_t hint)
{
    const long result = map(hint, request->size, 0);

    if (sys_error_of(result) || suits(request, (uintptr_t)result))
        return result;
    sys_munmap((uintptr_t)result, request->size);
    return -EAGAIN;
}

long mmap_in_leaps(const struct address_range *request, uintptr_t top)
{
    long result = -EAGAIN;

    for (uintptr_t hole = 0; result == -EAGAIN && top >= request->low + request->size + hole;
         hole += FIRST_LEAP + hole)
        result = mmap_at(request, round_down(top - request->size - hole, page_size));
    return result;
}

/* Where the mappings that run unbroken up to `top` begin, or `bottom` if they pass that. */
static uintptr_t start_of_run(uintptr_t top, uintptr_t bottom)
{
    size_t step = page_size;

    for (bool growing = true; step >= page_size; step = growing ? step * 2 : step / 2) {
        if (step <= top - bottom && sys_msync(top - step, step, MS_ASYNC) != -ENOMEM)
            top -= step;
        else
            growing = false;
    }
    return top;
}

long mmap_highest(const struct address_range *request, uintptr_t top)
{
    const uintptr_t bottom = round_up(request->low, page_size);
    long result = -EAGAIN;

    for (top = round_down(top, page_size); result == -EAGAIN && top >= bottom + request->size;
         top -= page_size) {
        top = start_of_run(top, bottom);
        if (top >= bottom + request->size)
            result = mmap_at(request, top - request->size);
    }
    return result;
}

long mmap_in_library(const struct address_range *request, const struct image *image)
{
    uintptr_t hole = 0;

    for (size_t i = 0; *image->loader_name && i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t start = image->bias + segment->p_vaddr;

        if (segment->p_type != PT_LOAD)
            continue;
        if (hole && hole + request->size <= start && suits(request, hole) && !system_readable(hole))
            return map(hole, request->size, MAP_FIXED);
        hole = round_up(start + segment->p_memsz, page_size);
    }
    return -EAGAIN;
}

/* Places a module's stubs: in one area that all its sleds reach, or failing that, in several. */
#include "patch/stubs.h"

#include "os/barrier.h"
#include "patch/mmap_near.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LOWEST_ADDRESS = 1 << 20,
    HUGE_PAGE = 2 << 20,
    SWEEP_STEP = 1 << 20,
};

static size_t least_size(const struct module *module)
{
    return page_size +
           round_up(TARGET_STUB_HEAD + module->sled_count * TARGET_STUB_SIZE, page_size);
}

/* For an area that all the code from `low` to `high` reaches. */
static struct address_range request_for(uintptr_t low, uintptr_t high, size_t size)
{
    return (struct address_range){
        high > TARGET_STUB_REACH + LOWEST_ADDRESS ? high - TARGET_STUB_REACH : LOWEST_ADDRESS,
        low + TARGET_STUB_REACH, size};
}

/* Takes what a search for room has returned. */
static long add_area(struct module *module, long area, size_t size)
{
    if (sys_error_of(area))
        return area;
    /* Fewer faults now, and fewer TLB misses later. */
    if (size >= HUGE_PAGE)
        sys_madvise((uintptr_t)area, size, MADV_HUGEPAGE);
    module->stubs.areas[module->stubs.area_count++] = (struct trampolines *)area;
    module->stubs.area_size = size;
    return 0;
}

/* Takes a system call or two, and is nearly always enough. */
static long map_just_below(struct module *module)
{
    static uintptr_t latest;
    const size_t least = least_size(module);
    const size_t size = least - page_size > HUGE_PAGE / 2
                            ? page_size + round_up(least - page_size, HUGE_PAGE)
                            : least;
    const struct address_range request = request_for(module->code_low, module->code_high, size);
    long area = -EAGAIN;

    /* Neighbours would all try the same places, each going one further than the last. */
    if (size < HUGE_PAGE && latest >= request.low + size && latest <= request.high)
        area = mmap_at(&request, latest - size);
    if (area == -EAGAIN)
        area = mmap_in_leaps(&request, round_down(module->image.code_low, HUGE_PAGE));
    if (!sys_error_of(area))
        latest = (uintptr_t)area;
    return add_area(module, area, size);
}

static long mmap_below(const struct address_range *request, uintptr_t top)
{
    const long area = mmap_in_leaps(request, top);

    return area == -EAGAIN ? mmap_highest(request, top) : area;
}

/* Above an executable lies its heap: stay below that, or else as far off as possible. */
static long mmap_for_rest(const struct module *module, uintptr_t from)
{
    const struct address_range request = request_for(from, module->code_high, least_size(module));
    const uintptr_t heap = sys_heap_end();
    const long area = heap < request.high ? mmap_below(&request, heap) : -EAGAIN;

    return area == -EAGAIN ? mmap_below(&request, request.high) : area;
}

static long map_one_area(struct module *module)
{
    const struct address_range request =
        request_for(module->code_low, module->code_high, least_size(module));
    long error = map_just_below(module);

    if (error == -EAGAIN)
        error = add_area(module, mmap_for_rest(module, module->code_low), request.size);
    if (error == -EAGAIN) {
        error = add_area(module, mmap_in_library(&request, &module->image), request.size);
        module->stubs.in_library = !error;
    }
    return error;
}

static uintptr_t lower_start(uintptr_t lowest, uintptr_t from, uintptr_t start, size_t size)
{
    if (start + size <= from || start >= lowest)
        return lowest;
    return start > from ? start : from;
}

/* The first address from `from` on that lies in a function with sleds, or code_high. */
static uintptr_t next_code(const struct module *module, uintptr_t from)
{
    uintptr_t lowest = module->code_high;

    for (uint32_t id = module->first_id; id < module_end_id(module) && lowest != from; id++) {
        const struct sled_function function = function_decode(id);

        lowest = lower_start(lowest, from, function.address, function.code_size);
        lowest = lower_start(lowest, from, function.cold_address, function.cold_size);
    }
    return lowest;
}

/* Goes up the code, giving the first part that has no area the highest one that it reaches. */
static long map_several_areas(struct module *module)
{
    const size_t size = least_size(module);

    for (uintptr_t from = module->code_low, searched = 0;
         from < module->code_high && module->stubs.area_count < STUB_AREAS;) {
        struct address_range request = request_for(from, from, size);
        long area = mmap_for_rest(module, from);

        request.low = request.low > searched ? request.low : searched;
        searched = request.high - size;
        if (area == -EAGAIN)
            area = mmap_highest(&request, request.high);
        if (add_area(module, area, size) && area != -EAGAIN)
            return area;
        from = next_code(module, sys_error_of(area) ? from + SWEEP_STEP
                                                    : (uintptr_t)area + TARGET_STUB_REACH);
    }
    return 0;
}

long stubs_map(struct module *module)
{
    /* Each stub must itself reach the start of its area. */
    const bool can_fit = least_size(module) + HUGE_PAGE <= TARGET_STUB_REACH;
    long error = can_fit ? map_one_area(module) : -EAGAIN;

    if (error == -EAGAIN) {
        module->stubs.scattered = true;
        error = can_fit ? map_several_areas(module) : 0;
    }
    if (error)
        module_unmap_stubs(module);
    return error;
}

const struct trampolines *stubs_area_for(const struct module *module, size_t index, uintptr_t sled)
{
    for (size_t i = 0; i < module->stubs.area_count; i++) {
        const uintptr_t stub = stub_address(module->stubs.areas[i], index);

        if ((stub > sled ? stub - sled : sled - stub) <= TARGET_STUB_REACH)
            return module->stubs.areas[i];
    }
    return NULL;
}

static void route_area(struct trampolines *area, const struct trampolines *trampolines)
{
    /* Stubs load their slots with no acquire, so a thread that is in one must already see what the
       new mode has prepared. */
    if (area->routes[0][ROUTE_ENTRY] && memcmp(area, trampolines, sizeof *area) != 0)
        barrier_on_all_threads();
    for (enum registers set = 0; set < REGISTER_SETS; set++)
        for (enum route route = 0; route < ROUTES; route++)
            __atomic_store_n(&area->routes[set][route], trampolines->routes[set][route],
                             __ATOMIC_RELAXED);
}

void stubs_route(struct module *module, const struct trampolines *trampolines)
{
    for (size_t i = 0; i < module->stubs.area_count; i++)
        route_area(module->stubs.areas[i], trampolines);
}

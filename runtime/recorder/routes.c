/* Prefers the processor's assembly, once that knows where `hot` is. */
#include "recorder/routes.h"

#include "os/clock.h"
#include "os/message.h"
#include "os/valgrind.h"
#include "session/fastpath.h"

#include <string.h>
#include <sys/mman.h>

#define OPTIONAL __attribute__((weak, visibility("hidden")))

/* From the processor's recorder.S; and the rest from its recorder_fast.S, if it has that and the
   build links it. */
extern const struct trampolines recorder_trampolines;
extern OPTIONAL const struct trampolines recorder_counter_trampolines;
extern OPTIONAL const struct trampolines recorder_monotonic_trampolines;

/* Four bytes of code, which are to hold a field's offset from the thread pointer. A list is in
   order of address, and ends with a distance of 0. */
struct hot_use {
    int32_t distance; /* of those bytes, from here */
    int32_t field;    /* its offset in struct hot */
};

extern OPTIONAL const struct hot_use hot_uses[];

static uintptr_t place_of(const struct hot_use *use)
{
    return (uintptr_t)use + (uintptr_t)(intptr_t)use->distance;
}

/* No thread has run that code yet. A child that was forked in the middle begins again. */
static bool fill_in_hot_uses(void)
{
    static bool are_filled;
    const struct hot_use *last = hot_uses;
    /* Or GCC would load only half of it, by an instruction that a static link refuses. */
    const volatile uintptr_t hot_offset = (uintptr_t)&hot - machine_thread_pointer();

    if (are_filled || !last)
        return true;
    while (last[1].distance)
        last++;

    const uintptr_t low = round_down(place_of(hot_uses), page_size);
    const uintptr_t high = round_up(place_of(last) + sizeof(int32_t), page_size);

    if (sys_mprotect(low, high - low, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        VERBOSE("the runtime's own code cannot be made writable, so calls cost more");
        return false;
    }
    for (const struct hot_use *use = hot_uses; use <= last; use++) {
        const int32_t offset = (int32_t)hot_offset + use->field;

        memcpy((void *)place_of(use), &offset, sizeof offset);
    }
    sys_mprotect(low, high - low, PROT_READ | PROT_EXEC);
    valgrind_code_changed(low, high);
    are_filled = true;
    return true;
}

const struct trampolines *routes_choose(const struct options *options)
{
    static struct trampolines chosen;
    const struct trampolines *assembly = clock_kind == SLED_CLOCK_COUNTER
                                             ? &recorder_counter_trampolines
                                             : &recorder_monotonic_trampolines;

    chosen = assembly && fill_in_hot_uses() ? *assembly : recorder_trampolines;
    /* Only C follows a jump whose callees may be left out. */
    for (enum registers set = 0; (options->depth || options->under) && set < REGISTER_SETS; set++)
        chosen.routes[set][ROUTE_TAIL] = recorder_trampolines.routes[set][ROUTE_TAIL];
    return &chosen;
}

/* A frame is read only at the entry of a function that is about to read it too. Afterwards it may
   be running on another thread, or be freed. */
#include "recorder/coroutines.h"

#include "common/abi/coroutine.h"
#include "common/abi/module.h"
#include "common/text/coroutine.h"
#include "os/clock.h"
#include "recorder/append_words.h"
#include "recorder/piece_counts.h"
#include "recorder/slow_path.h"
#include "registers.h"
#include "session/session.h"
#include "session/thread.h"

#include <errno.h>

bool coroutines_exist;

static enum coroutine_mark mark_by_name(const struct sled_function *function)
{
    const char *suffix = NULL;
    const enum sled_coroutine_part part = sled_coroutine_part(function->name, &suffix);

    return part == SLED_COROUTINE_ACTOR       ? COROUTINE_UNMARKED_ACTOR
           : part == SLED_COROUTINE_DESTROYER ? COROUTINE_DESTROYER
                                              : COROUTINE_NONE;
}

/* From the end of the record, so as not to read each name through. */
static bool may_be_part(const struct sled_record *record)
{
    const char *end = (const char *)record + (record->head >> SLED_RECORD_SIZE_SHIFT) - 1;

    for (int padding = 0; padding < 4 && !*end; padding++)
        end--;
    if (*end == 'r' || *end == 'y')
        return end[*end == 'r' ? -5 : -7] == '.';
    /* Or it ends as `.lto_priv.0` does. */
    while (end > (const char *)(record + 1) && *end >= '0' && *end <= '9')
        end--;
    return *end == '.';
}

static enum coroutine_mark mark_of(uint32_t id)
{
    const struct sled_record *record = function_record(id);

    if (!(record->flags & (SLED_RECORD_COROUTINE | SLED_RECORD_SHARED)) && !may_be_part(record))
        return COROUTINE_NONE;

    const struct sled_function function = function_decode(id);

    if (!(record->flags & SLED_RECORD_COROUTINE))
        return mark_by_name(&function);

    const uint32_t offset = sled_resume_index_offset(record, &function);

    if (!offset || offset > UINT16_MAX)
        return COROUTINE_UNMARKED_ACTOR;
    *function_resume_offset(id) = (uint16_t)offset;
    return COROUTINE_ACTOR;
}

/* It may have been followed already, before some function was patched or unpatched. */
static void follow(uint32_t id, enum coroutine_mark mark)
{
    if (function_is_coroutine(id))
        return;
    *function_coroutine_mark(id) =
        (uint8_t)(mark | (*function_role(id) & ROLE_PROBED ? 0 : COROUTINE_ONLY));
    *function_role(id) |= ROLE_ARGUMENT;
}

bool coroutines_prepare(struct module *module)
{
    bool has_unmarked = false;

    if (session_options()->mode == MODE_PROFILE ||
        !(module->has_coroutines || module->descriptor->version < SLED_MODULE_MARKS_COROUTINES))
        return true;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        const enum coroutine_mark mark = mark_of(id);

        if (!mark || mark == COROUTINE_DESTROYER)
            continue;
        if (!piece_counts_prepare())
            return false;
        has_unmarked |= mark == COROUTINE_UNMARKED_ACTOR;
        coroutines_exist = module->has_coroutines = true;
        follow(id, mark);
    }
    /* Only an unmarked actor can have been inlined into its destroyer. */
    for (uint32_t id = module->first_id; has_unmarked && id < module_end_id(module); id++)
        if (mark_of(id) == COROUTINE_DESTROYER)
            follow(id, COROUTINE_DESTROYER);
    return true;
}

/* What a hit has to say, but for what is kept in its call's frame of the shadow stack. */
struct tidings {
    const struct hit *hit;
    enum coroutine_mark mark;
    uintptr_t address; /* of the coroutine's frame */
    uint32_t flags, count;
};

/* NULL if the hit's call has none. Callees that jumped to untraced code may still lie above it. */
static struct frame *own_frame(struct frame *top, const struct hit *hit)
{
    while (frame_has_jumped(top) && top->sp < hit->sp)
        top--;
    return frame_function(top) == hit_function(hit) && !frame_has_jumped(top) &&
                   (hit_kind(hit) == SLED_EVENT_NONE || top->sp == hit->sp)
               ? top
               : NULL;
}

/* A frame's first word is its actor's address until the body is done. The kernel compares it, so
   that it may be gone; a futex does so with no other effect, and every sandbox allows it. */
static bool is_over(uintptr_t address, uint32_t id)
{
    const int result = sys_futex_compare(address, (uint32_t)function_address(id));

    return result == -EAGAIN || result == -EFAULT;
}

/* Until a call jumps, `target` and `callers` are free to keep an unmarked piece's address and
   count. Returns false if there is nothing to record. */
static bool complete(struct tidings *tidings, struct frame *top)
{
    struct frame *const own = own_frame(top, tidings->hit);

    if (!own || !(tidings->flags & SLED_PIECE_UNMARKED))
        return own != NULL;
    if (!hit_is_exit(tidings->hit)) {
        own->target = tidings->address;
        own->callers = tidings->count;
        return true;
    }
    if (own->tag & FRAME_BEGUN_EARLIER || !is_over(own->target, frame_function(own)))
        return false;
    tidings->address = own->target;
    tidings->count = (uint32_t)own->callers;
    piece_counts_end(tidings->address);
    return true;
}

static bool write_tidings(struct log *log, uint64_t time, const void *argument)
{
    struct tidings tidings = *(const struct tidings *)argument;

    return !complete(&tidings, stack_top(hot.thread->shadow.current)) ||
           log_extended(
               log, SLED_EXTENDED_COROUTINE,
               (uint64_t[]){tidings.address, (uint64_t)tidings.count << 32 | tidings.flags}, 2,
               time);
}

static void tell(struct tidings *tidings)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
    struct frame *const top = hot_top(cursor);

    if (top && (!complete(tidings, top) ||
                append_words(
                    cursor, SLED_EXTENDED_COROUTINE,
                    (uint64_t[]){tidings->address, (uint64_t)tidings->count << 32 | tidings->flags},
                    2, clock_ticks())))
        return;
    slow_path_write(write_tidings, tidings);
}

static uint32_t flags_at_entry(const struct tidings *tidings)
{
    const uint32_t was_done = *(const uintptr_t *)tidings->address ? 0 : SLED_PIECE_WAS_DONE;

    if (tidings->mark != COROUTINE_ACTOR)
        return SLED_PIECE_UNMARKED | was_done |
               (tidings->mark == COROUTINE_DESTROYER ? SLED_PIECE_DESTROYS : 0);

    /* It is 0 until the first suspension, and the destroyer makes it odd. */
    const uint16_t index =
        *(const uint16_t *)(tidings->address + *function_resume_offset(hit_function(tidings->hit)));

    return was_done | (index & 1 ? SLED_PIECE_DESTROYS : 0) | (index ? 0 : SLED_PIECE_STARTS);
}

static void tell_of_entry(struct tidings *tidings)
{
    if (!hit_register(tidings->hit, DWARF_FIRST_ARGUMENT, &tidings->address) || !tidings->address)
        return;
    tidings->flags = flags_at_entry(tidings);
    tidings->count = piece_counts_add(tidings->address);
    if (tidings->flags & SLED_PIECE_DESTROYS)
        piece_counts_end(tidings->address);
    tell(tidings);
}

static void tell_of_landing(struct tidings *tidings)
{
    uintptr_t sign = 0;

    if (!hit_register(tidings->hit, DWARF_SECOND_ARGUMENT, &sign) ||
        (uint32_t)sign != SLED_COROUTINE_DONE ||
        !hit_register(tidings->hit, DWARF_FIRST_ARGUMENT, &tidings->address))
        return;
    tidings->flags = SLED_PIECE_IS_DONE;
    tidings->count = piece_counts_end(tidings->address);
    tell(tidings);
}

__attribute__((flatten)) void coroutines_on_sled(struct hit *hit, void (*record)(struct hit *hit))
{
    const enum coroutine_mark mark = *function_coroutine_mark(hit_function(hit)) & ~COROUTINE_ONLY;
    const unsigned kind = hit_kind(hit);
    struct tidings tidings = {.hit = hit, .mark = mark};

    if (mark == COROUTINE_UNMARKED_ACTOR && hit_is_exit(hit) && hot.thread) {
        tidings.flags = SLED_PIECE_UNMARKED | SLED_PIECE_IS_DONE;
        tell(&tidings);
    }
    record(hit);
    if (mark && kind == SLED_EVENT_ENTRY)
        tell_of_entry(&tidings);
    else if (mark == COROUTINE_ACTOR && kind == SLED_EVENT_NONE && hot.thread)
        tell_of_landing(&tidings);
}

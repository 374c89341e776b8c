/* Remembers the answer for each return address, in one word, so that reading needs no lock. */
#include "imports/arguments.h"

#include "os/mappings.h"
#include "session/job.h"
#include "session/thread.h"
#include "unwind/rules.h"

#include <sys/resource.h>

enum {
    SITES = 1 << 12,
    WAYS = 4,
    /* The low bits of a site's word: the extent in words, or one of these. */
    ANSWER_BITS = 16,
    UP_TO_FRAME_POINTER = 0xfffe,
    UNKNOWN = 0xffff,
    /* So much is copied on any stack. It is less than a guard page, and than a signal's frame. */
    ALWAYS_FITS = 1 << 10,
    LARGEST_COPY = 256 << 10,
    /* A larger copy may take only this share of what is left of the thread's own stack. */
    SHARE_OF_ROOM = 16,
    /* Between the top of a stack that libc has made and the thread pointer. */
    THREAD_BLOCK_REACH = 64 << 10,
};

static uint64_t sites[SITES];

static unsigned answer_by(const struct rules *rules)
{
    const struct row *row = &rules->row;
    intptr_t lowest = 0;

    if (rules->is_signal_frame)
        return UNKNOWN;
    /* A function that aligns its stack has an expression for both. */
    if (row->frame_expression)
        return row->registers[TARGET_DWARF_FP].kind == RULE_AT_EXPRESSION ? UP_TO_FRAME_POINTER
                                                                          : UNKNOWN;
    if (row->frame_register != TARGET_DWARF_SP)
        return row->frame_register == TARGET_DWARF_FP ? UP_TO_FRAME_POINTER : UNKNOWN;
    for (size_t i = 0; i < TARGET_DWARF_REGISTERS; i++)
        if (row->registers[i].kind == RULE_AT_OFFSET && row->registers[i].operand < lowest)
            lowest = row->registers[i].operand;

    const uintptr_t size = (uintptr_t)(row->frame_offset + lowest);

    return size <= LARGEST_COPY ? (unsigned)(round_up(size, sizeof size) / sizeof size) : UNKNOWN;
}

/* The word comes with its answer UNKNOWN. */
static void look_up_job(void *argument)
{
    uint64_t *word = argument;
    struct rules rules;
    struct view view;

    view_open_in_place(&view);
    if (rules_find(&view, (*word >> ANSWER_BITS) - 1, &rules))
        *word = (*word & ~(uint64_t)UNKNOWN) | answer_by(&rules);
}

static unsigned answer_for(uintptr_t return_address)
{
    uint64_t *const set =
        &sites[(return_address * 0x9e3779b97f4a7c15U >> 32) % (SITES / WAYS) * WAYS];
    uint64_t word = (uint64_t)return_address << ANSWER_BITS | UNKNOWN;
    size_t victim = return_address % WAYS;

    if (word >> ANSWER_BITS != return_address)
        return UNKNOWN;
    for (size_t i = 0; i < WAYS; i++) {
        const uint64_t kept = __atomic_load_n(&set[i], __ATOMIC_RELAXED);

        if (kept >> ANSWER_BITS == return_address)
            return kept & UNKNOWN;
        victim = kept ? victim : i;
    }
    if (job_run(look_up_job, &word))
        __atomic_store_n(&set[victim], word, __ATOMIC_RELAXED);
    return word & UNKNOWN;
}

/* A stack that the program has supplied is told from libc's by lacking a guard, or lying deep
   inside its mapping. */
static void meet_mapping(const struct mapping *mapping, void *argument)
{
    struct thread *thread = argument;
    const uintptr_t top = thread->shadow.own.high;
    struct rlimit limit = {0};

    if (top == machine_thread_pointer()) {
        if (mapping->high - top < THREAD_BLOCK_REACH && !system_readable(mapping->low - 1))
            thread->stack_bottom = mapping->low;
    } else if (sys_get_limit(RLIMIT_STACK, &limit) == 0) {
        thread->stack_bottom =
            mapping->high - (limit.rlim_cur < 1 << 30 ? limit.rlim_cur : 1 << 30);
    }
}

static void find_bottom_job(void)
{
    struct thread *thread = hot.thread;

    thread->stack_bottom = UINTPTR_MAX;
    mappings_visit(thread->shadow.own.high, thread->shadow.own.high + 1, meet_mapping, thread);
}

static bool has_room(uintptr_t sp, uintptr_t size)
{
    if ((!hot.thread || !hot.thread->stack_bottom) && !job_run_plain(find_bottom_job))
        return false;

    const struct shadow *shadow = &hot.thread->shadow;
    const uintptr_t bottom = hot.thread->stack_bottom;

    /* A fiber's stack, or a signal's, may be an array on the thread's own. */
    return shadow->current == &shadow->own && !shadow->own.signal_depth && sp > bottom &&
           sp < shadow->own.high && size <= (sp - bottom) / SHARE_OF_ROOM;
}

intptr_t arguments_extent(const struct hit *entry, uintptr_t frame_pointer)
{
    const unsigned answer = answer_for(entry->return_address);
    const uintptr_t sp = entry->sp + TARGET_CALL_PUSHES;
    const uintptr_t size = answer == UP_TO_FRAME_POINTER ? frame_pointer - sp : answer * sizeof sp;

    return answer != UNKNOWN && size <= LARGEST_COPY && (size <= ALWAYS_FITS || has_room(sp, size))
               ? (intptr_t)size
               : -1;
}

void arguments_forget(void)
{
    for (size_t i = 0; i < SITES; i++)
        if (__atomic_load_n(&sites[i], __ATOMIC_RELAXED))
            __atomic_store_n(&sites[i], 0, __ATOMIC_RELAXED);
}

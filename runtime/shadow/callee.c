/* If a jump goes straight to the function that is entered, that is its callee. Otherwise it went to
   untraced code, which has either jumped on, or returned so that the same place could call again.
   This weighs what the code shows of the two. */
#include "shadow/callee.h"

#include "arch/branch.h"
#include "os/system.h"
#include "program/function_table.h"
#include "shadow/reach.h"

enum {
    /* How much of the untraced callers' frames is looked at, from each end. */
    FINGERPRINT_WORDS = 32,
};

static bool record_is_readable(uint32_t id)
{
    return !(*function_state(id) & FUNCTION_UNLOADED) ||
           system_readable((uintptr_t)function_record(id));
}

/* Where calls of it arrive. */
static uintptr_t entry_address(uint32_t id)
{
    return function_kind(id) == FUNCTION_NAMED ? named_function(id)->entry : function_address(id);
}

enum call_site {
    CALLS_UNKNOWN,
    CALLS_ENTERED, /* or an untraced function that jumps to it, so the entry is a new call */
    CALLS_FIRST,   /* of the calls that share the stack pointer, so the entry came by jumps */
    CALLS_OTHER,
};

/* A jump can leave in the register a function that led to the jumper, or the jumper's `target`, so
   those are no sign of a new call. */
static enum call_site judge_call_site(const struct frame *jumper, const struct hit *entry,
                                      uintptr_t target)
{
    const uint32_t first = frame_function(frame_first_of_chain(jumper));
    const uintptr_t entered = entry_address(hit_function(entry));
    const uintptr_t start = entry->return_address - BRANCH_LONGEST_CALL;
    const struct module *module = reach_module_at(entry->return_address);
    uintptr_t targets[BRANCH_LONGEST_CALL];
    const size_t count = module && reach_can_read(module, start, 2 * BRANCH_LONGEST_CALL)
                             ? branch_call_targets(entry, targets)
                             : 0;
    enum call_site verdict = count ? CALLS_OTHER : CALLS_UNKNOWN;

    for (size_t i = 0; i < count; i++) {
        const uintptr_t called = reach_destination(targets[i]);

        if (called == entered)
            return CALLS_ENTERED;
        if (record_is_readable(first) && called == entry_address(first))
            verdict = CALLS_FIRST;
        else if (!called && verdict == CALLS_OTHER)
            verdict = CALLS_UNKNOWN;
        else if (called != target &&
                 reach_by_jumps(called, entered, frame_function(jumper)) == REACH_PLAINLY)
            return CALLS_ENTERED;
    }
    return verdict;
}

bool callee_of_jump(const struct frame *jumper, const struct hit *entry, bool is_live)
{
    const uint32_t id = hit_function(entry);

    if (entry->return_address != jumper->return_address)
        return false;
    if (!jumper->target || (is_live && jumper->target == function_address(id)))
        return true;

    const uintptr_t target = reach_destination(jumper->target);
    const uint32_t first = frame_function(frame_first_of_chain(jumper));

    if ((is_live || record_is_readable(id)) && target == entry_address(id))
        return true;
    if (id == first)
        return false;

    const enum call_site site = is_live ? judge_call_site(jumper, entry, target) : CALLS_OTHER;

    if (site != CALLS_FIRST && site != CALLS_OTHER)
        return false;
    /* A library that has been closed no longer says where its functions were. */
    if (!is_live && *function_state(id) & FUNCTION_UNLOADED)
        return reach_module_at(target);
    return reach_by_jumps(target, entry_address(id), frame_function(jumper)) >=
           (site == CALLS_FIRST ? REACH_SELDOM : REACH_POSSIBLY);
}

bool callee_can_exit(const struct frame *jumper, const struct hit *exit)
{
    const uint32_t id = hit_function(exit);

    /* A hidden callee's jump may be judged again, after it has replaced the target. */
    if (jumper->frame_size & JUMP_NARROWED)
        return true;
    if (id == frame_function(jumper) || !jumper->target ||
        *function_state(id) & FUNCTION_UNLOADED || jumper->target == function_address(id))
        return true;
    return reach_by_jumps(reach_destination(jumper->target), entry_address(id),
                          frame_function(jumper)) != REACH_NEVER;
}

bool function_holds_return(uint32_t id, uintptr_t address)
{
    if (!id || *function_state(id) & FUNCTION_UNLOADED)
        return false;

    const struct sled_function function = function_decode(id);

    return address - function.address - 1 < function.code_size ||
           address - function.cold_address - 1 < function.cold_size;
}

static uintptr_t mix_returns(uintptr_t sum, const struct module *module, const uintptr_t *word,
                             const uintptr_t *end)
{
    const uintptr_t low = module->code_low, size = module->code_high - low;

    for (; word < end; word++)
        if (*word - low < size)
            sum = sum * 31 + *word + (uintptr_t)word;
    return sum;
}

/* A chain's return address can outlive it, if the untraced function that called it has returned
   too. But the callers' own return addresses are then overwritten, and they are nearly the only
   addresses of code on a stack. */
uintptr_t callers_fingerprint(const struct frame *last)
{
    const struct frame *const under = frame_first_of_chain(last) - 1;
    const uintptr_t *const low = (const uintptr_t *)last->sp + 1;
    const uintptr_t *const high =
        (const uintptr_t *)(under->sp - (frame_has_jumped(under) ? 0 : under->frame_size)) + 1;

    if (TARGET_HAS_FRAME_RECORDS || high <= low || !record_is_readable(frame_function(under + 1)))
        return 0;

    const struct module *module = reach_module_at(function_address(frame_function(under + 1)));
    const uintptr_t *const middle = high - low > FINGERPRINT_WORDS ? low + FINGERPRINT_WORDS : high;

    return module
               ? mix_returns(mix_returns(0, module, low, middle), module,
                             high - middle > FINGERPRINT_WORDS ? high - FINGERPRINT_WORDS : middle,
                             high)
               : 0;
}

/* Arguments that were pushed for the next call can leave the return address as it was. */
static bool is_called_from_under(const struct frame *last, const struct hit *hit)
{
    /* A function that `depth` hides may have been entered again. */
    return hit_kind(hit) == SLED_EVENT_ENTRY && !(last->frame_size & JUMP_NARROWED) &&
           function_holds_return(frame_function(frame_first_of_chain(last) - 1),
                                 hit->return_address);
}

static bool return_is_pending(const struct frame *last, const struct hit *hit, bool is_mapped)
{
    if (TARGET_HAS_FRAME_RECORDS && function_kind(hit_function(hit)) == FUNCTION_NAMED)
        return branch_return_is_pending_at_wrapper(hit, last->sp, last->return_address, is_mapped);
    return branch_return_is_pending(hit, last->sp, last->return_address, is_mapped);
}

bool chain_goes_on(const struct frame *last, const struct hit *hit, bool is_mapped)
{
    return return_is_pending(last, hit, is_mapped) && !is_called_from_under(last, hit) &&
           callers_fingerprint(last) == last->callers;
}

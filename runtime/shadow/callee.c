/* If a jump goes straight to the function that is entered, that is its callee. Otherwise it went to
   untraced code, which has either jumped on, or returned so that the same place could call again.
   This weighs what the code shows of the two. */
#include "shadow/callee.h"

#include "arch/branch.h"
#include "os/system.h"
#include "program/function_table.h"
#include "program/module.h"

enum {
    /* A veneer, a PLT entry and a thunk. */
    MOST_FORWARDINGS = 3,
    /* How much of the untraced callers' frames is looked at, from each end. */
    FINGERPRINT_WORDS = 32,
};

/* The module with sleds whose code holds `address`, preferring one that is loaded; or NULL. */
static const struct module *module_at(uintptr_t address)
{
    const struct module *found = NULL;

    for (const struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
         module && !(found && found->loaded);
         module = __atomic_load_n(&module->next, __ATOMIC_ACQUIRE))
        if (address >= module->image.code_low && address < module->image.code_high)
            found = module;
    return found;
}

/* After exit has run a module's destructors it is still there, but dlclose looks the same. */
static bool can_read(const struct module *module, uintptr_t address, size_t size)
{
    return (module->loaded && image_segment(&module->image, address, size)) ||
           (system_readable(address) && system_readable(address + size - 1));
}

/* Where a call to `address` arrives, past the stubs of modules that have sleds. */
static uintptr_t destination(uintptr_t address)
{
    for (int hop = 0; hop < MOST_FORWARDINGS; hop++) {
        const struct module *module = module_at(address);

        if (!module || !can_read(module, address, BRANCH_LONGEST_STUB))
            break;

        const struct forwarding next = branch_forwarding(address);

        if (!next.address || (next.is_slot && !can_read(module, next.address, sizeof address)))
            break;
        address = next.is_slot ? *(const uintptr_t *)next.address : next.address;
    }
    return address;
}

static bool record_is_readable(uint32_t id)
{
    return !(*function_state(id) & FUNCTION_UNLOADED) ||
           system_readable((uintptr_t)function_record(id));
}

static uintptr_t address_of(uint32_t id)
{
    const struct sled_record *record = function_record(id);

    return (uintptr_t)&record->function + (uintptr_t)(intptr_t)record->function;
}

enum call_site {
    CALLS_UNKNOWN,
    CALLS_ENTERED, /* so the entry is a new call */
    CALLS_FIRST,   /* of the calls that share the stack pointer, so the entry came by jumps */
    CALLS_OTHER,
};

static enum call_site judge_call_site(const struct hit *entry, uint32_t first)
{
    const uintptr_t start = entry->return_address - BRANCH_LONGEST_CALL;
    const struct module *module = module_at(entry->return_address);
    uintptr_t targets[BRANCH_LONGEST_CALL];
    const size_t count = module && can_read(module, start, 2 * BRANCH_LONGEST_CALL)
                             ? branch_call_targets(entry, targets)
                             : 0;
    enum call_site verdict = count ? CALLS_OTHER : CALLS_UNKNOWN;

    for (size_t i = 0; i < count; i++) {
        const uintptr_t called = destination(targets[i]);

        if (called == address_of(hit_function(entry)))
            return CALLS_ENTERED;
        if (record_is_readable(first) && called == address_of(first))
            verdict = CALLS_FIRST;
        else if (!called && verdict == CALLS_OTHER)
            verdict = CALLS_UNKNOWN;
    }
    return verdict;
}

bool callee_of_jump(const struct frame *jumper, const struct hit *entry, bool is_live)
{
    const uint32_t id = hit_function(entry);

    if (entry->return_address != jumper->return_address)
        return false;
    if (!jumper->target || (is_live && jumper->target == address_of(id)))
        return true;

    const uintptr_t target = destination(jumper->target);
    const uint32_t first = frame_function(frame_first_of_chain(jumper));

    if ((is_live || record_is_readable(id)) && target == address_of(id))
        return true;
    if (id == first)
        return false;

    const enum call_site site = is_live ? judge_call_site(entry, first) : CALLS_OTHER;

    /* A library that has no sleds seldom ends by jumping to a function that has. */
    return site == CALLS_FIRST || (site == CALLS_OTHER && module_at(target));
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

    const struct module *module = module_at(address_of(frame_function(under + 1)));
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

bool chain_goes_on(const struct frame *last, const struct hit *hit, bool is_mapped)
{
    return branch_return_is_pending(hit, last->sp, last->return_address, is_mapped) &&
           !is_called_from_under(last, hit) && callers_fingerprint(last) == last->callers;
}

/* A trap is a function that is both dropped and wanted. */
#include "session/traps.h"

#include "os/barrier.h"
#include "session/patch_plan.h"

static bool may_be_laid; /* set all through a change, which a fork can cut short */
static bool are_whole;

static bool is_dropped(uint32_t id)
{
    return *function_role(id) & ROLE_DROPPED && !(*function_state(id) & FUNCTION_UNLOADED);
}

bool traps_lay(void)
{
    const uint32_t last = function_last_id();

    /* Their stubs change, which every core must see. */
    if (!barrier_is_possible())
        return false;
    for (uint32_t id = 1; id <= last; id++) {
        if (is_dropped(id)) {
            __atomic_store_n(&may_be_laid, true, __ATOMIC_SEQ_CST);
            *function_state(id) |= FUNCTION_WANTED;
        }
    }
    if (may_be_laid && patch_plan_settle() != 0) {
        traps_lift();
        return false;
    }
    __atomic_store_n(&are_whole, true, __ATOMIC_RELEASE);
    return true;
}

void traps_lift(void)
{
    const uint32_t last = function_last_id();

    traps_note_gap();
    if (!may_be_laid)
        return;
    for (uint32_t id = 1; id <= last; id++)
        if (is_dropped(id))
            function_clear(id, FUNCTION_WANTED);
    patch_plan_settle();
    __atomic_store_n(&may_be_laid, false, __ATOMIC_SEQ_CST);
}

void traps_note_gap(void)
{
    __atomic_store_n(&are_whole, false, __ATOMIC_SEQ_CST);
}

bool traps_are_whole(void)
{
    return __atomic_load_n(&are_whole, __ATOMIC_ACQUIRE);
}

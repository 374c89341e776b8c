/* A thread that has had no event has entered no patched function. So the calls that it has open
   are at least as old as their patches. */
#include "recorder/earlier/open_calls.h"

#include "os/clock.h"
#include "os/lock.h"
#include "session/state.h"
#include "target.h"

#include <string.h>

enum {
    CHANGE_BITS = 1 << 14,
    /* Functions are in no order, so each looks for the frames that lie in its pages. */
    BUCKETS = 512,
    BUCKET_SHIFT = 12,
};

/* Under LOCK_CONTROL. */
static struct {
    uint64_t patched_at;
    uint64_t changed_at;
    bool change_is_pending;
    bool has_noted_doubt;
    uint8_t changed[CHANGE_BITS / 8]; /* by the low bits of ids; a mistake only shortens a bound */
} history;

bool open_calls_are_sought(void)
{
    return TARGET_UNWINDS && session_options()->starts_late && function_last_id();
}

void open_calls_reset(void)
{
    memset(&history, 0, sizeof history);
}

void open_calls_note_changes(const struct module *module)
{
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        if ((*function_state(id) & (FUNCTION_ENTRY_WANTED | FUNCTION_ENTRY_PATCHED)) ==
            FUNCTION_ENTRY_WANTED) {
            history.changed[id % CHANGE_BITS / 8] |= (uint8_t)(1 << id % 8);
            history.change_is_pending = true;
        }
    }
}

/* Patching holds the lock, so whoever gets that next knows it to be done. */
static void lock_history(void)
{
    lock(LOCK_CONTROL);
    if (!history.patched_at)
        history.patched_at = clock_ticks();
    if (history.change_is_pending)
        history.changed_at = clock_ticks();
    history.change_is_pending = false;
}

void open_calls_note_start(void)
{
    lock_history();
    unlock(LOCK_CONTROL);
}

static void claim_frames(const struct backtrace *backtrace, const uint32_t *buckets, uint32_t id,
                         uintptr_t low, uintptr_t high)
{
    for (uintptr_t page = low >> BUCKET_SHIFT; page << BUCKET_SHIFT < high; page++) {
        for (uint32_t link = buckets[page % BUCKETS]; link;) {
            struct unwound_frame *frame = &backtrace->frames[link - 1];

            if (frame->at >= low && frame->at < high)
                frame->function = id;
            link = frame->link;
        }
    }
}

static void name_in_module(const struct backtrace *backtrace, const struct module *module)
{
    uint32_t buckets[BUCKETS] = {0};
    bool has_frames = false;

    for (uint32_t i = 0; i < backtrace->count; i++) {
        struct unwound_frame *frame = &backtrace->frames[i];
        uint32_t *bucket = &buckets[(frame->at >> BUCKET_SHIFT) % BUCKETS];

        if (frame->at >= module->image.code_low && frame->at < module->image.code_high) {
            frame->link = *bucket;
            *bucket = i + 1;
            has_frames = true;
        }
    }
    for (uint32_t id = module->first_id; has_frames && id < module_end_id(module); id++) {
        const struct sled_function function = function_decode(id);

        /* A call that is not past its entry sled is about to be recorded in the usual way. */
        claim_frames(backtrace, buckets, id,
                     sled_function_site(&function, 0).address + TARGET_SLED_SIZE,
                     function.address + function.code_size);
        claim_frames(backtrace, buckets, id, function.cold_address,
                     function.cold_address + function.cold_size);
    }
}

static void reverse(const struct backtrace *backtrace)
{
    for (uint32_t i = 0; i < backtrace->count / 2; i++) {
        const struct unwound_frame inner = backtrace->frames[i];

        backtrace->frames[i] = backtrace->frames[backtrace->count - 1 - i];
        backtrace->frames[backtrace->count - 1 - i] = inner;
    }
}

/* A frame for the unknown callers would count towards `under` and `depth`, so with those the trace
   says it in words. Returns whether there is such a frame. */
static bool add_unknown_callers(struct backtrace *backtrace)
{
    if (!session_narrows())
        return backtrace_add(backtrace, (struct unwound_frame){0});
    if (!history.has_noted_doubt)
        session_note("a thread's stack could not be unwound to its start, so under= and depth= "
                     "know nothing of its outer calls");
    history.has_noted_doubt = true;
    return false;
}

/* A stop can overtake a thread's first event, which is recorded still and needs its callers. */
static bool is_traced(uint32_t id)
{
    const uint8_t state = *function_state(id);

    return state & FUNCTION_DESCRIBED &&
           (session_backend() ? (state & FUNCTION_PATCHED) == FUNCTION_PATCHED
                              : !(*function_role(id) & ROLE_DROPPED));
}

uint64_t open_calls_choose(struct backtrace *backtrace)
{
    lock_history();
    for (const struct module *module = modules; module; module = module->next)
        if (module->loaded)
            name_in_module(backtrace, module);

    const uint32_t unknown = !backtrace->is_whole && add_unknown_callers(backtrace);
    uint64_t since = history.patched_at;
    uint32_t kept = unknown;

    reverse(backtrace);
    for (uint32_t i = unknown; i < backtrace->count; i++) {
        const uint32_t id = backtrace->frames[i].function;

        if (!id || !is_traced(id) || session_hides(kept, id))
            continue;
        if (history.changed[id % CHANGE_BITS / 8] >> id % 8 & 1)
            since = history.changed_at;
        backtrace->frames[kept++] = backtrace->frames[i];
    }
    backtrace->count = kept;
    unlock(LOCK_CONTROL);
    /* With no traced call, the thread itself may be younger than the session. */
    return kept > unknown ? since : clock_ticks();
}

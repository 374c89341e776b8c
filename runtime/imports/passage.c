/* Decides for each call whether to wrap it. */
#include "imports/passage.h"

#include "imports/arguments.h"
#include "imports/importers.h"
#include "os/lock.h"
#include "session/job.h"
#include "session/state.h"

static void note_closing(uintptr_t inside)
{
    const signal_mask mask = signals_block();

    lock(LOCK_CONTROL);
    importers_close(inside);
    unlock(LOCK_CONTROL);
    signals_restore(mask);
}

static bool is_wanted(const struct binding *binding)
{
    return session_can(BACKEND_WRITES_TRACE) &&
           (binding->kind == BINDING_LAZY ||
            (named_function_is_recorded(binding->function) && !binding_is_redundant(binding)));
}

intptr_t passage_begin(struct passage *passage, uint32_t thunk, uintptr_t sp,
                       const struct frame_record *record, uintptr_t first_argument)
{
    const struct binding *binding = &bindings[thunk];

    passage->binding = binding;
    passage->target = binding->target;
    if (hot.busy)
        return -1;
    if (binding->kind == BINDING_CLOSING) {
        note_closing(first_argument);
        return -1;
    }
    if (!is_wanted(binding))
        return -1;
    passage->call.entry =
        (struct hit){sp, (uint32_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS | binding->function,
                     sizeof(uintptr_t), record->return_address};

    const intptr_t extent = arguments_extent(&passage->call.entry, record->frame_pointer);

    libcall_begin(&passage->call);
    if (extent < 0)
        libcall_depart(&passage->call, binding->target);
    return extent;
}

static void revisit_job(void)
{
    lock(LOCK_CONTROL);
    importers_revisit();
    unlock(LOCK_CONTROL);
}

void passage_end(struct passage *passage)
{
    libcall_leave(&passage->call);
    if (passage->binding->kind == BINDING_LAZY)
        job_run_plain(revisit_job);
}

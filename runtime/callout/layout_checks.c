/* Fails to compile if a struct has moved from where layout.h has it. */
#include "callout/layout.h"

#include "callout/nesting.h"
#include "itt/client/client.h"
#include "program/function_table.h"

#define LIES_AT(offset, type, member) \
    _Static_assert(offsetof(struct type, member) == (offset), "correct " #offset " in layout.h")

LIES_AT(THREAD_STACK, thread, shadow.current);
LIES_AT(THREAD_TASKS, thread, parts[THREAD_SLOT_CALLOUT]);
LIES_AT(THREAD_CALLOUT_REVISION, thread, callout_revision);
LIES_AT(THREAD_CALLOUT_REVISION + 4, thread, callout_is_unusual);

LIES_AT(TASKS_OPEN - THREAD_TASKS, thread_tasks, open);
LIES_AT(TASKS_BARRIER - THREAD_TASKS, thread_tasks, barrier);
LIES_AT(TASKS_UNTIMED - THREAD_TASKS, thread_tasks, untimed);
LIES_AT(TASKS_CANCELLATION - THREAD_TASKS, thread_tasks, cancellation);
LIES_AT(TASKS_ERROR_NUMBER - THREAD_TASKS, thread_tasks, error_number);
LIES_AT(TASKS_CANCELLATION_WORD - THREAD_TASKS, thread_tasks, cancellation_word);
LIES_AT(TASKS_QUEUE - THREAD_TASKS, thread_tasks, deferral.queue.first);
LIES_AT(TASKS_GUARD - THREAD_TASKS, thread_tasks, deferral.guard);
LIES_AT(TASKS_HANDLER_SP - THREAD_TASKS, thread_tasks, deferral.handler_sp);
LIES_AT(TASKS_USUAL_MODES - THREAD_TASKS, thread_tasks, usual_modes);
_Static_assert(sizeof(struct cancellation) == 2, "assembly tests it as one half-word");

LIES_AT(STACK_FRAMES, stack, frames);
LIES_AT(STACK_DEPTH, stack, depth);
LIES_AT(STACK_CAPACITY, stack, capacity);
LIES_AT(STACK_LOW, stack, low);
LIES_AT(STACK_SIGNAL_DEPTH, stack, signal_depth);

LIES_AT(FRAME_STAMP, frame, stamp);

_Static_assert(offsetof(struct function_page, handles) == 0, "assembly finds the handles first");
_Static_assert(FUNCTIONS_PER_PAGE == 1 << PAGE_ID_BITS, "correct PAGE_ID_BITS in layout.h");
_Static_assert(((size_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS >> PAGE_ID_BITS) * POINTER_SIZE ==
                   ENTRY_PAGE_BIAS,
               "correct ENTRY_PAGE_BIAS in layout.h");

LIES_AT(CALLS_TASK_BEGIN, itt_calls, task_begin);
LIES_AT(CALLS_TASK_END, itt_calls, task_end);
LIES_AT(DOMAIN_FLAGS, itt_domain, flags);

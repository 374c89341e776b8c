/* Gathers the tables of wrappers. */
#include "blocking/blocking.h"

#include "blocking/calls.h"
#include "blocking/descriptors.h"
#include "blocking/locks.h"
#include "blocking/numbered_calls.h"
#include "blocking/outcome.h"
#include "blocking/streams.h"
#include "blocking/wakers.h"
#include "session/state.h"

static void prepare(void)
{
    static const struct wrapper_table *const tables[] = {&call_wrappers,   &descriptor_wrappers,
                                                         &stream_wrappers, &lock_wrappers,
                                                         &waker_wrappers,  &numbered_call_wrappers};

    locks_prepare();
    wakers_prepare();
    for (size_t i = 0; i < SLED_COUNT(tables); i++)
        imports_offer(tables[i]->rows, tables[i]->count);
}

void blocking_start(void)
{
    static bool is_prepared;

    if (!imports_are_wanted() || !session_options()->waits)
        return;
    if (!is_prepared)
        prepare();
    is_prepared = true;
    outcomes_start();
}

/* A thread that has run is either running still, or has left a processor once more. */
#include "live/inspect/stillness.h"

#include <string.h>

#include "live/process.h"

static long switches_of(pid_t thread)
{
    return process_number(thread, "voluntary_ctxt_switches");
}

struct stillness stillness_begin(pid_t thread)
{
    const long switches = switches_of(thread);

    return (struct stillness){switches, thread_look(thread)};
}

/* The call's number is left out, since a stop may turn it into restart_syscall. */
bool sights_agree(const struct thread_sight *one, const struct thread_sight *other)
{
    return one->is_blocked && other->is_blocked && one->sp == other->sp && one->pc == other->pc &&
           memcmp(one->call.arguments, other->call.arguments, sizeof one->call.arguments) == 0;
}

bool stillness_holds(pid_t thread, const struct stillness *since)
{
    const struct thread_sight now = thread_look(thread);

    return sights_agree(&now, &since->sight) && switches_of(thread) == since->switches;
}

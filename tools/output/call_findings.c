/* Names the values of call_findings.h. */
#include "output/call_findings.h"

#include "output/split.h"
#include "replay/wait_text.h"

static void write_libcall(const struct findings_writer *writer, const struct libcall *libcall)
{
    char error[ERROR_TEXT_SIZE], lock[LOCK_TEXT_SIZE];

    if (libcall->descriptor >= 0)
        writer->number(writer->state, "descriptor", (uint64_t)libcall->descriptor);
    if (libcall->target)
        writer->text(writer->state, "target", libcall->target);
    if (libcall->error)
        writer->text(writer->state, "error", error_text(error, libcall->error));
    if (libcall->lock.kind)
        writer->text(writer->state, "lock", lock_text(lock, &libcall->lock));
}

void call_findings_write(const struct findings_writer *writer, const struct track *track,
                         const struct call *call)
{
    const struct off_time off = call_off(call);

    if (trace_has_waits(track->trace) && off_time_sum(off))
        for (enum split_part part = 0; part < SPLIT_PARTS; part++)
            if (part != SPLIT_UNCLASSIFIED || off.unknown)
                writer->number(writer->state, split_key(part), split_keyed(call->total, off, part));
    if (call_libcall(call))
        write_libcall(writer, call_libcall(call));
}

const char *stretch_name(enum off_state state)
{
    static const char *const names[] = {[OFF_WAITING] = "[waiting]",
                                        [OFF_PREEMPTED] = "[preempted]",
                                        [OFF_UNKNOWN] = "[unclassified]"};

    return names[state];
}

/* What a timeline says of a call's waits, as named values for its format to write. */
#ifndef SLED_TOOLS_CALL_FINDINGS_H
#define SLED_TOOLS_CALL_FINDINGS_H

#include "replay/calls.h"

struct findings_writer {
    void *state;
    void (*number)(void *state, const char *key, uint64_t number);
    void (*text)(void *state, const char *key, const char *untrusted);
};

/* A call with none ran throughout, or its trace has no waits. */
static inline bool call_has_findings(const struct track *track, const struct call *call)
{
    return call->has_waits && (trace_has_waits(track->trace) || call->waits.libcall);
}

void call_findings_write(const struct findings_writer *writer, const struct track *track,
                         const struct call *call);

/* A stretch is drawn under its innermost call, so one that is in none is left out. */
static inline bool stretch_is_drawn(const struct track *track, const struct call *call)
{
    return call && trace_has_waits(track->trace);
}

/* "[waiting]", "[preempted]" or "[unclassified]". */
const char *stretch_name(enum off_state state);

#endif

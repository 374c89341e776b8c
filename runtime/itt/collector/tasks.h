/* What ITT's ids and scopes mean in a trace. */
#ifndef SLED_ITT_COLLECTOR_TASKS_H
#define SLED_ITT_COLLECTOR_TASKS_H

#include "common/abi/trace.h"
#include "itt/protocol.h"

/* 0 for the null id. Ids that differ in only one part never share a key. */
static inline uint64_t key_of(const struct itt_id *id)
{
    return id->parts[0] * 0x9e3779b97f4a7c15U + id->parts[1] * 0xc2b2ae3d27d4eb4fU + id->parts[2];
}

static inline enum sled_trace_scope scope_from(enum itt_scope scope)
{
    return scope >= ITT_SCOPE_GLOBAL && scope <= ITT_SCOPE_MARKER ? (enum sled_trace_scope)scope
                                                                  : SLED_TRACE_SCOPE_THREAD;
}

/* Whether the key is that of this thread's innermost task or latest marker, or else a span's. */
enum sled_trace_scope scope_of_key(uint64_t key);

#endif

/* How long the writer of a trace without an ending is known to have lived. A thread that hangs has
   no events, so only this gives its open calls a length. */
#ifndef SLED_TOOLS_WRITER_LIFETIME_H
#define SLED_TOOLS_WRITER_LIFETIME_H

#include "read/model.h"

struct moment {
    uint64_t monotonic_ns, realtime_ns;
};

struct moment lifetime_now(void);

/* Sets alive_ns and has_known_end. `before` was taken before the trace was found to be running. */
void lifetime_settle(struct trace *trace, struct moment before);

#endif

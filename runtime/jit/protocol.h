/* What passes between a JIT's client and a JIT profiler, as Intel's jitprofiling.h lays it out. */
#ifndef SLED_JIT_PROTOCOL_H
#define SLED_JIT_PROTOCOL_H

#include "common/abi/portable.h"
#include "sled/jit.h"

#define JIT_PROFILER_VARIABLE "INTEL_JIT_PROFILER64"

enum {
    JIT_PROFILING_ON = 1, /* from Initialize */
};

enum jit_event {
    JIT_EVENT_SHUTDOWN = 2,
    JIT_EVENT_LOAD = 13,
    JIT_EVENT_UNLOAD = 14,
    JIT_EVENT_UPDATE = 15,
    JIT_EVENT_INLINE_LOAD = 16,
    JIT_EVENT_LOAD_V2 = 21,
    JIT_EVENT_LOAD_V3 = 22,
};

/* In every kind of load. */
struct jit_extent {
    const char *name;
    uint64_t address;
    uint32_t size;
    uint32_t line_count;
    const struct sled_jit_line *lines;
};

/* An unload is read only for its id, and an update for its id, address and size. */
struct jit_load {
    uint32_t id;
    struct jit_extent extent;
    uint32_t class_id;
    const char *class_file;
    const char *source_file;
};
SLED_ASSERT_SIZE(struct jit_load, 64);

/* An inline load. V2 and V3 begin alike, with padding for `parent`; then come a module's name and,
   in V3, its architecture. */
struct jit_inline_load {
    uint32_t id;
    uint32_t parent;
    struct jit_extent extent;
    const char *class_file;
    const char *source_file;
};
SLED_ASSERT_SIZE(struct jit_inline_load, 56);

/* The runtime's side of libsled-collector.so's Initialize and NotifyEvent. */
SLED_API unsigned sled_private_jit_start(void);
SLED_API unsigned sled_private_jit_notify(unsigned event, const void *data);

#endif

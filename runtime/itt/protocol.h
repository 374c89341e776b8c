/* The structures that an ITT client and a collector share. */
#ifndef SLED_ITT_PROTOCOL_H
#define SLED_ITT_PROTOCOL_H

#include "common/abi/portable.h"

#include <pthread.h>

#define ITT_COLLECTOR_VARIABLE "INTEL_LIBITTNOTIFY64"
#define ITT_OWN_COLLECTOR "libsled-collector.so"
#define ITT_OWN_COLLECTOR_MARK "sled_is_collector" /* a symbol that it exports */
#define ITT_GROUPS_VARIABLE "INTEL_ITTNOTIFY_GROUPS"

enum itt_group {
    ITT_GROUP_LEGACY = 1 << 0,
    ITT_GROUP_CONTROL = 1 << 1,
    ITT_GROUP_THREAD = 1 << 2,
    ITT_GROUP_MARK = 1 << 3,
    ITT_GROUP_SYNC = 1 << 4,
    ITT_GROUP_FSYNC = 1 << 5,
    ITT_GROUP_JIT = 1 << 6,
    ITT_GROUP_MODEL = 1 << 7,
    ITT_GROUP_COUNTER = 1 << 8,
    ITT_GROUP_FRAME = 1 << 9,
    ITT_GROUP_STITCH = 1 << 10,
    ITT_GROUP_HEAP = 1 << 11,
    ITT_GROUP_STRUCTURE = 1 << 12,
    ITT_GROUP_SUPPRESS = 1 << 13,
    ITT_GROUP_ARRAYS = 1 << 14,
    ITT_GROUP_MODULE = 1 << 15,
    ITT_GROUP_ALL = -1,
};

enum itt_state {
    ITT_STATE_INITIALISED = 4,
};

enum itt_scope {
    ITT_SCOPE_UNKNOWN,
    ITT_SCOPE_GLOBAL,
    ITT_SCOPE_PROCESS,
    ITT_SCOPE_THREAD,
    ITT_SCOPE_TASK,
    ITT_SCOPE_MARKER,
};

enum itt_value_type {
    ITT_VALUE_UNKNOWN,
    ITT_VALUE_U64,
    ITT_VALUE_S64,
    ITT_VALUE_U32,
    ITT_VALUE_S32,
    ITT_VALUE_U16,
    ITT_VALUE_S16,
    ITT_VALUE_FLOAT,
    ITT_VALUE_DOUBLE,
};

struct itt_id {
    uint64_t parts[3];
};

/* The extra fields are the collector's. */
struct itt_domain {
    volatile int flags; /* 0 while disabled */
    const char *name;
    void *wide_name;
    int extra1;
    void *extra2;
    struct itt_domain *next;
};

struct itt_string_handle {
    const char *text;
    void *wide_text;
    int extra1;
    void *extra2;
    struct itt_string_handle *next;
};

typedef void itt_function(void);

/* An entry of the client's table, which ends at a null name. */
struct itt_api {
    const char *name;
    itt_function **function; /* where the collector stores its own, or `fallback` */
    itt_function *initial;
    itt_function *fallback;
    int group;
};

struct itt_global {
    unsigned char magic[8];
    unsigned long version_major;
    unsigned long version_minor;
    unsigned long version_build;
    volatile long api_initialised;
    volatile long mutex_initialised;
    volatile long atomic_counter;
    pthread_mutex_t mutex; /* recursive */
    void *library;
    void *error_handler;
    const char **library_path;
    struct itt_api *api;
    struct itt_global *next;
    void *threads;
    struct itt_domain *domains;
    struct itt_string_handle *strings;
    int state; /* enum itt_state; the oldest clients' block ends here */
    void *counters;
    unsigned ipt_collect_events;
    void *histograms;
    void *counter_metadata;
};
SLED_ASSERT_SIZE(struct itt_global, 160 + sizeof(pthread_mutex_t));

/* The groups that INTEL_ITTNOTIFY_GROUPS names; 0 if it is not set. */
int itt_groups_from_environment(void);

/* Those that a client binds in a collector that has no __itt_api_init. */
int itt_groups_for_binding(void);

#endif

/* The trace file: a header, then chunks, each a multiple of 8 bytes. Little-endian. There is no
   footer, so a trace reads after its process is killed.

   Threads reserve file space and fill it independently, so a killed writer can leave zeros, or a
   chunk that is only begun, between whole chunks. A reader passes zeros and finds the next chunk
   by its magic and head_check. It skips chunk kinds that it does not know. */
#ifndef SLED_COMMON_ABI_TRACE_H
#define SLED_COMMON_ABI_TRACE_H

#include "common/abi/event.h"

#define SLED_TRACE_MAGIC "\x89SLED\r\n\x1a"
#define SLED_TRACE_VERSION 2
#define SLED_TRACE_OLDEST_VERSION 1 /* it differs only in when a TAIL event comes */
/* A snapshot in which a thread's sequences may have gaps. Every run between them is sound. */
#define SLED_TRACE_FEATURE_GAPS UINT64_C(0x200)
#define SLED_TRACE_FEATURE_PACKED UINT64_C(0x400) /* see common/abi/packed.h */
/* Time that no OFF_CPU event accounts for was spent running. */
#define SLED_TRACE_FEATURE_WAITS UINT64_C(0x100)
/* How that was measured, for at least one thread: by the kernel's records, by the thread's clocks,
   and with its queueing for a processor after a wait taken for part of that wait. */
#define SLED_TRACE_FEATURE_SWITCH_RECORDS UINT64_C(0x1000)
#define SLED_TRACE_FEATURE_OWN_CLOCKS UINT64_C(0x2000)
#define SLED_TRACE_FEATURE_NO_QUEUEING UINT64_C(0x4000)
#define SLED_TRACE_KNOWN_FEATURES                                                               \
    (SLED_TRACE_FEATURE_WAITS | SLED_TRACE_FEATURE_SWITCH_RECORDS |                             \
     SLED_TRACE_FEATURE_OWN_CLOCKS | SLED_TRACE_FEATURE_NO_QUEUEING | SLED_TRACE_FEATURE_GAPS | \
     SLED_TRACE_FEATURE_PACKED)
#define SLED_CHUNK_MAGIC 0x4b4843d5U
#define SLED_CHUNK_MAX_SIZE (32U << 20)
/* Snapshots may have been removed, so look this far past PATH.snapN for the next. */
#define SLED_SNAPSHOT_STEP 64U

enum sled_trace_clock {
    SLED_CLOCK_COUNTER = 1,   /* the processor's counter; CLOCK chunks give its rate */
    SLED_CLOCK_MONOTONIC = 2, /* ticks are CLOCK_MONOTONIC nanoseconds */
};

enum sled_trace_mode {
    SLED_TRACE_MODE_TRACE = 1,
    SLED_TRACE_MODE_ITT = 2, /* ITT tasks, with no outside collector to take them */
    /* In these two, a thread's chunks do not start at sequence 1, and each begins by stating the
       open calls (as many as fit). There are no SWITCH events: a fiber's calls are closed when it
       is left, and stated again when it resumes. */
    SLED_TRACE_MODE_FLIGHT = 3,  /* only each thread's last run of chunks with no gap is sound */
    SLED_TRACE_MODE_PROFILE = 4, /* PROFILE chunks, to which a reader adds the BUFFER chunks */
};

enum sled_trace_ending {
    SLED_ENDING_NONE,     /* still running, or killed, crashed, or left by _exit or exec */
    SLED_ENDING_EXIT,     /* events of late destructors and other threads may follow end_ticks */
    SLED_ENDING_STOPPED,  /* tracing was stopped on request */
    SLED_ENDING_MAX_SIZE, /* this and those below cut the trace short while the program ran on */
    SLED_ENDING_DISK_FULL,
    SLED_ENDING_WRITE_FAILED,
    SLED_ENDING_NO_MEMORY,
    SLED_ENDING_SNAPSHOT, /* not cut short: a copy of a flight recording that went on */
};

/* The writer holds an exclusive flock while it lives, and updates the last fields in place. */
struct sled_trace_header {
    char magic[8] __attribute__((nonstring));
    uint32_t version;
    uint32_t size; /* chunks start here */
    uint32_t pid;
    uint32_t parent_pid;
    uint16_t machine; /* as ELF's e_machine */
    uint8_t clock;    /* enum sled_trace_clock */
    uint8_t mode;     /* enum sled_trace_mode */
    uint32_t ending;  /* enum sled_trace_ending */
    uint64_t start_ticks;
    uint64_t start_realtime_ns;
    uint64_t end_ticks; /* 0 while there is no ending */
    union {
        uint64_t end_size; /* the file was at least this long at the ending */
        uint64_t alive_ns; /* with no ending: a CLOCK_MONOTONIC at which the writer lived, or 0 */
    };
    uint64_t lost_events; /* dropped, or being added to a profile */
    uint64_t
        min_ticks; /* min_time, or 0: a reader applies common/abi/min_time.h to BUFFER chunks */
    uint64_t call_ticks; /* the writer's estimate of what tracing adds to a call, or 0 */
    char boot[16];       /* the start of the kernel's boot_id, with a NUL; empty if unknown */
    uint64_t stalls;     /* these two sum the STALL events that were added to a profile */
    uint64_t stall_ticks;
    uint64_t features; /* a reader refuses a trace with a bit that it does not know */
};
SLED_ASSERT_SIZE(struct sled_trace_header, 128);

enum sled_chunk_kind {
    SLED_CHUNK_PADDING = 1, /* only its head is written or checked */
    SLED_CHUNK_PROCESS,     /* strings, each with a NUL: name, options, then the arguments */
    SLED_CHUNK_CLOCK,       /* struct sled_clock_point */
    SLED_CHUNK_MODULE,      /* struct sled_trace_module */
    SLED_CHUNK_FUNCTIONS,   /* a run of struct sled_trace_function */
    SLED_CHUNK_THREAD,      /* struct sled_trace_thread; a later one replaces an earlier */
    SLED_CHUNK_EVENTS,      /* struct sled_events_head, then events */
    /* As EVENTS, but a thread writes straight into it, so it has no body_check. When it fills, the
       thread appends a copy, sets `sequence` to 0, empties it, and numbers it anew. So
       skip one numbered 0, and where both hold the same thread and sequence, use only one. */
    SLED_CHUNK_BUFFER,
    SLED_CHUNK_NOTE,     /* a string: something missing from the trace, which readers must show */
    SLED_CHUNK_PATCHING, /* a run of struct sled_trace_patching */
    SLED_CHUNK_LABEL,    /* struct sled_trace_label */
    SLED_CHUNK_JIT,      /* a run of struct sled_trace_jit */
    /* A saved buffer in a thread's ring. As BUFFER, which is preferred if it holds the same thread
       and sequence. In both, body_check changes whenever the chunk is rewritten. */
    SLED_CHUNK_SLOT,
    SLED_CHUNK_TRIGGER, /* struct sled_trace_trigger */
    SLED_CHUNK_PROFILE, /* records of common/abi/profile.h, changed in place, so it has no
                           body_check */
    /* As FUNCTIONS, with only `id` set: one for each other function that has that one's body. */
    SLED_CHUNK_OTHER_NAMES,
    SLED_CHUNK_SILENT_THREAD, /* struct sled_silent_thread, of common/abi/silent_thread.h */
    SLED_CHUNK_IDLE,          /* 64-bit ids of functions that `idle` names */
    /* A run of struct sled_trace_thread, in a flight recording. They are changed in place, so it
       has no body_check; one whose `thread` is 0 is unused. */
    SLED_CHUNK_THREAD_TABLE,
    SLED_CHUNK_OBJECT,  /* struct sled_trace_object, of common/abi/sample.h */
    SLED_CHUNK_SAMPLES, /* a run of struct sled_sample, likewise, that other threads took */
    SLED_CHUNK_COMPACT, /* stands for an EVENTS chunk: see common/abi/compact.h */
    SLED_CHUNK_PACKED,  /* wraps another chunk: see common/abi/packed.h */
    /* As FUNCTIONS, but in the short form of common/abi/function_run.h. */
    SLED_CHUNK_FUNCTION_RUN = 24,
    SLED_CHUNK_VALUE_PLAN, /* of common/abi/values.h; before any event of its functions */
};

struct sled_chunk {
    uint32_t magic;
    uint16_t kind;
    uint16_t head_check;
    uint32_t size; /* with this head, and zeros that pad the body */
    uint32_t body_check;
};
SLED_ASSERT_SIZE(struct sled_chunk, 16);

/* The two clocks read together. At least two come before any event; more follow as the run goes. */
struct sled_clock_point {
    uint64_t ticks;
    uint64_t monotonic_ns;
};
SLED_ASSERT_SIZE(struct sled_clock_point, 16);

/* Its functions have the ids from `first_id`, in the order of its map; ids start at 1 and are never
   given to another function. Then the file's path, with a NUL. */
struct sled_trace_module {
    uint64_t load_bias;
    uint32_t first_id;
    uint32_t function_count;
    uint32_t build_id_size;
    uint32_t reserved;
    uint8_t build_id[32];
};
SLED_ASSERT_SIZE(struct sled_trace_module, 56);

/* One for each patched function, written before any event of it. Then its linker name (empty with
   names=no), a NUL, and zeros up to a multiple of 8. A library's function that a wrapper records
   has an id in no module, and 0 for the rest. */
struct sled_trace_function {
    uint32_t id;
    uint32_t code_size;
    uint64_t address; /* as in the module's file */
};
SLED_ASSERT_SIZE(struct sled_trace_function, 16);

struct sled_trace_thread {
    uint32_t thread; /* from 1; unlike a tid, never reused */
    uint32_t tid;
    char name[64]; /* ends with a NUL */
};
SLED_ASSERT_SIZE(struct sled_trace_thread, 72);

/* The state of the thread before the first event, so that a reader can pass a missing chunk. */
struct sled_events_head {
    uint32_t thread;
    uint32_t stack;    /* as in a SWITCH event */
    uint64_t sequence; /* from 1 in each thread, with no gaps */
    uint32_t depth;    /* calls open on that stack */
    uint32_t epoch;    /* the high half of the timestamps */
};
SLED_ASSERT_SIZE(struct sled_events_head, 24);

/* A function was unpatched, or patched again, during the run: its counts are partial. */
struct sled_trace_patching {
    uint64_t ticks;
    uint32_t id;
    uint16_t patched;
    uint16_t by_budget; /* or else by the program */
};
SLED_ASSERT_SIZE(struct sled_trace_patching, 16);

enum sled_trigger_reason {
    SLED_TRIGGER_SLOW = 1,
    SLED_TRIGGER_SIGNAL,
    SLED_TRIGGER_REQUEST, /* sled_snapshot or sledctl */
    SLED_TRIGGER_STUCK,   /* a call that is still open at `ticks` */
};

enum sled_trigger_mark {
    /* The call's end was not seen, and `ticks` is the latest that it can have been. */
    SLED_TRIGGER_LAPSED = 1 << 0,
    /* A stuck call was open before the trace began, and at least since `begin_ticks`. Its thread
       may have had no event, so `thread` is the kernel's id. */
    SLED_TRIGGER_BEGUN_EARLIER = 1 << 1,
    /* It is a span that was slow: `function` is its label, and `thread` ended it. Its key is the
       second word after the trigger. */
    SLED_TRIGGER_SPAN = 1 << 2,
};

/* Why a snapshot was saved. The rest after `reason` is 0 unless it was a slow or a stuck call.
   A word may follow: the ticks up to which every thread's events are there, if later than these. */
struct sled_trace_trigger {
    uint64_t ticks;
    uint64_t begin_ticks; /* of the call */
    uint32_t reason;      /* enum sled_trigger_reason */
    uint32_t thread;
    uint32_t function;
    uint32_t marks; /* enum sled_trigger_mark */
};
SLED_ASSERT_SIZE(struct sled_trace_trigger, 32);

/* Whether it tells when a call began. */
static inline bool sled_trigger_dates_call(const struct sled_trace_trigger *trigger)
{
    return (trigger->reason == SLED_TRIGGER_SLOW && !(trigger->marks & SLED_TRIGGER_SPAN)) ||
           (trigger->reason == SLED_TRIGGER_STUCK &&
            !(trigger->marks & SLED_TRIGGER_BEGUN_EARLIER));
}

/* A name that annotations use, written before any of them. Then its text, with a NUL. */
struct sled_trace_label {
    uint32_t id;     /* from 1, but not every id need appear */
    uint32_t domain; /* its domain's label, which comes first; for a domain, its own id */
};
SLED_ASSERT_SIZE(struct sled_trace_label, 8);

enum sled_jit_change {
    SLED_JIT_LOAD = 1,
    SLED_JIT_UPDATE,
    SLED_JIT_UNLOAD, /* only `ticks` and `id` count; each inlined method has its own */
};

/* Generated code came or went. Then `line_count` pairs of 32-bit words: the offset at which a range
   of its code ends, and that range's line. Then its name, class file and source file, each with a
   NUL, and zeros up to a multiple of 8. */
struct sled_trace_jit {
    uint64_t ticks;
    uint64_t address;
    uint64_t size;
    uint32_t id;
    uint32_t parent; /* the method that it is inlined into, or 0 */
    uint32_t change; /* enum sled_jit_change */
    uint32_t line_count;
};
SLED_ASSERT_SIZE(struct sled_trace_jit, 40);

static inline uint16_t sled_chunk_head_check(uint16_t kind, uint32_t size)
{
    return (uint16_t)((((uint64_t)kind << 32 | size) * 0x9e3779b97f4a7c15U) >> 48);
}

/* Whether a chunk begins here. The caller sees whether all of it is in the file. */
static inline bool sled_chunk_head_is_valid(const struct sled_chunk *head)
{
    return head->magic == SLED_CHUNK_MAGIC && head->size >= sizeof *head && head->size % 8 == 0 &&
           head->size <= SLED_CHUNK_MAX_SIZE &&
           head->head_check == sled_chunk_head_check(head->kind, head->size);
}

/* The body_check of `count` words. A plain sum, since it is taken of every event as it is saved. */
static inline uint32_t sled_chunk_body_check(unsigned kind, const uint64_t *words, size_t count)
{
    uint64_t sums[4] = {count, 0, 0, 0};
    size_t i = 0;

    for (; i + 4 <= count; i += 4) {
        sums[0] += words[i];
        sums[1] += words[i + 1];
        sums[2] += words[i + 2];
        sums[3] += words[i + 3];
    }
    for (; i < count; i++)
        sums[0] += words[i];

    const uint64_t sum = sums[0] + sums[1] + sums[2] + sums[3];

    /* Compact words often have equal halves, whose loss would cancel out in the XOR. */
    return (uint32_t)(kind == SLED_CHUNK_COMPACT ? sum * UINT64_C(0x9e3779b97f4a7c15) >> 32
                                                 : sum ^ sum >> 32);
}

static inline struct sled_chunk sled_chunk_head(enum sled_chunk_kind kind, uint32_t size,
                                                uint32_t body_check)
{
    const struct sled_chunk head = {SLED_CHUNK_MAGIC, (uint16_t)kind,
                                    sled_chunk_head_check((uint16_t)kind, size), size, body_check};

    return head;
}

#endif

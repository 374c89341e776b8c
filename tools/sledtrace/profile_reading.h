/* What a running process's profile has added up to by one moment. Times stay in the process's
   ticks: the clock's rate is refined as the run goes, which would move old calls between buckets.
 */
#ifndef SLED_TOOLS_PROFILE_READING_H
#define SLED_TOOLS_PROFILE_READING_H

#include "read/functions.h"

#define READING_NO_CALLER UINT32_MAX
#define READING_NEVER UINT64_MAX

struct sum {
    uint32_t function;
    uint32_t detail; /* a caller, or a bucket of durations; else 0 */
    uint64_t calls, total, self;

    /* These are only for whole functions. */
    uint64_t disputed;        /* of its callees' time, what may be its own */
    uint64_t open_since;      /* the earliest start of an open call, or READING_NEVER */
    uint64_t unpatched_until; /* 0 if it never was; READING_NEVER if it still is */
    uint32_t marks;           /* as in replay/call_marks.h */
};

struct sums {
    ARRAY(struct sum) all;
    struct keymap places; /* to an index, plus 1 */
};

/* A zeroed one is that of a process that has done nothing. */
struct profile_reading {
    struct sums functions, callers;
    struct sums durations; /* of the calls that have ended */
    uint64_t now;          /* in ticks */
    uint64_t now_ns;       /* on CLOCK_MONOTONIC; 0 if the process is no longer recording */
    double ns_per_tick;
    char *lack;            /* the first thing that the profile says it lacks, or NULL */
    size_t threads;        /* that have recorded */
    size_t earlier_stacks; /* outermost calls that began before tracing did */
};

/* Functions keep their indexes from one reading to the next. */
void profile_reading_take(struct profile_reading *reading, const char *path,
                          struct functions *functions);
void profile_reading_free(struct profile_reading *reading);

/* All zeros if there is none. */
const struct sum *sums_find(const struct sums *sums, uint32_t function, uint32_t detail);

/* The ticks in the middle of a bucket. */
double profile_reading_duration(uint32_t bucket);

#endif

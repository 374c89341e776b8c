/* The figures that --weight chooses among. */
#ifndef SLED_TOOLS_WEIGHTS_H
#define SLED_TOOLS_WEIGHTS_H

#include "replay/off_time.h"

enum export_weight {
    WEIGHT_TIME,
    WEIGHT_CALLS,
    WEIGHT_RUNNING, /* from here on, they need waits */
    WEIGHT_WAITING,
    WEIGHT_PREEMPTED,
    WEIGHT_OFF_CPU,
    WEIGHTS,
};

static inline const char *weight_name(enum export_weight weight)
{
    return (const char *const[WEIGHTS]){"time",    "calls",     "running",
                                        "waiting", "preempted", "off-cpu"}[weight];
}

/* Whether what is unclassified counts towards it, as split.h explains. */
static inline bool weight_presumes(enum export_weight weight)
{
    return weight == WEIGHT_WAITING || weight == WEIGHT_OFF_CPU;
}

/* Without what is unclassified. `off` is a part of `time`. */
static inline uint64_t weight_known(enum export_weight weight, uint64_t calls, uint64_t time,
                                    struct off_time off)
{
    switch (weight) {
    case WEIGHT_CALLS:
        return calls;
    case WEIGHT_RUNNING:
        return running_time(time, off);
    case WEIGHT_WAITING:
        return off.waiting;
    case WEIGHT_PREEMPTED:
        return off.preempted;
    case WEIGHT_OFF_CPU:
        return off.waiting + off.preempted;
    default:
        return time;
    }
}

static inline uint64_t weight_of(enum export_weight weight, uint64_t calls, uint64_t time,
                                 struct off_time off)
{
    return weight_known(weight, calls, time, off) + (weight_presumes(weight) ? off.unknown : 0);
}

#endif

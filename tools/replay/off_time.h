/* Time that a thread did not spend running, as a trace with waits=1 tells it. */
#ifndef SLED_TOOLS_OFF_TIME_H
#define SLED_TOOLS_OFF_TIME_H

#include <stdbool.h>
#include <stdint.h>

enum off_state {
    OFF_WAITING,
    OFF_PREEMPTED,
    /* Nothing says what the thread did, as after its last event. It may have run. */
    OFF_UNKNOWN,
};

/* Parts of some time, in nanoseconds. For the rest of it, the thread ran. */
struct off_time {
    uint64_t waiting, preempted, unknown;
};

static inline struct off_time off_time_of(enum off_state state, uint64_t ns)
{
    return (struct off_time){state == OFF_WAITING ? ns : 0, state == OFF_PREEMPTED ? ns : 0,
                             state == OFF_UNKNOWN ? ns : 0};
}

static inline void off_time_add(struct off_time *sum, struct off_time more)
{
    sum->waiting += more.waiting;
    sum->preempted += more.preempted;
    sum->unknown += more.unknown;
}

static inline struct off_time off_time_less(struct off_time whole, struct off_time part)
{
    return (struct off_time){whole.waiting - part.waiting, whole.preempted - part.preempted,
                             whole.unknown - part.unknown};
}

static inline uint64_t off_time_sum(struct off_time off)
{
    return off.waiting + off.preempted + off.unknown;
}

/* Whether a hundredth or more of `time` is not classified. */
static inline bool unknown_is_material(uint64_t time, struct off_time off)
{
    return off.unknown && off.unknown >= time / 100;
}

/* The rest of `time`, of which `off` is a part. */
static inline uint64_t running_time(uint64_t time, struct off_time off)
{
    return time > off_time_sum(off) ? time - off_time_sum(off) : 0;
}

#endif

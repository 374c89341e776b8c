/* Why the calls at the end of one call path took their time: the files that they used, the errors
   that they met, and the threads that they waited for. */
#ifndef SLED_TOOLS_REASONS_H
#define SLED_TOOLS_REASONS_H

#include "analysis/blame.h"

/* Calls to a library that had the same descriptor, path or peer, and error. */
struct outcome {
    int descriptor, error; /* as in struct libcall, as is `target` */
    char *target;
    uint64_t time, calls;
};

/* Why a cause's thread was not looked into. */
enum cause_end {
    CAUSE_FOLLOWED, /* or else it is too small to matter, or has no thread */
    CAUSE_CYCLE,    /* that thread was waiting for this one, perhaps through others */
    CAUSE_TOO_FAR,  /* the chain is too long, or its waits are too many */
};

/* The shares of waits that had the same kind, lock and thread. */
struct cause {
    struct share first;
    char *lock_name; /* or NULL */
    uint64_t time, waits;
    const struct lock_wait *latest_wait; /* only to count each once */
    uint64_t unsure;                     /* the part of `time` in shares that were */
    enum cause_end end;
    const struct activity *activity; /* what the thread did meanwhile, or NULL */
    ARRAY(struct period) periods;    /* until that has been found */
};

struct reasons {
    ARRAY(struct outcome) outcomes; /* only the longest are kept */
    ARRAY(struct cause) causes;
    struct keymap causes_by_digest; /* to an index, plus 1 */
    uint64_t lock_time;             /* in waits for locks, whether or not they became causes */
};

/* Makes them if `*reasons` is NULL. */
struct reasons *reasons_own(struct reasons **reasons);

/* Takes NULL too. */
void reasons_free(struct reasons *reasons);

/* The target is copied. */
void reasons_add_outcome(struct reasons *reasons, struct outcome outcome);

/* Returns the cause, which stays in place until the next is added. */
struct cause *reasons_add_share(struct reasons *reasons, const struct lock_wait *wait,
                                const struct share *share, uint64_t time);

/* Puts the longest outcomes and causes first. No more may be added. */
void reasons_sort(struct reasons *reasons);

/* Whether a twentieth or more of its time is unsure. */
static inline bool cause_is_unsure(const struct cause *cause)
{
    return cause->unsure && cause->unsure >= cause->time / 20;
}

#endif

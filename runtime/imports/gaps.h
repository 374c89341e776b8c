/* Says which calls will be missing, to the user and in the trace. Call under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_GAPS_H
#define SLED_IMPORTS_GAPS_H

#include <stddef.h>

enum gap_cause {
    GAP_POINTER,
    GAP_SHARED_SLOT,
    GAP_OTHER_FUNCTION,
    GAP_UNBOUND,
    GAP_TOO_MANY,
    GAP_UNWRITABLE,
    GAP_UNLOADABLE,
    GAP_OVERWRITTEN,
    GAP_CAUSES,
};

/* Of one module. Begins as zeros. */
struct gaps {
    struct gap {
        size_t count;
        const char *names[4]; /* the first few */
    } by_cause[GAP_CAUSES];
};

void gaps_add(struct gaps *gaps, enum gap_cause cause, const char *symbol);
void gaps_report(const struct gaps *gaps, const char *path);

/* A line that this session has had already is dropped. */
__attribute__((format(printf, 1, 2))) void gaps_say(const char *format, ...);
void gaps_forget(void);

#endif

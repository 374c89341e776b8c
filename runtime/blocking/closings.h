/* A descriptor is named after its call, by when another thread or a signal handler may have closed
   it and reused its number. So closes are counted, and a name holds only if the count stood still.
 */
#ifndef SLED_BLOCKING_CLOSINGS_H
#define SLED_BLOCKING_CLOSINGS_H

#include <stdint.h>

enum {
    CLOSING_BUCKETS = 4096, /* descriptors that share one only lose a name now and then */
};

extern __attribute__((visibility("hidden"))) struct closings {
    uint32_t of_ranges;
    uint32_t buckets[CLOSING_BUCKETS];
} closings;

static inline uint32_t closings_of(int descriptor)
{
    return __atomic_load_n(&closings.buckets[(unsigned)descriptor % CLOSING_BUCKETS],
                           __ATOMIC_ACQUIRE) +
           __atomic_load_n(&closings.of_ranges, __ATOMIC_ACQUIRE);
}

/* Call these both before and after the close: a call on the descriptor may begin in between. */
void closings_count(int descriptor);
void closings_count_range(void);

#endif

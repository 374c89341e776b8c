/* The counts of closed descriptors. */
#include "blocking/closings.h"

struct closings closings;

void closings_count(int descriptor)
{
    __atomic_add_fetch(&closings.buckets[(unsigned)descriptor % CLOSING_BUCKETS], 1,
                       __ATOMIC_SEQ_CST);
}

void closings_count_range(void)
{
    __atomic_add_fetch(&closings.of_ranges, 1, __ATOMIC_SEQ_CST);
}

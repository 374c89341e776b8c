/* The lesser and the greater of two amounts, such as times or sizes. */
#ifndef SLED_OS_EXTREMES_H
#define SLED_OS_EXTREMES_H

#include <stdint.h>

static inline uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static inline uint64_t most(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

#endif

/* The spread of a set of durations, in bounded memory. A zeroed one is empty. */
#ifndef SLED_TOOLS_HISTOGRAM_H
#define SLED_TOOLS_HISTOGRAM_H

#include <stdint.h>

/* Up to this many values are kept as they are, which is both exact and smaller than buckets. */
#define HISTOGRAM_EXACT_COUNT 256

/* Each doubling has 64 buckets, so the middle of one is within 0.8% of any value in it. */
#define HISTOGRAM_BITS 6

struct histogram_group {
    uint64_t value, count;
};

struct histogram {
    uint64_t count, least, most;
    uint64_t *cells; /* the values, or the counts of `buckets` buckets from `first_bucket` on */
    uint32_t first_bucket, buckets;
    struct histogram_group *groups; /* what came by histogram_add_many; the cells count it too */
    uint32_t group_count, group_room;
};

static inline uint32_t histogram_bucket(uint64_t value)
{
    const uint32_t shift =
        63 - HISTOGRAM_BITS - (uint32_t)__builtin_clzll(value | 1U << HISTOGRAM_BITS);

    return (shift << HISTOGRAM_BITS) + (uint32_t)(value >> shift);
}

void histogram_add_slowly(struct histogram *histogram, uint64_t value);

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
    if (histogram->buckets && value >= histogram->least && value <= histogram->most) {
        histogram->cells[histogram_bucket(value) - histogram->first_bucket]++;
        histogram->count++;
    } else {
        histogram_add_slowly(histogram, value);
    }
}

/* For the buckets of another histogram. Their values are not rounded a second time. */
void histogram_add_many(struct histogram *histogram, uint64_t value, uint64_t count);

/* The least value that `percent` of the values are at or below, or 0 if there are none. */
uint64_t histogram_percentile(struct histogram *histogram, unsigned percent);

/* Counts the values in `count` bins from least to most, in equal steps of log(1 + value). */
void histogram_spread(const struct histogram *histogram, uint64_t *bins, uint32_t count);
void histogram_free(struct histogram *histogram);

#endif

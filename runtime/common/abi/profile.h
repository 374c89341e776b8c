/* The records of a PROFILE chunk: call paths with their counts and times, which the process updates
   in place. A record's kind is written last, and the records end at a kind of 0. Each thread has a
   tree of its own, so one path can have several nodes. */
#ifndef SLED_COMMON_ABI_PROFILE_H
#define SLED_COMMON_ABI_PROFILE_H

#include "common/abi/portable.h"

enum sled_profile_kind {
    SLED_PROFILE_NODE = 1,
    SLED_PROFILE_OCTAVE,
    SLED_PROFILE_LAPSES,
};

/* As a parent: the profile was full, so the node stands for all new paths to its function. */
#define SLED_PROFILE_OTHER_PATHS 0xffffffffU

/* To an octave, so the middle of one is within 0.8% of any value in it. */
#define SLED_PROFILE_BUCKETS 64

/* Times are in ticks, and include calls that are still open, up to the last saved buffer. */
struct sled_profile_node {
    uint32_t kind;
    uint32_t number; /* from 1, and greater than its parent's, which comes earlier in the file */
    uint32_t parent; /* 0 at the top */
    uint32_t function;
    uint64_t calls;
    uint64_t total;
    uint64_t self;
    uint64_t min; /* these two, and the histogram, are of calls that have ended */
    uint64_t max;
};
SLED_ASSERT_SIZE(struct sled_profile_node, 56);

/* Part of an earlier node's histogram of durations. */
struct sled_profile_octave {
    uint32_t kind;
    uint32_t node;
    uint64_t octave;
    uint64_t counts[SLED_PROFILE_BUCKETS];
};
SLED_ASSERT_SIZE(struct sled_profile_octave, 528);

/* Those of an earlier node's calls whose ends were not seen, as in a LAPSE event. */
struct sled_profile_lapses {
    uint32_t kind;
    uint32_t node;
    uint64_t calls;
    uint64_t ticks; /* at most so much of the node's total and self time was really its caller's */
};
SLED_ASSERT_SIZE(struct sled_profile_lapses, 24);

/* Octave 0 has a bucket for each of 0 to 63 ticks, octave 1 for 64 to 127, and from there each
   doubles. */
static inline unsigned sled_profile_octave_of(uint64_t ticks)
{
    return ticks < SLED_PROFILE_BUCKETS ? 0 : (unsigned)(63 - __builtin_clzll(ticks)) - 5;
}

static inline unsigned sled_profile_bucket_of(uint64_t ticks, unsigned octave)
{
    return (unsigned)(ticks >> (octave - (octave != 0))) % SLED_PROFILE_BUCKETS;
}

static inline uint64_t sled_profile_bucket_start(unsigned octave, unsigned bucket)
{
    return octave ? (uint64_t)(SLED_PROFILE_BUCKETS + bucket) << (octave - 1) : bucket;
}

#endif

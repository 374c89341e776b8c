/* Samples of a thread's machine stack, which show the functions that the budget has dropped. */
#ifndef SLED_COMMON_ABI_SAMPLE_H
#define SLED_COMMON_ABI_SAMPLE_H

#include "common/abi/portable.h"

#define SLED_SAMPLE_MOST_FRAMES 128

enum sled_sample_kind {
    SLED_SAMPLE_CALL = 1, /* a long call of a library is about to end */
    SLED_SAMPLE_WAKE,     /* a WAKE event follows */
    SLED_SAMPLE_RUNNING,  /* the kernel copied the stack of a running thread */
    SLED_SAMPLE_BLOCKED,  /* the thread slept in the kernel */
    /* The thread reached a sled. Its innermost frame tells a function, but no place within that. */
    SLED_SAMPLE_SLED,
};

enum sled_sample_flag {
    SLED_SAMPLE_WHOLE = 1 << 0, /* its last frame is the thread's first */
};

/* The payload of a SAMPLE event; a SAMPLES chunk is a run of them. Then `count` frames, innermost
   first, each a word: see sled_sample_frame. */
struct sled_sample {
    uint8_t kind;  /* enum sled_sample_kind */
    uint8_t flags; /* enum sled_sample_flag */
    uint16_t count;
    uint32_t thread;
    /* The id of the innermost open call, if that has jumped to untraced code and is evidently over,
       though no event has said so yet; or 0. */
    uint32_t ended;
    uint32_t reserved;
    uint64_t ticks;    /* when the stack was so */
    uint64_t from, to; /* the time that it stands for, which may be none */
};
SLED_ASSERT_SIZE(struct sled_sample, 40);

#define SLED_SAMPLE_HEAD_WORDS 5
#define SLED_SAMPLE_ADDRESS_BITS 48

enum sled_object_flag {
    SLED_OBJECT_RUNTIME = 1 << 0, /* it is Sled's own library */
    SLED_OBJECT_HAS_SLEDS = 1 << 1,
};

/* An executable or a library, with sleds or without, that a sample names. Then its
   path, with a NUL. */
struct sled_trace_object {
    uint64_t load_bias;
    uint64_t low, high; /* all of it in memory, data too */
    uint16_t number;    /* from 1 */
    uint16_t flags;     /* enum sled_object_flag */
    uint32_t build_id_size;
    uint8_t build_id[32];
};
SLED_ASSERT_SIZE(struct sled_trace_object, 64);

/* `address` is as in the object's file, inside the instruction that the frame is running. */
static inline uint64_t sled_sample_frame(uint16_t object, uint64_t address)
{
    return (uint64_t)object << SLED_SAMPLE_ADDRESS_BITS | address;
}

static inline uint16_t sled_sample_object(uint64_t frame)
{
    return (uint16_t)(frame >> SLED_SAMPLE_ADDRESS_BITS);
}

static inline uint64_t sled_sample_address(uint64_t frame)
{
    return frame & ((UINT64_C(1) << SLED_SAMPLE_ADDRESS_BITS) - 1);
}

#endif

/* A trace that `sledtrace pack` has written. It has SLED_TRACE_FEATURE_PACKED, and is otherwise a
   trace like any other, of which some chunks are wrapped in PACKED ones. */
#ifndef SLED_COMMON_ABI_PACKED_H
#define SLED_COMMON_ABI_PACKED_H

#include "common/abi/trace.h"

/* No chunk holds more than so many times its own size, so a small file cannot claim much memory. */
#define SLED_PACKED_MOST_RATIO 256

struct sled_packed_header {
    struct sled_trace_header trace; /* as it was, but for `size` and `features` */
    uint64_t file_size;             /* shows a cut, even in a trace with no ending */
};
SLED_ASSERT_SIZE(struct sled_packed_header, 136);

/* Then one Zstandard frame, and zeros. The frame has the body of the chunk that is wrapped.

   Of EVENTS, BUFFER and SLOT it has only the words of the events, in five runs: the high half of
   each word, and then each of the four bytes, lowest first, of each low half less the one before.
 */
struct sled_packed_head {
    struct sled_events_head events; /* zeros for other kinds */
    uint16_t kind;
    uint16_t check; /* of the fields around it, since a reader goes by them before it reads on */
    uint32_t size;  /* of what the frame holds: a multiple of 8 */
    uint64_t frame_size;
};
SLED_ASSERT_SIZE(struct sled_packed_head, 40);

static inline uint16_t sled_packed_head_check(const struct sled_packed_head *head)
{
    uint64_t words[sizeof head->events / sizeof(uint64_t)];

    __builtin_memcpy(words, &head->events, sizeof words);
    return sled_chunk_head_check(
        head->kind,
        head->size ^ sled_chunk_body_check(SLED_CHUNK_PACKED, words, SLED_COUNT(words)));
}

#endif

/* What the map and the trace say of C++20 coroutines. See docs/internals/coroutines.md. */
#ifndef SLED_COMMON_ABI_COROUTINE_H
#define SLED_COMMON_ABI_COROUTINE_H

#include "common/abi/map.h"

/* Where an actor's body is done, it has a landing at which the first two argument registers hold
   its frame and this. */
#define SLED_COROUTINE_DONE 0x5d0ec0de

/* The low half of a COROUTINE event's second word. The high half counts the pieces that have run
   at the frame's address, recorded or not, from any start and modulo SLED_PIECE_COUNTS. */
enum sled_piece_flag {
    SLED_PIECE_STARTS = 1 << 0,
    SLED_PIECE_DESTROYS = 1 << 1,
    SLED_PIECE_WAS_DONE = 1 << 2, /* as it was entered */
    SLED_PIECE_IS_DONE = 1 << 3,  /* no piece begins: the body of the one with this count is done */
    /* The actor is not marked, so nothing has SLED_PIECE_STARTS, and a piece
       may be said to be done because a later one is. */
    SLED_PIECE_UNMARKED = 1 << 4,
};

#define SLED_PIECE_COUNTS (UINT32_C(1) << 19)

/* The offset of the 16-bit resume index in the frame of a function with SLED_RECORD_COROUTINE; or
   0 if it is not *marked*: it may have been inlined, and has no landing where it is done. */
static inline uint32_t sled_resume_index_offset(const struct sled_record *record,
                                                const struct sled_function *function)
{
    const char *end = function->name;

    for (const char *name = end; name; name = sled_function_next_name(function, name))
        for (end = name; *end;)
            end++;
    end += record->flags & SLED_RECORD_SHARED ? 2 : 1;

    const size_t word = ((size_t)(end - (const char *)record) + 3) / 4;

    return word < function->record_size / 4 ? ((const uint32_t *)record)[word] : 0;
}

#endif

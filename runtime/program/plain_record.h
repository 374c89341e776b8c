/* A short way to check the commonest records of a map. */
#ifndef SLED_PROGRAM_PLAIN_RECORD_H
#define SLED_PROGRAM_PLAIN_RECORD_H

#include "common/abi/map.h"

/* Whether it is a record that sled_map_next would accept, with one name, no cold part and no
   landing. Nearly all are, and this takes half the time. It may say no to such a one. */
static inline bool record_is_plain(const struct sled_record *record, size_t bytes_left)
{
    const uint32_t version_and_alignment = (sizeof(uint32_t) << SLED_RECORD_SIZE_SHIFT) - 1;
    const uint32_t *word = (const uint32_t *)(record + 1);
    uint32_t highest = 0;

    if (bytes_left < sizeof *record || (record->head & version_and_alignment) != SLED_MAP_VERSION ||
        record->flags & (SLED_RECORD_COLD_PART | SLED_RECORD_SHARED | SLED_RECORD_COROUTINE))
        return false;

    const size_t size = record->head >> SLED_RECORD_SIZE_SHIFT;
    const uint32_t *const name = word + record->sled_count;
    const char *const end = (const char *)record + size;

    if (size > bytes_left || (const char *)name >= end || end[-1] != '\0')
        return false;
    for (; word < name; word++) {
        if ((*word & (SLED_WORD_IN_COLD_PART | SLED_WORD_KIND_MASK)) >= SLED_KIND_LANDING)
            return false;
        highest = *word > highest ? *word : highest;
    }
    return highest >> SLED_WORD_OFFSET_SHIFT < record->code_size;
}

#endif

/* Reads map records, trusting none of their sizes. */
#include "common/abi/map.h"

static bool name_ends_within(const struct sled_record *record, size_t size)
{
    const char *bytes = (const char *)record;
    const size_t name = sled_words_offset(record) + record->sled_count * sizeof(uint32_t);
    const size_t nuls = record->flags & SLED_RECORD_SHARED ? 2 : 1;

    /* From the back, where they nearly always are. */
    for (size_t end = size; end >= name + nuls; end--)
        if (bytes[end - 1] == '\0' && bytes[end - nuls] == '\0')
            return true;
    return false;
}

static bool sleds_lie_within(const struct sled_function *function)
{
    for (size_t i = 0; i < function->sled_count; i++) {
        const uint32_t word = function->sled_words[i];
        const uint32_t size =
            word & SLED_WORD_IN_COLD_PART ? function->cold_size : function->code_size;

        if (word >> SLED_WORD_OFFSET_SHIFT >= size)
            return false;
    }
    return true;
}

enum sled_map_status sled_map_next(struct sled_map_cursor *cursor, struct sled_function *function)
{
    uint32_t head = 0;

    for (; cursor->size - cursor->offset >= sizeof head; cursor->offset += sizeof head) {
        head = *(const uint32_t *)(cursor->bytes + cursor->offset);
        if (head != 0)
            break;
    }
    if (head == 0)
        return cursor->offset == cursor->size ? SLED_MAP_END : SLED_MAP_DAMAGED;

    const struct sled_record *record = (const struct sled_record *)(cursor->bytes + cursor->offset);
    const size_t size = head >> SLED_RECORD_SIZE_SHIFT;
    const uint8_t version = (uint8_t)head;

    if (version == 0 || size < sizeof *record || size % sizeof head != 0 ||
        size > cursor->size - cursor->offset)
        return SLED_MAP_DAMAGED;
    if (version > SLED_MAP_VERSION) {
        cursor->offset += size;
        return SLED_MAP_NEWER;
    }
    if (!name_ends_within(record, size))
        return SLED_MAP_DAMAGED;
    sled_record_decode(record, cursor->address + cursor->offset, function);
    if (!sleds_lie_within(function))
        return SLED_MAP_DAMAGED;
    cursor->offset += size;
    return SLED_MAP_FUNCTION;
}

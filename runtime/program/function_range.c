/* A page's arrays are aligned, so eight ids from a multiple of eight share a word of each. */
#include "program/function_range.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

static bool starts_word(uint32_t id, uint32_t end)
{
    return id % sizeof(uint64_t) == 0 && end - id >= sizeof(uint64_t);
}

void function_range_set(uint32_t id, uint32_t end, uint8_t bits)
{
    while (id < end) {
        if (starts_word(id, end)) {
            *(uint64_t *)function_state(id) |= bits * EACH_BYTE;
            id += sizeof(uint64_t);
        } else {
            *function_state(id++) |= bits;
        }
    }
}

static inline bool all_are(uint8_t *byte_of(uint32_t), uint32_t id, uint32_t end, uint8_t mask,
                           uint8_t bits)
{
    while (id < end) {
        if (starts_word(id, end)) {
            if ((*(const uint64_t *)byte_of(id) & mask * EACH_BYTE) != bits * EACH_BYTE)
                return false;
            id += sizeof(uint64_t);
        } else if ((*byte_of(id++) & mask) != bits) {
            return false;
        }
    }
    return true;
}

bool function_range_is(uint32_t id, uint32_t end, uint8_t mask, uint8_t bits)
{
    return all_are(function_state, id, end, mask, bits);
}

bool function_range_has_roles(uint32_t id, uint32_t end)
{
    return !all_are(function_role, id, end, UINT8_MAX, 0);
}

/* Reads a number of any of ITT's types. */
#include "itt/collector/numbers.h"

enum sled_value_type value_type_from(enum itt_value_type type)
{
    switch (type) {
    case ITT_VALUE_S64:
    case ITT_VALUE_S32:
    case ITT_VALUE_S16:
        return SLED_VALUE_SIGNED;
    case ITT_VALUE_FLOAT:
    case ITT_VALUE_DOUBLE:
        return SLED_VALUE_DOUBLE;
    default:
        return SLED_VALUE_UNSIGNED;
    }
}

static uint64_t bits_of(double number)
{
    const union {
        double number;
        uint64_t bits;
    } both = {number};

    return both.bits;
}

uint64_t value_widen(enum itt_value_type type, const void *values, size_t index)
{
    switch (type) {
    case ITT_VALUE_U32:
        return ((const uint32_t *)values)[index];
    case ITT_VALUE_S32:
        return (uint64_t)((const int32_t *)values)[index];
    case ITT_VALUE_U16:
        return ((const uint16_t *)values)[index];
    case ITT_VALUE_S16:
        return (uint64_t)((const int16_t *)values)[index];
    case ITT_VALUE_FLOAT:
        return bits_of(((const float *)values)[index]);
    default:
        return ((const uint64_t *)values)[index];
    }
}

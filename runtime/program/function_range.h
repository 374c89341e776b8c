/* The states of many functions at once, eight to a step, since start-up goes over them all several
   times. Call under LOCK_CONTROL. */
#ifndef SLED_PROGRAM_FUNCTION_RANGE_H
#define SLED_PROGRAM_FUNCTION_RANGE_H

#include "program/function_table.h"

/* Where the ids from `id` to `end` stop being neighbours in the table's arrays. */
static inline uint32_t function_page_end(uint32_t id, uint32_t end)
{
    const uint32_t next_page = (id / FUNCTIONS_PER_PAGE + 1) * FUNCTIONS_PER_PAGE;

    return next_page < end ? next_page : end;
}

void function_range_set(uint32_t id, uint32_t end, uint8_t bits);

/* Whether the bits of `mask` are just `bits` in every state. */
bool function_range_is(uint32_t id, uint32_t end, uint8_t mask, uint8_t bits);

bool function_range_has_roles(uint32_t id, uint32_t end);

#endif

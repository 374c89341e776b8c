/* Undoes the short form of common/abi/function_run.h, trusting none of its numbers. */
#include "read/sled/function_run.h"

#include "common/abi/function_run.h"
#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    const char *at;
    const char *end;
    struct sled_trace_function function;
    char *name;
};

static bool take_number(struct reading *reading, uint64_t most, uint64_t *number)
{
    *number = 0;
    for (unsigned i = 0; i < SLED_RUN_LONGEST_NUMBER && reading->at < reading->end; i++) {
        const unsigned char byte = (unsigned char)*reading->at++;

        *number |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80)
            return *number <= most;
    }
    return false;
}

static bool take_function(struct reading *reading)
{
    uint64_t rise, change, code_size, units;

    if (!take_number(reading, UINT32_MAX - reading->function.id, &rise) ||
        !take_number(reading, UINT64_MAX, &change) ||
        !take_number(reading, UINT32_MAX, &code_size) ||
        !take_number(reading, SLED_RUN_MOST_UNITS, &units))
        return false;

    const size_t shared = units * SLED_RUN_NAME_UNIT;
    const char *nul = memchr(reading->at, '\0', (size_t)(reading->end - reading->at));

    if (!nul || strnlen(reading->name, shared) < shared)
        return false;
    memcpy(reading->name + shared, reading->at, (size_t)(nul + 1 - reading->at));
    reading->at = nul + 1;
    reading->function.id += (uint32_t)rise;
    reading->function.address += change >> 1 ^ -(change & 1);
    reading->function.code_size = (uint32_t)code_size;
    return true;
}

bool function_run_read(const char *body, size_t size, function_run_visitor *visit, void *context)
{
    /* All the bytes of a name come from the body. */
    struct reading reading = {.at = body, .end = body + size, .name = xalloc_zeroed(size + 1, 1)};
    bool whole = true, accepted = true;

    while (reading.at < reading.end && *reading.at && (whole = take_function(&reading)))
        accepted &= visit(context, reading.function, reading.name);
    free(reading.name);
    return whole && accepted && (size_t)(reading.end - reading.at) < sizeof(uint64_t);
}

/* Decimal numbers for the exports that write millions, where printf would take most of the time. */
#ifndef SLED_TOOLS_DIGITS_H
#define SLED_TOOLS_DIGITS_H

#include <stdint.h>
#include <string.h>

/* Returns the new end, which has no NUL. */
static inline char *put_number(char *end, uint64_t number, size_t least_digits)
{
    char digits[20];
    size_t count = 0;

    for (; number || count < least_digits; number /= 10)
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    return mempcpy(end, digits + sizeof digits - count, count);
}

#endif

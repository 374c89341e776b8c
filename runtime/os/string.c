/* Private copies of the string functions. libc's use vector registers, which a sled must keep, and
   a program may replace them with its own, which may be traced. */
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved words */

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    unsigned char *out = to;
    const unsigned char *in = from;

    if (size < 8) {
        while (size--)
            *out++ = *in++;
        return to;
    }
    for (size_t at = 0; at + 8 < size; at += 8)
        __builtin_memcpy(out + at, in + at, 8);
    __builtin_memcpy(out + size - 8, in + size - 8, 8);
    return to;
}

void *memset(void *to, int value, size_t size)
{
    unsigned char *out = to;

    while (size--)
        *out++ = (unsigned char)value;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;

    for (; size; size--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

size_t strlen(const char *text)
{
    const char *end = text;

    for (; (uintptr_t)end % sizeof(uint64_t); end++)
        if (!*end)
            return (size_t)(end - text);
    /* An aligned word never crosses into another page. */
    for (;; end += sizeof(uint64_t)) {
        const uint64_t word = *(const uint64_t *)end;
        const uint64_t zeros = (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;

        if (zeros)
            return (size_t)(end - text) + (size_t)__builtin_ctzll(zeros) / 8;
    }
}

int strncmp(const char *a, const char *b, size_t size)
{
    for (; size; size--, a++, b++)
        if (*a != *b || !*a)
            return (unsigned char)*a - (unsigned char)*b;
    return 0;
}

int strcmp(const char *a, const char *b)
{
    return strncmp(a, b, (size_t)-1);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

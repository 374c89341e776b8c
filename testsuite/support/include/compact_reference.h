/* Reads compact events as docs/reference/formats.md says to, sharing no code with sledtrace. */
#ifndef TESTSUITE_COMPACT_REFERENCE_H
#define TESTSUITE_COMPACT_REFERENCE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t reference_take(const unsigned char **bytes)
{
    *bytes += 2;
    return (*bytes)[-2] | (uint64_t)(*bytes)[-1] << 8;
}

/* `words` has space for whole groups. Returns how many of them count. */
static inline size_t reference_read_compact(uint64_t *words, const void *body)
{
    const unsigned char *bytes = (const unsigned char *)body + 32;
    uint32_t count;

    memcpy(&count, bytes - 8, sizeof count);
    for (uint64_t *group = words; group < words + count; group += 8) {
        const uint64_t marks = reference_take(&bytes);

        for (int i = 0; i < 8; i++) {
            const uint64_t code = reference_take(&bytes);

            group[i] = code >> 12 << 60 | (code & 0xfff);
        }
        for (int i = 0; i < 8; i++)
            if (marks >> i & 1)
                group[i] += (uint64_t)(int16_t)reference_take(&bytes) << 32;
        for (int i = 0; i < 8; i++) {
            const uint64_t rest = marks >> (8 + i) & 1 ? reference_take(&bytes) : 0;

            group[i] += (rest & 0xfff) << 48 | (rest & 0xf000);
        }
        for (int i = 0; i < 8; i++)
            if (marks >> (8 + i) & 1)
                group[i] += reference_take(&bytes) << 16;
    }
    for (size_t i = 1; i < count; i++)
        words[i] += words[i - 1];
    return count;
}

#endif

/* The size of the area that XSAVE writes. */
#ifndef SLED_ARCH_XSAVE_H
#define SLED_ARCH_XSAVE_H

#include <stdint.h>

enum {
    XSAVE_LEAST_SIZE = 512 + 64, /* x87 and SSE, which are components 0 and 1, and the header */
};

/* What CPUID's leaf 0xd says of one component. */
struct xsave_component {
    uint32_t size;
    uint32_t offset;
};

/* Components do not lie in the order of their numbers: APX's, 19, took the place of MPX's. */
static inline uint64_t xsave_area_size(uint32_t components,
                                       struct xsave_component (*describe)(unsigned number))
{
    uint64_t size = XSAVE_LEAST_SIZE;

    for (unsigned number = 2; number < 32; number++) {
        if (!(components >> number & 1))
            continue;

        const struct xsave_component component = describe(number);
        const uint64_t end = (uint64_t)component.offset + component.size;

        size = end > size ? end : size;
    }
    return size;
}

#endif

/* All that reading and checking a map must know about a processor. */
#ifndef SLED_TOOLS_TARGET_H
#define SLED_TOOLS_TARGET_H

#include "common/abi/map.h"

#define MAP_LONGEST_SLED 6

struct map_encoding {
    uint8_t size;
    uint8_t added; /* bytes that the function would not have without the sled */
    unsigned char bytes[MAP_LONGEST_SLED];
};

struct map_target {
    uint16_t machine;
    uint32_t relative_relocation; /* 32 bits: the symbol and addend, minus the place */
    struct map_encoding unpatched[SLED_FORM_RETURN + 1];
};

/* By ELF machine; NULL for one that Sled does not support. */
const struct map_target *map_target_find(uint16_t machine);

/* The same for Clang's sleds. Only their first instruction is known: the padding depends on the
   processor that the code was tuned for. */
struct xray_target {
    uint16_t machine;
    uint32_t relative_relocation; /* 64 bits */
    struct map_encoding entry, exit, custom_event, typed_event;
};

const struct xray_target *xray_target_find(uint16_t machine);

#endif

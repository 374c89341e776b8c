/* The processors whose maps the tools can read. */
#include "lib/map_target.h"

#include <elf.h>

#include "format/x86_64.h"

static const struct map_target targets[] = {
    {
        .machine = EM_X86_64,
        .relative_relocation = R_X86_64_PC32,
        .unpatched[SLED_FORM_NOP] = {SLED_X86_64_SIZE, SLED_X86_64_SIZE, {SLED_X86_64_NOP}},
        .unpatched[SLED_FORM_RETURN] = {SLED_X86_64_SIZE,
                                        SLED_X86_64_SIZE - 1,
                                        {SLED_X86_64_RET, SLED_X86_64_AFTER_RET}},
    },
};

const struct map_target *map_target_find(uint16_t machine)
{
    for (size_t i = 0; i < SLED_COUNT(targets); i++)
        if (targets[i].machine == machine)
            return &targets[i];
    return NULL;
}

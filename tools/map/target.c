/* The processors whose maps the tools can read. */
#include "map/target.h"

#include <elf.h>

#include "common/abi/aarch64.h"
#include "common/abi/x86_64.h"

static const struct map_target targets[] = {
    {
        .machine = EM_X86_64,
        .relative_relocation = R_X86_64_PC32,
        .unpatched[SLED_FORM_NOP] = {SLED_X86_64_SIZE, SLED_X86_64_SIZE, {SLED_X86_64_NOP}},
        .unpatched[SLED_FORM_RETURN] = {SLED_X86_64_SIZE,
                                        SLED_X86_64_SIZE - 1,
                                        {SLED_X86_64_RET, SLED_X86_64_AFTER_RET}},
    },
    {
        .machine = EM_AARCH64,
        .relative_relocation = R_AARCH64_PREL32,
        .unpatched[SLED_FORM_NOP] = {SLED_AARCH64_SIZE, SLED_AARCH64_SIZE, {SLED_AARCH64_NOP}},
    },
};

const struct map_target *map_target_find(uint16_t machine)
{
    for (size_t i = 0; i < SLED_COUNT(targets); i++)
        if (targets[i].machine == machine)
            return &targets[i];
    return NULL;
}

const struct xray_target *xray_target_find(uint16_t machine)
{
    /* Each sled is a jump over itself, but for the return of x86-64. */
    static const struct xray_target xray_targets[] = {
        {
            .machine = EM_X86_64,
            .relative_relocation = R_X86_64_PC64,
            .entry = {2, 11, {0xeb, 9}},
            .exit = {1, 10, {SLED_X86_64_RET}},
            .custom_event = {2, 17, {0xeb, 15}},
            .typed_event = {2, 22, {0xeb, 20}},
        },
        {
            .machine = EM_AARCH64,
            .relative_relocation = R_AARCH64_PREL64,
            .entry = {4, 32, {8, 0, 0, 0x14}},
            .exit = {4, 32, {8, 0, 0, 0x14}},
            .custom_event = {4, 24, {6, 0, 0, 0x14}},
            .typed_event = {4, 36, {9, 0, 0, 0x14}},
        },
    };

    for (size_t i = 0; i < SLED_COUNT(xray_targets); i++)
        if (xray_targets[i].machine == machine)
            return &xray_targets[i];
    return NULL;
}

/* x86-64's calls and clock. */
#include "live/cpu_calls.h"

#include <string.h>
#include <sys/user.h>

enum {
    DIRECT_CALL = 0xe8,
    DIRECT_CALL_SIZE = 5,
    /* Its next byte has these bits. */
    INDIRECT_CALL = 0xff,
    OPERATION_MASK = 0x38,
    OPERATION_CALL = 0x10,
};

const unsigned cpu_call_push = sizeof(uint64_t);

uint64_t cpu_counter(void)
{
    return __builtin_ia32_rdtsc();
}

bool cpu_ends_in_call(const unsigned char code[CPU_LONGEST_CALL], uint64_t end, uint64_t *target)
{
    int32_t distance;

    if (code[CPU_LONGEST_CALL - DIRECT_CALL_SIZE] == DIRECT_CALL) {
        memcpy(&distance, code + CPU_LONGEST_CALL - sizeof distance, sizeof distance);
        *target = end + (uint64_t)(int64_t)distance;
        return true;
    }
    for (size_t at = 0; at + 1 < CPU_LONGEST_CALL; at++)
        if (code[at] == INDIRECT_CALL && (code[at + 1] & OPERATION_MASK) == OPERATION_CALL)
            return true;
    return false;
}

struct cpu_registers cpu_registers_of_frame(uint64_t pc, uint64_t sp, uint64_t slot)
{
    const struct user_regs_struct named = {.rip = pc, .rsp = sp, .rbp = slot - sizeof slot};
    struct cpu_registers registers = {{0}};

    memcpy(&registers, &named, sizeof named);
    return registers;
}

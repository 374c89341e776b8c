/* Decodes x86-64's jumps and calls. */
#include "arch/branch.h"

#include "os/system.h"
#include "registers.h"

#include <string.h>

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INDIRECT = 0xff,
    /* The middle bits of the byte after OPCODE_INDIRECT. */
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    PREFIX_BND = 0xf2,
    PREFIX_NOTRACK = 0x3e,
    REX_B = 1,
    REX_X = 2,
    RSP = 4,
    RBP = 5,
    NO_REGISTER = 16,
    RIP,
};

/* What an indirect jump or call goes through. */
struct operand {
    const uint8_t *end; /* of the instruction; NULL if it is another */
    unsigned base;
    unsigned index;
    unsigned shift;
    int32_t displacement;
    bool in_memory;
};

static int32_t word_at(const uint8_t *code)
{
    int32_t word;

    __builtin_memcpy(&word, code, sizeof word);
    return word;
}

static uintptr_t displaced(const uint8_t *end, int32_t displacement)
{
    return (uintptr_t)end + (uintptr_t)(intptr_t)displacement;
}

static struct operand decode_indirect(const uint8_t *code, unsigned operation)
{
    const unsigned rex = *code >> 4 == 4 ? *code++ : 0;

    if (code[0] != OPCODE_INDIRECT || (code[1] >> 3 & 7) != operation)
        return (struct operand){0};

    const unsigned mode = code[1] >> 6;
    struct operand operand = {.base = code[1] & 7, .index = NO_REGISTER, .in_memory = mode != 3};
    const bool has_index = operand.in_memory && operand.base == RSP;

    code += 2;
    if (has_index) {
        const unsigned index = (*code >> 3 & 7) | (rex & REX_X ? 8 : 0);

        operand.index = index == RSP ? NO_REGISTER : index;
        operand.shift = *code >> 6;
        operand.base = *code++ & 7;
    }

    const bool has_base = mode != 0 || operand.base != RBP;

    operand.base = has_base ? operand.base | (rex & REX_B ? 8 : 0) : has_index ? NO_REGISTER : RIP;
    if (mode == 1) {
        operand.displacement = (*code ^ 0x80) - 0x80;
        code++;
    } else if (mode == 2 || !has_base) {
        operand.displacement = word_at(code);
        code += sizeof(int32_t);
    }
    operand.end = code;
    return operand;
}

/* As the jump will find it, or as the call that made this entry found it. `number` is as
   instructions encode it. */
static bool read_register(const struct hit *hit, unsigned number, uintptr_t *value)
{
    static const uint8_t dwarf_numbers[NO_REGISTER] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                       8, 9, 10, 11, 12, 13, 14, 15};

    *value = 0;
    if (number == NO_REGISTER)
        return true;
    if (!hit_register(hit, dwarf_numbers[number], value))
        return false;
    if (number == RSP && hit_kind(hit) == SLED_EVENT_ENTRY)
        *value += sizeof(uintptr_t);
    return true;
}

/* The register's value, or the address in memory; 0 if it is not known. */
static uintptr_t locate(const struct hit *hit, struct operand operand)
{
    uintptr_t base = (uintptr_t)operand.end, index = 0;

    if ((operand.base != RIP && !read_register(hit, operand.base, &base)) ||
        !read_register(hit, operand.index, &index))
        return 0;
    return base + (index << operand.shift) + (uintptr_t)(intptr_t)operand.displacement;
}

static uintptr_t direct_jump_target(const uint8_t *code)
{
    return *code == OPCODE_JUMP         ? displaced(code + 5, word_at(code + 1))
           : *code == OPCODE_SHORT_JUMP ? displaced(code + 2, (code[1] ^ 0x80) - 0x80)
                                        : 0;
}

static const uint8_t *past_prefixes(const uint8_t *code)
{
    return code + (*code == PREFIX_BND || *code == PREFIX_NOTRACK);
}

uintptr_t branch_jump_target(const struct hit *tail)
{
    const uint8_t *code = past_prefixes(hit_next_instruction(tail));
    const uintptr_t direct = direct_jump_target(code);

    if (direct)
        return direct;

    const struct operand operand = decode_indirect(code, INDIRECT_JUMP);
    const uintptr_t place = operand.end ? locate(tail, operand) : 0;

    if (!operand.in_memory)
        return place;
    /* A null pointer is left to fault in the program's own code. */
    return !place || place < page_size ? 0 : *(const uintptr_t *)place;
}

static uintptr_t indirect_call_target(const struct hit *entry, struct operand operand)
{
    const uintptr_t place = locate(entry, operand);

    if (!operand.in_memory)
        return place;
    if (!place)
        return 0;
    /* Registers that lead nowhere have been changed since the call, which is itself an answer. */
    return place % sizeof place == 0 && system_readable(place) ? *(const uintptr_t *)place
                                                               : UINTPTR_MAX;
}

size_t branch_call_targets(const struct hit *entry, uintptr_t targets[BRANCH_LONGEST_CALL])
{
    const uint8_t *const end = (const uint8_t *)entry->return_address;
    size_t count = 0;

    if (end[-5] == OPCODE_CALL)
        targets[count++] = displaced(end, word_at(end - 4));
    for (size_t size = 2; size <= BRANCH_LONGEST_CALL; size++) {
        const struct operand operand = decode_indirect(end - size, INDIRECT_CALL);

        if (operand.end == end)
            targets[count++] = indirect_call_target(entry, operand);
    }
    return count;
}

struct forwarding branch_fixed_jump(uintptr_t code)
{
    const uint8_t *at = past_prefixes((const uint8_t *)code);
    const struct operand operand = decode_indirect(at, INDIRECT_JUMP);

    if (operand.end && operand.base == RIP)
        return (struct forwarding){displaced(operand.end, operand.displacement), true};
    return (struct forwarding){direct_jump_target(at), false};
}

struct forwarding branch_forwarding(uintptr_t code)
{
    /* What may come before the jump: endbr64; mold's `mov $N, %r11d`; adjustments of `this`. */
    static const struct {
        uint8_t start[4];
        uint8_t start_size;
        uint8_t size;
    } preludes[] = {
        {{0xf3, 0x0f, 0x1e, 0xfa}, 4, 4}, {{0x41, 0xbb}, 2, 6},       {{0x48, 0x83, 0xef}, 3, 4},
        {{0x48, 0x83, 0xc7}, 3, 4},       {{0x48, 0x81, 0xef}, 3, 7},
    };
    const uint8_t *at = (const uint8_t *)code;

    for (size_t i = 0; i < SLED_COUNT(preludes) && at - (const uint8_t *)code <= 4; i++)
        if (memcmp(at, preludes[i].start, preludes[i].start_size) == 0)
            at += preludes[i].size;
    return branch_fixed_jump((uintptr_t)at);
}

/* Any other call from the same caller overwrites it. */
bool branch_return_is_pending(const struct hit *hit, uintptr_t sp, uintptr_t return_address,
                              bool is_mapped)
{
    (void)hit;
    return (is_mapped || system_readable(sp)) && *(const volatile uintptr_t *)sp == return_address;
}

bool branch_return_is_pending_at_wrapper(const struct hit *hit, uintptr_t sp,
                                         uintptr_t return_address, bool is_mapped)
{
    return branch_return_is_pending(hit, sp, return_address, is_mapped);
}

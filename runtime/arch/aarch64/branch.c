/* Decodes AArch64's jumps and calls. */
#include "arch/branch.h"

#include "registers.h"
#include "target.h"

enum {
    /* No function is expected to keep its frame record further below its caller. */
    RECORD_REACH = 1 << 20,
    MOST_RECORDS = 4096,
};

#define OPCODE_B 0x14000000U
#define OPCODE_BL 0x94000000U
#define OPCODE_BR 0xd61f0000U
#define OPCODE_BLR 0xd63f0000U
#define OPCODE_BTI_C 0xd503245fU
#define OPCODE_ADRP_X16 0x90000010U
#define OPCODE_ADD_X16_X16 0x91000210U
#define OPCODE_LDR_X17_X16 0xf9400211U
#define OPCODE_SUB_X0_X0 0xd1000000U

#define OFFSET_26 0x03ffffffU
#define OFFSET_12 0x003ffc00U
#define OFFSET_PAGES 0x60ffffe0U
#define REGISTER_FIELD 0x000003e0U

static bool is(uint32_t instruction, uint32_t opcode, uint32_t fields)
{
    return (instruction & ~fields) == opcode;
}

static uintptr_t sign_extended(uint32_t value, unsigned bits)
{
    return (value ^ (uintptr_t)1 << (bits - 1)) - ((uintptr_t)1 << (bits - 1));
}

static uintptr_t direct_target(const uint32_t *code)
{
    return (uintptr_t)code + 4 * sign_extended(*code & OFFSET_26, 26);
}

/* 0 if the register is not known. */
static uintptr_t register_target(const struct hit *hit, uint32_t instruction)
{
    const unsigned number = (instruction & REGISTER_FIELD) >> 5;
    uintptr_t target = 0;

    /* Beyond these, a call itself changes the register, or it is the platform's. */
    return number <= DWARF_X17 && hit_register(hit, number, &target) ? target : 0;
}

uintptr_t branch_jump_target(const struct hit *tail)
{
    const uint32_t *code = hit_next_instruction(tail);

    return is(*code, OPCODE_B, OFFSET_26)         ? direct_target(code)
           : is(*code, OPCODE_BR, REGISTER_FIELD) ? register_target(tail, *code)
                                                  : 0;
}

size_t branch_call_targets(const struct hit *entry, uintptr_t targets[BRANCH_LONGEST_CALL])
{
    const uint32_t *code = (const uint32_t *)entry->return_address - 1;

    targets[0] = is(*code, OPCODE_BL, OFFSET_26)         ? direct_target(code)
                 : is(*code, OPCODE_BLR, REGISTER_FIELD) ? register_target(entry, *code)
                                                         : 0;
    return 1;
}

struct forwarding branch_fixed_jump(uintptr_t code)
{
    const uint32_t *at = (const uint32_t *)code;

    return (struct forwarding){is(*at, OPCODE_B, OFFSET_26) ? direct_target(at) : 0, false};
}

/* A lone `b` is not followed, since that is also what a patched entry looks like. */
struct forwarding branch_forwarding(uintptr_t code)
{
    const uint32_t *at = (const uint32_t *)code;

    at += *at == OPCODE_BTI_C;
    if (is(at[0], OPCODE_SUB_X0_X0, OFFSET_12) && is(at[1], OPCODE_B, OFFSET_26))
        return (struct forwarding){direct_target(at + 1), false};
    if (!is(at[0], OPCODE_ADRP_X16, OFFSET_PAGES))
        return (struct forwarding){0};

    const uint32_t pages = (at[0] >> 5 & 0x7ffff) << 2 | (at[0] >> 29 & 3);
    const uintptr_t page = ((uintptr_t)at >> 12) + sign_extended(pages, 21);
    const uintptr_t offset = (at[1] & OFFSET_12) >> 10;

    if (is(at[1], OPCODE_LDR_X17_X16, OFFSET_12))
        return (struct forwarding){(page << 12) + offset * sizeof(uintptr_t), true};
    /* A linker's veneer. */
    if (is(at[1], OPCODE_ADD_X16_X16, OFFSET_12) && at[2] == (OPCODE_BR | 16 << 5))
        return (struct forwarding){(page << 12) + offset, false};
    return (struct forwarding){0};
}

struct frame_record {
    uintptr_t next;
    uintptr_t return_address;
};

/* The record of the outermost function below `sp`; NULL if the frame pointers lead to none. */
static const struct frame_record *outermost_record(const struct hit *hit, uintptr_t at,
                                                   uintptr_t sp, bool is_mapped)
{
    for (int count = 0; count < MOST_RECORDS && at % sizeof at == 0; count++) {
        const struct frame_record *record = (const struct frame_record *)at;

        if (is_mapped ? at < hit->sp || at >= sp
                      : !system_readable(at) || !system_readable(at + sizeof at))
            break;
        if (sp - at - 1 < RECORD_REACH && (record->next >= sp || record->next <= at))
            return record;
        at = record->next;
    }
    return NULL;
}

/* Each function saves x30 in a place of its own, and old copies linger. So go by the frame
   pointers, and search only in code that keeps none. */
static bool is_pending(const struct hit *hit, uintptr_t frame_pointer, uintptr_t sp,
                       uintptr_t return_address, bool is_mapped)
{
    const struct frame_record *record = outermost_record(hit, frame_pointer, sp, is_mapped);

    if (record)
        return target_is_same_address(record->return_address, return_address);
    return context_call_goes_on(&(const struct hit){.sp = sp, .return_address = return_address},
                                hit);
}

bool branch_return_is_pending(const struct hit *hit, uintptr_t sp, uintptr_t return_address,
                              bool is_mapped)
{
    return is_pending(hit, hit_frame_pointer(hit), sp, return_address, is_mapped);
}

/* A landing, which has no frame size, lies at the record. */
bool branch_return_is_pending_at_wrapper(const struct hit *hit, uintptr_t sp,
                                         uintptr_t return_address, bool is_mapped)
{
    const uintptr_t record =
        hit->frame_size ? target_return_slot(hit->sp, hit->frame_size) - sizeof record : hit->sp;

    return is_pending(hit, ((const struct frame_record *)record)->next, sp, return_address,
                      is_mapped);
}

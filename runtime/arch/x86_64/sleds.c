/* Patches x86-64 sleds while other threads may be running them, at any alignment.

   step   nop form           return form
          0f 1f 44 00 00     c3 0f 1f 40 00
   0      a9 1f 44 00 00     c3 [  rel32  ]     a9 is `test $imm32, %eax`: it makes the other
   1      a9 [  rel32  ]                        four bytes harmless while they change
   2      e8 [  rel32  ]     e9 [  rel32  ]     exits and landings
   3      e8 [  rel32  ]                        entries

   Unpatching does the same with the original bytes. Only a first byte ever changes what runs.

   A stub is `push $frame_size; push $tag; jmp *slot(%rip)`, and only an entry runs the first push.
 */
#include "arch/sleds.h"

enum opcode {
    OPCODE_PUSH = 0x68,
    OPCODE_TEST = 0xa9,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_JUMP_THROUGH = 0x25ff,
};

struct __attribute__((packed)) instruction {
    uint8_t opcode;
    uint32_t operand;
};

static struct instruction original(struct sled_site site)
{
    static const uint8_t forms[][TARGET_SLED_SIZE] = {
        [SLED_FORM_NOP] = {SLED_X86_64_NOP},
        [SLED_FORM_RETURN] = {SLED_X86_64_RET, SLED_X86_64_AFTER_RET},
    };

    return *(const struct instruction *)forms[site.form];
}

static struct instruction patched(struct sled_site site, uintptr_t stub)
{
    if (site.kind != SLED_KIND_ENTRY)
        stub += sizeof(struct instruction);
    return (struct instruction){site.form == SLED_FORM_NOP ? OPCODE_CALL : OPCODE_JUMP,
                                (uint32_t)(stub - (site.address + TARGET_SLED_SIZE))};
}

static bool holds(struct sled_site site, struct instruction expected)
{
    const struct instruction *code = (const struct instruction *)site.address;

    return code->opcode == expected.opcode && code->operand == expected.operand;
}

static inline bool is_ours(struct sled_site site, uintptr_t stub)
{
    /* A fork can catch another thread's patching between two steps. */
    return holds(site, original(site)) || holds(site, patched(site, stub)) ||
           *(const uint8_t *)site.address == OPCODE_TEST ||
           holds(site, (struct instruction){SLED_X86_64_RET, patched(site, stub).operand});
}

int sleds_extra_protection(const uint32_t *properties, size_t size)
{
    (void)properties, (void)size;
    return 0;
}

static inline void write_stub(struct sled_site site, uintptr_t stub,
                              trampoline *const slots[ROUTES], uint32_t id, uint32_t frame_size)
{
    volatile uint64_t *const words = (uint64_t *)stub;
    const uint64_t depth = frame_size + (uint32_t)sizeof(uintptr_t);
    const uint64_t tag = tag_of(site, id);
    const uint64_t slot = (uintptr_t)&slots[route_of(site)] - (stub + TARGET_STUB_SIZE);

    words[0] = OPCODE_PUSH | depth << 8 | (uint64_t)OPCODE_PUSH << 40 | tag << 48;
    words[1] = tag >> 16 | (uint64_t)OPCODE_JUMP_THROUGH << 16 | slot << 32;
}

bool sleds_prepare(const struct sled_function *function, uintptr_t first_stub,
                   trampoline *const slots[ROUTES], uint32_t id)
{
    const struct sled_function copy = *function; /* which the stores below cannot alias */

    for (size_t i = 0; i < copy.sled_count; i++) {
        const struct sled_site site = sled_function_site(&copy, i);
        const uintptr_t stub = first_stub + i * TARGET_STUB_SIZE;

        if (site.kind >= SLED_KINDS)
            continue;
        if (!is_ours(site, stub))
            return false;
        write_stub(site, stub, slots, id, copy.frame_size);
    }
    return true;
}

static __attribute__((noinline)) bool patch_any(const struct sled_record *record,
                                                uintptr_t first_stub,
                                                trampoline *const slots[ROUTES], uint32_t id)
{
    struct sled_function function;

    sled_record_decode(record, (uintptr_t)record, &function);
    if (!sleds_prepare(&function, first_stub, slots, id))
        return false;
    for (size_t i = 0; i < function.sled_count; i++) {
        const struct sled_site site = sled_function_site(&function, i);

        if (site.kind < SLED_KINDS)
            *(struct instruction *)site.address = patched(site, first_stub + i * TARGET_STUB_SIZE);
    }
    return true;
}

/* The commonest function has an entry and one return. With the kinds known, little work is left. */
bool sleds_patch_alone(const struct sled_record *record, uintptr_t first_stub,
                       trampoline *const slots[ROUTES], uint32_t id)
{
    const uint32_t *const words = (const uint32_t *)(record + 1);
    const uint32_t all_but_offset = (1 << SLED_WORD_OFFSET_SHIFT) - 1;

    if (record->sled_count != 2 || record->flags & SLED_RECORD_COLD_PART ||
        (words[0] & all_but_offset) != SLED_KIND_ENTRY ||
        (words[1] & all_but_offset) != (SLED_KIND_EXIT | SLED_WORD_RETURN_FORM))
        return patch_any(record, first_stub, slots, id);

    const uintptr_t start = (uintptr_t)&record->function + (uintptr_t)(intptr_t)record->function;
    const struct sled_site entry = {start + (words[0] >> SLED_WORD_OFFSET_SHIFT), SLED_KIND_ENTRY,
                                    SLED_FORM_NOP};
    const struct sled_site leave = {start + (words[1] >> SLED_WORD_OFFSET_SHIFT), SLED_KIND_EXIT,
                                    SLED_FORM_RETURN};
    const uint32_t frame_size = record->frame_size;

    if (!holds(entry, original(entry)) || !holds(leave, original(leave)))
        return patch_any(record, first_stub, slots, id);
    write_stub(entry, first_stub, slots, id, frame_size);
    write_stub(leave, first_stub + TARGET_STUB_SIZE, slots, id, frame_size);
    *(struct instruction *)entry.address = patched(entry, first_stub);
    *(struct instruction *)leave.address = patched(leave, first_stub + TARGET_STUB_SIZE);
    return true;
}

static void change_nop(struct sled_site site, struct instruction from, struct instruction to,
                       unsigned step)
{
    volatile struct instruction *code = (struct instruction *)site.address;

    if (step == 0 && holds(site, from))
        code->opcode = OPCODE_TEST;
    else if (step == 1 && code->opcode == OPCODE_TEST)
        code->operand = to.operand;
    else if (step == (site.kind == SLED_KIND_ENTRY ? 3 : 2) && code->opcode == OPCODE_TEST)
        code->opcode = to.opcode;
}

void sleds_patch_step(struct sled_site site, uintptr_t stub, unsigned step)
{
    volatile struct instruction *code = (struct instruction *)site.address;

    if (site.form == SLED_FORM_NOP)
        change_nop(site, original(site), patched(site, stub), step);
    else if (step == 0 && code->opcode == SLED_X86_64_RET)
        code->operand = patched(site, stub).operand;
    else if (step == 2 && code->opcode == SLED_X86_64_RET)
        code->opcode = OPCODE_JUMP;
}

void sleds_unpatch_step(struct sled_site site, uintptr_t stub, unsigned step)
{
    volatile struct instruction *code = (struct instruction *)site.address;

    if (site.kind == SLED_KIND_ENTRY)
        change_nop(site, patched(site, stub), original(site), step);
    else if (site.form == SLED_FORM_NOP)
        change_nop(site, patched(site, stub), original(site), step - 1);
    else if (step == 1 && holds(site, patched(site, stub)))
        code->opcode = SLED_X86_64_RET;
    else if (step == 2 && code->opcode == SLED_X86_64_RET)
        code->operand = original(site).operand;
}

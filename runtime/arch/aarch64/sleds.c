/* Patches AArch64 sleds while other threads may be running them. The architecture allows that only
   where the old and the new instruction are each a nop, b or bl, so nothing else ever changes.

   step   patching                            unpatching
   0      write the stubs                     entries: b stub ▶ nop
   1      exits and landings: nop ▶ b stub    exits and landings
   2      entries

   stub:   stp x17, x30, [sp, #-16]!          veneer:  ldr x17, slot
           bl veneer                                   br x17
           ldp x17, x30, [sp], #16
           b sled + 4
           .word tag, frame_size

   Each slot's veneer lies one page above it. */
#include "arch/sleds.h"

#include "os/system.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#define OPCODE_NOP 0xd503201fU
#define OPCODE_B 0x14000000U
#define OPCODE_BL 0x94000000U
#define OPCODE_PUSH_X17_X30 0xa9bf7bf1U
#define OPCODE_POP_X17_X30 0xa8c17bf1U
#define OPCODE_LOAD_X17 0x58000011U
#define OPCODE_BR_X17 0xd61f0220U

_Static_assert(sizeof(struct trampolines) == TARGET_STUB_HEAD, "one veneer for each slot");

static uint32_t branch(uint32_t opcode, uintptr_t from, uintptr_t to)
{
    return opcode | ((uint32_t)(to - from) >> 2 & 0x03ffffff);
}

static uint32_t instruction_at(uintptr_t address)
{
    return *(const volatile uint32_t *)address;
}

/* Writes the words that differ, each whole, and gets them to every core's instruction cache. */
static void write_code(uintptr_t address, const uint32_t *words, size_t count)
{
    volatile uint32_t *const code = (uint32_t *)address;
    bool changed = false;

    for (size_t i = 0; i < count; i++) {
        if (code[i] != words[i]) {
            code[i] = words[i];
            changed = true;
        }
    }
    if (changed)
        __builtin___clear_cache((char *)address, (char *)address + count * sizeof *words);
}

static void replace(uintptr_t address, uint32_t from, uint32_t to)
{
    if (instruction_at(address) == from)
        write_code(address, &to, 1);
}

int sleds_extra_protection(const uint32_t *properties, size_t size)
{
    const size_t count = size / sizeof *properties;

    /* Each is a type, a size, and a value that is padded to 8 bytes. */
    for (size_t at = 0; at + 2 < count;
         at += 2 + round_up(properties[at + 1], 8) / sizeof *properties)
        if (properties[at] == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
            properties[at + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI &&
            getauxval(AT_HWCAP2) & HWCAP2_BTI)
            return PROT_BTI;
    return 0;
}

/* All at once, with an area's first stub. A later session may turn a running stub's `bl` to another
   veneer, and by then every thread must have synchronised since that was written. */
static void write_veneers(uintptr_t first)
{
    const uint32_t words[] = {OPCODE_LOAD_X17 | ((uint32_t)-page_size >> 2 & 0x7ffff) << 5,
                              OPCODE_BR_X17};

    if (instruction_at(first + TARGET_STUB_HEAD - 4) != OPCODE_BR_X17)
        for (size_t offset = 0; offset < TARGET_STUB_HEAD; offset += sizeof words)
            write_code(first + offset, words, SLED_COUNT(words));
}

static void write_stub(struct sled_site site, uintptr_t stub, trampoline *const *slot, uint32_t tag,
                       uint32_t frame_size)
{
    const uintptr_t veneer = (uintptr_t)slot + page_size;
    const uint32_t words[TARGET_STUB_SIZE / sizeof(uint32_t)] = {
        OPCODE_PUSH_X17_X30,
        branch(OPCODE_BL, stub + 4, veneer),
        OPCODE_POP_X17_X30,
        branch(OPCODE_B, stub + 12, site.address + TARGET_SLED_SIZE),
        tag,
        frame_size,
    };

    write_veneers(round_down(veneer, page_size));
    write_code(stub, words, SLED_COUNT(words));
}

bool sleds_prepare(const struct sled_function *function, uintptr_t first_stub,
                   trampoline *const slots[ROUTES], uint32_t id)
{
    for (size_t i = 0; i < function->sled_count; i++) {
        const struct sled_site site = sled_function_site(function, i);
        const uintptr_t stub = first_stub + i * TARGET_STUB_SIZE;

        if (site.kind >= SLED_KINDS)
            continue;
        if (instruction_at(site.address) != OPCODE_NOP &&
            instruction_at(site.address) != branch(OPCODE_B, site.address, stub))
            return false;
        write_stub(site, stub, &slots[route_of(site)], tag_of(site, id), function->frame_size);
    }
    return true;
}

bool sleds_patch_alone(const struct sled_record *record, uintptr_t first_stub,
                       trampoline *const slots[ROUTES], uint32_t id)
{
    struct sled_function function;

    sled_record_decode(record, (uintptr_t)record, &function);
    if (!sleds_prepare(&function, first_stub, slots, id))
        return false;
    for (size_t i = 0; i < function.sled_count; i++) {
        const struct sled_site site = sled_function_site(&function, i);

        if (site.kind < SLED_KINDS)
            replace(site.address, OPCODE_NOP,
                    branch(OPCODE_B, site.address, first_stub + i * TARGET_STUB_SIZE));
    }
    return true;
}

void sleds_patch_step(struct sled_site site, uintptr_t stub, unsigned step)
{
    if (step == (site.kind == SLED_KIND_ENTRY ? 2 : 1))
        replace(site.address, OPCODE_NOP, branch(OPCODE_B, site.address, stub));
}

void sleds_unpatch_step(struct sled_site site, uintptr_t stub, unsigned step)
{
    if (step == (site.kind == SLED_KIND_ENTRY ? 0 : 1))
        replace(site.address, branch(OPCODE_B, site.address, stub), OPCODE_NOP);
}

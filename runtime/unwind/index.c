/* Modules with sleds are known already. Any other's ELF header is found among the mappings. */
#include "unwind/index.h"

#include "os/mappings.h"
#include "program/module.h"

#include <string.h>

enum {
    /* Version 1; then the encodings that every linker uses for the rest of .eh_frame_hdr. */
    USUAL_INDEX = 0x3b031b01,
    REMEMBERED_LIBRARIES = 32,
};

/* How far below its code a library's header is looked for. */
#define HEADER_REACH ((uintptr_t)1 << 30)

/* Only hints, which are checked at each use: libraries come and go, and threads share these. */
static struct library {
    uintptr_t header;
    uintptr_t high;
} libraries[REMEMBERED_LIBRARIES];
static unsigned libraries_found;

struct search {
    uintptr_t pc;
    uint64_t inode;
    uintptr_t first; /* the lowest mapping of that file */
    struct library found;
};

/* The module's .eh_frame_hdr, if its code holds `pc`; or 0. */
static uintptr_t index_among(struct view *view, uintptr_t segments, size_t count, uintptr_t bias,
                             uintptr_t pc)
{
    ElfW(Phdr) segment;
    uintptr_t index = 0;
    bool holds = false;

    for (size_t i = 0; i < count; i++) {
        if (!view_read(view, segments + i * sizeof segment, &segment, sizeof segment))
            return 0;
        if (segment.p_type == PT_GNU_EH_FRAME)
            index = bias + segment.p_vaddr;
        holds |= segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
                 pc - bias - segment.p_vaddr < segment.p_memsz;
    }
    return holds ? index : 0;
}

static uintptr_t index_of_library(struct view *view, uintptr_t address, uintptr_t pc)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;

    if (!view_read(view, address, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;

    const uintptr_t segments = address + header.e_phoff;

    for (size_t i = 0; i < header.e_phnum &&
                       view_read(view, segments + i * sizeof segment, &segment, sizeof segment);
         i++)
        if (segment.p_type == PT_LOAD)
            return index_among(view, segments, header.e_phnum,
                               address + segment.p_offset - segment.p_vaddr, pc);
    return 0;
}

static void meet_mapping(const struct mapping *mapping, void *argument)
{
    struct search *search = argument;

    if (mapping->inode && mapping->inode != search->inode) {
        search->inode = mapping->inode;
        search->first = mapping->low;
    }
    /* The vDSO has no file. */
    if (search->pc < mapping->high)
        search->found =
            (struct library){mapping->inode ? search->first : mapping->low, mapping->high};
}

static uintptr_t index_by_mappings(struct view *view, uintptr_t pc)
{
    struct search search = {.pc = pc};

    mappings_visit(pc > HEADER_REACH ? pc - HEADER_REACH : 0, pc + 1, meet_mapping, &search);

    const uintptr_t index = index_of_library(view, search.found.header, pc);

    if (index) {
        struct library *library =
            &libraries[__atomic_fetch_add(&libraries_found, 1, __ATOMIC_RELAXED) %
                       REMEMBERED_LIBRARIES];

        __atomic_store_n(&library->header, search.found.header, __ATOMIC_RELAXED);
        __atomic_store_n(&library->high, search.found.high, __ATOMIC_RELAXED);
    }
    return index;
}

static uintptr_t find_index(struct view *view, uintptr_t pc)
{
    uintptr_t index = 0;

    for (const struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE); module;
         module = __atomic_load_n(&module->next, __ATOMIC_ACQUIRE))
        if (module->loaded && pc >= module->image.code_low && pc < module->image.code_high)
            return index_among(view, (uintptr_t)module->image.segments, module->image.segment_count,
                               module->image.bias, pc);
    for (size_t i = 0; i < REMEMBERED_LIBRARIES && !index; i++) {
        const uintptr_t header = __atomic_load_n(&libraries[i].header, __ATOMIC_RELAXED);

        if (pc >= header && pc < __atomic_load_n(&libraries[i].high, __ATOMIC_RELAXED))
            index = index_of_library(view, header, pc);
    }
    return index ? index : index_by_mappings(view, pc);
}

uintptr_t index_find_entry(struct view *view, uintptr_t pc)
{
    const uintptr_t index = find_index(view, pc);
    struct {
        uint32_t form, section, count;
    } head;
    struct {
        int32_t start, entry; /* from the index */
    } row;
    uintptr_t found = 0;

    if (!index || !view_read(view, index, &head, sizeof head) || head.form != USUAL_INDEX)
        return 0;
    for (size_t low = 0, high = head.count; low < high;) {
        const size_t middle = (low + high) / 2;

        if (!view_read(view, index + sizeof head + middle * sizeof row, &row, sizeof row))
            return 0;
        if (index + (uintptr_t)(intptr_t)row.start <= pc) {
            found = index + (uintptr_t)(intptr_t)row.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

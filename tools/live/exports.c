/* Reads symbols with libdw, and the starts of functions from the index of the unwinding tables,
   which even a stripped file has. */
#include "live/exports.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "live/cpu.h"

enum {
    MOST_FUNCTIONS = 1 << 24,
    MOST_JUMPERS = 512,
    LARGEST_FUNCTION = 1 << 20,
    LONGEST_JUMP = 8,
};

/* A row of .eh_frame_hdr, relative to that. */
struct index_row {
    int32_t start;
    int32_t description;
};

struct function_index {
    uint64_t base;
    struct index_row *rows;
    size_t count;
};

/* The name of the module's symbol `index` if that is its own, global and of that STT_ type; or
 * NULL. */
static const char *global_symbol(const struct loaded_module *module, int index, unsigned type,
                                 struct code_range *range)
{
    GElf_Sym symbol;
    const char *name =
        dwfl_module_getsym_info(module->dwfl, index, &symbol, &range->low, NULL, NULL, NULL);

    if (!name || symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != type ||
        GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
        return NULL;
    range->high = range->low + symbol.st_size;
    return name;
}

static uint64_t address_of(const struct loaded_module *module, const char *name, unsigned type)
{
    const int count = module ? dwfl_module_getsymtab(module->dwfl) : 0;
    const size_t length = strlen(name);
    struct code_range range;

    for (int i = 0; i < count; i++) {
        const char *found = global_symbol(module, i, type, &range);

        /* A file that is not stripped has the version after the name. */
        if (found && strncmp(found, name, length) == 0 && (!found[length] || found[length] == '@'))
            return range.low;
    }
    return 0;
}

uint64_t exports_address(const struct loaded_module *module, const char *name)
{
    return address_of(module, name, STT_FUNC);
}

uint64_t exports_variable(const struct loaded_module *module, const char *name)
{
    return address_of(module, name, STT_OBJECT);
}

void exports_add(const struct loaded_module *module, const char *const *globs, code_ranges *ranges)
{
    const int count = dwfl_module_getsymtab(module->dwfl);
    struct code_range range;

    for (int i = 0; i < count; i++) {
        const char *name = global_symbol(module, i, STT_FUNC, &range);

        for (const char *const *glob = globs; name && *glob; glob++)
            if (**glob == *name && fnmatch(*glob, name, 0) == 0)
                *ARRAY_PUSH(ranges) = range;
    }
}

static struct function_index read_index(const struct loaded_module *module)
{
    struct {
        uint8_t version, pointer_form, count_form, row_form;
        int32_t tables;
        uint32_t count;
    } head;
    struct function_index index = {0};
    uint64_t size;

    if (!loaded_segment(module, PT_GNU_EH_FRAME, &index.base, &size) ||
        !memory_map_read(module->memory, index.base, &head, sizeof head) ||
        head.count_form != DW_EH_PE_udata4 ||
        head.row_form != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || head.count > MOST_FUNCTIONS)
        return index;
    index.rows = xalloc_zeroed(head.count, sizeof *index.rows);
    if (memory_map_read(module->memory, index.base + sizeof head, index.rows,
                        head.count * sizeof *index.rows))
        index.count = head.count;
    return index;
}

static int compare(const void *key, const void *item)
{
    const int64_t start = *(const int64_t *)key, other = ((const struct index_row *)item)->start;

    return start < other ? -1 : start > other;
}

static void add_if_function(const struct function_index *index, uint64_t address,
                            code_ranges *ranges)
{
    const int64_t start = (int64_t)(address - index->base);
    const struct index_row *row = bsearch(&start, index->rows, index->count, sizeof *row, compare);

    if (row && row + 1 < index->rows + index->count && !ranges_hold(ranges, address))
        *ARRAY_PUSH(ranges) =
            (struct code_range){address, address + (uint64_t)(row[1].start - start)};
}

/* Every byte is tried, so data that looks like a jump to a function's start counts too. That errs
   on the safe side. */
void exports_add_jumps(const struct loaded_module *module, code_ranges *ranges, size_t first)
{
    const struct function_index index = read_index(module);
    unsigned char *code = xalloc_zeroed(LARGEST_FUNCTION + LONGEST_JUMP, 1);

    for (size_t i = first; index.count && i < ranges->count && i < first + MOST_JUMPERS; i++) {
        const struct code_range range = ranges->items[i];
        const size_t size = range.high - range.low;

        if (size > LARGEST_FUNCTION || !memory_map_read(module->memory, range.low, code, size))
            continue;
        for (size_t at = 0; at < size; at++) {
            const uint64_t target = cpu_jump_target(code + at, range.low + at);

            if (target && (target < range.low || target >= range.high))
                add_if_function(&index, target, ranges);
        }
    }
    free(code);
    free(index.rows);
}

bool ranges_hold(const code_ranges *ranges, uint64_t address)
{
    for (size_t i = 0; i < ranges->count; i++)
        if (address >= ranges->items[i].low && address < ranges->items[i].high)
            return true;
    return false;
}

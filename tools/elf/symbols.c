/* Reads a module's symbols, and looks names up by address. */
#include "elf/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "elf/elf_file.h"
#include "util/xalloc.h"

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name;
    bool is_local;
};

struct symbols {
    ARRAY(struct symbol) sorted;
    struct string_pool names;
};

/* Among aliases the last is used: a global one, then the first by name. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->is_local != b->is_local ? b->is_local - a->is_local : strcmp(b->name, a->name);
}

static bool is_named_function(const struct elf_symbol *symbol)
{
    return symbol->is_function && symbol->section != 0 && symbol->name[0] != '\0';
}

/* A mere label has no size, and would hide the variable that it lies in. */
static bool is_named_variable(const struct elf_symbol *symbol)
{
    return symbol->is_variable && symbol->section != 0 && symbol->size && symbol->name[0] != '\0';
}

typedef bool symbol_test(const struct elf_symbol *symbol);

static struct symbols *read_table(Elf *elf, GElf_Word type, symbol_test *is_wanted,
                                  const uint64_t *bases, size_t sections)
{
    const struct elf_symbol_table table = elf_symbol_table(elf, type);
    struct symbols *symbols = xalloc_zeroed(1, sizeof *symbols);
    struct elf_symbol entry;

    for (size_t i = 0; elf_symbol_at(&table, i, &entry); i++) {
        if (!is_wanted(&entry))
            continue;
        *ARRAY_PUSH(&symbols->sorted) = (struct symbol){
            .address = entry.value + (entry.section < sections ? bases[entry.section] : 0),
            .size = entry.size,
            .name = string_pool_add(&symbols->names, entry.name, strlen(entry.name)),
            .is_local = entry.is_local,
        };
    }
    if (symbols->sorted.count == 0) {
        symbols_close(symbols);
        return NULL;
    }
    qsort(symbols->sorted.items, symbols->sorted.count, sizeof(struct symbol), compare_symbols);
    return symbols;
}

struct symbols *symbols_of_object(Elf *elf, const uint64_t *section_addresses, size_t sections)
{
    return read_table(elf, SHT_SYMTAB, is_named_function, section_addresses, sections);
}

static bool has_table(Elf *elf, GElf_Word type)
{
    const struct elf_symbol_table table = elf_symbol_table(elf, type);
    struct elf_symbol entry;

    for (size_t i = 0; elf_symbol_at(&table, i, &entry); i++)
        if (is_named_function(&entry))
            return true;
    return false;
}

static bool has_symbols(Elf *elf)
{
    return has_table(elf, SHT_SYMTAB);
}

static bool has_dynamic_symbols(Elf *elf)
{
    return has_table(elf, SHT_DYNSYM);
}

/* Ends `elf`, which may be NULL. */
static struct symbols *take_table(Elf *elf, GElf_Word type, symbol_test *is_wanted)
{
    struct symbols *symbols = elf ? read_table(elf, type, is_wanted, NULL, 0) : NULL;

    elf_end(elf);
    return symbols;
}

struct symbols *symbols_of_module(Elf *elf, const char *path)
{
    struct symbols *symbols = read_table(elf, SHT_SYMTAB, is_named_function, NULL, 0);

    if (!symbols)
        symbols = take_table(debug_file_of(elf, path, has_symbols), SHT_SYMTAB, is_named_function);
    return symbols ? symbols : read_table(elf, SHT_DYNSYM, is_named_function, NULL, 0);
}

struct symbols *symbols_open(const char *path, const unsigned char *build_id, size_t build_id_size,
                             struct debug_places places, const char **problem)
{
    struct debug_search search = {path, build_id, build_id_size, places, has_symbols};
    struct symbols *symbols =
        take_table(debug_file_search(&search, problem), SHT_SYMTAB, is_named_function);

    search.will_do = has_dynamic_symbols;
    if (!symbols)
        symbols = take_table(debug_file_search(&search, problem), SHT_DYNSYM, is_named_function);
    if (!*problem)
        *problem = "it is stripped, and its debug file was not found";
    return symbols;
}

static bool is_any_file(Elf *elf)
{
    return elf != NULL;
}

struct symbols *symbols_open_variables(struct debug_search search, const char **problem)
{
    search.will_do = has_symbols;

    Elf *elf = debug_file_search(&search, problem);
    const GElf_Word type = elf ? SHT_SYMTAB : SHT_DYNSYM;

    search.will_do = is_any_file;
    if (!elf)
        elf = debug_file_search(&search, problem);
    if (elf)
        *problem = NULL;
    return take_table(elf, type, is_named_variable);
}

static const struct symbol *symbol_at(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0;
    size_t high = symbols ? symbols->sorted.count : 0;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (symbols->sorted.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const struct symbol *symbol = &symbols->sorted.items[low - 1];

    return address == symbol->address || address - symbol->address < symbol->size ? symbol : NULL;
}

const char *symbols_name_at(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = symbol_at(symbols, address);

    return symbol ? symbol->name : NULL;
}

const char *symbols_public_name_at(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *best = symbol_at(symbols, address);

    for (const struct symbol *at = best;
         at && at > symbols->sorted.items && at[-1].address == best->address; at--)
        if (!at[-1].is_local && strspn(at[-1].name, "_") < strspn(best->name, "_"))
            best = at - 1;
    return best ? best->name : NULL;
}

uint64_t symbols_size_from(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = symbol_at(symbols, address);

    return symbol ? symbol->size - (address - symbol->address) : 0;
}

uint64_t symbols_offset_of(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = symbol_at(symbols, address);

    return symbol ? address - symbol->address : 0;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    string_pool_free(&symbols->names);
    free(symbols->sorted.items);
    free(symbols);
}

/* Opens files with libelf, and walks their sections and symbols. */
#ifndef SLED_TOOLS_ELF_FILE_H
#define SLED_TOOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

/* Any regular file; elf_kind tells what it holds. Returns NULL with `*problem` set. Release it with
   elf_end. */
Elf *elf_file_open(const char *path, const char **problem);

bool elf_has_section_names(Elf *elf);

/* "" if it cannot be read. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);

struct elf_symbol_table {
    Elf *elf;
    Elf_Data *symbols;
    Elf_Data *large_indexes; /* in files of more than 65,279 sections */
    size_t strings;
    size_t count;
};

struct elf_symbol {
    const char *name;
    uint64_t value;
    uint64_t size;
    size_t section; /* 0 if it is in none */
    bool is_function;
    bool is_variable; /* but not a thread's own */
    bool is_local;
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. The table is empty if the file has none. */
struct elf_symbol_table elf_symbol_table(Elf *elf, GElf_Word type);
bool elf_symbol_at(const struct elf_symbol_table *table, size_t index, struct elf_symbol *symbol);

#endif

/* Opens files with libelf, and walks their sections and symbols. */
#include "elf/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Elf *begin(int descriptor, const char **problem)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        *problem = "not a regular file";
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

    /* Once the file is mapped or read, the descriptor can go. */
    if (elf && elf_cntl(elf, ELF_C_FDREAD) == 0)
        return elf;
    *problem = elf_errmsg(-1);
    elf_end(elf);
    return NULL;
}

Elf *elf_file_open(const char *path, const char **problem)
{
    /* Without O_NONBLOCK, opening a FIFO waits for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0) {
        *problem = strerror(errno);
        return NULL;
    }
    Elf *elf = begin(descriptor, problem);

    close(descriptor);
    return elf;
}

bool elf_has_section_names(Elf *elf)
{
    size_t strings = 0;

    return elf_getshdrstrndx(elf, &strings) == 0 && elf_strptr(elf, strings, 0);
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t strings = 0;
    const char *name =
        elf_getshdrstrndx(elf, &strings) == 0 ? elf_strptr(elf, strings, header->sh_name) : NULL;

    return name ? name : "";
}

struct elf_symbol_table elf_symbol_table(Elf *elf, GElf_Word type)
{
    struct elf_symbol_table table = {.elf = elf};
    const size_t symbol_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == type) {
            table.symbols = elf_getdata(section, NULL);
            table.strings = header.sh_link;
        } else if (header.sh_type == SHT_SYMTAB_SHNDX && type == SHT_SYMTAB) {
            table.large_indexes = elf_getdata(section, NULL);
        }
    }
    if (table.symbols && symbol_size != 0)
        table.count = table.symbols->d_size / symbol_size;
    return table;
}

bool elf_symbol_at(const struct elf_symbol_table *table, size_t index, struct elf_symbol *symbol)
{
    GElf_Sym entry;
    Elf32_Word large_index = 0;

    if (index >= table->count ||
        !gelf_getsymshndx(table->symbols, table->large_indexes, (int)index, &entry, &large_index))
        return false;
    const char *name = elf_strptr(table->elf, table->strings, entry.st_name);
    const int type = GELF_ST_TYPE(entry.st_info);

    *symbol = (struct elf_symbol){
        .name = name ? name : "",
        .value = entry.st_value,
        .size = entry.st_size,
        .section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0,
        .is_function = type == STT_FUNC,
        .is_variable = type == STT_OBJECT,
        .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
    };
    if (entry.st_shndx == SHN_XINDEX)
        symbol->section = large_index;
    return true;
}

/* Looks for the map's section without libelf, so that sledctl needs only libc. */
#include "sledctl/sled_check.h"

#include "common/abi/map.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const Elf64_Ehdr *elf, size_t index, Elf64_Shdr *section)
{
    return index < elf->e_shnum &&
           read_at(file, section, sizeof *section, elf->e_shoff + index * sizeof *section);
}

/* False if in doubt. */
static bool lacks_map(int file)
{
    Elf64_Ehdr elf;
    Elf64_Shdr names, section;
    char name[sizeof SLED_SECTION_RECORDS];

    if (!read_at(file, &elf, sizeof elf, 0) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
        elf.e_ident[EI_CLASS] != ELFCLASS64 || !read_section(file, &elf, elf.e_shstrndx, &names) ||
        names.sh_type != SHT_STRTAB)
        return false;
    for (size_t i = 0; i < elf.e_shnum; i++) {
        if (!read_section(file, &elf, i, &section))
            return false;
        if (read_at(file, name, sizeof name, names.sh_offset + section.sh_name) &&
            memcmp(name, SLED_SECTION_RECORDS, sizeof name) == 0)
            return false;
    }
    return true;
}

bool file_may_have_sleds(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (file < 0)
        return true;

    const bool may = !lacks_map(file);

    close(file);
    return may;
}

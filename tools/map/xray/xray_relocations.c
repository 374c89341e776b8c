/* Does for an xray_instr_map section what the dynamic loader would. */
#include "map/xray/xray_relocations.h"

#include "elf/elf_file.h"

bool xray_relocation_is_absolute(uint16_t machine, uint64_t type)
{
    return (machine == EM_X86_64 && type == R_X86_64_64) ||
           (machine == EM_AARCH64 && type == R_AARCH64_ABS64) ||
           (machine == EM_PPC64 && type == R_PPC64_ADDR64);
}

static bool adds_load_address(uint16_t machine, uint64_t type)
{
    return (machine == EM_X86_64 && type == R_X86_64_RELATIVE) ||
           (machine == EM_AARCH64 && type == R_AARCH64_RELATIVE) ||
           (machine == EM_PPC64 && type == R_PPC64_RELATIVE);
}

/* What cannot be applied leaves an address that is in no code, which the reader then reports. */
static void apply(const struct elf_map_reader *reader, Elf_Data *symbols,
                  const GElf_Rela *relocation, const struct section *entries)
{
    const uint64_t offset = relocation->r_offset - entries->address;
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    uint64_t word = (uint64_t)relocation->r_addend;
    GElf_Sym symbol;

    if (!bytes_hold((struct bytes){entries->bytes, entries->size}, offset, sizeof word))
        return;
    if (xray_relocation_is_absolute(reader->machine, type) &&
        gelf_getsym(symbols, (int)GELF_R_SYM(relocation->r_info), &symbol))
        word += symbol.st_value;
    else if (!adds_load_address(reader->machine, type))
        return;
    memcpy(entries->bytes + offset, &word, sizeof word);
}

void xray_relocate_as_loaded(struct elf_map_reader *reader, const struct section *entries)
{
    GElf_Shdr header;
    GElf_Rela relocation;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC) || header.sh_size > reader->unclaimed_bytes)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(reader->elf, header.sh_link), NULL);

        reader->unclaimed_bytes -= header.sh_size;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
            apply(reader, symbols, &relocation, entries);
    }
}

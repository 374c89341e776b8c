/* DW_AT_GNU_locviews points to two LEB128 numbers for each range: its first view, and its last. */
#include "values/views.h"

#include "elf/elf_file.h"

#include <dwarf.h>
#include <string.h>

#define LISTS_HEAD_SIZE 12

static const Elf_Data *lists_of(Dwarf_CU *unit)
{
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(unit));
    Dwarf_Half version = 0;
    GElf_Shdr header;

    dwarf_cu_info(unit, &version, NULL, NULL, NULL, NULL, NULL, NULL);

    const char *wanted = version >= 5 ? "debug_loclists" : "debug_loc";

    /* Its name may be .zdebug_loc, or end in .dwo. libdw has expanded it by now. */
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? strstr(elf_section_name(elf, &header), wanted) : NULL;

        if (name && strchr(".", name[strlen(wanted)]))
            return elf_getdata(section, NULL);
    }
    return NULL;
}

bool views_range_begins_late(Dwarf_Die *variable, size_t range)
{
    Dwarf_Attribute attribute;
    Dwarf_Word at;

    if (dwarf_formudata(dwarf_attr(variable, DW_AT_GNU_locviews, &attribute), &at) != 0)
        return false;
    const Elf_Data *lists = lists_of(attribute.cu);
    const unsigned char *bytes = lists ? lists->d_buf : NULL;

    /* In a .dwo file, GCC counts from the end of the section's head. */
    if (dwarf_whatform(dwarf_attr(variable, DW_AT_location, &attribute)) == DW_FORM_loclistx)
        at += LISTS_HEAD_SIZE;
    for (size_t numbers = 2 * range; bytes && numbers && at < lists->d_size; at++)
        numbers -= !(bytes[at] & 0x80);
    return !bytes || at >= lists->d_size || bytes[at] != 0;
}

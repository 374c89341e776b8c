/* Reads the xray_instr_map section that Clang writes. */
#ifndef SLED_TOOLS_XRAY_SECTION_H
#define SLED_TOOLS_XRAY_SECTION_H

#include "map/elf_sections.h"

#define XRAY_MAP_SECTION "xray_instr_map"

void map_read_xray_section(struct elf_map_reader *reader, const struct section *entries);

#endif

/* Before version 2, XRay's entries hold absolute addresses, which relocations fill in. */
#ifndef SLED_TOOLS_XRAY_RELOCATIONS_H
#define SLED_TOOLS_XRAY_RELOCATIONS_H

#include "map/elf_sections.h"

/* Whether the relocation stores a symbol's address in 64 bits. */
bool xray_relocation_is_absolute(uint16_t machine, uint64_t type);

/* Applies a linked file's dynamic relocations to `entries`, as if it were loaded at address 0. */
void xray_relocate_as_loaded(struct elf_map_reader *reader, const struct section *entries);

#endif

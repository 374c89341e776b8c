/* Function names from an ELF file's symbol table or separate debug file, for maps that have
   none: XRay's, and those made with names=no. Also the names of variables. */
#ifndef SLED_TOOLS_SYMBOLS_H
#define SLED_TOOLS_SYMBOLS_H

#include "elf/debug_file.h"

#include <stddef.h>
#include <stdint.h>

struct symbols;

/* Reads the symbols of the executable or library at `path`. If it is stripped, gone or rebuilt,
   looks for its debug file by build id and .gnu_debuglink, and makes do with dynamic symbols last.
   It needs a build id, and takes names only from files that have it.
   Returns NULL if no file would do; then `*problem` is a constant phrase to follow "PATH: ". */
struct symbols *symbols_open(const char *path, const unsigned char *build_id, size_t build_id_size,
                             struct debug_places places, const char **problem);

/* The same for a file that is already open. */
struct symbols *symbols_of_module(Elf *elf, const char *path);

/* As symbols_open, but the variables; `will_do` is ignored. Returns NULL if there are none, and
   then `*problem` is NULL if the module was found. */
struct symbols *symbols_open_variables(struct debug_search search, const char **problem);

/* The symbols of a relocatable object, as if section i were at `section_addresses[i]`. */
struct symbols *symbols_of_object(Elf *elf, const uint64_t *section_addresses, size_t sections);

/* The linker name of the function that starts at or covers a link-time address, or NULL. It lasts
   until symbols_close. Both accept NULL for `symbols`. */
const char *symbols_name_at(const struct symbols *symbols, uint64_t address);
void symbols_close(struct symbols *symbols);

/* As symbols_name_at, but the alias that a program would call: `read` rather than `__read`. */
const char *symbols_public_name_at(const struct symbols *symbols, uint64_t address);

/* The bytes from the address to the end of that function, or 0. */
uint64_t symbols_size_from(const struct symbols *symbols, uint64_t address);

/* The bytes from the start of that function or variable to the address, or 0. */
uint64_t symbols_offset_of(const struct symbols *symbols, uint64_t address);

#endif

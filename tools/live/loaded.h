/* The executable and the libraries that a running process has loaded. The process names its own
   files, so a file is believed only if it begins as the memory does; otherwise, as when it has been
   replaced on disk, the memory itself is read. */
#ifndef SLED_TOOLS_LIVE_LOADED_H
#define SLED_TOOLS_LIVE_LOADED_H

#include "common/abi/module_search.h"
#include "live/memory_map.h"

#include <elf.h>
#include <elfutils/libdwfl.h>

struct loaded_module {
    const struct memory_map *memory;
    char *path; /* as the kernel gives it */
    uint64_t low;
    uint64_t high;
    uint64_t bias;
    uint64_t entry_point;
    Elf64_Phdr *segments;
    size_t segment_count;
    bool has_sleds;
    Dwfl_Module *dwfl; /* NULL until loaded_open_files */
    void *image;       /* a copy of its memory, if that stands in for the file */
};

struct loaded {
    const struct memory_map *memory;
    ARRAY(struct loaded_module) modules; /* by address */
    Dwfl *dwfl;
};

/* Reads only the process's memory, by its present list of mappings. */
void loaded_find(struct loaded *loaded, const struct memory_map *memory);

/* Gives each module to libdw, which opens its file when it first needs that. `find_debug_file` may
   be NULL. */
void loaded_open_files(struct loaded *loaded,
                       __typeof__(dwfl_standard_find_debuginfo) *find_debug_file);
void loaded_free(struct loaded *loaded);

/* False if the module has none. */
bool loaded_find_sleds(const struct loaded_module *module, struct sled_found_module *found);
bool loaded_has_sleds(const struct loaded *loaded);
bool loaded_is_runtime(const struct loaded_module *module);
const struct loaded_module *loaded_module_at(const struct loaded *loaded, uint64_t address);

/* By the start of its file's name, such as "libc.so". */
const struct loaded_module *loaded_module_named(const struct loaded *loaded, const char *start);

/* Where the module's first segment of this type lies in the process; false if it has none. */
bool loaded_segment(const struct loaded_module *module, uint32_t type, uint64_t *address,
                    uint64_t *size);

#endif

/* What a process's code addresses are called. Each module is read when it is first asked about. All
   the text is the process's own, and so untrusted; it lasts until names_close. */
#ifndef SLED_TOOLS_LIVE_INSPECT_NAMES_H
#define SLED_TOOLS_LIVE_INSPECT_NAMES_H

#include "live/inspect/lines.h"
#include "live/loaded.h"

struct names;

struct names *names_open(const struct loaded *loaded);
void names_close(struct names *names);

/* The linker name of the function that holds `address`, or NULL. It needs no debug information. */
const char *names_function(struct names *names, uint64_t address);

/* At least one place: the inlined functions from the innermost, and then the real one. */
source_places names_places(struct names *names, uint64_t address);

/* The variable that holds `address`, as "NAME" or "NAME+OFFSET"; or NULL. Free it. */
char *names_variable(const struct names *names, uint64_t address);

/* A function of a sled map, or its cold part. */
struct mapped_code {
    uint64_t low;
    uint64_t size;
    uint64_t record;
    uint64_t entry_sled;
    uint32_t frame_size;
    const char *name;
};

/* NULL if the function that holds `address` has no sleds. */
const struct mapped_code *names_mapped(struct names *names, uint64_t address);

#endif

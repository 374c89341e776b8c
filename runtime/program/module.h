/* The executables and shared libraries that have sleds. Call these under LOCK_CONTROL. */
#ifndef SLED_PROGRAM_MODULE_H
#define SLED_PROGRAM_MODULE_H

#include "program/function_table.h"
#include "program/image.h"
#include "common/abi/module.h"

#define STUB_AREAS 4

struct sled_value_plan;
struct trampolines;

/* All zeros until the module is first patched. */
struct stubs {
    /* Each is a page of slots, and then room for every sled's stub. */
    struct trampolines *areas[STUB_AREAS];
    size_t area_count;
    size_t area_size;
    bool scattered;  /* no one area is within reach of all the sleds, and some may have none */
    bool in_library; /* as mmap_in_library says */
};

struct module {
    struct module *next;
    const struct sled_module_descriptor *descriptor;
    const char *path;
    struct image image;
    uint32_t first_id;
    uint32_t function_count;
    size_t sled_count;
    size_t map_size;
    uintptr_t map_offset; /* from the image's bias */
    uintptr_t code_low;   /* of its functions that have sleds */
    uintptr_t code_high;
    struct stubs stubs;
    uint32_t *index;               /* function_index.c's; NULL until it is needed */
    const unsigned char *kept_map; /* a copy, made as it was first closed; or NULL */
    /* The session's, from before its functions are chosen; or NULL. Never freed or changed. */
    const struct sled_value_plan *value_plan;
    bool loaded; /* false once its destructors have run: never touch it then */
    bool is_library;
    bool has_landings;
    bool has_coroutines;
    /* Even in functions that are not traced, since they tell when traced calls were skipped. */
    bool wants_landings;
    bool described; /* the present trace has it */
};

/* Every module ever loaded, oldest first. */
extern struct module *modules;

/* While its constructor announces it, a library is just as the loader has left it. */
extern const struct sled_module_descriptor *module_arriving;

/* NULL if its map cannot be used; `report` is told of any function left out. A library that is
   loaded again keeps its ids. */
struct module *module_add(const struct sled_module_descriptor *descriptor,
                          const struct image *image, void (*report)(const char *line));

/* The records of a library that was ever patched move to a copy. Their names and fields stay
   right, but not the addresses that they give. */
void module_remove(struct module *module);
struct module *module_find(const struct sled_module_descriptor *descriptor);

/* Only once no thread can be in them. */
void module_unmap_stubs(struct module *module);

static inline bool module_has_stubs(const struct module *module)
{
    return module->stubs.area_count || module->stubs.scattered;
}

static inline uint32_t module_end_id(const struct module *module)
{
    return module->first_id + module->function_count;
}

#endif

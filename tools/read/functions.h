/* The functions of several traces, each once, however many times and places it was loaded.
   The names that annotations use are among them, so that reports take tasks as they take calls. */
#ifndef SLED_TOOLS_FUNCTIONS_H
#define SLED_TOOLS_FUNCTIONS_H

#include "common/abi/trace.h"
#include "elf/debug_places.h"
#include "util/keymap.h"
#include "util/xalloc.h"

/* The function at index 0 stands for calls whose entries are missing from the trace. */
#define FUNCTION_UNKNOWN 0

/* This one stands for the callers that a full profile could not hold. */
#define FUNCTION_OTHER_PATHS 1

/* A program or shared library. */
struct binary {
    const char *path;
    uint8_t build_id[32];
    size_t build_id_size;
    struct symbols *symbols;
    bool symbols_sought;
    bool is_yaml_map; /* that of an XRay log, in place of the program */
};

/* From FUNCTION_TASK to FUNCTION_FRAME, each is the first plus its enum sled_span_kind. */
enum function_kind {
    FUNCTION_CODE,     /* at an address in a binary, as its map says */
    FUNCTION_UNMAPPED, /* code that is in no map, and is known only by a name */
    FUNCTION_TASK,
    FUNCTION_OVERLAPPED,
    FUNCTION_EVENT,
    FUNCTION_FRAME,
};

struct function {
    const char *linker_name; /* empty if the trace has none */
    const char *name;        /* read it with function_name */
    uint64_t address;
    uint32_t code_size; /* 0 if it is not known */
    uint32_t binary;
    uint32_t domain; /* for an annotation, the function that has its domain's name */
    enum function_kind kind;
    bool partial; /* it was unpatched for a part of the run */
    bool dropped; /* the same, and by the budget */
    bool idle;    /* idle= named it: its time did not count towards slow= and stuck= */
    bool shared;  /* other functions have this body too, so its calls may be theirs */
    ARRAY(const char *) other_names; /* their linker names, unless built with names=no */
};

struct functions {
    ARRAY(struct function) all;
    ARRAY(struct binary) binaries;
    struct keymap by_place, by_label, binaries_by_identity, other_names_seen;
    struct string_pool strings;
    struct debug_places places;
};

static inline bool function_is_code(const struct function *function)
{
    return function->kind == FUNCTION_CODE || function->kind == FUNCTION_UNMAPPED;
}

/* Whether it is replayed as calls, which nest on a track. The other kinds are spans. */
static inline bool function_nests(const struct function *function)
{
    return function_is_code(function) || function->kind == FUNCTION_TASK;
}

void functions_init(struct functions *functions);
void functions_free(struct functions *functions);

/* Each returns the index of the equal one that is already there, or else of a new one. */
uint32_t functions_add_binary(struct functions *functions, const struct sled_trace_module *module,
                              const char *path);
uint32_t functions_add(struct functions *functions, uint32_t binary, uint64_t address,
                       const char *linker_name);
uint32_t functions_add_unmapped(struct functions *functions, const char *linker_name);

/* Marks the function as shared, with the one of that linker name; "" if its name is not known. */
void functions_add_other_name(struct functions *functions, uint32_t index, const char *linker_name);

/* The same as functions_add, for a label: adds a function of each kind from FUNCTION_TASK on, and
   returns the first. A `domain` of FUNCTION_UNKNOWN means that the label is a domain's own. */
uint32_t functions_add_label(struct functions *functions, uint32_t domain, const char *name);

/* "" for code. */
const char *function_domain(const struct functions *functions, uint32_t index);
const char *function_kind_name(enum function_kind kind);

/* The demangled name, worked out when first asked for. */
const char *function_name(struct functions *functions, uint32_t index);

/* The demangled other names of a shared function, as a list of globs; else "". The caller frees it.
 */
char *function_other_names(const struct functions *functions, uint32_t index);

#endif

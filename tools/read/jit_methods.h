/* The generated code that a trace describes. */
#ifndef SLED_TOOLS_JIT_METHODS_H
#define SLED_TOOLS_JIT_METHODS_H

#include "common/abi/trace.h"
#include "util/xalloc.h"

struct jit_change {
    struct sled_trace_jit record;
    /* An unload has the strings, address and size of the method that it takes away. */
    const char *name, *class_file, *source_file;
    size_t order;                    /* in the file */
    const struct jit_change *unload; /* what later took this code away, or NULL */
    struct jit_change *earlier;      /* more code of the same method */
};

/* A zeroed one is empty. */
struct jit {
    ARRAY(struct jit_change) changes;
    struct string_pool strings;
};

/* Takes the body of a JIT chunk. Returns false if it is malformed. */
bool jit_add(struct jit *jit, const char *body, size_t size);

/* Call once, after the last chunk. Puts the changes in order of time, and pairs them. */
void jit_finish(struct jit *jit);
void jit_free(struct jit *jit);

/* "load", "update" or "unload". */
const char *jit_change_name(const struct jit_change *change);

#endif

/* The generated methods that are alive, kept so that a later trace or perf file can name them too.
   Call with signals blocked; and but for the first four, under LOCK_CONTROL. */
#ifndef SLED_JIT_METHODS_H
#define SLED_JIT_METHODS_H

#include "common/abi/trace.h"
#include "os/ordered_set.h"
#include "sled/jit.h"

/* Profilers and perf need a name. */
#define METHOD_UNNAMED "(unnamed)"

/* Each has its own space of ids. */
enum origin {
    ORIGIN_PROGRAM,
    ORIGIN_COLLECTOR,
    ORIGINS,
};

/* Code as it is described to us. Any name may be NULL. */
struct code {
    uint64_t address;
    uint64_t size;
    const struct sled_jit_line *lines;
    size_t line_count;
    const char *name;
    const char *class_file;
    const char *source_file;
};

struct method {
    struct ordered_entry by_given_id;
    struct ordered_entry by_parent;
    struct method *next; /* in a list of new or removed methods */
    enum origin origin;
    uint32_t record_size;
    const char *name; /* these two lie in the record */
    const char *source_file;
    /* As in a trace, with its lines and names after it. `change` is 0 for a method that is known
       only as another's parent. */
    struct sled_trace_jit record;
};

/* The bytes that a copy of its lines and names takes. */
size_t code_size_of_copy(const struct code *code);

/* NULL if there is no memory. */
struct method *method_create(enum origin origin, uint64_t given_id, const struct code *code);
void method_free_list(struct method *list);

static inline const struct sled_jit_line *method_lines(const struct method *method)
{
    return (const struct sled_jit_line *)(method + 1);
}

/* Returns the first of `count` new ids for records and the profiler, or 0 if they have run out. */
uint32_t methods_take_ids(size_t count);

/* Its record's id and parent must be set. */
void methods_add(struct method *method);
void methods_remove(struct method *method);

/* Of those that were given this id, the first after `after`, which may be NULL. */
struct method *methods_find(enum origin origin, uint64_t given_id, const struct method *after);

/* Moves those given these ids, then all that are inlined into them, to the end of a list. Returns
   its new end. */
struct method **methods_remove_range(enum origin origin, uint64_t first, uint64_t last,
                                     struct method **end);

/* Goes through the loaded methods, from NULL to NULL. One that was loaded before those inlined into
   it comes before them. */
struct method *methods_next(const struct method *method);

#endif

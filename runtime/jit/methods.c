/* Copies of the methods, in order of the ids that they were given and of their parents. */
#include "jit/methods.h"

#include "os/memory.h"
#include "os/system.h"

#include <string.h>

enum {
    FIRST_ID = 1000, /* profilers reserve those below */
};

#define METHOD_OF(entry, field) ((struct method *)((char *)(entry)-offsetof(struct method, field)))

static struct ordered_set by_given_id[ORIGINS], by_parent;
static uint32_t next_id = FIRST_ID;

static size_t name_size(const char *name)
{
    size_t length = 0;

    while (name && name[length] && length < SLED_JIT_LONGEST_NAME)
        length++;
    return length + 1;
}

size_t code_size_of_copy(const struct code *code)
{
    return code->line_count * sizeof *code->lines +
           round_up(name_size(code->name) + name_size(code->class_file) +
                        name_size(code->source_file),
                    sizeof(uint64_t));
}

static const char *copy_name(char **end, const char *name)
{
    const size_t size = name_size(name);
    char *copy = *end;

    *end += size;
    return name ? memcpy(copy, name, size - 1) : copy;
}

struct method *method_create(enum origin origin, uint64_t given_id, const struct code *code)
{
    const size_t size = code_size_of_copy(code), lines = code->line_count * sizeof *code->lines;
    struct method *method = memory_allocate(sizeof *method + size);

    if (!method)
        return NULL;

    char *end = (char *)(method + 1) + lines;

    method->by_given_id.key = given_id;
    method->origin = origin;
    method->record_size = (uint32_t)(sizeof method->record + size);
    method->record = (struct sled_trace_jit){.address = code->address,
                                             .size = code->size,
                                             .change = SLED_JIT_LOAD,
                                             .line_count = (uint32_t)code->line_count};
    if (lines)
        memcpy(method + 1, code->lines, lines);
    method->name = copy_name(&end, code->name);
    copy_name(&end, code->class_file);
    method->source_file = copy_name(&end, code->source_file);
    return method;
}

void method_free_list(struct method *list)
{
    for (struct method *next; list; list = next) {
        next = list->next;
        memory_free(list, offsetof(struct method, record) + list->record_size);
    }
}

uint32_t methods_take_ids(size_t count)
{
    if (count > UINT32_MAX - next_id)
        return 0;
    next_id += (uint32_t)count;
    return next_id - (uint32_t)count;
}

void methods_add(struct method *method)
{
    method->by_given_id.tie = method->by_parent.tie = method->record.id;
    method->by_parent.key = method->record.parent;
    ordered_set_add(&by_given_id[method->origin], &method->by_given_id);
    ordered_set_add(&by_parent, &method->by_parent);
}

void methods_remove(struct method *method)
{
    ordered_set_remove(&by_parent, &method->by_parent);
    ordered_set_remove(&by_given_id[method->origin], &method->by_given_id);
    method->next = NULL;
}

struct method *methods_find(enum origin origin, uint64_t given_id, const struct method *after)
{
    struct ordered_entry *entry = after ? ordered_next(&after->by_given_id)
                                        : ordered_set_seek(&by_given_id[origin], given_id, 0);

    return entry && entry->key == given_id ? METHOD_OF(entry, by_given_id) : NULL;
}

static struct method **move(struct method *method, struct method **end)
{
    methods_remove(method);
    *end = method;
    return &method->next;
}

struct method **methods_remove_range(enum origin origin, uint64_t first, uint64_t last,
                                     struct method **end)
{
    struct method *const *start = end;
    struct ordered_entry *entry;

    while ((entry = ordered_set_seek(&by_given_id[origin], first, 0)) && entry->key <= last)
        end = move(METHOD_OF(entry, by_given_id), end);
    for (const struct method *gone = *start; gone; gone = gone->next)
        while ((entry = ordered_set_seek(&by_parent, gone->record.id, 0)) &&
               entry->key == gone->record.id)
            end = move(METHOD_OF(entry, by_parent), end);
    return end;
}

struct method *methods_next(const struct method *method)
{
    struct ordered_entry *entry = ordered_next(method ? &method->by_parent : &by_parent.head);

    while (entry && !METHOD_OF(entry, by_parent)->record.change)
        entry = entry->next[0];
    return entry ? METHOD_OF(entry, by_parent) : NULL;
}

/* Serves the clients that name Sled's collector as their JIT profiler. Several can share a process
   with the program's own methods, so each load gets an id of Sled's. */
#include "api/init.h"
#include "lifecycle/jit_changes.h"
#include "lifecycle/lifecycle.h"
#include "recorder/annotations.h"
#include "jit/protocol.h"

#include <errno.h>

struct notice {
    uint32_t id;
    uint32_t parent;
    struct code code;
    bool accepted;
    bool lost; /* memory or ids ran out */
};

/* The latest load that was given this id, or one that holds `address` if there is such. */
static struct method *find(uint32_t id, uint64_t address)
{
    struct method *found = NULL, *holder = NULL;

    for (struct method *method = methods_find(ORIGIN_COLLECTOR, id, NULL); method;
         method = methods_find(ORIGIN_COLLECTOR, id, method)) {
        found = method;
        if (address - method->record.address < method->record.size)
            holder = method;
    }
    return holder ? holder : found;
}

/* Inlined methods may come before their parents, whose ids are then set aside. 0 on failure. */
static uint32_t parent_id(const struct notice *notice)
{
    struct method *parent = find(notice->parent, notice->code.address);

    if (parent)
        return parent->record.id;

    const uint32_t id = methods_take_ids(1);

    parent = id ? method_create(ORIGIN_COLLECTOR, notice->parent, &(struct code){0}) : NULL;
    if (!parent)
        return 0;
    parent->record.id = id;
    parent->record.change = 0;
    methods_add(parent);
    return id;
}

static uint32_t own_id(const struct notice *notice)
{
    struct method *awaited = methods_find(ORIGIN_COLLECTOR, notice->id, NULL);

    if (!awaited || awaited->record.change)
        return methods_take_ids(1);

    const uint32_t id = awaited->record.id;

    methods_remove(awaited);
    method_free_list(awaited);
    return id;
}

static void load_job(void *argument)
{
    struct notice *notice = argument;
    struct method *method = method_create(ORIGIN_COLLECTOR, notice->id, &notice->code);

    if (method && notice->parent)
        method->record.parent = parent_id(notice);
    if (method && (method->record.parent || !notice->parent))
        method->record.id = own_id(notice);
    notice->accepted = method && method->record.id;
    notice->lost = !notice->accepted;
    if (notice->accepted)
        jit_load(method);
    else
        method_free_list(method);
}

static void update_job(void *argument)
{
    struct notice *notice = argument;
    const struct method *method = find(notice->id, notice->code.address);

    if (!method || !method->record.change)
        return;
    notice->code.name = method->name;
    notice->code.source_file = method->source_file;

    struct method *part = method_create(ORIGIN_COLLECTOR, notice->id, &notice->code);

    notice->accepted = part != NULL;
    notice->lost = !part;
    if (part)
        jit_update(method, part);
    method_free_list(part);
}

static void unload_job(void *argument)
{
    struct notice *notice = argument;
    struct method *removed = NULL;

    methods_remove_range(ORIGIN_COLLECTOR, notice->id, notice->id, &removed);
    notice->accepted = removed != NULL;
    jit_unload_list(removed);
    method_free_list(removed);
}

static bool apply(void (*job)(void *argument), struct notice notice)
{
    if (!jit_change(job, &notice) || notice.lost)
        annotate_warning("a JIT method is not recorded: memory or ids have run out");
    return notice.accepted;
}

static bool load(uint32_t id, uint32_t parent, const struct jit_extent *extent,
                 const char *class_file, const char *source_file)
{
    struct code code = {extent->address,
                        extent->size,
                        extent->lines,
                        extent->lines ? extent->line_count : 0,
                        extent->name && *extent->name ? extent->name : METHOD_UNNAMED,
                        class_file,
                        source_file};

    if (!id || id == parent || !code.address || !code.size)
        return false;
    if (code.line_count > SLED_JIT_MAX_LINES) {
        annotate_warning("a JIT method's lines are not recorded: it has over 1,048,576");
        code.line_count = 0;
    }
    return apply(load_job, (struct notice){.id = id, .parent = parent, .code = code});
}

static bool notify(unsigned event, const void *data)
{
    const struct jit_load *first = data;
    const struct jit_inline_load *later = data;

    if (!data)
        return false;
    switch (event) {
    case JIT_EVENT_LOAD:
        return load(first->id, 0, &first->extent, first->class_file, first->source_file);
    case JIT_EVENT_LOAD_V2:
    case JIT_EVENT_LOAD_V3:
        return load(later->id, 0, &later->extent, later->class_file, later->source_file);
    case JIT_EVENT_INLINE_LOAD:
        return later->parent && load(later->id, later->parent, &later->extent, later->class_file,
                                     later->source_file);
    case JIT_EVENT_UPDATE:
        return apply(update_job, (struct notice){.id = first->id,
                                                 .code = {.address = first->extent.address,
                                                          .size = first->extent.size}});
    case JIT_EVENT_UNLOAD:
        return apply(unload_job, (struct notice){.id = *(const uint32_t *)data});
    default:
        return false;
    }
}

unsigned sled_private_jit_start(void)
{
    const int error_number = errno;

    runtime_init();
    lifecycle_for_collector();
    errno = error_number;
    return JIT_PROFILING_ON;
}

unsigned sled_private_jit_notify(unsigned event, const void *data)
{
    const int error_number = errno;
    /* Nothing is waiting to be written at a shutdown, and other clients may go on. */
    const bool accepted = event == JIT_EVENT_SHUTDOWN || notify(event, data);

    errno = error_number;
    return accepted;
}

/* Reads each module's map, and numbers its functions. */
#include "program/module.h"

#include "os/memory.h"
#include "os/fork_page.h"
#include "common/text/text.h"
#include "program/function_range.h"
#include "program/plain_record.h"

#include <limits.h>
#include <string.h>

struct module *modules;
const struct sled_module_descriptor *module_arriving;

static uintptr_t marker(const int32_t *field)
{
    return (uintptr_t)field + (uintptr_t)(intptr_t)*field;
}

static bool open_map(const struct module *module, struct sled_map_cursor *cursor)
{
    const uintptr_t before = marker(&module->descriptor->before);
    const uintptr_t records = marker(&module->descriptor->records);
    const uintptr_t after = marker(&module->descriptor->after);

    *cursor = (struct sled_map_cursor){(const unsigned char *)before, after - before, before, 0};
    /* Linkers keep this order, but none promises to. */
    return before < records && records < after &&
           image_segment(&module->image, before, cursor->size);
}

/* What reading a map adds up. */
struct extent {
    uintptr_t code_low;
    uintptr_t code_high;
    size_t sleds;
    size_t newer;
    uint32_t end_id;
    bool has_landings;
    bool has_coroutines;
    bool out_of_memory;
};

static inline void cover(struct extent *extent, uintptr_t address, size_t size)
{
    if (address < extent->code_low)
        extent->code_low = address;
    if (address + size > extent->code_high)
        extent->code_high = address + size;
}

/* Faults in as much of this page of the table as about `guess` more records will take. */
static void prepare_places(uint32_t id, size_t guess)
{
    const struct sled_record **place =
        &function_pages[id / FUNCTIONS_PER_PAGE]->records[id % FUNCTIONS_PER_PAGE];
    const size_t room = FUNCTIONS_PER_PAGE - id % FUNCTIONS_PER_PAGE;

    memory_prepare((uintptr_t)place, (uintptr_t)(place + (guess < room ? guess : room)));
}

/* Takes plain records for as long as they come and this page of the table lasts. */
static __attribute__((noinline)) void place_plain(struct sled_map_cursor *cursor,
                                                  struct extent *result)
{
    const uint32_t first = result->end_id % FUNCTIONS_PER_PAGE;
    const struct sled_record **const places =
        function_pages[(result->end_id - 1) / FUNCTIONS_PER_PAGE]->records;
    const struct sled_record **place = places + first;
    const struct sled_record *record = (const void *)(cursor->bytes + cursor->offset);
    size_t bytes_left = cursor->size - cursor->offset;
    struct extent extent = *result;

    if (!first)
        return;
    while (place < places + FUNCTIONS_PER_PAGE && record_is_plain(record, bytes_left)) {
        const size_t size = record->head >> SLED_RECORD_SIZE_SHIFT;

        memory_read_ahead(record);
        cover(&extent, (uintptr_t)&record->function + (uintptr_t)(intptr_t)record->function,
              record->code_size);
        extent.sleds += record->sled_count;
        *place++ = record;
        record = (const void *)((const char *)record + size);
        bytes_left -= size;
    }
    extent.end_id += (uint32_t)(place - places) - first;
    cursor->offset = cursor->size - bytes_left;
    *result = extent;
}

static enum sled_map_status place_records(struct sled_map_cursor *cursor, struct extent *extent)
{
    const uint32_t first_id = extent->end_id;

    for (struct sled_function function;;) {
        const enum sled_map_status status = sled_map_next(cursor, &function);
        const uint32_t id = extent->end_id;

        extent->newer += status == SLED_MAP_NEWER;
        if (status == SLED_MAP_NEWER)
            continue;
        if (status != SLED_MAP_FUNCTION)
            return status;
        extent->out_of_memory =
            !function_place(id, (const struct sled_record *)function.record_address);
        if (extent->out_of_memory)
            return status;
        if (id == first_id || id % FUNCTIONS_PER_PAGE == 0)
            prepare_places(id, (cursor->size - cursor->offset) / function.record_size);
        cover(extent, function.address, function.code_size);
        if (function.cold_size)
            cover(extent, function.cold_address, function.cold_size);
        extent->has_landings |= function_has_landings(&function);
        extent->has_coroutines |= function.flags & SLED_RECORD_COROUTINE;
        extent->sleds += function.sled_count;
        extent->end_id++;
        place_plain(cursor, extent);
    }
}

/* Numbers the module's functions from its first_id. */
static bool read_map(struct module *module, struct text *problem)
{
    struct sled_map_cursor cursor;
    struct extent extent = {.code_low = UINTPTR_MAX, .end_id = module->first_id};
    enum sled_map_status status =
        open_map(module, &cursor) ? place_records(&cursor, &extent) : SLED_MAP_DAMAGED;
    const uint32_t count = extent.end_id - module->first_id;

    module->code_low = extent.code_low;
    module->code_high = extent.code_high;
    module->sled_count = extent.sleds;
    module->has_landings |= extent.has_landings;
    module->has_coroutines |= extent.has_coroutines;
    if (extent.out_of_memory) {
        text_format(problem, "%s is not traced: out of memory", module->path);
        return false;
    }
    /* A library that is loaded again keeps its count throughout, for readers with no lock. */
    if (count > module->function_count)
        module->function_count = count;
    if (module->code_low < module->image.code_low || module->code_high > module->image.code_high)
        status = SLED_MAP_DAMAGED;
    if (status != SLED_MAP_END)
        text_format(
            problem,
            "%s: its sled map is damaged or was reordered by the linker, so it is not traced; "
            "see sledmap --verify",
            module->path);
    else if (extent.newer)
        text_format(
            problem,
            "%s: %zu functions were built by a newer Sled and are not traced; update the runtime",
            module->path, extent.newer);
    return status == SLED_MAP_END;
}

static bool same_build(const struct module *a, const struct module *b)
{
    return a->image.build_id_size && a->map_size == b->map_size &&
           memcmp(a->image.build_id, b->image.build_id, sizeof a->image.build_id) == 0 &&
           strcmp(a->path, b->path) == 0;
}

/* Destructors also run at exit, while other threads go on using a module's stubs. So those are
   freed only here, once the module has plainly gone. Returns where `arrival` belongs in the list:
   at an earlier load of it, or at the end. */
static struct module **clear_departed(const struct module *arrival)
{
    struct module **link = &modules, **earlier = NULL;

    for (; *link; link = &(*link)->next) {
        struct module *module = *link;
        const uintptr_t address = (uintptr_t)module->descriptor;

        if (module->loaded)
            continue;
        if (same_build(module, arrival))
            earlier = link;
        if (module_has_stubs(module) &&
            (earlier == link || image_segment(&arrival->image, address, 1) ||
             !system_readable(address)))
            module_unmap_stubs(module);
    }
    return earlier ? earlier : link;
}

static bool reload(struct module *module, const struct module *arrival, struct text *problem)
{
    module->descriptor = arrival->descriptor;
    module->image = arrival->image;
    module->loaded = read_map(module, problem);
    for (uint32_t id = module->first_id; module->loaded && id < module_end_id(module); id++)
        function_clear(id, FUNCTION_WANTED | FUNCTION_PATCHED | FUNCTION_LANDINGS_PATCHED |
                               FUNCTION_UNLOADED);
    return module->loaded;
}

static struct module *enlist(struct module arrival, struct text *problem)
{
    struct module **link = clear_departed(&arrival);

    if (*link)
        return reload(*link, &arrival, problem) ? *link : NULL;
    if (!read_map(&arrival, problem))
        return NULL;

    const char *path = memory_copy_string(arrival.path, strlen(arrival.path));
    struct module *module = path ? memory_allocate(sizeof *module) : NULL;

    if (!module) {
        text_format(problem, "%s is not traced: out of memory", arrival.path);
        return NULL;
    }
    *module = arrival;
    module->path = path;
    function_publish(module_end_id(module) - 1);
    __atomic_store_n(link, module, __ATOMIC_RELEASE);
    return module;
}

struct module *module_add(const struct sled_module_descriptor *descriptor,
                          const struct image *image, void (*report)(const char *line))
{
    char path[PATH_MAX], line[768];
    struct text problem = text_in(line, sizeof line);
    const struct module arrival = {.descriptor = descriptor,
                                   .path = path,
                                   .image = *image,
                                   .map_size =
                                       marker(&descriptor->after) - marker(&descriptor->before),
                                   .map_offset = marker(&descriptor->before) - image->bias,
                                   .is_library = *image->loader_name != '\0',
                                   .first_id = function_last_id() + 1,
                                   .loaded = true};

    image_path(image, (uintptr_t)descriptor, path, sizeof path);

    struct module *module = enlist(arrival, &problem);

    if (problem.length)
        report(line);
    return module;
}

static void keep_map(struct module *module)
{
    const uintptr_t map = marker(&module->descriptor->before);

    /* A library that is loaded again is the same build, so one copy serves. */
    if (!module->kept_map) {
        void *copy = memory_allocate(module->map_size);

        if (!copy)
            return;
        module->kept_map = memcpy(copy, (const void *)map, module->map_size);
    }
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        function_place(id, (const struct sled_record *)(module->kept_map +
                                                        ((uintptr_t)function_record(id) - map)));
}

void module_remove(struct module *module)
{
    module->loaded = false;
    if (module->is_library && (module_has_stubs(module) || module->kept_map))
        keep_map(module);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    function_range_set(module->first_id, module_end_id(module), FUNCTION_UNLOADED);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    while (module->is_library && __atomic_load_n(&process.map_readers, __ATOMIC_SEQ_CST))
        sys_sched_yield();
}

struct module *module_find(const struct sled_module_descriptor *descriptor)
{
    struct module *module = modules;

    while (module && !(module->loaded && module->descriptor == descriptor))
        module = module->next;
    return module;
}

void module_unmap_stubs(struct module *module)
{
    for (size_t i = 0; i < module->stubs.area_count && !module->stubs.in_library; i++)
        sys_munmap((uintptr_t)module->stubs.areas[i], module->stubs.area_size);
    module->stubs = (struct stubs){0};
}

/* Reads each module's map, and numbers its functions. */
#include "core/module.h"

#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"
#include "core/stubs.h"

#include <limits.h>
#include <string.h>

struct module *modules;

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

static bool is_code(const struct image *image, uintptr_t address, size_t size)
{
    const ElfW(Phdr) *segment = image_segment(image, address, size);

    return segment && segment->p_flags & PF_X;
}

static bool count_functions(struct module *module, struct text *problem)
{
    struct sled_map_cursor cursor;
    struct sled_function function;
    enum sled_map_status status = SLED_MAP_DAMAGED;
    size_t newer = 0;

    if (open_map(module, &cursor)) {
        while ((status = sled_map_next(&cursor, &function)) != SLED_MAP_END &&
               status != SLED_MAP_DAMAGED) {
            if (status == SLED_MAP_NEWER) {
                newer++;
                continue;
            }
            if (!is_code(&module->image, function.address, function.code_size) ||
                (function.cold_size &&
                 !is_code(&module->image, function.cold_address, function.cold_size)))
                break;
            module->function_count++;
            module->sled_count += function.sled_count;
        }
    }
    if (status != SLED_MAP_END)
        text_format(
            problem,
            "%s: its sled map is damaged or was reordered by the linker, so it is not traced; "
            "see sledmap --verify",
            module->path);
    else if (newer)
        text_format(problem,
                    "%s: %zu functions were built by a newer Sled and are not traced; update the "
                    "runtime",
                    module->path, newer);
    return status == SLED_MAP_END;
}

static void fill_functions(const struct module *module)
{
    struct sled_map_cursor cursor;
    struct sled_function decoded;

    open_map(module, &cursor);
    for (uint32_t id = module->first_id; id < module_end_id(module);) {
        if (sled_map_next(&cursor, &decoded) != SLED_MAP_FUNCTION)
            continue;

        struct function *function = function_by_id(id++);

        function->record = (const struct sled_record *)decoded.record_address;
        function->address = decoded.address;
        function->code_size = decoded.code_size;
        function->state &= ~(uint32_t)(FUNCTION_WANTED | FUNCTION_PATCHED);
    }
}

static bool same_build(const struct module *a, const struct module *b)
{
    return a->image.build_id_size && a->function_count == b->function_count &&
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
        if (module->slots && (earlier == link || image_segment(&arrival->image, address, 1) ||
                              !system_readable(address)))
            stubs_unmap(module);
    }
    return earlier ? earlier : link;
}

static struct module *enlist(struct module arrival)
{
    struct module **link = clear_departed(&arrival);
    struct module *module = *link;

    if (module) {
        module->descriptor = arrival.descriptor;
        module->image = arrival.image;
        module->loaded = true;
        return module;
    }
    arrival.path = memory_copy_string(arrival.path, strlen(arrival.path));
    arrival.first_id = function_reserve(arrival.function_count);
    module = arrival.path && arrival.first_id ? memory_allocate(sizeof *module) : NULL;
    if (module) {
        *module = arrival;
        *link = module;
    }
    return module;
}

struct module *module_add(const struct sled_module_descriptor *descriptor,
                          const struct image *image, void (*report)(const char *line))
{
    char path[PATH_MAX], line[768];
    struct text problem = text_in(line, sizeof line);
    struct module arrival = {
        .descriptor = descriptor, .path = path, .image = *image, .loaded = true};
    struct module *module = NULL;

    image_path(image, path, sizeof path);
    if (count_functions(&arrival, &problem)) {
        module = enlist(arrival);
        if (module)
            fill_functions(module);
        else
            text_format(&problem, "%s is not traced: out of memory", path);
    }
    if (problem.length)
        report(line);
    return module;
}

struct module *module_find(const struct sled_module_descriptor *descriptor)
{
    struct module *module = modules;

    while (module && !(module->loaded && module->descriptor == descriptor))
        module = module->next;
    return module;
}

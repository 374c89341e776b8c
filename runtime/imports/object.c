/* Reads dynamic sections. */
#include "imports/object.h"

#include "common/text/text.h"
#include "os/loader.h"
#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* 0 if there is none. */
static uintptr_t value_of(const struct object *object, int64_t tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates only some entries, and only where the dynamic section is writable. */
static const void *table_of(const struct object *object, int64_t tag)
{
    const uintptr_t address = value_of(object, tag);

    if (!address)
        return NULL;
    return (const void *)(image_segment(&object->image, address, 1) ? address
                                                                    : address + object->image.bias);
}

static struct relocations relocations_of(const struct object *object, int64_t tag, int64_t size_tag)
{
    const ElfW(Rela) *rows = table_of(object, tag);

    return (struct relocations){rows, rows ? value_of(object, size_tag) / sizeof *rows : 0};
}

static void read_tables(struct object *object)
{
    const uintptr_t soname = value_of(object, DT_SONAME);

    object->symbols = table_of(object, DT_SYMTAB);
    object->strings = table_of(object, DT_STRTAB);
    object->gnu_hash = table_of(object, DT_GNU_HASH);
    object->hash = table_of(object, DT_HASH);
    object->versions = table_of(object, DT_VERSYM);
    object->needed_versions = table_of(object, DT_VERNEED);
    object->defined_versions = table_of(object, DT_VERDEF);
    object->tables[0] = relocations_of(object, DT_RELA, DT_RELASZ);
    object->tables[1] = relocations_of(object, DT_JMPREL, DT_PLTRELSZ);
    object->soname = soname && object->strings ? object->strings + soname : "";
    object->path =
        *object->image.loader_name ? object->image.loader_name : program_invocation_short_name;
    object->is_own = strncmp(object->soname, "libsled.", strlen("libsled.")) == 0 ||
                     strncmp(object->soname, "libsled-", strlen("libsled-")) == 0;
    object->is_kernel = image_segment(&object->image, getauxval(AT_SYSINFO_EHDR), 1);
}

bool object_find(uintptr_t inside, struct object *object)
{
    *object = (struct object){0};
    if (!image_find(inside, &object->image))
        return false;
    for (size_t i = 0; i < object->image.segment_count; i++)
        if (object->image.segments[i].p_type == PT_DYNAMIC)
            object->dynamic =
                (const ElfW(Dyn) *)(object->image.bias + object->image.segments[i].p_vaddr);
    if (object->dynamic)
        read_tables(object);
    return object->symbols && object->strings;
}

static void count_namespace(const struct link_map *map, void *argument)
{
    struct objects *objects = argument;

    for (; map; map = map->l_next)
        objects->capacity++;
}

bool object_needs(const struct object *object, const struct object *library)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag; entry++) {
        const char *name = entry->d_tag == DT_NEEDED ? object->strings + entry->d_un.d_val : NULL;

        if (name && (strcmp(name, library->soname) == 0 ||
                     strcmp(path_name(name), path_name(library->image.loader_name)) == 0))
            return true;
    }
    return false;
}

static bool has_namesake(const struct object *first, const struct object *object)
{
    for (; first < object; first++)
        if (strcmp(path_name(first->path), path_name(object->path)) == 0 ||
            (*object->soname && strcmp(first->soname, object->soname) == 0))
            return true;
    return false;
}

/* They come first in the list, which preloaded libraries lead. So the last of them is the last that
   one of them needs. */
static void mark_initial(struct object *first, const struct object *end)
{
    const struct object *last = first;

    for (struct object *object = first; object <= last && object < end; object++) {
        object->is_initial = true;
        for (const struct object *later = last + 1; later < end; later++)
            if (object_needs(object, later) && !has_namesake(first, later))
                last = later;
    }
}

static void add_namespace(const struct link_map *map, void *argument)
{
    struct objects *objects = argument;
    const uint32_t first = objects->count;

    for (; map && objects->count < objects->capacity; map = map->l_next) {
        struct object *object = &objects->items[objects->count];

        *object = (struct object){.dynamic = map->l_ld, .first = first};
        if (!map->l_ld || !image_find((uintptr_t)map->l_ld, &object->image))
            continue;
        read_tables(object);
        objects->is_audited |= value_of(object, DT_AUDIT) || value_of(object, DT_DEPAUDIT);
        objects->count += object->symbols && object->strings;
    }
    mark_initial(objects->items + first, objects->items + objects->count);
}

bool objects_list(struct objects *objects)
{
    const char *auditors = getenv("LD_AUDIT");

    *objects = (struct objects){.is_audited = auditors && *auditors};
    loader_visit_namespaces(count_namespace, objects);
    if (!objects->capacity)
        return true;
    objects->items = memory_map(objects->capacity * sizeof *objects->items);
    if (objects->items)
        loader_visit_namespaces(add_namespace, objects);
    return objects->items;
}

void objects_free(struct objects *objects)
{
    if (objects->items)
        memory_unmap(objects->items, objects->capacity * sizeof *objects->items);
}

const struct object *objects_find_code(const struct objects *objects, uintptr_t address)
{
    for (uint32_t i = 0; i < objects->count; i++) {
        const ElfW(Phdr) *segment = image_segment(&objects->items[i].image, address, 1);

        if (segment)
            return segment->p_flags & PF_X ? &objects->items[i] : NULL;
    }
    return NULL;
}

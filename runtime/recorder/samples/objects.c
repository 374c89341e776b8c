/* Finds an object's headers as a module's or among the mappings, without the loader or its lock. */
#include "recorder/samples/objects.h"

#include "common/text/text.h"
#include "os/lock.h"
#include "os/mappings.h"
#include "program/module.h"
#include "recorder/file/writer.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_OBJECTS = 512,
    DIGEST_WORDS = 128,
    NOTE_ALIGNMENT = 4,
};

/* How far below its code a library's header is looked for. */
#define HEADER_REACH ((uintptr_t)1 << 30)

/* Added to under LOCK_NAMES, and read with no lock. */
static struct object objects[MOST_OBJECTS];
static uint32_t object_count;

/* A chunk's body. */
struct description {
    _Alignas(uint64_t) struct sled_trace_object id;
    char path[PATH_MAX];
};

struct search {
    uintptr_t address;
    uint64_t inode;
    uintptr_t first; /* the lowest mapping of that file */
    struct description *found;
};

void objects_reset(void)
{
    object_count = 0;
}

/* 0 if it cannot be read. */
static uint64_t digest_at(struct view *view, uintptr_t header)
{
    uint64_t words[DIGEST_WORDS], digest = 0;

    if (!view_read(view, header, words, sizeof words))
        return 0;
    for (size_t i = 0; i < DIGEST_WORDS; i++)
        digest = (digest << 7 | digest >> 57) + words[i];
    return digest | 1;
}

static void read_build_id(struct view *view, uintptr_t at, uintptr_t end,
                          struct sled_trace_object *id)
{
    struct {
        ElfW(Nhdr) head;
        char owner[4];
    } note;

    while (at + sizeof note <= end && view_read(view, at, &note, sizeof note)) {
        const uintptr_t contents =
            round_up(at + sizeof note.head + note.head.n_namesz, NOTE_ALIGNMENT);

        if (note.head.n_type == NT_GNU_BUILD_ID && memcmp(note.owner, "GNU", 4) == 0 &&
            note.head.n_descsz <= sizeof id->build_id &&
            view_read(view, contents, id->build_id, note.head.n_descsz))
            id->build_id_size = note.head.n_descsz;
        at = round_up(contents + note.head.n_descsz, NOTE_ALIGNMENT);
    }
}

/* Given `low`, where its ELF header should be. */
static bool read_headers(struct view *view, struct sled_trace_object *id)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;

    if (!view_read(view, id->low, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (!view_read(view, id->low + header.e_phoff + i * sizeof segment, &segment,
                       sizeof segment))
            return false;
        if (segment.p_type == PT_LOAD && !id->high)
            id->load_bias = id->low + segment.p_offset - segment.p_vaddr;
        if (segment.p_type == PT_LOAD)
            id->high = id->load_bias + segment.p_vaddr + segment.p_memsz;
    }
    for (size_t i = 0; i < header.e_phnum; i++)
        if (view_read(view, id->low + header.e_phoff + i * sizeof segment, &segment,
                      sizeof segment) &&
            segment.p_type == PT_NOTE)
            read_build_id(view, id->load_bias + segment.p_vaddr,
                          id->load_bias + segment.p_vaddr + segment.p_memsz, id);
    return true;
}

static bool holds(const struct sled_trace_object *id, uintptr_t address)
{
    return address >= id->low && address < id->high;
}

static void set_path(struct description *found, const char *path)
{
    struct text text = text_in(found->path, sizeof found->path);

    text_format(&text, "%s", path);
}

/* Its code may have been moved to huge pages, which no file backs. */
static bool find_among_modules(struct view *view, uintptr_t address, struct description *found)
{
    for (const struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE); module;
         module = __atomic_load_n(&module->next, __ATOMIC_ACQUIRE)) {
        const struct image *image = &module->image;
        ElfW(Phdr) segment;

        if (!module->loaded || address < image->code_low || address >= image->code_high)
            continue;
        for (size_t i = 0; i < image->segment_count && !found->id.low; i++)
            if (view_read(view, (uintptr_t)&image->segments[i], &segment, sizeof segment) &&
                segment.p_type == PT_LOAD)
                found->id.low = image->bias + segment.p_vaddr - segment.p_offset;
        found->id.flags = SLED_OBJECT_HAS_SLEDS;
        set_path(found, module->path);
        return true;
    }
    return false;
}

static void meet_mapping(const struct mapping *mapping, void *argument)
{
    struct search *search = argument;

    if (mapping->inode && mapping->inode != search->inode) {
        search->inode = mapping->inode;
        search->first = mapping->low;
    }
    /* The vDSO has no file. */
    if (search->address < mapping->high) {
        search->found->id.low = mapping->inode ? search->first : mapping->low;
        set_path(search->found, mapping->path);
    }
}

static struct object *find_known(uintptr_t address)
{
    const uint32_t count = __atomic_load_n(&object_count, __ATOMIC_ACQUIRE);

    for (struct object *object = objects; object < objects + count; object++)
        if (holds(&object->id, address) && !__atomic_load_n(&object->is_gone, __ATOMIC_RELAXED))
            return object;
    return NULL;
}

static struct object *add(struct description *found, uint64_t digest)
{
    const size_t size = sizeof found->id + round_up(strlen(found->path) + 1, sizeof(uint64_t));

    lock(LOCK_NAMES);

    struct object *object = find_known(found->id.low);

    found->id.number = (uint16_t)(object_count + 1);
    if (!object && object_count < MOST_OBJECTS && writer_append(SLED_CHUNK_OBJECT, found, size)) {
        object = &objects[object_count];
        *object = (struct object){found->id, digest, false};
        __atomic_store_n(&object_count, object_count + 1, __ATOMIC_RELEASE);
    }
    unlock(LOCK_NAMES);
    return object;
}

static struct object *take_found(struct view *view, uintptr_t address, struct description *found)
{
    if (!found->id.low || !read_headers(view, &found->id) || !holds(&found->id, address))
        return NULL;
    /* In a static program the runtime is no object of its own. */
    if (!found->id.flags && holds(&found->id, (uintptr_t)objects))
        found->id.flags = SLED_OBJECT_RUNTIME;
    return add(found, digest_at(view, found->id.low));
}

static __attribute__((noinline)) struct object *find_new(struct view *view, uintptr_t address)
{
    struct description found = {0};

    if (!find_among_modules(view, address, &found))
        mappings_visit(address > HEADER_REACH ? address - HEADER_REACH : 0, address + 1,
                       meet_mapping, &(struct search){.address = address, .found = &found});
    return take_found(view, address, &found);
}

struct object *objects_find(struct view *view, uintptr_t address)
{
    struct object *object = find_known(address);

    return object ? object : find_new(view, address);
}

const struct object *object_numbered(uint16_t number)
{
    return &objects[number - 1];
}

bool object_is_still_there(struct view *view, struct object *object)
{
    if (object->id.flags & SLED_OBJECT_RUNTIME || digest_at(view, object->id.low) == object->digest)
        return true;
    __atomic_store_n(&object->is_gone, true, __ATOMIC_RELAXED);
    return false;
}

/* Reads an image's program headers. */
#include "program/image.h"

#include "arch/sleds.h"
#include "os/loader.h"
#include "os/mappings.h"
#include "os/system.h"
#include "common/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    uintptr_t address;
    struct image *image;
};

const ElfW(Phdr) * image_segment(const struct image *image, uintptr_t address, size_t size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t offset = address - image->bias - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return segment;
    }
    return NULL;
}

static void read_notes(struct image *image, const ElfW(Phdr) * notes)
{
    /* Not the segment's own, for the reason in common/abi/module.h. */
    const uintptr_t alignment = 4;
    const uintptr_t end = image->bias + notes->p_vaddr + notes->p_memsz;

    for (uintptr_t at = image->bias + notes->p_vaddr; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        const uintptr_t contents = round_up(at + sizeof *note + note->n_namesz, alignment);

        at = round_up(contents + note->n_descsz, alignment);
        if (at > end || note->n_namesz != sizeof "GNU" || memcmp(note + 1, "GNU", 4) != 0)
            continue;
        if (note->n_type == NT_GNU_PROPERTY_TYPE_0)
            image->extra_protection =
                sleds_extra_protection((const uint32_t *)contents, note->n_descsz);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= sizeof image->build_id) {
            memcpy(image->build_id, (const void *)contents, note->n_descsz);
            image->build_id_size = note->n_descsz;
        }
    }
}

static void read_segments(struct image *image)
{
    image->code_low = UINTPTR_MAX;
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t low = image->bias + segment->p_vaddr;

        if (segment->p_type == PT_NOTE && image_segment(image, low, segment->p_memsz))
            read_notes(image, segment);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            if (low < image->code_low)
                image->code_low = low;
            image->code_high = low + segment->p_memsz;
        }
    }
}

static int consider(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct search *search = argument;

    (void)size;
    search->image->loader_name = info->dlpi_name;
    search->image->segments = info->dlpi_phdr;
    search->image->segment_count = info->dlpi_phnum;
    search->image->bias = info->dlpi_addr;
    return image_segment(search->image, search->address, 1) != NULL;
}

bool image_find(uintptr_t address, struct image *image)
{
    struct search search = {address, image};

    *image = (struct image){0};
    /* That lists only the caller's own namespace. */
    if (!dl_iterate_phdr(consider, &search)) {
        struct dl_phdr_info info;

        if (!loader_find_anywhere(address, &info) || !consider(&info, sizeof info, &search))
            return false;
        image->in_other_namespace = true;
    }
    read_segments(image);
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Such a name means another file, or none, to any other process and at any other time. */
static bool names_descriptor(const char *name)
{
    return starts_with(name, "/proc/") || starts_with(name, "/dev/fd/") ||
           starts_with(name, "/dev/std");
}

static uint64_t inode_at(const char *path)
{
    struct stat file = {0};

    return sys_stat(path, &file, 0) == 0 ? file.st_ino : 0;
}

static void make_absolute(struct text *path, const char *name)
{
    if (*name != '/' && sys_getcwd(path->bytes, path->size) > 0) {
        path->length = strlen(path->bytes);
        text_format(path, "/");
        if (starts_with(name, "./"))
            name += 2;
    }
    text_format(path, "%s", name);
}

static void take_kernel_path(struct text *path, const char *name)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(name);

    if (length >= sizeof mark && strcmp(name + length - strlen(mark), mark) == 0 && !inode_at(name))
        length -= strlen(mark);
    *path = text_in(path->bytes, path->size);
    text_add(path, name, length);
}

/* The loader's name is kept if it leads to the mapped file, since it is the one that the user
   knows: the kernel's has symbolic links resolved. */
static void correct_path(const struct mapping *mapping, void *argument)
{
    struct text *path = argument;

    if (*mapping->path == '/' &&
        (names_descriptor(path->bytes) || inode_at(path->bytes) != mapping->inode))
        take_kernel_path(path, mapping->path);
}

/* For an executable whose mapping gave no name. If the loader was run as the program, the kernel
   knows only of that. */
static void guess_executable(struct text *path)
{
    char name[PATH_MAX] = "";

    if (system_has_interpreter && sys_readlink("/proc/self/exe", name, sizeof name - 1) > 0)
        take_kernel_path(path, name);
    else
        make_absolute(path, program_invocation_name);
}

void image_path(const struct image *image, uintptr_t constant, char *path, size_t size)
{
    const char *name = image->loader_name;
    struct text text = text_in(path, size);

    if (*name)
        make_absolute(&text, name);
    if (*name != '/' || names_descriptor(name))
        mappings_visit(constant, constant + 1, correct_path, &text);
    if (!text.length)
        guess_executable(&text);
}

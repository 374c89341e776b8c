/* Finds modules by the ELF headers in a process's memory. */
#include "live/loaded.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text/text.h"

enum {
    MOST_SEGMENTS = 256,
    COMPARED_BYTES = 1024, /* the headers, and with them the build id */
    LARGEST_IMAGE = 1 << 30,
};

static bool read_for_search(const void *memory, uint64_t address, void *bytes, size_t size)
{
    return memory_map_read(memory, address, bytes, size);
}

bool loaded_find_sleds(const struct loaded_module *module, struct sled_found_module *found)
{
    const struct sled_module_image image = {module->segments, module->segment_count, module->bias,
                                            read_for_search, module->memory};

    return sled_module_search(&image, found);
}

/* False if its code is not mapped as code, as for a file that the process is merely reading. */
static bool measure(struct loaded_module *module)
{
    bool has_bias = false, has_code = false;

    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];

        if (segment->p_type != PT_LOAD)
            continue;
        if (!has_bias)
            module->bias = module->low - (segment->p_vaddr - segment->p_offset);
        has_bias = true;
        module->high = module->bias + segment->p_vaddr + segment->p_memsz;

        const struct mapping *mapping =
            memory_map_find(module->memory, module->bias + segment->p_vaddr);

        has_code |= segment->p_flags & PF_X && mapping && mapping->executable;
    }
    return has_code && module->high > module->low;
}

static void consider(struct loaded *loaded, const struct mapping *mapping)
{
    Elf64_Ehdr header;

    if (!memory_map_read(loaded->memory, mapping->low, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phnum > MOST_SEGMENTS)
        return;

    struct loaded_module module = {.memory = loaded->memory,
                                   .low = mapping->low,
                                   .segments = xalloc_zeroed(header.e_phnum, sizeof(Elf64_Phdr)),
                                   .segment_count = header.e_phnum};
    struct sled_found_module found;

    if (!memory_map_read(loaded->memory, mapping->low + header.e_phoff, module.segments,
                         module.segment_count * sizeof(Elf64_Phdr)) ||
        !measure(&module)) {
        free(module.segments);
        return;
    }
    module.path = xalloc_string(mapping->path);
    module.entry_point = module.bias + header.e_entry;
    module.has_sleds = loaded_find_sleds(&module, &found);
    *ARRAY_PUSH(&loaded->modules) = module;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Reading a device's memory could have effects. */
static bool may_start_module(const struct mapping *mapping)
{
    const char *path = mapping->path;

    return !mapping->offset && (*path == '/' || strcmp(path, "[vdso]") == 0) &&
           (!starts_with(path, "/dev/") || starts_with(path, "/dev/shm/"));
}

void loaded_find(struct loaded *loaded, const struct memory_map *memory)
{
    *loaded = (struct loaded){.memory = memory};
    for (size_t i = 0; i < memory->mappings.count; i++) {
        const struct mapping *mapping = &memory->mappings.items[i];
        const bool is_taken = loaded->modules.count &&
                              mapping->low < loaded->modules.items[loaded->modules.count - 1].high;

        if (!is_taken && may_start_module(mapping))
            consider(loaded, mapping);
    }
}

static bool is_same_file(const struct loaded_module *module, int file)
{
    char ours[COMPARED_BYTES], theirs[COMPARED_BYTES];

    return pread(file, ours, sizeof ours, 0) == sizeof ours &&
           memory_map_read(module->memory, module->low, theirs, sizeof theirs) &&
           memcmp(ours, theirs, sizeof ours) == 0;
}

/* Frees `path`. Only a regular file is really opened, since opening a device can have effects. */
static int open_if_same(const struct loaded_module *module, char *path)
{
    const int handle = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    int file = -1;

    free(path);
    if (handle < 0)
        return -1;
    if (fstat(handle, &status) == 0 && S_ISREG(status.st_mode)) {
        char *again = xalloc_format("/proc/self/fd/%d", handle);

        file = open(again, O_RDONLY | O_CLOEXEC);
        free(again);
    }
    close(handle);
    if (file < 0 || is_same_file(module, file))
        return file;
    close(file);
    return -1;
}

static int open_file(const struct loaded_module *module)
{
    const pid_t thread = module->memory->thread;
    const struct mapping *first = memory_map_find(module->memory, module->low);
    int file = open_if_same(module, xalloc_format("/proc/%d/root%s", thread, module->path));

    /* After chroot, the kernel's path is from outside. */
    if (file < 0)
        file = open_if_same(module, xalloc_string(module->path));
    if (file < 0)
        file = open_if_same(module, xalloc_format("/proc/%d/exe", thread));
    if (file < 0 && first)
        file = open_if_same(module, xalloc_format("/proc/%d/map_files/%jx-%jx", thread,
                                                  (uintmax_t)first->low, (uintmax_t)first->high));
    return file;
}

/* The loaded segments hold the unwinding tables and the dynamic symbols. */
static Elf *copy_from_memory(struct loaded_module *module)
{
    uint64_t size = sizeof(Elf64_Ehdr);

    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];

        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_offset > LARGEST_IMAGE || segment->p_filesz > LARGEST_IMAGE)
            return NULL;
        if (segment->p_offset + segment->p_filesz > size)
            size = segment->p_offset + segment->p_filesz;
    }
    free(module->image);

    char *image = module->image = xalloc_zeroed(size, 1);
    Elf64_Ehdr *header = module->image;

    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_LOAD)
            memory_map_read(module->memory, module->bias + module->segments[i].p_vaddr,
                            image + module->segments[i].p_offset, module->segments[i].p_filesz);
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    return elf_memory(image, size);
}

static int find_elf(Dwfl_Module *unused, void **module, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    const int file = *name == '/' ? open_file(*module) : -1;

    (void)unused, (void)base, (void)file_name;
    if (file < 0)
        *elf = copy_from_memory(*module);
    return file;
}

static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file_name, const char *link, GElf_Word checksum,
                              char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file_name, (void)link, (void)checksum,
        (void)found;
    return -1;
}

void loaded_open_files(struct loaded *loaded,
                       __typeof__(dwfl_standard_find_debuginfo) *find_debug_file)
{
    static Dwfl_Callbacks callbacks = {.find_elf = find_elf};

    callbacks.find_debuginfo = find_debug_file ? find_debug_file : find_no_debug_file;
    loaded->dwfl = dwfl_begin(&callbacks);
    for (size_t i = 0; loaded->dwfl && i < loaded->modules.count; i++) {
        struct loaded_module *module = &loaded->modules.items[i];
        void **data = NULL;

        module->dwfl = dwfl_report_module(loaded->dwfl, module->path, module->low, module->high);
        if (dwfl_module_info(module->dwfl, &data, NULL, NULL, NULL, NULL, NULL, NULL))
            *data = module;
    }
    if (loaded->dwfl)
        dwfl_report_end(loaded->dwfl, NULL, NULL);
}

void loaded_free(struct loaded *loaded)
{
    dwfl_end(loaded->dwfl);
    for (size_t i = 0; i < loaded->modules.count; i++) {
        free(loaded->modules.items[i].path);
        free(loaded->modules.items[i].segments);
        free(loaded->modules.items[i].image);
    }
    free(loaded->modules.items);
    *loaded = (struct loaded){0};
}

bool loaded_has_sleds(const struct loaded *loaded)
{
    for (size_t i = 0; i < loaded->modules.count; i++)
        if (loaded->modules.items[i].has_sleds)
            return true;
    return false;
}

/* It may have been loaded from a copy. */
bool loaded_is_runtime(const struct loaded_module *module)
{
    return strstr(path_name(module->path), SLED_RUNTIME_SONAME) != NULL;
}

static int compare(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct loaded_module *module = item;

    return address < module->low ? -1 : address >= module->high;
}

const struct loaded_module *loaded_module_at(const struct loaded *loaded, uint64_t address)
{
    return loaded->modules.count ? bsearch(&address, loaded->modules.items, loaded->modules.count,
                                           sizeof(struct loaded_module), compare)
                                 : NULL;
}

/* From the top, where the loader has put the libraries that the program started with. */
const struct loaded_module *loaded_module_named(const struct loaded *loaded, const char *start)
{
    for (size_t i = loaded->modules.count; i--;)
        if (starts_with(path_name(loaded->modules.items[i].path), start))
            return &loaded->modules.items[i];
    return NULL;
}

bool loaded_segment(const struct loaded_module *module, uint32_t type, uint64_t *address,
                    uint64_t *size)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == type) {
            *address = module->bias + module->segments[i].p_vaddr;
            *size = module->segments[i].p_memsz;
            return true;
        }
    }
    return false;
}

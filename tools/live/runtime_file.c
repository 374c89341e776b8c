/* Looks beside the tool, and then where Sled was installed. */
#include "live/runtime_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/abi/module.h"
#include "util/xalloc.h"

static char *find(void)
{
    char *tool = realpath("/proc/self/exe", NULL);
    char *beside = xalloc_format("%.*s/../lib/" SLED_RUNTIME_SONAME,
                                 tool ? (int)(strrchr(tool, '/') - tool) : 0, tool ? tool : "");
    char *path = realpath(beside, NULL);

    free(beside);
    free(tool);
    return path ? path : realpath(SLED_LIBDIR "/" SLED_RUNTIME_SONAME, NULL);
}

static size_t loaded_size(int descriptor)
{
    Elf *elf = elf_version(EV_CURRENT) ? elf_begin(descriptor, ELF_C_READ, NULL) : NULL;
    GElf_Phdr segment;
    size_t size = 0;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size)
            size = segment.p_offset + segment.p_filesz;
    elf_end(elf);
    return size;
}

bool runtime_file_read(struct runtime_file *file)
{
    *file = (struct runtime_file){.path = find()};

    const int descriptor = file->path ? open(file->path, O_RDONLY | O_CLOEXEC) : -1;

    if (descriptor < 0)
        return false;
    file->size = loaded_size(descriptor);
    file->bytes = xalloc_zeroed(file->size, 1);

    const bool is_read = file->size >= sizeof(Elf64_Ehdr) &&
                         pread(descriptor, file->bytes, file->size, 0) == (ssize_t)file->size;

    close(descriptor);
    if (is_read) {
        Elf64_Ehdr *header = (Elf64_Ehdr *)file->bytes;

        /* A debugger would look for them in the copy. */
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    }
    return is_read;
}

bool runtime_file_is_seen_by(const struct runtime_file *file, pid_t thread)
{
    char *their_path = xalloc_format("/proc/%d/root%s", thread, file->path);
    struct stat theirs, ours;
    const bool is_seen = stat(their_path, &theirs) == 0 && stat(file->path, &ours) == 0 &&
                         theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;

    free(their_path);
    return is_seen;
}

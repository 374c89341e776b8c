/* Expands sections with libzstd, and puts the result in libelf's description of each. */
#include "elf/debug_zstd.h"

#include "elf/elf_file.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

static bool is_compressed(Elf *elf, Elf_Scn *section, const char *prefix, GElf_Shdr *header)
{
    return gelf_getshdr(section, header) && header->sh_flags & SHF_COMPRESSED &&
           strncmp(elf_section_name(elf, header), prefix, strlen(prefix)) == 0;
}

bool debug_is_compressed(Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (is_compressed(elf, section, ".debug_info", &header))
            return true;
    return false;
}

/* Not xalloc_zeroed: a damaged size must not end the tool. */
static void *expand(const Elf_Data *data, size_t head_size, size_t size)
{
    void *bytes = malloc(size ? size : 1);

    if (bytes && ZSTD_decompress(bytes, size, (const char *)data->d_buf + head_size,
                                 data->d_size - head_size) == size)
        return bytes;
    free(bytes);
    return NULL;
}

bool debug_expand_zstd(Elf *elf, struct debug_expansion *expansion)
{
    const size_t head_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    GElf_Shdr header;
    GElf_Chdr head;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!is_compressed(elf, section, ".debug_", &header) || !gelf_getchdr(section, &head) ||
            head.ch_type != ELFCOMPRESS_ZSTD)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        void *bytes = data ? expand(data, head_size, head.ch_size) : NULL;

        if (!bytes)
            return false;
        *ARRAY_PUSH(&expansion->buffers) = bytes;
        data->d_buf = bytes;
        data->d_size = header.sh_size = head.ch_size;
        data->d_type = ELF_T_BYTE;
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        if (!gelf_update_shdr(section, &header))
            return false;
    }
    return true;
}

void debug_expansion_free(struct debug_expansion *expansion)
{
    for (size_t i = 0; i < expansion->buffers.count; i++)
        free(expansion->buffers.items[i]);
    free(expansion->buffers.items);
}

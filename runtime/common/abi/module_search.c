/* Goes by the module's note. Release 0.1.0 wrote none, so there this reads the instructions of the
   bootstrap's constructor, which can no longer change. */
#include "common/abi/module_search.h"

#include <string.h>

enum {
    /* The bootstrap's has priority 0, which few others do. */
    CONSTRUCTORS_TRIED = 8,
    CONSTRUCTOR_SIZE = 160,
};

static bool read_own(const struct sled_module_image *image, uint64_t address, void *bytes,
                     size_t size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uint64_t offset = address - image->bias - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return image->read(image->source, address, bytes, size);
    }
    return false;
}

static uint64_t in_words(uint32_t size)
{
    return ((uint64_t)size + 3) / 4 * 4;
}

static bool search_notes(const struct sled_module_image *image, const ElfW(Phdr) * notes,
                         struct sled_found_module *found)
{
    const uint64_t start = image->bias + notes->p_vaddr;
    struct {
        ElfW(Nhdr) head;
        char owner[(sizeof SLED_NOTE_OWNER + 3) / 4 * 4];
    } note;
    struct sled_module_note contents;

    for (uint64_t at = start;
         at - start + sizeof note <= notes->p_memsz && read_own(image, at, &note, sizeof note);
         at += sizeof note.head + in_words(note.head.n_namesz) + in_words(note.head.n_descsz)) {
        const uint64_t place = at + sizeof note;

        if (note.head.n_type != SLED_NOTE_MODULE || note.head.n_namesz != sizeof SLED_NOTE_OWNER ||
            memcmp(note.owner, SLED_NOTE_OWNER, sizeof SLED_NOTE_OWNER) != 0 ||
            !read_own(image, place, &contents, sizeof contents))
            continue;
        *found = (struct sled_found_module){
            place + (uint64_t)contents.descriptor,
            place + offsetof(struct sled_module_note, link) + (uint64_t)contents.link, true};
        return true;
    }
    return false;
}

static uint32_t word_at(const unsigned char *code)
{
    uint32_t word;

    memcpy(&word, code, sizeof word);
    return word;
}

static uint64_t sign_extended(uint32_t value, unsigned bits)
{
    const uint64_t sign = (uint64_t)1 << (bits - 1);

    return (value ^ sign) - sign;
}

/* mov entry(%rip), %rcx; jrcxz; lea descriptor(%rip), %rdi; mov %r12d, %esi */
static bool read_x86_64(const unsigned char *code, uint64_t address,
                        struct sled_found_module *found)
{
    if (memcmp(code, "\x48\x8b\x0d", 3) != 0 || code[7] != 0xe3 ||
        memcmp(code + 9, "\x48\x8d\x3d", 3) != 0 || memcmp(code + 16, "\x44\x89\xe6", 3) != 0)
        return false;
    found->link = address + 7 + sign_extended(word_at(code + 3), 32);
    found->descriptor = address + 16 + sign_extended(word_at(code + 12), 32);
    return true;
}

/* What an adrp gives, or the adr that a linker has made of it. */
static uint64_t formed_address(const unsigned char *code, uint64_t address)
{
    const uint32_t word = word_at(code);
    const uint64_t offset = sign_extended((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);

    return word >> 31 ? (address & ~(uint64_t)0xfff) + (offset << 12) : address + offset;
}

/* adrp x2, entry; ldr x2; cbz x2; adrp x0, descriptor; add x0 (or nop; adr x0); mov w1, w21 */
static bool read_aarch64(const unsigned char *code, uint64_t address,
                         struct sled_found_module *found)
{
    const uint32_t load = word_at(code + 4), sum = word_at(code + 16);

    if ((load & 0xffc003ff) != 0xf9400042 || word_at(code + 20) != 0x2a1503e1)
        return false;
    found->link = formed_address(code, address) + (uint64_t)(load >> 10 & 0xfff) * 8;
    found->descriptor = word_at(code + 12) == 0xd503201f
                            ? formed_address(code + 16, address + 16)
                            : formed_address(code + 12, address + 12) + (sum >> 10 & 0xfff);
    return true;
}

static bool read_constructor(const struct sled_module_image *image, uint64_t address,
                             struct sled_found_module *found)
{
    static const struct {
        unsigned char start[12] __attribute__((nonstring));
        bool (*read)(const unsigned char *code, uint64_t address, struct sled_found_module *found);
    } bootstraps[] = {
        {"\xf3\x0f\x1e\xfa\xbf\x01\x00\x00\x00\x53\x55\x41", read_x86_64},
        {"\x5f\x24\x03\xd5\x20\x00\x80\x52\xfd\x7b\xbd\xa9", read_aarch64},
    };
    unsigned char code[CONSTRUCTOR_SIZE];

    *found = (struct sled_found_module){0};
    if (!read_own(image, address, code, sizeof code))
        return false;
    for (size_t i = 0; i < SLED_COUNT(bootstraps); i++)
        for (size_t at = 0; at + 24 <= sizeof code &&
                            memcmp(code, bootstraps[i].start, sizeof bootstraps[i].start) == 0;
             at++)
            if (bootstraps[i].read(code + at, address + at, found))
                return true;
    return false;
}

static bool search_constructors(const struct sled_module_image *image, const ElfW(Phdr) * dynamic,
                                struct sled_found_module *found)
{
    uint64_t table = 0, size = 0;
    ElfW(Dyn) entry;

    for (uint64_t at = 0;
         at < dynamic->p_memsz &&
         read_own(image, image->bias + dynamic->p_vaddr + at, &entry, sizeof entry) &&
         entry.d_tag != DT_NULL;
         at += sizeof entry) {
        table = entry.d_tag == DT_INIT_ARRAY ? image->bias + entry.d_un.d_ptr : table;
        size = entry.d_tag == DT_INIT_ARRAYSZ ? entry.d_un.d_val : size;
    }
    for (size_t i = 0; i < CONSTRUCTORS_TRIED && i < size / sizeof(ElfW(Addr)); i++) {
        ElfW(Addr) constructor;

        if (read_own(image, table + i * sizeof constructor, &constructor, sizeof constructor) &&
            read_constructor(image, constructor, found))
            return true;
    }
    return false;
}

static bool search_segments(const struct sled_module_image *image, uint32_t type,
                            __typeof__(search_notes) *search, struct sled_found_module *found)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == type && search(image, &image->segments[i], found))
            return true;
    return false;
}

bool sled_module_search(const struct sled_module_image *image, struct sled_found_module *found)
{
    struct sled_module_descriptor descriptor;
    uint64_t entry;

    return (search_segments(image, PT_NOTE, search_notes, found) ||
            search_segments(image, PT_DYNAMIC, search_constructors, found)) &&
           read_own(image, found->descriptor, &descriptor, sizeof descriptor) &&
           descriptor.size >= sizeof descriptor && descriptor.version &&
           read_own(image, found->link, &entry, sizeof entry);
}

/* Where an executable or shared library lies in memory, and which build it is. */
#ifndef SLED_PROGRAM_IMAGE_H
#define SLED_PROGRAM_IMAGE_H

#include <link.h>
#include <stdbool.h>

struct image {
    const char *loader_name; /* empty for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uintptr_t bias;
    uintptr_t code_low;
    uintptr_t code_high;
    int extra_protection; /* of its code */
    bool in_other_namespace;
    uint8_t build_id[32];
    uint32_t build_id_size;
};

/* Takes the loader's lock, so call it with none of ours held. */
bool image_find(uintptr_t address, struct image *image);

/* The loaded segment that holds all of these bytes, or NULL. */
const ElfW(Phdr) * image_segment(const struct image *image, uintptr_t address, size_t size);

/* Writes its absolute path. `constant` is the address of any of its read-only data, which unlike
   code is not moved to huge pages. In a job. */
void image_path(const struct image *image, uintptr_t constant, char *path, size_t size);

#endif

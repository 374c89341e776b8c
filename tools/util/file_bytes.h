/* The whole of a file or a pipe, in memory. */
#ifndef SLED_TOOLS_FILE_BYTES_H
#define SLED_TOOLS_FILE_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    char *start; /* not const, for libelf; a write would never reach the file */
    size_t size;
};

struct file_bytes {
    struct bytes bytes;
    bool is_mapped;
};

enum file_source {
    FILE_ONLY,
    FILE_OR_PIPE, /* and "-" is standard input */
};

/* Returns NULL, or why it failed. */
const char *file_bytes_open(struct file_bytes *file, const char *path, enum file_source source);
void file_bytes_close(struct file_bytes *file);

static inline bool bytes_hold(struct bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

static inline bool bytes_start_with(struct bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.start, prefix, strlen(prefix)) == 0;
}

#endif

/* The copy of the runtime that came with this tool. */
#ifndef SLED_TOOLS_LIVE_RUNTIME_FILE_H
#define SLED_TOOLS_LIVE_RUNTIME_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct runtime_file {
    char *path;
    unsigned char *bytes; /* as much as the dynamic loader reads */
    size_t size;
};

/* False if there is none. */
bool runtime_file_read(struct runtime_file *file);

/* Whether its path leads to the same file for that thread. */
bool runtime_file_is_seen_by(const struct runtime_file *file, pid_t thread);

#endif

/* A file that an export goes to. It takes the place of an earlier export only once it is whole. */
#ifndef SLED_TOOLS_DESTINATION_H
#define SLED_TOOLS_DESTINATION_H

#include <stdio.h>

struct destination {
    FILE *stream;
    const char *path;
    char *target, *draft; /* NULL for standard output, a pipe or a device */
};

/* Ends the tool if `path` is a file that holds something other than an export. NULL and "-" are
   standard output, here and below. */
void destination_check(const char *path);

/* At most two may be open. If the tool fails or is interrupted, their drafts are removed. */
struct destination destination_open(const char *path);

/* The same for a `path` that is a regular file or is missing. Only its owner can read the draft. */
struct destination destination_open_private(const char *path);

/* Close all that belong together before committing any. */
void destination_close(const struct destination *destination);
void destination_commit(struct destination *destination);

#endif

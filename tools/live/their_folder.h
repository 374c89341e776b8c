/* A folder as another process sees it. Its paths are not trusted, so all is done inside its root
   and with its user's rights. */
#ifndef SLED_TOOLS_LIVE_THEIR_FOLDER_H
#define SLED_TOOLS_LIVE_THEIR_FOLDER_H

#include "util/xalloc.h"

#include <dirent.h>
#include <stdbool.h>
#include <sys/types.h>

struct rights {
    uid_t user;
    gid_t group;
    ARRAY(gid_t) groups;
};

/* It stays usable after the process has ended. */
struct their_folder {
    int descriptor;
    dev_t device;
    ino_t inode;
    struct rights rights;
    char *path;  /* the process's own */
    char *shown; /* the same for this tool's user: under /proc/PID/root, if need be */
};

/* False, with errno set and nothing to close, if the process could not reach it either. */
bool their_folder_open(struct their_folder *folder, pid_t pid, const char *path);
void their_folder_close(struct their_folder *folder);

bool their_folder_is_writable(const struct their_folder *folder);

/* NULL if it cannot be listed. */
DIR *their_folder_list(const struct their_folder *folder);

/* Opens a regular file that the user owns, to read and write; or returns -1. */
int their_folder_open_file(const struct their_folder *folder, const char *name);
bool their_folder_remove(const struct their_folder *folder, const char *name);

#endif

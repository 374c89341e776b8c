/* A process of another user, or in a container, may be unable to write where the user wants its
   trace. It then writes in a temporary folder, and the files are moved afterwards. */
#ifndef SLED_TOOLS_STAGING_H
#define SLED_TOOLS_STAGING_H

#include "sledtrace/visit_files.h"

struct staging {
    char *output; /* for the process's output= */
    char *home;   /* the folder to move the files to, with its slash; NULL if they stay */
};

/* `output` is the user's, and absolute. */
struct staging staging_for(pid_t pid, const char *output);

/* An output= in a temporary folder, for files that will not be kept; NULL if there is none. */
char *staging_scratch(pid_t pid);

/* Moves the files, and updates their paths. One that cannot be moved stays, with a message. */
void staging_bring_home(const char *home, struct visit_files *files);

#endif

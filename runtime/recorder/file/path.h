/* Chooses a trace's path and creates the file, without ever destroying one. */
#ifndef SLED_RECORDER_FILE_PATH_H
#define SLED_RECORDER_FILE_PATH_H

#include "os/file_identity.h"
#include "session/options.h"

#include <limits.h>
#include <sys/stat.h>

struct output {
    int descriptor; /* close-on-exec; -1 until it is next needed */
    struct file_identity identity;
    char folder[PATH_MAX]; /* the working folder when tracing began */
    char path[PATH_MAX];   /* absolute */
};

/* A forked child keeps its parent's folder, and never takes its parent's path. The first
   descriptor holds the file's lock. On failure `error` says why. */
bool output_create(struct output *output, const char *pattern, bool forked, struct text *error);

/* `output` starts as a copy of the trace's. With no `path`, it takes the first free name from
   PATH.snap`*number` on, and tells which. */
bool output_create_snapshot(struct output *output, const char *path, unsigned *number,
                            struct text *error);

/* A hidden file in the folder of `path`, to be renamed to that. Returns 0 or minus the error. */
int output_create_successor(struct output *output, const char *path);

/* Programs close descriptors that they do not own, and reuse the numbers. Returns one that is
   still the trace, reopened if need be, or minus the error. */
int output_descriptor(struct output *output);

void output_close(struct output *output);
void output_remove(const struct output *output);

/* Returns 0 or minus the error. */
int output_rename_unless_taken(const char *from, const char *to);

/* To the first free name of PATH.old1, PATH.old2, and so on. Returns 0 or minus the error. */
int output_move_aside(const char *path);

/* The path as the user would write it. */
const char *output_short_path(const struct output *output);

#endif

/* The files that running processes write during a visit. Each is held open from when it is found,
   so that it can be read even after its container has ended. */
#ifndef SLED_TOOLS_VISIT_FILES_H
#define SLED_TOOLS_VISIT_FILES_H

#include "common/abi/trace.h"
#include "live/their_folder.h"
#include "util/keymap.h"

struct visit_file {
    int descriptor; /* -1 once it is let go */
    size_t folder;
    char *name;
    char *shown;  /* its path, for the user */
    pid_t writer; /* 0 if it was found by searching */
    bool is_snapshot;
};

struct visit_files {
    char *pattern;           /* a glob for their names, less the numbers that the runtime adds */
    uint64_t since_ns;       /* on CLOCK_REALTIME; an older trace is somebody else's */
    struct keymap elders;    /* the processes that there were by then */
    struct keymap relatives; /* those of the files, by the ids that their headers give */
    struct keymap seen;
    ARRAY(struct their_folder) folders;
    ARRAY(struct visit_file) all;
};

/* `name` is the last part of an output=. */
void visit_files_start(struct visit_files *files, const char *name);
void visit_files_free(struct visit_files *files);

enum visit_claim {
    CLAIM_TAKEN,
    CLAIM_OLDER,
    CLAIM_OUT_OF_REACH,
};

/* Takes the trace that a process has named as its own. */
enum visit_claim visit_files_claim(struct visit_files *files, pid_t writer, const char *path);

/* Makes a search see the folders as this process does too, since it may have another user. */
void visit_files_expect(struct visit_files *files, pid_t pid);

/* Adds snapshots, and the traces of children that were forked meanwhile. */
void visit_files_search(struct visit_files *files);

/* Takes away its name, which a later file may then have. */
void visit_files_remove(struct visit_files *files, const struct visit_file *file);

/* Whether the output= could give a file this name. */
bool visit_files_have_name(const struct visit_files *files, const char *name);

/* All zeros if it cannot be read. */
struct sled_trace_header visit_file_header(const struct visit_file *file);

/* Whether its process, or a child of that, may still record. */
bool visit_file_is_live(const struct visit_file *file);

/* For the readers of traces, which take a path. Free it. */
char *visit_file_link(const struct visit_file *file);
void visit_file_let_go(struct visit_file *file);

#endif

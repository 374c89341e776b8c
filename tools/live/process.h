/* What /proc says of a running process. */
#ifndef SLED_TOOLS_LIVE_PROCESS_H
#define SLED_TOOLS_LIVE_PROCESS_H

#include "util/xalloc.h"

#include <stdbool.h>
#include <sys/types.h>

typedef ARRAY(pid_t) pid_list;

/* These four also take a thread's id. NULL if the entry, such as "maps", cannot be opened. */
FILE *process_open_entry(pid_t pid, const char *entry);

/* What follows the key and its colon in its status, or NULL. Free it. */
char *process_status(pid_t pid, const char *key);

/* The letter that ps shows; 0 if it has gone. */
char process_state(pid_t thread);

/* The last number on a line of its status, such as "PPid"; or -1. */
long process_number(pid_t pid, const char *key);

/* Fields of its stat, as proc(5) numbers them. */
enum process_field {
    PROCESS_FLAGS = 9,
    PROCESS_PROCESSOR = 39,
};

/* -1 if it has gone. */
long process_figure(pid_t thread, enum process_field field);

/* False for one that is ending or has ended, even if nobody has waited for it. */
bool process_is_alive(pid_t pid);

/* Parents come before their children. */
pid_list process_descendants(pid_t pid);

pid_list process_threads(pid_t pid);

/* Its main thread, unless that has ended before the others. */
pid_t process_living_thread(pid_t pid);

/* 0 if it has no thread of that name. */
pid_t process_named_thread(pid_t pid, const char *name);

/* The folder in /proc of its thread of that name, or else of a living one. Free it. */
char *process_thread_folder(pid_t pid, const char *name);

/* Whether `entry` ("ns/net", "root") of that folder is known to differ from this process's. */
bool process_differs(const char *folder, const char *entry);

#endif

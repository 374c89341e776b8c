/* What /proc says of a running process. */
#ifndef SLED_TOOLS_PROCESS_H
#define SLED_TOOLS_PROCESS_H

#include "util/xalloc.h"

#include <stdbool.h>
#include <sys/types.h>

typedef ARRAY(pid_t) pid_list;

/* The last number on a line of its status, such as "PPid"; or -1. */
long process_number(pid_t pid, const char *key);

/* False for one that has ended, even if nobody has waited for it. */
bool process_is_alive(pid_t pid);

/* Parents come before their children. */
pid_list process_descendants(pid_t pid);

/* The folder in /proc of its thread of that name, or else of its main thread. Free it. */
char *process_thread_folder(pid_t pid, const char *name);

/* Whether `entry` ("ns/net", "root") of that folder is known to differ from this process's. */
bool process_differs(const char *folder, const char *entry);

/* Whether it is known that no code that it has loaded has sleds. */
bool process_lacks_sleds(pid_t pid);

#endif

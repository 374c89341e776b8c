/* The words for a split of time and for a library's call, the same in every report and export. */
#ifndef SLED_TOOLS_WAIT_TEXT_H
#define SLED_TOOLS_WAIT_TEXT_H

#include "replay/calls.h"

#define SPLIT_TEXT_SIZE 128
#define ERROR_TEXT_SIZE 24
#define LOCK_TEXT_SIZE 64

/* "900 us running, 60.1 ms waiting, 300 us preempted", and any material part that is unclassified.
   Returns `buffer`. */
const char *split_text(char buffer[SPLIT_TEXT_SIZE], uint64_t time, struct off_time off);

/* "ENOENT", "error 4000" if it has no name, or "" for 0. */
const char *error_text(char buffer[ERROR_TEXT_SIZE], int error);

/* "mutex", "rwlock", and so on; "" for none. */
const char *lock_kind_name(enum sled_lock_kind kind);

/* "mutex 0x4040, first held by thread 7", or "" for no lock. That thread held it as the wait began,
   and others may have since. Returns `buffer`. */
const char *lock_text(char buffer[LOCK_TEXT_SIZE], const struct lock_use *lock);

/* "fd 3, \"/etc/motd\", EIO", with whichever parts it has; "" for NULL. It holds the user's text,
   not yet escaped. The caller frees it. */
char *libcall_text(const struct libcall *libcall);

#endif

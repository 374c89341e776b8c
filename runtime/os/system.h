/* Small services built on raw system calls. */
#ifndef SLED_OS_SYSTEM_H
#define SLED_OS_SYSTEM_H

#include "os/syscall.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Checked only in a build with -DSLED_DEBUG, where a failure stops the program at once. */
#ifdef SLED_DEBUG
#define DEBUG_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define DEBUG_ASSERT(condition) ((void)sizeof(condition))
#endif

extern size_t page_size;
/* Whether the kernel started a dynamic loader on behalf of the program. */
extern bool system_has_interpreter;

void system_init(void);

/* The text of a negative result. */
const char *system_error(long result);

/* Another namespace has a libc of its own, whose threads ours does not know of. */
void system_note_second_libc(void);

/* False where libc cannot tell. */
bool system_is_single_threaded(void);

/* Whether the word at `address` can be read without a fault. */
bool system_readable(uintptr_t address);

/* Reads a small file into a NUL-terminated `text`. Returns its length, or minus the error. */
long system_read_file(const char *path, char *text, size_t size);

/* Copies a descriptor out of the way of the numbers that the program expects, and of select's
   limit. Returns the copy, or minus the error. */
int system_copy_descriptor_high(int file);

/* Moves a descriptor likewise. Returns its new number, or the old one if there is no room. */
int system_raise_descriptor(int file);

static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
    return value & ~(unit - 1);
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return round_down(value + unit - 1, unit);
}

#endif

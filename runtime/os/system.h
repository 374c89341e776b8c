/* Raw system calls. Unlike libc's, they leave errno and the vector registers alone, are not
   cancellation points, and cannot be interposed by the program. */
#ifndef SLED_OS_SYSTEM_H
#define SLED_OS_SYSTEM_H

#include "machine.h"

#include <stddef.h>
#include <sys/syscall.h>

/* Returns the result, or minus the error number. */
#define SYSTEM(name, ...) SYSTEM_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(number, a, b, c, d, e, f, ...) \
    machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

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

/* Moves a descriptor out of the way of the numbers that the program expects, and of select's limit.
   Returns its new number, or the old one if there is no room. */
long system_raise_descriptor(long file);

static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
    return value & ~(unit - 1);
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return round_down(value + unit - 1, unit);
}

#endif

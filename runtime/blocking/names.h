/* The path or peer that a blocking call was about, as text. */
#ifndef SLED_BLOCKING_NAMES_H
#define SLED_BLOCKING_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    NAME_SIZE = 256, /* with its NUL; a longer name keeps its end */
};

/* Each leaves `name` empty if it cannot tell. The first asks the kernel, since any code may close a
   descriptor and reuse its number; call it in a job, for the stack that it needs. */
void name_descriptor(char name[NAME_SIZE], int descriptor);

/* These two read the program's memory, which may be bad unless `is_trusted`. */
void name_text(char name[NAME_SIZE], const char *text, bool is_trusted);
void name_address(char name[NAME_SIZE], const void *address, size_t size, bool is_trusted);

#endif

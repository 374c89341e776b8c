/* Runs a tool behind the program's back. */
#ifndef SLED_OS_SPAWN_H
#define SLED_OS_SPAWN_H

#include <stddef.h>

/* What a tool wrote to its standard output. */
struct tool_output {
    const unsigned char *bytes; /* aligned as a page */
    size_t size;
    size_t capacity;
};

/* Call with signals blocked. The tool gets no environment and none of the program's descriptors,
   and the program gets no signal and sees no child. Returns 0 or minus the error, which is
   ETIMEDOUT after `seconds`. Release the output whatever this returns. */
int spawn_and_read(const char *const *arguments, size_t most_bytes, unsigned seconds,
                   struct tool_output *output);
void spawn_release(const struct tool_output *output);

#endif

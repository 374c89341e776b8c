/* The runtime's lines on standard error. */
#ifndef SLED_BASE_MESSAGE_H
#define SLED_BASE_MESSAGE_H

#include <stdbool.h>

extern bool message_verbose;

/* Notes which file standard error is. Later, a descriptor 2 that is another file is the program's
   own, and gets no messages. */
void message_init(void);

/* One line, after "sled: ". Formats as text_format does. */
__attribute__((format(printf, 1, 2))) void message(const char *format, ...);

#define VERBOSE(...) (message_verbose ? message(__VA_ARGS__) : (void)0)

#endif

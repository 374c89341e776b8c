/* The runtime's lines on standard error. */
#ifndef SLED_OS_MESSAGE_H
#define SLED_OS_MESSAGE_H

#include "common/text/text.h"

extern bool message_verbose;

/* Notes which file standard error is. Later, a descriptor 2 that is another file is the program's
   own, and gets no messages. */
void message_init(void);

/* In place of that, where the program did not ask for Sled: its descriptor 2 could be anything. The
   first lines are kept instead, and the next diversion begins with them. */
void message_init_keeping(void);

/* One line, after "sled: ". Formats as text_format does. */
__attribute__((format(printf, 1, 2))) void message(const char *format, ...);
void message_line(const char *line);

/* Until called with NULL, this thread's lines are added to `lines` instead, with no prefix. For one
   thread at a time. */
void message_divert(struct text *lines);
bool message_is_diverted(void);

#define VERBOSE(...) (message_verbose ? message(__VA_ARGS__) : (void)0)

#endif

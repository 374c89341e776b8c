/* What is missing from a trace or wrong with it, kept until a command states it. */
#ifndef SLED_TOOLS_NOTICES_H
#define SLED_TOOLS_NOTICES_H

#include <stddef.h>

/* From best to worst. */
enum trace_state {
    TRACE_WHOLE,      /* its notices are only for information */
    TRACE_UNENDED,    /* every event up to the last is there, but no ending */
    TRACE_INCOMPLETE, /* the writer left something out, and said so */
    TRACE_DAMAGED,    /* the file is not as a writer would leave it */
    TRACE_STATE_COUNT,
};

#define NOTICES_KEPT 10

/* For each state, the first few notices and how many there were. */
struct notices {
    char *texts[TRACE_STATE_COUNT][NOTICES_KEPT];
    const char *formats[TRACE_STATE_COUNT][NOTICES_KEPT];
    size_t counts[TRACE_STATE_COUNT];
    size_t printed[TRACE_STATE_COUNT];
    /* For how many traces each is to be printed: 1, or as notices_share leaves it. */
    size_t traces[TRACE_STATE_COUNT][NOTICES_KEPT];
};

__attribute__((format(printf, 3, 4))) void notice(struct notices *notices, enum trace_state state,
                                                  const char *format, ...);
enum trace_state notices_state(const struct notices *notices);
const char *trace_state_name(enum trace_state state);

/* Of the notices that both have yet to print, each kind is printed only by `first`, which says how
   many more traces have one. */
void notices_share(struct notices *first, struct notices *later);

/* Prints on standard error those of state `least` or worse that it has not printed before. */
void notices_print(struct notices *notices, const char *path, enum trace_state least);
void notices_free(struct notices *notices);

#endif

/* Decodes the chunks that describe a process: its name, clock, modules, functions, threads, labels
   and generated code. */
#ifndef SLED_TOOLS_RECORDS_H
#define SLED_TOOLS_RECORDS_H

#include "read/sled/silent_threads.h"

/* Zero all but the first two fields to begin. */
struct trace_records {
    struct trace *trace;
    struct functions *functions;
    struct keymap threads; /* from a thread's number to its index, plus 1 */
    struct silent_threads silent;
};

/* Chunks refer only to chunks of earlier rounds, wherever those lie in the file. */
enum records_round {
    ROUND_MODULES,
    ROUND_FUNCTIONS,
    ROUND_REST,
    ROUND_NEVER, /* a kind of chunk that this reader does not know */
};

enum records_round trace_records_round(uint16_t kind);

/* Returns false if the body is malformed. */
bool trace_records_add(struct trace_records *records, uint16_t kind, const char *body, size_t size);
void trace_records_end_round(struct trace_records *records, enum records_round round);

/* The thread of that number, added if it is new. Valid until the next call. */
struct trace_thread *trace_records_thread(struct trace_records *records, uint32_t number);

#endif

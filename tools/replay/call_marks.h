/* What is unusual about a call or a set of calls, as bits that can be merged, and as words. */
#ifndef SLED_TOOLS_CALL_MARKS_H
#define SLED_TOOLS_CALL_MARKS_H

#include "replay/calls.h"

/* Below these, each enum call_ending has the bit of its number. */
enum {
    MARK_INHERITED = 1 << (CALL_LOST + 1),
    MARK_CONTINUED = MARK_INHERITED << 1,
    MARK_PARTIAL = MARK_CONTINUED << 1,
    /* Tail calls and moves are worth a mention only one by one. */
    MARKS_OF_MERGED_CALLS = ~(1 << CALL_TAIL | 1 << CALL_MOVED),
};

#define MARKS_TEXT_SIZE 160
#define ARGUMENT_TEXT_SIZE 24

static inline uint32_t call_marks(const struct call *call)
{
    if (call->ending == CALL_RETURNED && !call->origin)
        return 0;

    const bool shows_origin = call->function != FUNCTION_UNKNOWN && !(call->origin & CALL_PROFILED);

    return (call->ending == CALL_RETURNED ? 0 : 1U << call->ending) |
           (call->origin & CALL_INHERITED && shows_origin ? MARK_INHERITED : 0) |
           (call->origin & CALL_CONTINUED ? MARK_CONTINUED : 0);
}

static inline uint32_t path_marks(const struct call_path *path)
{
    return (!path->calls && path->function > FUNCTION_OTHER_PATHS ? MARK_INHERITED : 0) |
           (path->lapses ? 1U << CALL_LAPSED : 0);
}

/* For formats that have no place for marks: what follows the function's name. */
static inline const char *function_suffix(const struct functions *functions, uint32_t function)
{
    return functions->all.items[function].dropped ? " [partial]" : "";
}

static inline uint32_t function_marks(const struct functions *functions, uint32_t function)
{
    return functions->all.items[function].partial ? MARK_PARTIAL : 0;
}

/* "unwound, unfinished", or "" for no marks. Returns `buffer`. */
const char *marks_text(char buffer[MARKS_TEXT_SIZE], uint32_t marks);

/* "42", "-1", "0x7ffd1c40" for what is likely a pointer, or "" if it has none. Returns `buffer`. */
const char *argument_text(char buffer[ARGUMENT_TEXT_SIZE], const struct call *call);

#endif

/* What is unusual about a call or a set of calls, as bits that can be merged, and as words. */
#ifndef SLED_TOOLS_CALL_MARKS_H
#define SLED_TOOLS_CALL_MARKS_H

#include "replay/calls.h"

/* Below these, each enum call_ending has the bit of its number. */
enum {
    MARK_INHERITED = 1 << (CALL_LOST + 1),
    MARK_CONTINUED = MARK_INHERITED << 1,
    MARK_PARTIAL = MARK_CONTINUED << 1,
    MARK_SELF_AT_LEAST = MARK_PARTIAL << 1,
    MARK_SELF_AT_MOST = MARK_SELF_AT_LEAST << 1,
    MARK_SHARED = MARK_SELF_AT_MOST << 1,
    MARK_SAMPLED = MARK_SHARED << 1,
    MARK_UNSAMPLED = MARK_SAMPLED << 1,
    MARK_TRIMMED = MARK_UNSAMPLED << 1,
    MARK_LAST = MARK_TRIMMED,

    /* Tail calls and moves are worth a mention only one by one. */
    MARKS_OF_MERGED_CALLS = ~(1 << CALL_TAIL | 1 << CALL_MOVED),
    /* With these, a call took at most its time, or at least. */
    MARKS_OF_UPPER_BOUNDS = 1 << CALL_LAPSED | 1 << CALL_UNWOUND,
    MARKS_OF_LOWER_BOUNDS = 1 << CALL_JUMPED | 1 << CALL_UNPATCHED | 1 << CALL_SUSPENDED |
                            1 << CALL_UNFINISHED | 1 << CALL_PAUSED | 1 << CALL_CUT |
                            1 << CALL_LOST | MARK_INHERITED,
    MARKS_OF_SELF_BOUNDS = MARK_SELF_AT_LEAST | MARK_SELF_AT_MOST,
    MARKS_OF_BOUNDS = MARKS_OF_UPPER_BOUNDS | MARKS_OF_LOWER_BOUNDS | MARKS_OF_SELF_BOUNDS,
};

#define MARKS_TEXT_SIZE 256
#define ARGUMENT_TEXT_SIZE 24

/* Whether a time is only a bound if so much of it is in doubt: a twentieth or more. */
static inline bool doubt_is_material(uint64_t doubt, uint64_t time)
{
    return doubt && doubt >= time / 20;
}

static inline uint32_t doubt_marks(struct self_doubt doubt, uint64_t self)
{
    return (doubt_is_material(doubt.missing, self) ? MARK_SELF_AT_LEAST : 0) |
           (doubt_is_material(doubt.surplus, self) ? MARK_SELF_AT_MOST : 0) |
           (doubt.unsampled > self / 4 ? MARK_UNSAMPLED : 0) | (doubt.trimmed ? MARK_TRIMMED : 0);
}

static inline uint32_t ending_marks(enum call_ending ending)
{
    switch (ending) {
    case CALL_RETURNED:
        return 0;
    case CALL_JUMPED:
    case CALL_LAPSED:
        return 1U << ending | 1U << CALL_TAIL;
    case CALL_MAYBE_OPEN:
        return 1U << ending | 1U << CALL_TAIL | 1U << CALL_LAPSED;
    case CALL_UNENDED:
        return 1U << ending | 1U << CALL_UNFINISHED;
    default:
        return 1U << ending;
    }
}

/* The marks that a call gives to a sum of calls. Its doubt is for the sum to add up and weigh. */
static inline uint32_t call_lasting_marks(const struct call *call)
{
    if (call->ending == CALL_RETURNED && !call->origin)
        return 0;

    const bool shows_origin = call->function != FUNCTION_UNKNOWN && !(call->origin & CALL_PROFILED);

    return ending_marks(call->ending) |
           (call->origin & CALL_INHERITED && shows_origin ? MARK_INHERITED : 0) |
           (call->origin & CALL_SAMPLED ? MARK_SAMPLED : 0) |
           (call->origin & CALL_CONTINUED ? MARK_CONTINUED : 0);
}

static inline uint32_t call_marks(const struct call *call)
{
    return call_lasting_marks(call) | (call->has_doubt ? doubt_marks(call->doubt, call->self) : 0);
}

/* As call_lasting_marks. */
static inline uint32_t path_marks(const struct call_path *path)
{
    return (!path->calls && path->function > FUNCTION_OTHER_PATHS ? MARK_INHERITED : 0) |
           (path->has_lapsed ? 1U << CALL_LAPSED : 0);
}

/* For formats that have no place for marks: what follows the function's name. */
static inline const char *function_suffix(const struct functions *functions, uint32_t function)
{
    return functions->all.items[function].dropped ? " [partial]" : "";
}

static inline uint32_t function_marks(const struct functions *functions, uint32_t function)
{
    return (functions->all.items[function].partial ? MARK_PARTIAL : 0) |
           (functions->all.items[function].shared ? MARK_SHARED : 0);
}

/* Those that a call has from its function. Samples make up for the calls that are missing. */
static inline uint32_t call_function_marks(const struct functions *functions,
                                           const struct call *call)
{
    return function_marks(functions, call->function) &
           ~(call->origin & CALL_SAMPLED ? (uint32_t)MARK_PARTIAL : 0);
}

/* "unwound, unfinished", or "" for no marks. Returns `buffer`. */
const char *marks_text(char buffer[MARKS_TEXT_SIZE], uint32_t marks);

/* What goes before a time that has these marks: "", "at least ", "at most " or "about ". */
const char *marks_bound_text(uint32_t marks);

/* "42", "-1", "0x7ffd1c40" for what is likely a pointer, or "" if it has none. Returns `buffer`. */
const char *argument_text(char buffer[ARGUMENT_TEXT_SIZE], const struct call *call);

#endif

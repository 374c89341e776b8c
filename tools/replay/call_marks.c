/* The words for the marks of calls, the same in every report and export. */
#include "replay/call_marks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *marks_text(char buffer[MARKS_TEXT_SIZE], uint32_t marks)
{
    static const struct {
        uint32_t mark;
        const char *word;
    } words[] = {
        {MARK_INHERITED, "inherited"},
        {MARK_CONTINUED, "continued"},
        {1 << CALL_MOVED, "goes on"},
        {1 << CALL_TAIL, "tail call"},
        {1 << CALL_UNWOUND, "unwound"},
        {1 << CALL_UNPATCHED, "unpatched"},
        {1 << CALL_SUSPENDED, "suspended"},
        {1 << CALL_UNFINISHED, "unfinished"},
        {1 << CALL_PAUSED, "paused"},
        {1 << CALL_CUT, "cut short"},
        {1 << CALL_LOST, "end lost"},
        {MARK_PARTIAL, "partial"},
        {1 << CALL_LAPSED, "at most"},
        {1 << CALL_JUMPED, "at least"},
        {1 << CALL_MAYBE_OPEN, "may be open"},
        {1 << CALL_UNENDED, "length unknown"},
        {MARK_SELF_AT_LEAST, "self at least"},
        {MARK_SELF_AT_MOST, "self at most"},
        {MARK_SHARED, "shared"},
        {MARK_SAMPLED, "sampled"},
        {MARK_UNSAMPLED, "path may be incomplete"},
        {MARK_TRIMMED, "trimmed"},
    };
    char *end = buffer;

    *end = '\0';
    for (size_t i = 0; i < SLED_COUNT(words); i++)
        if (marks & words[i].mark)
            end = stpcpy(stpcpy(end, end == buffer ? "" : ", "), words[i].word);
    return buffer;
}

const char *marks_bound_text(uint32_t marks)
{
    if (marks & MARKS_OF_UPPER_BOUNDS)
        return marks & MARKS_OF_LOWER_BOUNDS ? "about " : "at most ";
    return marks & MARKS_OF_LOWER_BOUNDS ? "at least " : "";
}

const char *argument_text(char buffer[ARGUMENT_TEXT_SIZE], const struct call *call)
{
    *buffer = '\0';
    if (!call->values.has_argument)
        return buffer;

    const int64_t number = (int64_t)call->values.argument;

    if (number >= INT32_MIN && number <= UINT32_MAX)
        snprintf(buffer, ARGUMENT_TEXT_SIZE, "%" PRId64, number);
    else
        snprintf(buffer, ARGUMENT_TEXT_SIZE, "0x%" PRIx64, call->values.argument);
    return buffer;
}

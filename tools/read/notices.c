/* Keeps and prints a trace's notices. A ruined file gives a screenful of them, not a flood. */
#include "read/notices.h"

#include "util/cli.h"
#include "util/xalloc.h"

#include <stdarg.h>
#include <stdlib.h>

void notice(struct notices *notices, enum trace_state state, const char *format, ...)
{
    const size_t index = notices->counts[state]++;
    va_list arguments;

    if (index >= NOTICES_KEPT)
        return;
    va_start(arguments, format);
    notices->texts[state][index] = xalloc_format_list(format, arguments);
    va_end(arguments);
}

enum trace_state notices_state(const struct notices *notices)
{
    enum trace_state state = TRACE_DAMAGED;

    while (state != TRACE_WHOLE && !notices->counts[state])
        state--;
    return state;
}

const char *trace_state_name(enum trace_state state)
{
    static const char *const names[] = {"whole", "unended", "incomplete", "damaged"};

    return names[state];
}

void notices_print(struct notices *notices, const char *path, enum trace_state least)
{
    for (enum trace_state state = least; state < TRACE_STATE_COUNT; state++) {
        const char *heading = state == TRACE_WHOLE ? "note" : trace_state_name(state);
        size_t i = notices->printed[state];

        for (; i < notices->counts[state] && i < NOTICES_KEPT; i++)
            cli_warn("%s: %s: %s", path, heading, notices->texts[state][i]);
        if (i < notices->counts[state])
            cli_warn("%s: %s: and %zu more such", path, heading, notices->counts[state] - i);
        notices->printed[state] = notices->counts[state];
    }
}

void notices_free(struct notices *notices)
{
    for (size_t state = 0; state < TRACE_STATE_COUNT; state++)
        for (size_t i = 0; i < NOTICES_KEPT; i++)
            free(notices->texts[state][i]);
}

/* Keeps and prints a trace's notices. A ruined file gives a screenful of them, not a flood. */
#include "read/notices.h"

#include "util/cli.h"
#include "util/xalloc.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void notice(struct notices *notices, enum trace_state state, const char *format, ...)
{
    const size_t index = notices->counts[state]++;
    va_list arguments;

    if (index >= NOTICES_KEPT)
        return;
    va_start(arguments, format);
    notices->texts[state][index] = xalloc_format_list(format, arguments);
    va_end(arguments);
    notices->formats[state][index] = format;
    notices->traces[state][index] = 1;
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

static size_t count_kept(const struct notices *notices, enum trace_state state)
{
    return MIN(notices->counts[state], NOTICES_KEPT);
}

/* A format that begins with its argument may say anything. */
static bool are_alike(const struct notices *a, size_t i, const struct notices *b, size_t j,
                      enum trace_state state)
{
    const char *format = a->formats[state][i];

    return (format == b->formats[state][j] && *format != '%') ||
           strcmp(a->texts[state][i], b->texts[state][j]) == 0;
}

/* Damage is always told of each file by name. */
void notices_share(struct notices *first, struct notices *later)
{
    for (enum trace_state state = TRACE_WHOLE; state < TRACE_DAMAGED; state++) {
        for (size_t i = first->printed[state]; i < count_kept(first, state); i++) {
            for (size_t j = later->printed[state]; j < count_kept(later, state); j++) {
                if (!first->traces[state][i] || !later->traces[state][j] ||
                    !are_alike(first, i, later, j, state))
                    continue;
                first->traces[state][i] += later->traces[state][j];
                later->traces[state][j] = 0;
                break;
            }
        }
    }
}

void notices_print(struct notices *notices, const char *path, enum trace_state least)
{
    for (enum trace_state state = least; state < TRACE_STATE_COUNT; state++) {
        const char *heading = state == TRACE_WHOLE ? "note" : trace_state_name(state);
        size_t i = notices->printed[state];

        for (; i < count_kept(notices, state); i++) {
            const size_t traces = notices->traces[state][i];
            const char *text = notices->texts[state][i];

            if (traces > 1)
                cli_warn("%s: %s: %s; likewise in %zu more", path, heading, text, traces - 1);
            else if (traces)
                cli_warn("%s: %s: %s", path, heading, text);
        }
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

/* Gathers the traces' notices and the replay's cautions. */
#include "output/caveats.h"

#include "output/export_names.h"
#include "util/escape.h"
#include "util/table.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_NOTICES 12

void caveats_add(struct caveats *caveats, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    char *text = xalloc_format_list(format, arguments);

    va_end(arguments);
    *ARRAY_PUSH(&caveats->lines) = export_spell(escape_terminal, text);
    free(text);
}

/* Returns how many it has no room for. */
static size_t add_notices(struct caveats *caveats, const struct trace *trace,
                          enum trace_state state)
{
    const struct notices *notices = &trace->notices;
    size_t i = 0;

    for (; i < MIN(notices->counts[state], NOTICES_KEPT) && caveats->lines.count < MOST_NOTICES;
         i++)
        caveats_add(caveats, "%s: %s: %s", trace->path,
                    state == TRACE_WHOLE ? "note" : trace_state_name(state),
                    notices->texts[state][i]);
    return notices->counts[state] - i;
}

static void add_unclassified(struct caveats *caveats, const struct tally_row *rows, size_t count)
{
    char text[TABLE_CELL_SIZE];
    uint64_t unknown = 0;

    for (size_t i = 0; i < count; i++)
        unknown += rows[i].self_off.unknown;
    if (unknown)
        caveats_add(caveats, "%s is unclassified, and only presumed to be waiting",
                    table_format_time(text, unknown));
}

struct caveats caveats_collect(const struct traces *traces, const struct tally_row *rows)
{
    struct caveats caveats = {0};
    size_t more = 0;

    for (unsigned state = TRACE_STATE_COUNT; state--;)
        for (size_t i = 0; i < traces->count; i++)
            more += add_notices(&caveats, &traces->all[i], (enum trace_state)state);
    if (more)
        caveats_add(&caveats, "and %zu more such; 'sledtrace info' has them", more);
    for (size_t i = 0; i < traces->cautions.count; i++)
        caveats_add(&caveats, "%s", traces->cautions.items[i]);
    if (rows)
        add_unclassified(&caveats, rows, traces->functions.all.count);
    return caveats;
}

void caveats_free(struct caveats *caveats)
{
    for (size_t i = 0; i < caveats->lines.count; i++)
        free(caveats->lines.items[i]);
    free(caveats->lines.items);
}

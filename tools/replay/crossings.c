/* A stray end alone may only have lost its beginning. It has crossed if another thread began the
   same thing before it, and never ended that. */
#include "replay/crossings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Of one subject on one track. */
struct balance {
    uint32_t subject, track;
    uint64_t open, opened_at; /* the time of the outermost */
    uint64_t strays, latest_stray;
    uint64_t watched_since;
};

static struct balance *balance_of(struct crossings *crossings, const struct track *track,
                                  uint32_t subject)
{
    const uint64_t place = keymap_pair(track->number, subject);
    struct balance *latest =
        crossings->latest ? &crossings->balances.items[crossings->latest - 1] : NULL;

    if (latest && keymap_pair(latest->track, latest->subject) == place)
        return latest;
    crossings->latest = keymap_get(&crossings->by_place, place);
    if (crossings->latest)
        return &crossings->balances.items[crossings->latest - 1];
    /* A program may use millions of fibers, one after another. */
    if (latest && !latest->open && !latest->strays) {
        keymap_remove(&crossings->by_place, keymap_pair(latest->track, latest->subject));
    } else {
        latest = ARRAY_PUSH(&crossings->balances);
    }
    *latest = (struct balance){subject, track->number, .watched_since = track->thread->first_ns};
    crossings->latest = (size_t)(latest - crossings->balances.items) + 1;
    keymap_put(&crossings->by_place, place, (uint32_t)crossings->latest);
    return latest;
}

void crossings_note(struct crossings *crossings, const struct track *track, uint32_t subject,
                    bool begins, uint64_t now)
{
    struct balance *balance = balance_of(crossings, track, subject);

    if (begins) {
        balance->opened_at = balance->open++ ? balance->opened_at : now;
    } else if (balance->open) {
        balance->open--;
    } else {
        balance->strays++;
        balance->latest_stray = now;
    }
}

static int by_subject(const void *left, const void *right)
{
    const struct balance *a = left, *b = right;

    return (a->subject > b->subject) - (a->subject < b->subject);
}

/* A track's own strays all come before its open ones, so it cannot cross with itself. */
static uint64_t count_crossed(const struct balance *first, const struct balance *end)
{
    uint64_t open = 0, strays = 0, earliest = UINT64_MAX;

    for (const struct balance *at = first; at < end; at++) {
        open += at->open;
        earliest = at->open ? MIN(earliest, at->opened_at) : earliest;
    }
    /* One that is still open from before a ring begins says nothing of that ring's strays. */
    for (const struct balance *at = first; at < end; at++)
        if (at->latest_stray > earliest && (at->watched_since <= earliest || open > 1))
            strays += at->strays;
    return MIN(open, strays);
}

static void state(struct trace *trace, const char *what, uint64_t count, const char *outcome)
{
    if (count)
        notice(
            &trace->notices, TRACE_WHOLE,
            "%" PRIu64 " %s%s to have been begun on one thread and ended on another, so %s; "
            "for work that changes threads, use sled_span_begin and sled_span_end, or sled::Span",
            count, what, count == 1 ? " seems" : "s seem", outcome);
}

void crossings_finish(struct crossings *crossings, struct trace *trace)
{
    struct balance *all = crossings->balances.items;
    const size_t count = crossings->balances.count;
    uint64_t events = 0, tasks = 0;

    if (count)
        qsort(all, count, sizeof *all, by_subject);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].subject == all[first].subject)
            end++;
        *(all[first].subject & CROSSING_TASKS ? &tasks : &events) +=
            count_crossed(all + first, all + end);
    }
    state(trace, "event", events, "each shows as an instant");
    state(trace, "task", tasks, "each shows as unfinished");
    keymap_free(&crossings->by_place);
    free(all);
}

/* The traces that a command was given, taken as one. */
#ifndef SLED_TOOLS_TRACES_H
#define SLED_TOOLS_TRACES_H

#include "read/open/trace_folder.h"
#include "replay/calls.h"
#include "replay/filter.h"

struct traces {
    struct trace *all;
    size_t count;
    struct functions functions;    /* complete once the traces are open */
    struct filter filter;          /* it keeps all, until traces_cut_down */
    uint64_t origin_ns;            /* CLOCK_MONOTONIC when the earliest began */
    enum trace_state least_stated; /* raise it to keep lesser notices off standard error */
    bool may_overlap;              /* set it if the sink counts once what several snapshots hold */
    struct sample_plan *samples;   /* NULL unless they are woven in */
    ARRAY(char *) cautions;        /* what a replay said against taking these traces as one */
    /* What `filter` was, for code that sets it aside and applies it to paths for itself. */
    struct filter asked;
    struct string_pool strings; /* their titles, and the paths that were found in folders */
};

/* A file that is named twice is taken once. */
void traces_open(struct traces *traces, char *const *paths, size_t count);

/* The same, but a folder stands for the traces in it. */
void traces_open_operands(struct traces *traces, char *const *operands, size_t count,
                          enum folder_taking taking);

/* Ends the tool with a message if one of them is a profile. `what` is what it lacks. */
void traces_refuse_profiles(const struct traces *traces, const char *what);

/* Whether sums of their times can be split into running, waiting and preempted. If only some of
   them have waits, it says why not. */
bool traces_can_split(struct traces *traces);

/* Ends the tool with a message if one of them has no waits. `what` is what needs them. */
void traces_require_waits(const struct traces *traces, const char *what);

bool traces_have_values(const struct traces *traces);

/* False only if they are sure to have no overlapped task. It may read them, but quickly. */
bool traces_may_have_overlapped(const struct traces *traces);

/* Whether their times include system calls that read values. traces_call_cost leaves those out. */
bool traces_follow_pointers(const struct traces *traces);

/* Makes a replay keep only what `filter` does. Ends the tool with a message if that cannot be. */
void traces_cut_down(struct traces *traces, const struct filter *filter);

/* Says how the filter changes the figures, if it changes paths; also in the cautions and titles. */
void traces_state_filter(struct traces *traces);

/* Makes every replay show what samples tell of the functions that the budget dropped, as weaver.h
   says. It adds functions, so call it before anything is sized by their count. */
void traces_weave_samples(struct traces *traces);

/* Hands every call to `sink`, trace by trace, and states on standard error whatever is missing
   from them. Call it once. */
void traces_replay(struct traces *traces, struct call_sink *sink);

/* After that: hands over the same calls, and states nothing. */
void traces_replay_again(struct traces *traces, struct call_sink *sink);
void traces_close(struct traces *traces);

/* After a replay: nanoseconds from the earliest start to the latest end. */
uint64_t traces_duration(const struct traces *traces);

/* The greatest of their estimates of what tracing adds to a call, in nanoseconds, or 0. */
uint64_t traces_call_cost(const struct traces *traces);

#endif

/* Where the time went inside the pieces of the slowest requests. */
#ifndef SLED_TOOLS_REQUEST_EXPLAIN_H
#define SLED_TOOLS_REQUEST_EXPLAIN_H

#include "analysis/activity.h"
#include "analysis/request_model.h"
#include "replay/traces.h"

/* The time that a piece spent at the end of one call path, callees apart. */
struct piece_part {
    uint32_t path;
    uint32_t marks;
    uint64_t self;
    struct off_time off; /* a part of `self` */
    uint64_t calls;
    /* These are of its longest call. */
    uint64_t longest;
    struct value_list *values; /* or NULL */

    struct reasons *reasons; /* NULL until request_reasons_find finds any */
};

struct piece_story {
    const struct request_piece *piece;
    uint64_t queued;         /* just before it, since all earlier pieces ended */
    uint64_t queued_stalled; /* the part of that for which the recorder held a thread up */
    uint64_t parked;         /* it is a fiber's, which stood still for so long */
    uint64_t stalled;        /* by the recorder */
    struct off_time off;
    struct value_list *values;      /* of its call, or NULL */
    ARRAY(struct piece_part) parts; /* heaviest first */
    struct keymap sampled_paths;    /* those that end in a call that was sampled */
    uint32_t outer_calls;           /* around its own, sampled ones included */
    bool has_libcalls;
};

/* As a call's total, it leaves out the time for which its track stood still. */
static inline uint64_t piece_story_time(const struct piece_story *story)
{
    return story->piece->end - story->piece->start - story->parked - story->stalled;
}

struct request_story {
    const struct request *request;
    ARRAY(struct piece_story)
    pieces;                          /* in order: all, or those that weigh most with their queues */
    uint64_t queued_after;           /* since its last piece ended */
    uint64_t stalled_after, stalled; /* of that, and of the whole request */
};

struct request_stories {
    ARRAY(struct request_story) all;
    struct path_tree paths;       /* its nodes are bare links, whose keys are functions */
    struct activities activities; /* of the threads that pieces waited for */
};

/* Replays the traces again, for up to `most_pieces` pieces of each of the first `most` requests. */
void requests_explain(struct request_stories *stories, const struct requests *requests,
                      struct traces *traces, size_t most, size_t most_pieces);
void request_stories_free(struct request_stories *stories);

#endif

/* The spans that are open in one trace: overlapped tasks, events and frames. */
#ifndef SLED_TOOLS_SPANS_H
#define SLED_TOOLS_SPANS_H

#include "replay/calls.h"

/* What an end must share with a beginning. */
struct span_key {
    uint64_t key;
    uint32_t kind; /* enum sled_span_kind */
    uint32_t domain;
    uint32_t thread;   /* 0 if any may end it */
    uint32_t function; /* 0 if the end need not name it */
};

struct span {
    struct span_key key;
    uint32_t function;
    uint64_t number;
    uint64_t frame_id; /* 0 for none */
    uint64_t start;
    struct track *track;
    struct span *hidden; /* the one before it with the same key */
    uint32_t depth;      /* how many it hides */
    struct span *older, *newer;
};

/* A zeroed one is empty. */
struct spans {
    void *by_key; /* for tsearch */
    struct span *newest;
};

void spans_open(struct spans *spans, const struct span *span);

/* The latest with that key, or NULL. */
struct span *spans_find(const struct spans *spans, const struct span_key *key);

/* Frees `span`, which must be the latest with its key. */
void spans_close(struct spans *spans, struct span *span);

/* Frees the span that `span` hides, and leaves depths to the caller. */
void spans_close_hidden(struct spans *spans, struct span *span);

#endif

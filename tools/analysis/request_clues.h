/* What a replay tells of requests. Threads do not take turns in a replay, so it is all gathered
   first, and joined afterwards. */
#ifndef SLED_TOOLS_REQUEST_CLUES_H
#define SLED_TOOLS_REQUEST_CLUES_H

#include "analysis/request_model.h"
#include "analysis/request_query.h"
#include "replay/call_marks.h"

enum clue_sort {
    CLUE_NUMBER,
    CLUE_TEXT,
    CLUE_COROUTINE,
};

/* A call that has a followed value, or is a piece of a coroutine. */
struct call_clue {
    struct request_piece piece;
    uint64_t key;
    uint32_t trace; /* an index */
    uint32_t form;
    uint8_t sort;      /* enum clue_sort */
    uint8_t coroutine; /* enum coroutine_piece */
    bool is_borrowed;  /* it is a piece of a coroutine that this one awaits */
    bool is_in_span;
};

/* Where a span began or ended. */
struct span_edge {
    struct request_piece host; /* the whole call in which it did */
    uint64_t time;
    /* The edges of spans of the same name just before and after it in that call, or 0. */
    uint32_t before, after;
    uint32_t older; /* the call's previous edge of any name, or 0 */
    uint32_t function, coroutine;
    bool is_end;
};

struct span_clue {
    uint64_t key, start, end;
    uint32_t function, trace;
    uint32_t begin_edge, end_edge; /* indexes, or 0 if that is not in the trace */
    uint32_t flaws;
};

struct pause_time {
    uint64_t start, end;
};

/* What one trace can have missed. */
struct coverage {
    uint64_t start, end;
    uint64_t complete_from; /* before this, some thread's ring has been overwritten */
    bool starts_late, ends_early;
    ARRAY(struct pause_time) pauses; /* in order */
};

struct request_clues {
    ARRAY(struct call_clue) calls; /* by trace, sort, key and start */
    ARRAY(struct span_clue) spans; /* by trace, name, key and start */
    ARRAY(struct span_edge) edges; /* the first is unused */
    struct coverage *coverage;     /* for each trace */
    size_t trace_count;
};

/* Replays the traces. Adds places, forms, texts and stalls to `requests`. */
void request_clues_gather(struct request_clues *clues, struct requests *requests,
                          struct traces *traces, const struct request_query *query);
void request_clues_free(struct request_clues *clues);

/* The index of the first call that is not before `like` in their order. */
size_t request_clues_seek(const struct request_clues *clues, const struct call_clue *like);

/* For a call that has handed its request on. What it did after that, unseen, was at most to unlock
   or to wake; the rest of its time is its thread's wait for other work. */
static inline void piece_end_early(struct request_piece *piece)
{
    if (!(piece->marks & MARKS_OF_UPPER_BOUNDS))
        return;
    piece->end -=
        piece->doubt < piece->end - piece->start ? piece->doubt : piece->end - piece->start;
    piece->doubt = 0;
    piece->marks &= ~(uint32_t)(MARKS_OF_UPPER_BOUNDS | 1 << CALL_MAYBE_OPEN);
}

static inline bool clues_share_key(const struct call_clue *a, const struct call_clue *b)
{
    return a->trace == b->trace && a->sort == b->sort && a->key == b->key;
}

/* The index just past the calls that have the key of the one at `first`. */
static inline size_t clues_end_of_key(const struct request_clues *clues, size_t first)
{
    size_t end = first + 1;

    while (end < clues->calls.count &&
           clues_share_key(&clues->calls.items[first], &clues->calls.items[end]))
        end++;
    return end;
}

#endif

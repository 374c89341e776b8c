/* Requests: work that is done in pieces, perhaps on several threads, with waits in queues between.
 */
#ifndef SLED_TOOLS_REQUEST_MODEL_H
#define SLED_TOOLS_REQUEST_MODEL_H

#include "analysis/histogram.h"
#include "analysis/period_index.h"
#include "replay/call_values.h"

enum request_source {
    REQUEST_SPAN,
    REQUEST_FOLLOWED, /* calls that share a value of follow= */
    REQUEST_COROUTINE,
};

/* Bits. With any but the last two, a request is partial, and is left out of its kind's figures. */
enum request_flaw {
    REQUEST_NO_START = 1,
    REQUEST_NO_END = 2,
    REQUEST_GAPS = 4, /* some thread was not recorded for a part of it */
    REQUEST_CANCELLED = 8,
    REQUEST_AT_MOST = 16, /* its last call may have ended before it is timed to */
    REQUEST_PARTIAL = REQUEST_CANCELLED - 1,
};

/* A track, and the thread that ran it. */
struct request_place {
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t track, fiber;
};

/* Among a piece's marks: its call passes the tests of --where. */
#define PIECE_MARK_WANTED (1U << 31)
/* Likewise: its call is on a path of --through. */
#define PIECE_MARK_ON_PATH (1U << 30)

/* A call, or as much of it as belongs to the request. Those of one track do not overlap. */
struct request_piece {
    uint64_t start, end;
    uint32_t place;    /* an index */
    uint32_t function; /* FUNCTION_UNKNOWN if no traced call was open */
    uint32_t depth;
    uint32_t marks; /* of replay/call_marks.h */
    uint64_t doubt; /* its end was not seen, and may have been up to this much earlier */
};

struct request {
    uint64_t start, end;
    uint64_t queued; /* the time that is in no piece */
    uint64_t key;    /* a span's key, a coroutine's number, or as request_value reads it */
    size_t first_piece;
    uint32_t piece_count; /* they are in order of their starts */
    uint32_t kind;        /* an index */
    uint32_t form;        /* of a followed value: an index */
    uint32_t flaws;       /* enum request_flaw */
};

/* The spans of one name, or the requests that begin in one function. */
struct request_kind {
    enum request_source source;
    uint32_t function;
    uint64_t partial;
    struct histogram totals; /* this and the sums are of whole requests */
    uint64_t total, queued, stalled;
};

struct request_text {
    const char *bytes;
    size_t length;
};

/* How the calls that share a value were divided into requests. */
enum request_rule {
    RULE_UNUSED, /* there were none */
    RULE_OPENERS,
    RULE_VALUE_ALONE,
};

struct requests {
    ARRAY(struct request) all;
    ARRAY(struct request_piece) pieces;
    ARRAY(struct request_place) places;
    ARRAY(struct request_kind) kinds;
    struct keymap kinds_by_function; /* from a source and a function to an index, plus 1 */

    ARRAY(struct call_value) forms; /* of followed values: each but for its word and text */
    ARRAY(struct request_text) texts;
    struct string_pool strings;
    struct period_index stalls; /* by the address of a thread */

    enum request_rule rule;
    ARRAY(uint32_t) openers; /* the functions whose calls begin requests */
    uint64_t unnamed_calls;  /* their followed values were null, unreadable or cut short */
    uint64_t overtaken;      /* requests whose value began another before they had ended */
    bool are_too_many;       /* for the memory allowed, so there are none */
};

static inline uint64_t request_total(const struct request *request)
{
    return request->end - request->start;
}

static inline struct request_piece *request_pieces(const struct requests *requests,
                                                   const struct request *request)
{
    return requests->pieces.items + request->first_piece;
}

/* Every request has a piece, though it may have no length. */
static inline const struct trace *request_trace(const struct requests *requests,
                                                const struct request *request)
{
    return requests->places.items[request_pieces(requests, request)->place].trace;
}

/* Only for REQUEST_FOLLOWED. */
static inline struct call_value request_value(const struct requests *requests,
                                              const struct request *request)
{
    struct call_value value = requests->forms.items[request->form];
    const bool is_text = value.recipe->form == SLED_FORM_TEXT;

    value.word = is_text ? requests->texts.items[request->key].length : request->key;
    value.text = is_text ? requests->texts.items[request->key].bytes : NULL;
    return value;
}

#endif

/* Puts one request together from calls that may nest or overlap. */
#ifndef SLED_TOOLS_REQUEST_DRAFT_H
#define SLED_TOOLS_REQUEST_DRAFT_H

#include "analysis/request_clues.h"

/* What the joining of each source works with. */
struct request_draft {
    struct requests *requests;
    struct request_clues *clues;
    struct functions *functions;
    uint64_t from, to;   /* requests are cut to this range */
    const bool *chosen;  /* for each function, or NULL for all */
    uint32_t needed;     /* some piece must have each of these marks */
    size_t settled;      /* the pieces after so many are those of the draft */
    struct keymap lasts; /* from a track to its latest piece: an index, plus 1 */
};

void draft_add_piece(struct request_draft *draft, struct request_piece piece);

/* Makes a request of the pieces that were added, cut to its start and end, and begins the next. The
   caller sets those, the key, the form and any flaws; but a followed request ends with its last
   call. One that is not wanted is dropped. */
void draft_finish(struct request_draft *draft, struct request request, enum request_source source,
                  uint32_t function, uint32_t trace);

/* Forgets the pieces that were added. */
void draft_discard(struct request_draft *draft);

#endif

/* Follows a function's recipes at one end of a call. Signals need not be blocked. */
#ifndef SLED_VALUES_READ_H
#define SLED_VALUES_READ_H

#include "shadow/stack.h"
#include "values/peer.h"
#include "values/table.h"

/* The hit must still be being handled, and an entry must have come by a probed route. */
struct value_source {
    struct hit hit;
    /* From context_copy_vectors; or NULL if nothing can have changed those registers. */
    const uint64_t *vectors;
    struct peer peer;
};

/* Writes the payload of a VALUES or RESULTS event, and returns how many of that end's `most_words`
   it takes. */
uint16_t values_read(const struct valued_function *function, enum call_end end,
                     struct value_source *source, uint64_t *words);

/* The same, with its room on the stack. */
uint16_t values_read_hit(const struct valued_function *function, enum call_end end,
                         const struct hit *hit, const uint64_t *vectors, uint64_t *words);

/* For a frame that `hit` is about to end: its function, if that has results and the hit's registers
   hold them. They do for each call of a chain, as its last returns through a sled. */
const struct valued_function *values_with_results(const struct frame *frame, const struct hit *hit);

#endif

/* How much of a request's time the recorder may have added, by holding its threads up. */
#ifndef SLED_TOOLS_REQUEST_STALLS_H
#define SLED_TOOLS_REQUEST_STALLS_H

#include "analysis/request_model.h"

/* Of the `queued` time before a piece: the stalls of its thread, or else of the thread of the piece
   before, if they are longer. A `piece` of the count of pieces is for the time after the last. */
uint64_t request_stalled_before(const struct requests *requests, const struct request *request,
                                size_t piece, struct period queued);

/* In its pieces and between them. */
uint64_t request_stalled(const struct requests *requests, const struct request *request);

#endif

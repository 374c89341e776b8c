/* Stands between a replay and its sink, and adds calls of origin CALL_SAMPLED where a plan has
   them. Where the budget may have left a function out unseen, it gives the call's own time as
   `unsampled` doubt. Traced calls keep their totals, but for one that had jumped and was seen to be
   over. */
#ifndef SLED_TOOLS_WEAVER_H
#define SLED_TOOLS_WEAVER_H

#include "replay/sample_plan.h"

/* Returns the sink to replay into. */
struct call_sink *weaver_start(const struct sample_plan *plan, const struct functions *functions,
                               uint64_t origin_ns, struct call_sink *sink);
void weaver_finish(struct call_sink *sink);

#endif

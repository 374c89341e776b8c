/* Tells when what cannot be dropped keeps the cost over the budget, by how much, and why. Call
   under LOCK_CONTROL. */
#ifndef SLED_SESSION_EXCESS_H
#define SLED_SESSION_EXCESS_H

#include "common/text/text.h"
#include "session/account.h"

void excess_start(void);

/* `charged` is the time since the last call, and `margin_ns` is from meter_take_margin. The other
   functions are left `least_share` whatever is kept. The first time that the budget is exceeded,
   this warns the user and the trace. */
void excess_review(const struct account *charged, const uint64_t margin_ns[COSTS],
                   uint64_t least_share);

/* Adds nothing unless the budget has lately been exceeded. */
void excess_describe(struct text *text);

#endif

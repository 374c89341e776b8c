/* Compares one of the slowest calls with a typical one. */
#ifndef SLED_TOOLS_SLOWEST_RANK_H
#define SLED_TOOLS_SLOWEST_RANK_H

#include "analysis/slow_calls.h"

/* Once the histograms are complete: fills in what is typical, and puts the parts in order. */
void slowest_rank_parts(struct slowest *slowest, struct slow_call *slow);

#endif

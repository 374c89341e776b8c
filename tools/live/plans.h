/* Gets value plans to a process's runtime. */
#ifndef SLED_TOOLS_LIVE_PLANS_H
#define SLED_TOOLS_LIVE_PLANS_H

#include "live/channel.h"

/* Before a start with these OPTION=VALUE: sends the plans that it needs, if any. It fails if an
   item names functions, but none of those has its value. */
enum channel_status plans_send(const struct channel *channel, char *const *words);

/* For a runtime that has run this tool. These are the arguments after SLED_PLANNER_ARGUMENT. */
void plans_answer_runtime(int count, char *const *arguments);

#endif

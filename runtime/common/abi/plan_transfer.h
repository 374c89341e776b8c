/* How the runtime asks sledctl for a value plan. */
#ifndef SLED_COMMON_ABI_PLAN_TRANSFER_H
#define SLED_COMMON_ABI_PLAN_TRANSFER_H

#include "common/abi/portable.h"

/* The runtime may run `sledctl THIS PID MODULE PATH VALUES FOLLOW`. MODULE is an address inside
   the module, a colon and its build id, both in hex. The answer is on standard output: this head,
   the plan, and lines of messages. */
#define SLED_PLANNER_ARGUMENT "--plan-for-runtime"

struct sled_planner_answer {
    uint32_t plan_size; /* 0 if there is none */
    uint32_t messages_size;
};
SLED_ASSERT_SIZE(struct sled_planner_answer, 8);

#define SLED_MOST_PLANNER_MESSAGES (16U << 10) /* bytes */

#endif

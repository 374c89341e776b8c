/* How a value plan gets from sledctl, which makes it, to the runtime. */
#ifndef SLED_COMMON_ABI_PLAN_TRANSFER_H
#define SLED_COMMON_ABI_PLAN_TRANSFER_H

#include "common/abi/portable.h"
#include "common/text/text.h"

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

/* Or sledctl sends it ahead of a start, as text: two hex digits for a byte, or a dot and two
   digits for a run of zeros. This adds as much as fits, and returns how many bytes that was. */
size_t sled_plan_encode(const unsigned char *bytes, size_t size, struct text *text);

/* Adds to the `*filled` bytes that are there. False if the text is not such, or is too long. */
bool sled_plan_decode(const char *text, unsigned char *bytes, size_t size, size_t *filled);

#endif

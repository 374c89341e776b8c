/* Records the values of a call with its entry and its exit. The VALUES stay with the frame too, so
   that they can be stated again for as long as the call is open. */
#ifndef SLED_RECORDER_CALL_VALUES_H
#define SLED_RECORDER_CALL_VALUES_H

#include "recorder/log/log.h"
#include "values/read.h"

/* For the fast path, as hot_append. Each commits its events as one, so that no signal handler's
   come between. The first has read the values before the clock, and writes the frame above `top`.
 */
bool call_values_append_entry(uint64_t cursor, struct frame *top, const struct hit *hit,
                              const struct valued_function *function);
bool call_values_append_exit(uint64_t cursor, const struct frame *top, const struct hit *hit,
                             const struct valued_function *function, uint64_t time);

/* The rest are for a job, and false if the trace has ended. This one records the VALUES of a call
   whose frame has just been stamped. */
bool call_values_record(struct log *log, struct stack *stack, const uint64_t *words,
                        uint16_t count);

/* If `hit` gives the frame's RESULTS, records them and leaves space for its end. */
bool call_values_record_results(struct log *log, const struct frame *frame, const struct hit *hit,
                                uint64_t time);

/* What the frame's entry read. */
struct open_values call_values_of(const struct frame *frame);

#endif

/* Unwinds a stack into a sample. Call in a job, inside the session. */
#ifndef SLED_RECORDER_SAMPLES_CAPTURE_H
#define SLED_RECORDER_SAMPLES_CAPTURE_H

#include "arch/unwinding.h"
#include "common/abi/sample.h"
#include "shadow/stack.h"

struct sample {
    struct sled_sample head;
    uint64_t frames[SLED_SAMPLE_MOST_FRAMES];
};

/* As a trace begins. */
void capture_reset(void);

/* These fill in the frames, `count`, `flags` and `ended`, and return false if the sample would tell
   nothing. `top` is the thread's innermost traced call, or zeros. */

/* Of the calling thread. With a `hit`, the stack is as it was just before that. */
bool capture_self(struct sample *sample, const struct frame *top, const struct hit *hit);

/* Of a thread that has these registers, and whose stack `view` shows. */
bool capture_other(struct sample *sample, const struct frame *top, struct view *view,
                   const struct register_file *registers);

/* Whether the thread was in Sled's own code. */
bool capture_ends_in_runtime(const struct sample *sample);

#endif

/* The straight path from a sled to outside code: no job and no system call. */
#ifndef SLED_CALLOUT_FAST_H
#define SLED_CALLOUT_FAST_H

#include "callout/dispatch.h"

#define FAST_INLINE static inline __attribute__((always_inline))

/* The target's trampolines for any sink, and what they call. */
extern const struct trampolines callout_trampolines;
void callout_on_sled(struct hit *hit);
void callout_on_fields(uintptr_t sp, uint32_t tag, uint32_t frame_size, uintptr_t return_address);

/* Those, or the optional assembly's that stand before them. */
const struct trampolines *callout_choose_trampolines(void);

/* For that assembly: finish_straight, whether or not the guard has been dropped. */
void callout_finish(struct thread *thread);

/* Every straight path is this function, specialised by its `take`, which runs under the guard. That
   reports the hit, or returns false if the hit is more than it can handle; and then so does this.
 */
FAST_INLINE bool callout_try_straight(bool take(struct thread *thread, const struct hit *hit),
                                      const struct hit *hit)
{
    struct thread *thread = hot.thread;
    volatile uintptr_t guard;

    if (LIKELY(go_straight(thread, &guard))) {
        if (LIKELY(take(thread, hit))) {
            finish_straight(thread);
            return true;
        }
        drop_guard(tasks_of(thread));
    }
    return false;
}

#endif

/* The C side of the target's imports.S, which wraps a function of any type. Both of these are safe
   wherever a sled is. */
#ifndef SLED_IMPORTS_PASSAGE_H
#define SLED_IMPORTS_PASSAGE_H

#include "imports/bindings.h"
#include "recorder/libcall.h"

/* One call, in the wrapper's frame. */
struct passage {
    uintptr_t target;
    const struct binding *binding;
    struct libcall call;
};

_Static_assert(offsetof(struct passage, target) == PASSAGE_TARGET &&
                   sizeof(struct passage) <= PASSAGE_SIZE,
               "assembly knows struct passage");

struct frame_record {
    uintptr_t frame_pointer;
    uintptr_t return_address;
};

/* `sp` is as in struct hit, and `record` is the wrapper's. Returns how many bytes of the caller's
   stack to copy before calling the target; or if negative, the wrapper jumps there instead. */
intptr_t passage_begin(struct passage *passage, uint32_t thunk, uintptr_t sp,
                       const struct frame_record *record, uintptr_t first_argument);

/* Once the target has returned. */
void passage_end(struct passage *passage);

#endif

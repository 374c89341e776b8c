/* For a format that has no place for marks: collects the functions whose times are only bounds, and
   names them on standard error. */
#ifndef SLED_TOOLS_BOUNDS_H
#define SLED_TOOLS_BOUNDS_H

#include "replay/call_marks.h"

/* An array of these has one for each function, and starts as zeros. */
struct function_bounds {
    uint32_t marks;
    uint64_t self;
    struct self_doubt doubt;
};

static inline void bounds_add(struct function_bounds *bounds, uint32_t marks, uint64_t self,
                              struct self_doubt doubt)
{
    bounds->marks |= marks;
    bounds->self += self;
    doubt_add(&bounds->doubt, doubt);
}

void bounds_state(const struct function_bounds *bounds, struct functions *functions);

#endif

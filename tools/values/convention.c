/* What the conventions share. */
#include "values/convention.h"

#include <sys/param.h>

struct place convention_stack_place(const struct convention *convention, struct call_state *state,
                                    int64_t size, int64_t alignment)
{
    const int64_t start = roundup(state->stack_bytes, MAX(alignment, 8));

    state->stack_bytes = start + roundup(size, 8);
    return place_whole(
        piece_from(PIECE_MEMORY, SLED_FROM_STACK, 0, convention->frame_offset + start));
}

struct place convention_indirect_place(const struct convention *convention,
                                       struct call_state *state)
{
    struct layout pointer;

    layout_of_pointer(&pointer);

    const struct place place = convention->place_parameter(state, &pointer);

    return place_whole(piece_pointee(place_read(&place, 0, 64)));
}

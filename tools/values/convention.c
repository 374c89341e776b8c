/* What the conventions share. */
#include "values/convention.h"

#include <elf.h>
#include <sys/param.h>

const struct convention *convention_of(unsigned elf_machine)
{
    if (elf_machine == EM_X86_64)
        return &convention_x86_64;
    return elf_machine == EM_AARCH64 ? &convention_aarch64 : NULL;
}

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

/* The Procedure Call Standard for the Arm 64-bit Architecture, sections 6.8 and 6.9. */
#include "values/convention.h"

#include <sys/param.h>

enum {
    SP = 31,
    V0 = 64,
    REGISTERS = 8,
    MOST_HOMOGENEOUS = 4
};

/* How many vector registers it takes, being floats or short vectors of one kind; or 0. */
static unsigned count_homogeneous(const struct layout *layout)
{
    const struct leaf *first = &layout->leaves[0];
    unsigned filled = 0;

    if (!layout->leaf_count || first->kind == LEAF_INTEGER ||
        (first->kind == LEAF_VECTOR && first->bits != 64 && first->bits != 128) ||
        layout->size * 8 > first->bits * MOST_HOMOGENEOUS)
        return 0;
    for (size_t i = 0; i < layout->leaf_count; i++) {
        const struct leaf *leaf = &layout->leaves[i];

        if (leaf->kind == LEAF_INTEGER || leaf->bits != first->bits || leaf->bit % leaf->bits ||
            (leaf->kind == LEAF_VECTOR) != (first->kind == LEAF_VECTOR))
            return 0;
        filled |= 1U << leaf->bit / leaf->bits;
    }

    const unsigned count = (unsigned)__builtin_popcount(filled);

    return count * first->bits == layout->size * 8 ? count : 0;
}

static bool is_indirect(const struct layout *layout)
{
    return layout->is_nontrivial || (layout->size > 16 && !count_homogeneous(layout));
}

static struct place place_parameter(struct call_state *state, const struct layout *layout)
{
    if (is_indirect(layout))
        return convention_indirect_place(&convention_aarch64, state);
    const unsigned vectors = count_homogeneous(layout);
    const unsigned count = vectors ? vectors : (unsigned)(layout->size + 7) / 8;
    const int64_t alignment = MIN(layout->natural_alignment, 16);
    unsigned *taken = vectors ? &state->vectors : &state->integers;
    struct place place = {0};

    if (!vectors && count == 2 && alignment == 16)
        *taken += *taken % 2;
    if (*taken + count > REGISTERS) {
        *taken = REGISTERS;
        return convention_stack_place(&convention_aarch64, state, layout->size, alignment);
    }
    for (unsigned i = 0; i < count; i++)
        place_append(&place, piece_in_register((vectors ? V0 : 0) + (*taken)++),
                     vectors ? layout->leaves[0].bits : 64);
    return place;
}

/* The address of a result in memory comes in x8, which no parameter takes. */
static struct place place_result(struct call_state *state, const struct layout *layout)
{
    (void)state;
    if (is_indirect(layout))
        return place_whole(
            piece_missing(PIECE_UNSUPPORTED, "returned in memory, whose address is not kept"));
    return place_parameter(&(struct call_state){0}, layout);
}

static bool passes_in(unsigned number)
{
    return number < REGISTERS || number - V0 < REGISTERS;
}

static const char *register_name(unsigned number)
{
    static const char *const names[2][REGISTERS] = {
        {"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"},
        {"v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7"},
    };

    return names[number >= V0][number % REGISTERS];
}

const struct convention convention_aarch64 = {
    SP, 0, passes_in, register_name, place_result, place_parameter,
};

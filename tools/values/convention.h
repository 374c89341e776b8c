/* The processors' calling conventions: where a parameter is at the entry, and a result at the
   exit. Registers go by their DWARF numbers. */
#ifndef SLED_TOOLS_VALUES_CONVENTION_H
#define SLED_TOOLS_VALUES_CONVENTION_H

#include "values/layout.h"
#include "values/place.h"

/* What the parameters so far have taken. It begins zeroed. */
struct call_state {
    unsigned integers;
    unsigned vectors;
    int64_t stack_bytes;
    bool is_lost; /* a type could not be classified, so the places that follow are unknown */
};

struct convention {
    unsigned stack_pointer;
    int64_t frame_offset; /* of the canonical frame address, from the stack pointer at the entry */
    bool (*passes_in)(unsigned number);
    const char *(*register_name)(unsigned number); /* of one that passes something */
    /* The result is placed first. Each is given only a layout that is known. */
    struct place (*place_result)(struct call_state *state, const struct layout *layout);
    struct place (*place_parameter)(struct call_state *state, const struct layout *layout);
};

extern const struct convention convention_x86_64, convention_aarch64;

#define REASON_UNKNOWN_CONVENTION "its place by the calling convention is unknown"

/* Takes the next slots of the stack. */
struct place convention_stack_place(const struct convention *convention, struct call_state *state,
                                    int64_t size, int64_t alignment);

/* For an object that is passed by its address. */
struct place convention_indirect_place(const struct convention *convention,
                                       struct call_state *state);

#endif

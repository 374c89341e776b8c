/* What DWARF says of a parameter's place at the entry sled, which comes before the prologue. */
#ifndef SLED_TOOLS_VALUES_LOCATION_H
#define SLED_TOOLS_VALUES_LOCATION_H

#include "values/convention.h"

struct entry_point {
    const struct convention *convention;
    uint64_t address;
    bool is_fortran;
    bool has_frame_base; /* that is the canonical frame address */
    /* GCC tracked variables, so a location that has no ranges holds from the first instruction. */
    bool is_tracked;
    bool has_constants; /* it is a clone for constant arguments */
    /* With -flto, a dropped parameter that is assigned a constant looks as if it was passed that.
     */
    bool is_from_lto;
};

enum passing {
    PASSING_UNKNOWN,
    PASSING_BY_VALUE,
    PASSING_BY_ADDRESS,
};

struct location {
    struct place place; /* what does not hold at the entry counts as removed */
    enum passing passing;
};

struct location location_at_entry(const struct entry_point *entry, Dwarf_Die *variable);

#endif

/* What calling conventions ask about a type. */
#ifndef SLED_TOOLS_VALUES_LAYOUT_H
#define SLED_TOOLS_VALUES_LAYOUT_H

#include "values/type.h"

/* No convention passes a larger type in registers. */
#define LARGEST_IN_REGISTERS 64

enum leaf_kind {
    LEAF_INTEGER,
    LEAF_FLOAT,
    LEAF_LONG_DOUBLE,
    LEAF_VECTOR,
};

struct leaf {
    enum leaf_kind kind;
    int64_t bit;
    int64_t bits;
    bool is_misaligned;
};

struct layout {
    bool is_known;
    bool is_aggregate;
    bool is_nontrivial; /* a C++ class that cannot be copied bit by bit, so is passed by address */
    bool may_be_nontrivial;
    /* An unnamed bit-field, which DWARF leaves out, or an array of no elements. Either can keep
       floats out of vector registers. */
    bool has_unseen_field;
    int64_t size;
    int64_t alignment;
    int64_t natural_alignment; /* without an attribute of the type itself */
    size_t leaf_count;         /* of a type that could be passed in registers */
    struct leaf leaves[128];
};

void layout_of(struct definitions *definitions, struct value_type type, struct layout *layout);
void layout_of_pointer(struct layout *layout);

#endif

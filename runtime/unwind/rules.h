/* What .eh_frame says of one address: where the frame is, and where its caller's registers are. */
#ifndef SLED_UNWIND_RULES_H
#define SLED_UNWIND_RULES_H

#include "arch/unwinding.h"

enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the frame's address */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION, /* the operand is the address of its block */
    RULE_IS_EXPRESSION,
};

struct rule {
    enum rule_kind kind;
    intptr_t operand;
};

struct row {
    /* The frame's address, which is its caller's stack pointer: a register and an offset, unless
       there is an expression. */
    uint64_t frame_register;
    intptr_t frame_offset;
    uintptr_t frame_expression;
    uintptr_t register_from; /* the address from which the frame goes by that register */
    struct rule registers[TARGET_DWARF_REGISTERS];
};

struct rules {
    struct row row;
    uintptr_t start; /* of the function */
    uintptr_t end;
    uint64_t return_register;
    bool is_signal_frame;
};

/* False if there are none, or if they hold anything that is not understood. */
bool rules_find(struct view *view, uintptr_t pc, struct rules *rules);

#endif

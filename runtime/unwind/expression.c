/* A small stack machine. */
#include "unwind/expression.h"

#include "unwind/cursor.h"

enum operation {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

enum {
    DEEPEST = 8,
};

static bool combine(unsigned operation, uintptr_t *left, uintptr_t right)
{
    if (operation == OP_AND)
        *left &= right;
    else if (operation == OP_MINUS)
        *left -= right;
    else if (operation == OP_PLUS)
        *left += right;
    else if (operation == OP_SHL && right < 8 * sizeof right)
        *left <<= right;
    else if (operation == OP_GE)
        *left = (intptr_t)*left >= (intptr_t)right;
    else
        return false;
    return true;
}

bool expression_evaluate(struct view *view, uintptr_t block, const struct register_file *registers,
                         uintptr_t *value)
{
    struct dwarf_cursor code =
        cursor_block(&(struct dwarf_cursor){view, block, UINTPTR_MAX, false});
    uintptr_t stack[DEEPEST] = {*value};
    size_t top = 0;

    while (cursor_has_more(&code) && top < DEEPEST - 1) {
        const unsigned operation = (unsigned)cursor_unsigned(&code, 1);

        if (operation >= OP_LIT0 && operation <= OP_LIT31)
            stack[++top] = operation - OP_LIT0;
        else if (operation >= OP_BREG0 && operation <= OP_BREG31 &&
                 register_is_known(registers, operation - OP_BREG0))
            stack[++top] = registers->values[operation - OP_BREG0] + (uintptr_t)cursor_sleb(&code);
        else if (operation == OP_PLUS_UCONST)
            stack[top] += cursor_uleb(&code);
        else if (operation == OP_DEREF)
            code.failed = !view_word(view, stack[top], &stack[top]);
        else if (top && combine(operation, &stack[top - 1], stack[top]))
            top--;
        else
            return false;
    }
    *value = stack[top];
    return !code.failed && code.at == code.end;
}

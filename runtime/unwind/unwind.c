/* Steps from each frame to its caller's, and stops at the first doubt. */
#include "unwind/unwind.h"

#include "arch/context.h"
#include "os/array.h"
#include "os/memory.h"
#include "unwind/expression.h"
#include "unwind/rules.h"

enum {
    FIRST_CAPACITY = 64,
    /* The thread is held up meanwhile. */
    MOST_FRAMES = 1 << 15,
    /* A deep stack is a recursion, which comes by the same few addresses. */
    KEPT_RULES = 31,
    /* To lower addresses: from the job's stack, and from a signal handler's. More is a cycle. */
    MOST_DESCENTS = 2,
};

struct walk {
    struct view *view;
    struct register_file registers;
    unsigned descents;
    bool is_interrupted; /* the program counter is not a return address */
    struct kept_rules *kept;
    size_t kept_count;
};

bool backtrace_add(struct backtrace *backtrace, struct unwound_frame frame)
{
    if (backtrace->count == backtrace->capacity) {
        struct unwound_frame *frames =
            array_grow(backtrace->frames, &backtrace->capacity, sizeof frame, FIRST_CAPACITY);

        if (!frames)
            return false;
        backtrace->frames = frames;
    }
    backtrace->frames[backtrace->count++] = frame;
    return true;
}

void backtrace_free(struct backtrace *backtrace)
{
    if (backtrace->frames)
        memory_free(backtrace->frames, backtrace->capacity * sizeof *backtrace->frames);
    *backtrace = (struct backtrace){0};
}

static const struct rules *rules_at(struct walk *walk, uintptr_t at)
{
    const size_t slot = at % walk->kept_count;

    if (walk->kept[slot].at != at)
        walk->kept[slot].at = rules_find(walk->view, at, &walk->kept[slot].rules) ? at : 0;
    return walk->kept[slot].at ? &walk->kept[slot].rules : NULL;
}

static bool lacks_frame_pointer(const struct walk *walk, const struct row *row)
{
    return !row->frame_expression && row->frame_register == TARGET_DWARF_FP &&
           !register_is_known(&walk->registers, TARGET_DWARF_FP);
}

static void recover_frame_pointer(struct walk *walk, const struct rules *rules)
{
    struct framed_function function = {rules->start, rules->end, rules->row.register_from, 0};

    for (const struct rule *rule = rules->row.registers;
         rule < rules->row.registers + TARGET_DWARF_REGISTERS; rule++)
        if (rule->kind == RULE_AT_OFFSET && -rule->operand > (intptr_t)function.saved_size)
            function.saved_size = (uintptr_t)-rule->operand;
    unwinding_find_frame_pointer(walk->view, &function, &walk->registers);
}

static bool find_frame(const struct walk *walk, const struct row *row, uintptr_t *frame)
{
    if (row->frame_expression)
        return expression_evaluate(walk->view, row->frame_expression, &walk->registers, frame);
    if (!register_is_known(&walk->registers, row->frame_register))
        return false;
    *frame = walk->registers.values[row->frame_register] + (uintptr_t)row->frame_offset;
    return true;
}

/* `*value` is at first the frame's address. */
static bool follow_rule(const struct walk *walk, struct rule rule, unsigned number,
                        uintptr_t *value)
{
    const uintptr_t operand = (uintptr_t)rule.operand;
    const uint64_t source = rule.kind == RULE_SAME ? number : operand;

    switch (rule.kind) {
    case RULE_SAME:
    case RULE_IN_REGISTER:
        if (!register_is_known(&walk->registers, source))
            return false;
        *value = walk->registers.values[source];
        return true;
    case RULE_AT_OFFSET:
    case RULE_IS_OFFSET:
        *value += operand;
        return rule.kind == RULE_IS_OFFSET ||
               (view_has_word_in_copy(walk->view, *value) && view_word(walk->view, *value, value));
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        return expression_evaluate(walk->view, operand, &walk->registers, value) &&
               (rule.kind == RULE_IS_EXPRESSION || view_word(walk->view, *value, value));
    default:
        return false;
    }
}

static bool step(struct walk *walk, const struct rules *rules)
{
    struct register_file caller = {0};
    const uintptr_t sp = walk->registers.values[TARGET_DWARF_SP];
    /* Where a call puts its return address in a register, a function may leave it there. */
    const bool is_leaf = rules->row.registers[rules->return_register].kind == RULE_SAME;
    uintptr_t frame = 0;

    if (!find_frame(walk, &rules->row, &frame) ||
        (frame < sp + !is_leaf && ++walk->descents > MOST_DESCENTS) ||
        (is_leaf && unwinding_plain_address(walk->registers.values[rules->return_register]) ==
                        walk->registers.pc))
        return false;
    for (unsigned number = 0; number < TARGET_DWARF_REGISTERS; number++) {
        uintptr_t value = frame;

        if (follow_rule(walk, rules->row.registers[number], number, &value))
            register_set(&caller, number, value);
    }
    register_set(&caller, TARGET_DWARF_SP, frame);
    caller.pc = unwinding_plain_address(caller.values[rules->return_register]);
    walk->registers = caller;
    walk->is_interrupted = rules->is_signal_frame;
    return register_is_known(&caller, rules->return_register);
}

/* What a fiber's first function returns to was never called, so what lies before it is unrelated.
 */
static bool starts_fiber(const struct walk *walk)
{
    const uintptr_t pc = walk->registers.pc;

    return !walk->is_interrupted && walk->kept[(pc - 1) % walk->kept_count].at != pc - 1 &&
           context_caller(pc) == CALLER_NEW_STACK;
}

static void walk_up(struct walk *walk, struct backtrace *backtrace, uint32_t most)
{
    uint32_t certain = most;

    while (backtrace->count < most && !starts_fiber(walk)) {
        const uintptr_t at = walk->registers.pc - !walk->is_interrupted;
        const struct rules *rules = rules_at(walk, at);

        backtrace->end = walk->registers.values[TARGET_DWARF_SP];
        if (!rules)
            break;
        backtrace->is_whole = rules->row.registers[rules->return_register].kind == RULE_UNDEFINED;
        if (backtrace->is_whole || !backtrace_add(backtrace, (struct unwound_frame){.at = at}))
            break;
        if (lacks_frame_pointer(walk, &rules->row)) {
            certain = certain < backtrace->count ? certain : backtrace->count;
            recover_frame_pointer(walk, rules);
        }
        if (!step(walk, rules))
            break;
        backtrace->frames[backtrace->count - 1].sp =
            walk->registers.values[TARGET_DWARF_SP] - TARGET_CALL_PUSHES;
        backtrace->frames[backtrace->count - 1].return_address = walk->registers.pc;
    }
    /* A frame pointer that was worked out is borne out only by reaching the thread's start. */
    if (!backtrace->is_whole && backtrace->count > certain)
        backtrace->count = certain;
}

static void unwind_all(struct backtrace *backtrace, struct view *view,
                       const struct register_file *registers)
{
    struct kept_rules kept[KEPT_RULES] = {0};

    walk_up(&(struct walk){view, *registers, 0, true, kept, KEPT_RULES}, backtrace, MOST_FRAMES);
}

static void unwind_from_here(struct register_file *registers, void *backtrace)
{
    struct view view;

    view_open_in_place(&view);
    unwind_all(backtrace, &view, registers);
}

void unwind_self(struct backtrace *backtrace)
{
    unwinding_with_own_registers(unwind_from_here, backtrace);
}

void unwind_stopped(struct backtrace *backtrace, struct view *view, uintptr_t sp, uintptr_t pc)
{
    struct register_file registers = {.pc = pc};

    register_set(&registers, TARGET_DWARF_SP, sp);
    unwind_all(backtrace, view, &registers);
}

void unwind_within(struct backtrace *backtrace, struct view *view,
                   const struct register_file *registers, struct kept_rules *kept,
                   size_t kept_count)
{
    walk_up(&(struct walk){view, *registers, 0, true, kept, kept_count}, backtrace,
            backtrace->capacity);
}

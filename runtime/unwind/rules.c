/* Parses an entry of .eh_frame, and runs its instructions. */
#include "unwind/rules.h"

#include "unwind/cursor.h"
#include "unwind/index.h"

enum instruction {
    CFA_NOP,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_SIGNING = 0x2d, /* of return addresses, which are made plain in any case */
    CFA_GNU_ARGS_SIZE,
    /* These have an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND = 0x3f,
};

enum {
    MOST_REMEMBERED = 4,
    LONGEST_AUGMENTATION = 8,
    POINTER_FORMAT = 0x0f,
};

struct machine {
    struct rules *rules;
    uintptr_t location;
    uint64_t code_unit;
    int64_t data_unit;
    unsigned pointer_encoding;
    bool has_augmentation;
    struct row initial;
    struct row remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

/* Vector registers have rules too, which do not matter here. */
static void set_rule(struct machine *machine, uint64_t number, enum rule_kind kind, int64_t operand)
{
    if (number < TARGET_DWARF_REGISTERS)
        machine->rules->row.registers[number] = (struct rule){kind, operand};
}

static void restore_rule(struct machine *machine, uint64_t number)
{
    if (number < TARGET_DWARF_REGISTERS)
        machine->rules->row.registers[number] = machine->initial.registers[number];
}

static int64_t read_offset(const struct machine *machine, struct dwarf_cursor *code, bool is_signed)
{
    return (int64_t)((is_signed ? (uint64_t)cursor_sleb(code) : cursor_uleb(code)) *
                     (uint64_t)machine->data_unit);
}

static uintptr_t pass_expression(struct dwarf_cursor *code)
{
    const uintptr_t address = code->at;

    cursor_block(code);
    return address;
}

static bool run_for_register(struct machine *machine, struct dwarf_cursor *code, unsigned operation)
{
    const uint64_t number = cursor_uleb(code);

    switch (operation) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_rule(machine, number, RULE_AT_OFFSET,
                 read_offset(machine, code, operation == CFA_OFFSET_EXTENDED_SF));
        return true;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_rule(machine, number, RULE_IS_OFFSET,
                 read_offset(machine, code, operation == CFA_VAL_OFFSET_SF));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_rule(machine, number);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_rule(machine, number, operation == CFA_UNDEFINED ? RULE_UNDEFINED : RULE_SAME, 0);
        return true;
    case CFA_REGISTER:
        set_rule(machine, number, RULE_IN_REGISTER, (int64_t)cursor_uleb(code));
        return true;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        set_rule(machine, number,
                 operation == CFA_EXPRESSION ? RULE_AT_EXPRESSION : RULE_IS_EXPRESSION,
                 (int64_t)pass_expression(code));
        return true;
    default:
        return operation == CFA_GNU_ARGS_SIZE;
    }
}

static void define_frame(struct machine *machine, struct dwarf_cursor *code, unsigned operation)
{
    struct row *row = &machine->rules->row;

    if (operation != CFA_DEF_CFA_OFFSET && operation != CFA_DEF_CFA_OFFSET_SF) {
        row->frame_register = cursor_uleb(code);
        row->frame_expression = 0;
        row->register_from = machine->location;
    }
    if (operation == CFA_DEF_CFA || operation == CFA_DEF_CFA_OFFSET)
        row->frame_offset = (intptr_t)cursor_uleb(code);
    else if (operation != CFA_DEF_CFA_REGISTER)
        row->frame_offset = read_offset(machine, code, true);
}

static bool run_extended(struct machine *machine, struct dwarf_cursor *code, unsigned operation)
{
    struct row *row = &machine->rules->row;

    switch (operation) {
    case CFA_NOP:
    case CFA_NEGATE_SIGNING:
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location +=
            machine->code_unit * cursor_unsigned(code, 1U << (operation - CFA_ADVANCE_LOC1));
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = *row;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->remembered_count)
            return false;
        *row = machine->remembered[--machine->remembered_count];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_frame(machine, code, operation);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        row->frame_expression = pass_expression(code);
        return true;
    default:
        return run_for_register(machine, code, operation);
    }
}

static bool run(struct machine *machine, struct dwarf_cursor *code, uintptr_t pc)
{
    while (cursor_has_more(code) && machine->location <= pc) {
        const unsigned operation = (unsigned)cursor_unsigned(code, 1);
        const unsigned operand = operation & CFA_OPERAND;

        if (operation >= CFA_RESTORE)
            restore_rule(machine, operand);
        else if (operation >= CFA_OFFSET)
            set_rule(machine, operand, RULE_AT_OFFSET, read_offset(machine, code, false));
        else if (operation >= CFA_ADVANCE_LOC)
            machine->location += machine->code_unit * operand;
        else if (!run_extended(machine, code, operation))
            return false;
    }
    return !code->failed;
}

/* An entry begins with its length. */
static struct dwarf_cursor open_entry(struct view *view, uintptr_t address)
{
    struct dwarf_cursor cursor = {view, address, UINTPTR_MAX, false};
    const uint64_t length = cursor_unsigned(&cursor, 4);

    cursor.end = cursor.at + length;
    cursor.failed |= length == UINT32_MAX;
    return cursor;
}

static bool read_augmentation(struct machine *machine, const char *letters,
                              struct dwarf_cursor data)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            machine->pointer_encoding = (unsigned)cursor_unsigned(&data, 1);
        else if (*letters == 'P')
            cursor_pointer(&data, cursor_unsigned(&data, 1) & POINTER_FORMAT);
        else if (*letters == 'L')
            cursor_unsigned(&data, 1);
        else if (*letters == 'S')
            machine->rules->is_signal_frame = true;
        else if (*letters != 'B') /* which key signs the return address */
            return false;
    }
    return !data.failed;
}

/* Of the entry that many functions share. Leaves the cursor at its instructions. */
static bool read_common(struct machine *machine, struct dwarf_cursor *common)
{
    char letters[LONGEST_AUGMENTATION] = "";
    const uint64_t id = cursor_unsigned(common, 4);
    const uint64_t version = cursor_unsigned(common, 1);

    for (size_t i = 0; (letters[i] = (char)cursor_unsigned(common, 1));)
        if (++i == sizeof letters)
            return false;
    machine->code_unit = cursor_uleb(common);
    machine->data_unit = cursor_sleb(common);
    machine->rules->return_register =
        version == 1 ? cursor_unsigned(common, 1) : cursor_uleb(common);
    machine->has_augmentation = *letters == 'z';
    return !id && version <= 3 && machine->rules->return_register < TARGET_DWARF_REGISTERS &&
           (machine->has_augmentation
                ? read_augmentation(machine, letters + 1, cursor_block(common))
                : !*letters);
}

bool rules_find(struct view *view, uintptr_t pc, struct rules *rules)
{
    struct dwarf_cursor entry = open_entry(view, index_find_entry(view, pc));
    const uintptr_t link = entry.at;
    struct dwarf_cursor common = open_entry(view, link - cursor_unsigned(&entry, 4));
    struct machine machine = {.rules = rules};

    *rules = (struct rules){.row.frame_register = TARGET_DWARF_REGISTERS};
    if (entry.failed || !read_common(&machine, &common))
        return false;
    machine.location = rules->start = cursor_pointer(&entry, machine.pointer_encoding);
    rules->end = rules->start + cursor_pointer(&entry, machine.pointer_encoding & POINTER_FORMAT);
    if (machine.has_augmentation)
        cursor_block(&entry);
    if (pc < rules->start || pc >= rules->end || !run(&machine, &common, pc))
        return false;
    machine.initial = rules->row;
    return run(&machine, &entry, pc);
}

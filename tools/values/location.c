/* Evaluates DWARF expressions on routes in place of numbers. */
#include "values/location.h"

#include "values/views.h"

#include <dwarf.h>
#include <sys/param.h>

#define REASON_NOT_YET "its place at the entry is not recorded"
#define REASON_COMPUTED "optimized out, and only computed"

struct machine {
    const struct entry_point *entry;
    Dwarf_Attribute *attribute;
    bool has_range;  /* the expression is known to be for the entry */
    bool is_precise; /* or at least for the first instruction, if the place allows */
    struct piece stack[4];
    size_t depth;
    bool is_value; /* the top is the object itself, and not its address */
};

static struct piece constant(uint64_t number)
{
    return piece_from(PIECE_WORD, SLED_FROM_CONSTANT, 0, (int64_t)number);
}

static struct piece constant_of_bytes(const Dwarf_Block *block, size_t start)
{
    uint64_t number = 0;

    for (size_t i = MIN(block->length, start + sizeof number); i-- > start;)
        number = number << 8 | block->data[i];
    return constant(number);
}

/* Below the frame address lie only the copies that the prologue will make. */
static struct piece in_frame(const struct entry_point *entry, int64_t offset)
{
    if (offset < 0 || offset > INT32_MAX)
        return piece_missing(PIECE_REMOVED, REASON_NOT_YET);
    return piece_from(PIECE_WORD, SLED_FROM_STACK, 0, offset + entry->convention->frame_offset);
}

static struct piece in_register(const struct machine *machine, Dwarf_Word number, Dwarf_Word offset)
{
    const struct convention *convention = machine->entry->convention;

    if (number == convention->stack_pointer && machine->has_range)
        return in_frame(machine->entry, (int64_t)(offset - (Dwarf_Word)convention->frame_offset));
    if (number > UINT8_MAX || !convention->passes_in((unsigned)number) || !machine->is_precise)
        return piece_missing(PIECE_REMOVED, REASON_NOT_YET);
    return piece_from(PIECE_WORD, SLED_FROM_REGISTER, (unsigned)number, (int64_t)offset);
}

/* At the entry, that is just the register. */
static struct piece entry_value(const struct machine *machine, const Dwarf_Op *op)
{
    Dwarf_Attribute inner;
    Dwarf_Op *ops;
    size_t count;

    if (dwarf_getlocation_attr(machine->attribute, op, &inner) == 0 &&
        dwarf_getlocation(&inner, &ops, &count) == 0 && count == 1) {
        if (ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)
            return in_register(machine, (Dwarf_Word)(ops->atom - DW_OP_reg0), 0);
        if (ops->atom == DW_OP_regx || ops->atom == DW_OP_regval_type ||
            ops->atom == DW_OP_GNU_regval_type)
            return in_register(machine, ops->number, 0);
    }
    return piece_missing(PIECE_REMOVED, REASON_COMPUTED);
}

static struct piece indexed_address(const struct machine *machine, const Dwarf_Op *op)
{
    Dwarf_Attribute inner;
    Dwarf_Addr address;

    if (dwarf_getlocation_attr(machine->attribute, op, &inner) != 0 ||
        dwarf_formaddr(&inner, &address) != 0)
        return piece_missing(PIECE_REMOVED, REASON_COMPUTED);
    return piece_from(PIECE_WORD, SLED_FROM_MODULE, 0, (int64_t)address);
}

static struct piece implied(const struct machine *machine, const Dwarf_Op *op)
{
    struct piece piece = piece_from(PIECE_IMPLIED, SLED_FROM_NOWHERE, 0, (int64_t)op->number2);
    Dwarf_Block block;

    if (op->atom == DW_OP_implicit_value)
        return dwarf_getlocation_implicit_value(machine->attribute, op, &block) == 0
                   ? constant_of_bytes(&block, 0)
                   : piece_missing(PIECE_REMOVED, REASON_COMPUTED);
    return dwarf_getlocation_die(machine->attribute, op, &piece.target) == 0
               ? piece
               : piece_missing(PIECE_REMOVED, REASON_OPTIMIZED_OUT);
}

/* For an operation that takes nothing from the stack. */
static struct piece operand_of(struct machine *machine, const Dwarf_Op *op)
{
    const unsigned atom = op->atom;

    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return constant(atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return constant(op->number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return in_register(machine, atom - DW_OP_breg0, op->number);
    if ((atom >= DW_OP_reg0 && atom <= DW_OP_reg31) || atom == DW_OP_regx) {
        machine->is_value = true;
        return in_register(machine, atom == DW_OP_regx ? op->number : atom - DW_OP_reg0, 0);
    }
    switch (atom) {
    case DW_OP_bregx:
        return in_register(machine, op->number, op->number2);
    case DW_OP_fbreg:
        return in_frame(machine->entry, machine->entry->has_frame_base ? (int64_t)op->number : -1);
    case DW_OP_addr:
        return piece_from(PIECE_WORD, SLED_FROM_MODULE, 0, (int64_t)op->number);
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return indexed_address(machine, op);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return entry_value(machine, op);
    case DW_OP_implicit_value:
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        machine->is_value = true;
        return implied(machine, op);
    case DW_OP_GNU_parameter_ref:
        return piece_missing(PIECE_REMOVED, "not passed to this clone");
    default:
        return piece_missing(PIECE_REMOVED, REASON_COMPUTED);
    }
}

static void step(struct machine *machine, const Dwarf_Op *op)
{
    struct piece *top = machine->depth ? &machine->stack[machine->depth - 1] : NULL;

    if (top && !piece_has_route(top))
        return;
    if (top && op->atom == DW_OP_stack_value) {
        machine->is_value = true;
    } else if (top && op->atom == DW_OP_plus_uconst) {
        piece_add(top, (int64_t)op->number);
    } else if (top && op->atom == DW_OP_deref) {
        const struct place pointee = place_whole(piece_pointee(*top));

        *top = place_read(&pointee, 0, 64);
    } else if (machine->depth > 1 && (op->atom == DW_OP_plus || op->atom == DW_OP_minus) &&
               top->route.source == SLED_FROM_CONSTANT && !top->route.loads) {
        const uint64_t number = (uint64_t)top->route.offsets[0];

        piece_add(top - 1, (int64_t)(op->atom == DW_OP_plus ? number : -number));
        machine->depth--;
    } else if (machine->depth < SLED_COUNT(machine->stack)) {
        machine->stack[machine->depth++] = operand_of(machine, op);
    } else {
        *top = piece_missing(PIECE_REMOVED, REASON_COMPUTED);
    }
}

static struct piece take_piece(struct machine *machine)
{
    struct piece piece = machine->depth ? machine->stack[machine->depth - 1]
                                        : piece_missing(PIECE_REMOVED, REASON_OPTIMIZED_OUT);
    const bool is_fixed =
        piece.route.source == SLED_FROM_CONSTANT || piece.route.source == SLED_FROM_MODULE;

    /* Otherwise the constant is what the function's first statement assigns. */
    if (is_fixed && !machine->entry->has_constants)
        piece = piece_missing(PIECE_REMOVED, REASON_OPTIMIZED_OUT);
    if (!machine->is_value)
        piece = piece_pointee(piece);
    machine->depth = 0;
    machine->is_value = false;
    return piece;
}

static struct place evaluate(struct machine *machine, const Dwarf_Op *ops, size_t count)
{
    struct place place = {0};

    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (op->atom != DW_OP_piece && op->atom != DW_OP_bit_piece) {
            step(machine, op);
            continue;
        }
        struct piece piece = take_piece(machine);

        if (op->atom == DW_OP_bit_piece && op->number2)
            piece = piece_missing(PIECE_REMOVED, REASON_COMPUTED);
        place_append(&place, piece,
                     (int64_t)(uint32_t)op->number * (op->atom == DW_OP_piece ? 8 : 1));
    }
    return place.count ? place : place_whole(take_piece(machine));
}

/* This holds after the prologue too: a copy in the frame is of the object or of its address. */
static enum passing passing_of(const struct machine *machine, const Dwarf_Op *ops, size_t count)
{
    const unsigned first = count ? ops[0].atom : 0;

    if (count > 1 && ops[count - 1].atom == DW_OP_deref)
        return PASSING_BY_ADDRESS;
    if (count == 1 && first >= DW_OP_breg0 && first <= DW_OP_breg31 &&
        (machine->is_precise || machine->entry->is_fortran) &&
        machine->entry->convention->passes_in(first - DW_OP_breg0))
        return ops[0].number == 0 ? PASSING_BY_ADDRESS : PASSING_UNKNOWN;
    if (count &&
        (ops[count - 1].atom == DW_OP_piece || first == DW_OP_regx ||
         (first >= DW_OP_reg0 && first <= DW_OP_reg31) || (count == 1 && first == DW_OP_fbreg)))
        return PASSING_BY_VALUE;
    return PASSING_UNKNOWN;
}

static struct place constant_place(Dwarf_Attribute *attribute)
{
    struct place place = {0};
    Dwarf_Block block;
    Dwarf_Word number;

    if (dwarf_formudata(attribute, &number) == 0)
        return place_whole(constant(number));
    if (dwarf_formblock(attribute, &block) == 0)
        for (size_t start = 0; start < block.length && start <= MOST_PIECES * sizeof number;
             start += sizeof number)
            place_append(&place, constant_of_bytes(&block, start), 64);
    return place;
}

/* Of a location that has no ranges. An object in memory is not tracked, so the register with its
   address is one that the prologue loads; but a Fortran dummy is tracked as its address. */
static bool holds_throughout(const struct entry_point *entry, Dwarf_Die *variable,
                             const Dwarf_Op *ops, size_t count)
{
    const bool is_in_memory = count == 1 && ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31;

    return entry->is_tracked &&
           (!is_in_memory || (entry->is_fortran && type_of(variable).kind != TYPE_RECORD));
}

struct location location_at_entry(const struct entry_point *entry, Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;

    if (entry->has_constants && !entry->is_from_lto &&
        dwarf_attr(variable, DW_AT_const_value, &attribute))
        return (struct location){constant_place(&attribute), PASSING_UNKNOWN};
    if (!dwarf_attr(variable, DW_AT_location, &attribute))
        return (struct location){0};
    /* The first range counts even if it is empty: the next may already show an assignment. */
    for (ptrdiff_t at = 0, index = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;
         index++) {
        const bool has_range = end != (Dwarf_Addr)-1;
        struct machine machine = {entry, &attribute, has_range,
                                  .is_precise =
                                      has_range || holds_throughout(entry, variable, ops, count)};

        if (has_range && start != entry->address)
            continue;
        struct location location = {evaluate(&machine, ops, count),
                                    passing_of(&machine, ops, count)};

        /* So may the first, if the parameter was dropped. */
        if (has_range && views_range_begins_late(variable, (size_t)index))
            location = (struct location){0};
        return location;
    }
    return (struct location){0};
}

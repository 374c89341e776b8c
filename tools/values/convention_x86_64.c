/* The System V ABI for x86-64, section 3.2.3. */
#include "values/convention.h"

enum {
    RAX,
    RDX,
    RCX,
    RSI = 4,
    RDI,
    RSP = 7,
    R8,
    R9,
    XMM0 = 17,
    VECTOR_REGISTERS = 8
};

static const unsigned parameter_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
static const unsigned result_registers[] = {RAX, RDX};

enum word_class {
    NO_CLASS,
    INTEGER,
    SSE,
    SSE_UP,
    X87,
    X87_UP,
    MEMORY,
    UNKNOWN
};

/* Of a type's two eightbytes. If the first is X87 or later, that is the class of all of it. */
struct classes {
    enum word_class words[2];
    unsigned integers;
    unsigned vectors;
};

static enum word_class merge(enum word_class one, enum word_class other)
{
    if (one == other || one == NO_CLASS)
        return other;
    if (one != MEMORY && (one == INTEGER || other == INTEGER))
        return INTEGER;
    return one >= X87 || other >= X87 ? MEMORY : SSE;
}

static enum word_class class_of_large(const struct layout *layout)
{
    const struct leaf *first = &layout->leaves[0];

    /* Whether a wide vector goes in a register depends on -mavx, which DWARF does not tell. */
    if (layout->leaf_count && first->kind == LEAF_VECTOR && first->bits == layout->size * 8)
        return UNKNOWN;
    return !layout->is_aggregate && layout->leaf_count && first->kind == LEAF_LONG_DOUBLE ? X87
                                                                                          : MEMORY;
}

static struct classes classify(const struct layout *layout)
{
    struct classes classes = {{NO_CLASS, NO_CLASS}, 0, 0};
    enum word_class *words = classes.words;

    if (layout->size > 16)
        return (struct classes){.words = {class_of_large(layout)}};
    for (size_t i = 0; i < layout->leaf_count; i++) {
        const struct leaf *leaf = &layout->leaves[i];
        const enum word_class class = leaf->kind == LEAF_INTEGER       ? INTEGER
                                      : leaf->kind == LEAF_LONG_DOUBLE ? X87
                                                                       : SSE;

        if (leaf->is_misaligned)
            return (struct classes){.words = {MEMORY}};
        if (leaf->kind == LEAF_VECTOR && leaf->bits < 64)
            return (struct classes){.words = {UNKNOWN}};
        words[leaf->bit / 64] = merge(words[leaf->bit / 64], class);
        if (leaf->bit < 64 && leaf->bit + leaf->bits > 64)
            words[1] = merge(words[1], class == INTEGER ? INTEGER : class == SSE ? SSE_UP : X87_UP);
    }
    if (words[1] == MEMORY || (words[1] == X87_UP && words[0] != X87))
        words[0] = MEMORY;
    if (words[1] == SSE_UP && words[0] != SSE)
        words[1] = SSE;
    if (layout->has_unseen_field && layout->size &&
        (words[0] == NO_CLASS || (layout->size > 8 && words[1] == NO_CLASS)))
        words[0] = UNKNOWN;
    for (size_t i = 0; i < SLED_COUNT(classes.words); i++) {
        classes.integers += words[i] == INTEGER;
        classes.vectors += words[i] == SSE;
    }
    return classes;
}

static struct place in_registers(struct call_state *state, const struct classes *classes,
                                 const unsigned *registers)
{
    struct place place = {0};

    for (size_t i = 0; i < SLED_COUNT(classes->words); i++) {
        if (classes->words[i] == INTEGER)
            place_append(&place, piece_in_register(registers[state->integers++]), 64);
        else if (classes->words[i] == SSE)
            place_append(&place, piece_in_register(XMM0 + state->vectors++), 64);
        else
            place_append(&place,
                         piece_missing(PIECE_UNSUPPORTED, "in the upper half of a register"), 64);
    }
    return place;
}

static struct place lose(struct call_state *state)
{
    state->is_lost = true;
    return place_whole(piece_missing(PIECE_UNSUPPORTED, REASON_UNKNOWN_CONVENTION));
}

static struct place place_result(struct call_state *state, const struct layout *layout)
{
    const struct classes classes =
        layout->is_nontrivial ? (struct classes){.words = {MEMORY}} : classify(layout);

    switch (classes.words[0]) {
    case UNKNOWN:
        return lose(state);
    case MEMORY:
        state->integers++;
        return place_whole(piece_pointee(piece_in_register(RAX)));
    case X87:
        return place_whole(piece_missing(PIECE_UNSUPPORTED, "in an x87 register"));
    default:
        return in_registers(&(struct call_state){0}, &classes, result_registers);
    }
}

static struct place place_parameter(struct call_state *state, const struct layout *layout)
{
    if (layout->is_nontrivial)
        return convention_indirect_place(&convention_x86_64, state);
    const struct classes classes = classify(layout);

    if (classes.words[0] == UNKNOWN)
        return lose(state);
    if (classes.words[0] >= X87 ||
        state->integers + classes.integers > SLED_COUNT(parameter_registers) ||
        state->vectors + classes.vectors > VECTOR_REGISTERS)
        return convention_stack_place(&convention_x86_64, state, layout->size, layout->alignment);
    return in_registers(state, &classes, parameter_registers);
}

static bool passes_in(unsigned number)
{
    for (size_t i = 0; i < SLED_COUNT(parameter_registers); i++)
        if (number == parameter_registers[i])
            return true;
    return number - XMM0 < VECTOR_REGISTERS;
}

static const char *register_name(unsigned number)
{
    static const char *const names[] = {
        "rax",  "rdx",  "rcx",  [RSI] = "rsi", "rdi",  [R8] = "r8", "r9",  [XMM0] = "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4",        "xmm5", "xmm6",      "xmm7"};

    return names[number];
}

const struct convention convention_x86_64 = {
    RSP, 8, passes_in, register_name, place_result, place_parameter,
};

/* Chooses between two witnesses. The calling convention knows every parameter of an ordinary
   function, even at -O0, where DWARF tells only of copies. DWARF alone knows a clone's. Where both
   speak and differ, the function has some other convention, and only DWARF is believed. */
#include "values/signature.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum variant {
    VARIANT_ORDINARY,
    VARIANT_CONSTANTS, /* only parameters were dropped */
    VARIANT_CLONE,     /* the result may have been, too */
};

static enum variant variant_of(const char *name)
{
    if (strstr(name, ".isra") || strstr(name, ".part") || strstr(name, ".simdclone") ||
        strncmp(name, "_ZGV", strlen("_ZGV")) == 0)
        return VARIANT_CLONE;
    return strstr(name, ".constprop") ? VARIANT_CONSTANTS : VARIANT_ORDINARY;
}

static const char *producer_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    const char *producer = dwarf_diecu(die, &unit, NULL, NULL)
                               ? dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute))
                               : NULL;

    return producer ? producer : "";
}

/* The character after the last option that begins so, of those that have one of `levels`. */
static char last_level(const char *producer, const char *option, const char *levels)
{
    char level = '\0';

    for (const char *at = producer; (at = strstr(at, option));) {
        at += strlen(option);
        if (*at && strchr(levels, *at))
            level = *at;
    }
    return level;
}

static bool has_option(const char *producer, const char *option)
{
    for (const char *at = producer; (at = strstr(at, option));)
        if (strchr(" ", *(at += strlen(option))))
            return true;
    return false;
}

static bool tracks_variables(const char *producer, enum variant variant)
{
    const char level = last_level(producer, " -O", "0123sgfz ");

    return !has_option(producer, " -fno-var-tracking") &&
           !has_option(producer, " -gno-variable-location-views") &&
           (variant != VARIANT_ORDINARY || (level && level != '0'));
}

/* As value_module_find_entry. */
static const char *lack_of(Dwarf_Die *function)
{
    const char *producer = producer_of(function);
    Dwarf_Half version = 0;

    dwarf_cu_info(function->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    if (last_level(producer, " -g", "123") == '1' || last_level(producer, " -ggdb", "123") == '1')
        return "has only the debug information of -g1; build it with -g";
    /* Those do not say which of a class's constructors are trivial. */
    if (version < 4 || (version == 4 && has_option(producer, " -gstrict-dwarf")))
        return "has too old a form of DWARF; build it with -gdwarf-5";
    return NULL;
}

static bool has_frame_base(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;

    return dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &ops, &count) ==
               0 &&
           count == 1 && ops->atom == DW_OP_call_frame_cfa;
}

static struct place unsupported(const char *reason)
{
    return place_whole(piece_missing(PIECE_UNSUPPORTED, reason));
}

/* Nothing but its location says whether a dummy has the value attribute. */
static enum passing fortran_passing(const struct parameter *parameter, enum passing passing)
{
    if (parameter->type.kind == TYPE_ARRAY || strcmp(parameter->name, "__result") == 0)
        return PASSING_BY_ADDRESS;
    return parameter->is_hidden && passing == PASSING_UNKNOWN ? PASSING_BY_VALUE : passing;
}

static struct place place_parameter(const struct signature *signature, struct call_state *state,
                                    const struct parameter *parameter, enum passing passing)
{
    const struct convention *convention = signature->module->convention;
    const enum type_kind kind = parameter->type.kind;
    struct layout layout;

    if (state->is_lost)
        return unsupported(REASON_UNKNOWN_CONVENTION);
    if (signature->entry.is_fortran) {
        passing = fortran_passing(parameter, passing);
        if (passing == PASSING_BY_ADDRESS)
            return convention_indirect_place(convention, state);
        if (passing == PASSING_UNKNOWN) {
            state->is_lost = kind == TYPE_FLOAT || kind == TYPE_COMPLEX || kind == TYPE_RECORD;
            convention_indirect_place(convention, state);
            return (struct place){0};
        }
    }
    layout_of(&signature->module->definitions, parameter->type, &layout);
    /* The copy of a class that is aligned more than the stack is reached by its address too. */
    if (passing == PASSING_BY_ADDRESS && kind == TYPE_RECORD && layout.alignment <= 16)
        return convention_indirect_place(convention, state);
    state->is_lost = !layout.is_known || (layout.is_nontrivial ? passing == PASSING_BY_VALUE
                                                               : layout.may_be_nontrivial &&
                                                                     passing == PASSING_UNKNOWN);
    return state->is_lost ? unsupported(REASON_UNKNOWN_CONVENTION)
                          : convention->place_parameter(state, &layout);
}

/* Compares where the first bytes are. */
static bool places_differ(const struct place *expected, const struct place *recorded)
{
    const struct piece one = place_read(expected, 0, 8), other = place_read(recorded, 0, 8);

    return one.kind == PIECE_WORD && other.kind == PIECE_WORD &&
           memcmp(&one.route, &other.route, sizeof one.route) != 0;
}

/* The map has the register of the first parameter that is an integer or a pointer. */
static bool map_differs(const struct signature *signature, const struct sled_function *function)
{
    for (size_t i = 0; i < signature->declared_count && !signature->entry.is_fortran; i++) {
        const struct parameter *parameter = &signature->parameters.items[i];
        const struct piece *first = &parameter->place.pieces[0];

        if (parameter->type.kind == TYPE_FLOAT || parameter->is_hidden ||
            strcmp(parameter->name, "this") == 0)
            continue;
        return parameter->type.kind <= TYPE_REFERENCE &&
               !type_is_named(&parameter->type, "decltype(nullptr)") && first->kind == PIECE_WORD &&
               function->argument != SLED_NO_ARGUMENT &&
               function->argument != first->route.register_number;
    }
    return false;
}

static struct location location_of(const struct signature *signature, struct parameter *parameter)
{
    return parameter->concrete.addr ? location_at_entry(&signature->entry, &parameter->concrete)
                                    : (struct location){0};
}

/* Without a prototype, callers pass a float as a double. */
static bool is_promoted(const struct parameter *parameter, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function);

    return parameter->type.kind == TYPE_FLOAT && parameter->type.size == 4 &&
           !dwarf_hasattr_integrate(function, DW_AT_prototyped) &&
           strncmp(producer_of(&origin), "GNU C", strlen("GNU C")) == 0 &&
           producer_of(&origin)[strlen("GNU C")] != '+';
}

/* Then a hidden flag says whether its register holds anything. */
static bool may_be_absent(const struct signature *signature, const struct parameter *parameter)
{
    const struct parameter *flag = signature_companion(signature, parameter);

    return flag && flag->type.kind == TYPE_BOOL;
}

/* Returns false if there is a sign of another convention. */
static bool place_by_convention(struct signature *signature, const struct sled_function *function,
                                struct call_state *state)
{
    bool agrees = true;

    for (size_t i = 0; i < signature->declared_count; i++) {
        struct parameter *parameter = &signature->parameters.items[i];
        const struct location location = location_of(signature, parameter);

        parameter->place = place_parameter(signature, state, parameter, location.passing);
        /* DWARF gives Fortran's hidden result the type of what it points to. */
        agrees &= parameter->is_hidden || !places_differ(&parameter->place, &location.place);
        if (state->is_lost && piece_has_route(&location.place.pieces[0]))
            parameter->place = location.place;
    }
    return agrees && !map_differs(signature, function);
}

static bool fits_result(struct signature *signature, const struct sled_function *function,
                        const struct layout *layout)
{
    struct call_state state = {0};

    signature->module->convention->place_result(&state, layout);
    return place_by_convention(signature, function, &state);
}

/* Where the type does not tell whether the result is in memory, the parameters may, by making room
   for its address. A clone's cannot, and has no `function` here. */
static struct place place_result(struct signature *signature, const struct sled_function *function,
                                 struct call_state *state)
{
    static const struct layout nontrivial = {.is_known = true, .is_nontrivial = true};
    const struct convention *convention = signature->module->convention;
    struct call_state indirect = {0};
    const struct place in_memory = convention->place_result(&indirect, &nontrivial);
    struct place as_bits = unsupported(REASON_UNKNOWN_CONVENTION);
    struct layout layout;

    if (signature->result.type.kind == TYPE_VOID)
        return (struct place){0};
    layout_of(&signature->module->definitions, signature->result.type, &layout);
    if (layout.is_known) {
        as_bits = convention->place_result(state, &layout);
        if (!layout.may_be_nontrivial || as_bits.pieces[0].kind == in_memory.pieces[0].kind)
            return as_bits;
    }
    layout_of_pointer(&layout);

    const bool may_be_in_memory = function && fits_result(signature, function, &nontrivial);

    if (function && may_be_in_memory != fits_result(signature, function, &layout)) {
        *state = may_be_in_memory ? indirect : (struct call_state){0};
        return may_be_in_memory ? in_memory : as_bits;
    }
    *state = (struct call_state){.is_lost = indirect.integers > 0};
    return unsupported(REASON_UNKNOWN_CONVENTION);
}

static void place_by_dwarf(struct signature *signature, bool is_clone)
{
    for (size_t i = 0; i < signature->declared_count; i++) {
        struct parameter *parameter = &signature->parameters.items[i];

        parameter->place = location_of(signature, parameter).place;

        const struct piece *first = &parameter->place.pieces[0];

        /* In Microsoft's convention, the prologue copies registers to the caller's part of the
         * stack. */
        if (!is_clone && (!piece_has_route(first) || first->route.source != SLED_FROM_REGISTER))
            parameter->place = unsupported(REASON_UNKNOWN_CONVENTION);
    }
}

static void add_untyped(struct signature *signature, struct call_state *state, const char *obstacle)
{
    while (signature->parameters.count < MOST_UNTYPED) {
        struct parameter parameter = {.name =
                                          xalloc_format("arg%zu", signature->parameters.count + 1),
                                      .type = type_untyped()};

        parameter.place = obstacle
                              ? unsupported(obstacle)
                              : place_parameter(signature, state, &parameter, PASSING_BY_VALUE);
        *ARRAY_PUSH(&signature->parameters) = parameter;
    }
}

static struct place result_of_clone(void)
{
    return place_whole(piece_missing(PIECE_REMOVED, "this clone may not return it"));
}

static void read_untyped(struct signature *signature, const struct sled_function *function,
                         enum variant variant)
{
    struct call_state state = {0};

    signature->result.type = type_untyped();
    signature->result.place =
        variant == VARIANT_CLONE ? result_of_clone() : place_result(signature, function, &state);
    add_untyped(signature, &state,
                variant == VARIANT_ORDINARY ? NULL : "a clone's parameters need -g");
}

static void read_typed(struct signature *signature, const struct sled_function *function,
                       Dwarf_Die *die, enum variant variant)
{
    const bool is_variadic = parameters_read(&signature->parameters, die);
    const int64_t named_convention = die_number(die, DW_AT_calling_convention, DW_CC_normal);
    struct call_state state = {0};

    signature->declared_count = signature->parameters.count;
    signature->result.type = type_of(die);
    signature->result.place =
        place_result(signature, variant == VARIANT_ORDINARY ? function : NULL, &state);
    if (variant != VARIANT_ORDINARY) {
        place_by_dwarf(signature, true);
        if (variant == VARIANT_CLONE)
            signature->result.place = result_of_clone();
    } else if (named_convention > DW_CC_program ||
               !place_by_convention(signature, function, &state)) {
        place_by_dwarf(signature, false);
        signature->result.place = unsupported(REASON_UNKNOWN_CONVENTION);
        state.is_lost = true;
    }
    for (size_t i = 0; i < signature->declared_count; i++) {
        struct parameter *parameter = &signature->parameters.items[i];

        if (is_promoted(parameter, die))
            parameter->place = unsupported("a float with no prototype");
        else if (may_be_absent(signature, parameter))
            parameter->place = unsupported("optional, and passed by value");
    }
    if (is_variadic)
        add_untyped(signature, &state,
                    variant == VARIANT_ORDINARY ? NULL : REASON_UNKNOWN_CONVENTION);
}

void signature_read(struct signature *signature, struct value_module *module,
                    const struct sled_function *function)
{
    const char *name = value_module_name(module, function);
    enum variant variant = variant_of(name);
    Dwarf_Die die, origin;

    *signature = (struct signature){
        .module = module,
        .entry = {module->convention, function->address,
                  .has_constants = strstr(name, ".constprop") != NULL},
        .untyped_because = value_module_find_entry(module, function, &die),
        .result.name = xalloc_string("return"),
    };
    if (!signature->untyped_because) {
        origin = die_origin(&die);
        signature->untyped_because = lack_of(&origin);
    }
    if (signature->untyped_because) {
        read_untyped(signature, function, variant);
        return;
    }
    /* With no name, whatever has an origin could be a clone. */
    if (!*name && origin.addr != die.addr)
        variant = VARIANT_CLONE;
    signature->entry.is_fortran = die_is_fortran(&origin);
    signature->entry.has_frame_base = has_frame_base(&die);
    signature->entry.is_from_lto = strstr(producer_of(&die), "GNU GIMPLE") != NULL;
    signature->entry.is_tracked = tracks_variables(producer_of(&die), variant);
    read_typed(signature, function, &die, variant);
}

void signature_free(struct signature *signature)
{
    for (size_t i = 0; i < signature->parameters.count; i++)
        free(signature->parameters.items[i].name);
    free(signature->parameters.items);
    free(signature->result.name);
}

const struct parameter *signature_find(const struct signature *signature, const char *name)
{
    if (strcmp(name, signature->result.name) == 0)
        return signature->result.type.kind == TYPE_VOID ? NULL : &signature->result;
    for (size_t i = 0; i < signature->parameters.count; i++)
        if ((signature->entry.is_fortran ? strcasecmp
                                         : strcmp)(name, signature->parameters.items[i].name) == 0)
            return &signature->parameters.items[i];
    if (strncmp(name, "arg", strlen("arg")) != 0)
        return NULL;
    char *end;
    const unsigned long number = strtoul(name + strlen("arg"), &end, 10);

    return !*end && number - 1 < signature->parameters.count
               ? &signature->parameters.items[number - 1]
               : NULL;
}

const struct parameter *signature_companion(const struct signature *signature,
                                            const struct parameter *parameter)
{
    for (size_t i = 0; i < signature->declared_count && signature->entry.is_fortran; i++) {
        const struct parameter *other = &signature->parameters.items[i];

        if (other->is_hidden && strcmp(other->name + 1, parameter->name) == 0)
            return other;
    }
    return NULL;
}

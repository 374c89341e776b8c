/* DWARF's types, without their typedefs and qualifiers, and the fields of structs. */
#ifndef SLED_TOOLS_VALUES_TYPE_H
#define SLED_TOOLS_VALUES_TYPE_H

#include "values/definitions.h"

/* Damaged DWARF can nest without end. */
#define DEEPEST_TYPE 24

enum type_kind {
    TYPE_VOID,
    TYPE_UNTYPED, /* a word, with no debug information */
    TYPE_INTEGER,
    TYPE_BOOL,
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_FLOAT,
    TYPE_DECIMAL,
    TYPE_COMPLEX,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRING, /* Fortran's */
    TYPE_RECORD, /* a struct, class or union */
    TYPE_MEMBER_POINTER,
    TYPE_OTHER,
};

struct value_type {
    enum type_kind kind;
    bool is_signed;
    unsigned dimension; /* of an array: how many were indexed already */
    int64_t size;       /* in bytes; negative if unknown */
    Dwarf_Die die;
    Dwarf_Die written; /* with its typedefs and qualifiers */
};

struct type_field {
    Dwarf_Die die;
    const char *name; /* NULL for a base class, or an anonymous struct or union */
    struct value_type type;
    int64_t bit;   /* negative if it has no fixed place, as a virtual base */
    unsigned bits; /* of a bit-field; or 0 */
    bool is_base;
};

struct array_shape {
    struct value_type element;
    int64_t first; /* the lowest index */
    int64_t count; /* negative if unknown */
    bool is_plain; /* its elements follow each other from its start */
};

/* An attribute that is a constant, of the entry or of its origin. */
int64_t die_number(Dwarf_Die *die, unsigned name, int64_t otherwise);
bool die_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target);
bool die_is_fortran(Dwarf_Die *die);

/* The type of a parameter, a field, a function's result or a pointer's target. */
struct value_type type_of(Dwarf_Die *die);
struct value_type type_untyped(void);

/* "" if it has none. */
const char *type_name(const struct value_type *type);
bool type_is_named(const struct value_type *type, const char *prefix);

/* Swaps a declaration for its definition. Returns NULL, or why there is none. */
const char *type_complete(struct definitions *definitions, struct value_type *type);

/* Begin with a zeroed field. Static ones are left out. */
bool type_next_field(const struct value_type *record, struct type_field *field);

/* Looks in base classes and anonymous members too. `found->bit` counts from the record's start. */
bool type_find_field(struct definitions *definitions, const struct value_type *record,
                     const char *name, struct type_field *found);

/* Visits each field that type_find_field could find, the record's own first, until one is taken. */
bool type_visit_fields(struct definitions *definitions, const struct value_type *record,
                       bool (*takes)(const struct type_field *field, void *context), void *context);

/* With no `definitions`, an element that is only declared stays so. */
struct array_shape type_array_shape(struct definitions *definitions,
                                    const struct value_type *array);

#endif

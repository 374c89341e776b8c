/* Reads types from their entries. */
#include "values/type.h"

#include <dwarf.h>
#include <string.h>

#define LARGEST_SIZE ((int64_t)1 << 40)
#define MOST_FIELDS_VISITED 100000

int64_t die_number(Dwarf_Die *die, unsigned name, int64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0
               ? (int64_t)number
               : otherwise;
}

bool die_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;

    return dwarf_formref_die(dwarf_attr(die, name, &attribute), target) != NULL;
}

bool die_is_fortran(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;

    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* Negative if it is unknown or absurd. */
static int64_t die_size(Dwarf_Die *die, unsigned name, int64_t otherwise)
{
    const int64_t size = die_number(die, name, otherwise);

    return size > LARGEST_SIZE ? -1 : size;
}

static enum type_kind kind_of_encoding(int64_t encoding)
{
    switch (encoding) {
    case DW_ATE_boolean:
        return TYPE_BOOL;
    case DW_ATE_float:
        return TYPE_FLOAT;
    case DW_ATE_decimal_float:
        return TYPE_DECIMAL;
    case DW_ATE_complex_float:
        return TYPE_COMPLEX;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return TYPE_INTEGER;
    default:
        return TYPE_OTHER;
    }
}

static enum type_kind kind_of(Dwarf_Die *die)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
        return kind_of_encoding(die_number(die, DW_AT_encoding, 0));
    case DW_TAG_enumeration_type:
        return TYPE_ENUM;
    case DW_TAG_pointer_type:
        return TYPE_POINTER;
    case DW_TAG_unspecified_type: {
        const char *name = dwarf_diename(die);

        return name && strcmp(name, "decltype(nullptr)") == 0 ? TYPE_POINTER : TYPE_OTHER;
    }
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return TYPE_REFERENCE;
    case DW_TAG_array_type:
        return dwarf_hasattr(die, DW_AT_GNU_vector) ? TYPE_VECTOR : TYPE_ARRAY;
    case DW_TAG_string_type:
        return TYPE_STRING;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return TYPE_RECORD;
    case DW_TAG_ptr_to_member_type:
        return TYPE_MEMBER_POINTER;
    default:
        return TYPE_OTHER;
    }
}

/* False for void. */
static bool peel(Dwarf_Die *owner, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;

    if (!dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), type) ||
        dwarf_peel_type(type, type) == 1)
        return false;
    die_reference(type, DW_AT_signature, type);
    return true;
}

static bool is_signed(Dwarf_Die *type)
{
    int64_t encoding = die_number(type, DW_AT_encoding, 0);
    Dwarf_Die underlying;

    if (!encoding && dwarf_tag(type) == DW_TAG_enumeration_type && peel(type, &underlying))
        encoding = die_number(&underlying, DW_AT_encoding, 0);
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

struct value_type type_of(Dwarf_Die *die)
{
    struct value_type type = {.kind = TYPE_VOID, .size = -1};
    Dwarf_Attribute attribute;
    Dwarf_Word size;
    Dwarf_Die target;

    if (!peel(die, &type.die))
        return type;
    dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type.written);
    type.kind = kind_of(&type.die);
    type.is_signed = is_signed(&type.die);
    if (type.kind == TYPE_POINTER || type.kind == TYPE_REFERENCE)
        type.size = 8;
    else if (type.kind == TYPE_MEMBER_POINTER)
        type.size =
            peel(&type.die, &target) && dwarf_tag(&target) == DW_TAG_subroutine_type ? 16 : 8;
    else if (type.kind != TYPE_ARRAY && type.kind != TYPE_VECTOR)
        type.size = die_size(&type.die, DW_AT_byte_size, -1);
    else if (dwarf_aggregate_size(&type.die, &size) == 0 && size <= (Dwarf_Word)LARGEST_SIZE)
        type.size = (int64_t)size;
    return type;
}

struct value_type type_untyped(void)
{
    return (struct value_type){.kind = TYPE_UNTYPED, .size = 8};
}

const char *type_name(const struct value_type *type)
{
    Dwarf_Die die = type->die;
    const char *name = die.addr ? dwarf_diename(&die) : NULL;

    return name ? name : "";
}

bool type_is_named(const struct value_type *type, const char *prefix)
{
    return strncmp(type_name(type), prefix, strlen(prefix)) == 0;
}

const char *type_complete(struct definitions *definitions, struct value_type *type)
{
    if (type->kind != TYPE_RECORD || !dwarf_hasattr(&type->die, DW_AT_declaration))
        return NULL;
    const struct definition definition = definitions_find(definitions, &type->die);

    if (!definition.die.addr)
        return "its type is not defined in this module's debug information";
    if (definition.is_ambiguous)
        return "its type is only declared here, and other files define it in different ways";
    type->die = definition.die;
    type->size = die_size(&type->die, DW_AT_byte_size, -1);
    return NULL;
}

static int64_t first_bit_of(struct type_field *field)
{
    Dwarf_Die *die = &field->die;
    const bool has_place = dwarf_hasattr(die, DW_AT_data_member_location);
    const int64_t byte = has_place ? die_size(die, DW_AT_data_member_location, -1) : 0;

    if (byte < 0 || die_number(die, DW_AT_virtuality, 0))
        return -1;
    if (!dwarf_hasattr(die, DW_AT_bit_offset))
        return byte * 8 + die_size(die, DW_AT_data_bit_offset, 0);
    /* Before DWARF 5, bits count from the top of a storage unit. */
    return (byte + die_size(die, DW_AT_byte_size, field->type.size)) * 8 -
           (int32_t)die_number(die, DW_AT_bit_offset, 0) - field->bits;
}

bool type_next_field(const struct value_type *record, struct type_field *field)
{
    Dwarf_Die parent = record->die, *die = &field->die;

    for (int end = die->addr ? dwarf_siblingof(die, die) : dwarf_child(&parent, die); !end;
         end = dwarf_siblingof(die, die)) {
        field->is_base = dwarf_tag(die) == DW_TAG_inheritance;
        if (!field->is_base &&
            (dwarf_tag(die) != DW_TAG_member || dwarf_hasattr(die, DW_AT_declaration)))
            continue;
        field->name = field->is_base ? NULL : dwarf_diename(die);
        field->type = type_of(die);
        field->bits = (uint16_t)die_number(die, DW_AT_bit_size, 0);
        field->bit = first_bit_of(field);
        return true;
    }
    return false;
}

struct field_visit {
    struct definitions *definitions;
    bool (*takes)(const struct type_field *field, void *context);
    void *context;
    size_t visited;
};

static bool visit_fields(struct field_visit *visit, const struct value_type *record, int64_t start,
                         int depth)
{
    for (int is_inner = 0; is_inner <= (depth < DEEPEST_TYPE); is_inner++) {
        for (struct type_field field = {0};
             visit->visited++ < MOST_FIELDS_VISITED && type_next_field(record, &field);) {
            field.bit = start < 0 || field.bit < 0 ? -1 : start + field.bit;
            if (is_inner ? !field.name && field.type.kind == TYPE_RECORD &&
                               !type_complete(visit->definitions, &field.type) &&
                               visit_fields(visit, &field.type, field.bit, depth + 1)
                         : field.name && visit->takes(&field, visit->context))
                return true;
        }
    }
    return false;
}

bool type_visit_fields(struct definitions *definitions, const struct value_type *record,
                       bool (*takes)(const struct type_field *field, void *context), void *context)
{
    return visit_fields(&(struct field_visit){definitions, takes, context, 0}, record, 0, 0);
}

static bool takes_by_name(const struct type_field *field, void *context)
{
    struct type_field *wanted = context;
    Dwarf_Die die = field->die;

    if (strcasecmp(field->name, wanted->name) != 0 ||
        (strcmp(field->name, wanted->name) != 0 && !die_is_fortran(&die)))
        return false;
    *wanted = *field;
    return true;
}

bool type_find_field(struct definitions *definitions, const struct value_type *record,
                     const char *name, struct type_field *found)
{
    found->name = name;
    return type_visit_fields(definitions, record, takes_by_name, found);
}

static int64_t count_of(Dwarf_Die *range, int64_t first)
{
    const int64_t last = die_size(range, DW_AT_upper_bound, INT64_MIN);

    return last < first ? die_size(range, DW_AT_count, -1) : last - first + 1;
}

struct array_shape type_array_shape(struct definitions *definitions, const struct value_type *array)
{
    Dwarf_Die die = array->die, range;
    const bool is_fortran = die_is_fortran(&die);
    struct array_shape shape = {type_of(&die), 0, -1, !dwarf_hasattr(&die, DW_AT_data_location)};
    unsigned dimension = 0;

    if (definitions)
        type_complete(definitions, &shape.element);
    for (int end = dwarf_child(&die, &range); !end; end = dwarf_siblingof(&range, &range)) {
        const int64_t first = dwarf_hasattr(&range, DW_AT_lower_bound)
                                  ? die_number(&range, DW_AT_lower_bound, INT64_MIN)
                                  : is_fortran;
        const int64_t count = first == (int32_t)first ? count_of(&range, first) : -1;
        int64_t size = shape.element.size;

        /* Fortran's first index varies fastest. */
        shape.is_plain &= first == (int32_t)first && !(is_fortran && dimension > 0);
        if (dimension == array->dimension) {
            shape.first = first;
            shape.count = count;
        } else if (dimension > array->dimension) {
            if (size < 0 || count < 0 || __builtin_mul_overflow(size, count, &size))
                size = -1;
            shape.element =
                (struct value_type){TYPE_ARRAY, false, array->dimension + 1, size, die, die};
        }
        dimension++;
    }
    return shape;
}

/* Writes each pointer, bound and qualifier after what it applies to, but for a leading const. */
#include "sledmap/type_text.h"

#include "values/library_types.h"

#include <dwarf.h>
#include <inttypes.h>

static void write_type(FILE *text, Dwarf_Die *type, int depth);

static void write_target(FILE *text, Dwarf_Die *type, int depth)
{
    Dwarf_Die target;

    if (die_reference(type, DW_AT_type, &target))
        write_type(text, &target, depth + 1);
    else
        fputs("void", text);
}

static void write_qualified(FILE *text, Dwarf_Die *type, int depth)
{
    Dwarf_Die target;
    const bool is_of_pointer =
        die_reference(type, DW_AT_type, &target) &&
        (dwarf_tag(&target) == DW_TAG_pointer_type || dwarf_tag(&target) == DW_TAG_array_type ||
         dwarf_tag(&target) == DW_TAG_reference_type);

    if (dwarf_tag(type) == DW_TAG_const_type && !is_of_pointer)
        fputs("const ", text);
    write_target(text, type, depth);
}

static void write_array(FILE *text, Dwarf_Die *type, unsigned first_dimension, int depth)
{
    struct value_type array = {TYPE_ARRAY, .dimension = first_dimension, .die = *type};

    write_target(text, type, depth);
    while (array.kind == TYPE_ARRAY && array.die.addr == type->addr && depth++ < DEEPEST_TYPE) {
        const struct array_shape shape = type_array_shape(NULL, &array);

        if (shape.count < 0)
            fputs("[]", text);
        else
            fprintf(text, "[%" PRId64 "]", shape.count);
        array = shape.element;
    }
}

static const char *word_for_nameless(int tag)
{
    switch (tag) {
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return "struct";
    case DW_TAG_union_type:
        return "union";
    case DW_TAG_enumeration_type:
        return "enum";
    case DW_TAG_subroutine_type:
        return "function";
    case DW_TAG_string_type:
        return "character";
    case DW_TAG_ptr_to_member_type:
        return "pointer to member";
    default:
        return "?";
    }
}

static void write_type(FILE *text, Dwarf_Die *type, int depth)
{
    die_reference(type, DW_AT_signature, type);

    const int tag = depth < DEEPEST_TYPE ? dwarf_tag(type) : 0;
    const char *name = dwarf_diename(type);

    if (library_is_string(&(struct value_type){TYPE_RECORD, .die = *type})) {
        fputs("string", text);
    } else if (name) {
        fputs(name, text);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type) {
        write_target(text, type, depth);
        fputs(tag == DW_TAG_pointer_type ? "*" : tag == DW_TAG_reference_type ? "&" : "&&", text);
    } else if (tag == DW_TAG_array_type) {
        write_array(text, type, 0, depth);
    } else if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
               tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type) {
        write_qualified(text, type, depth);
    } else {
        fputs(word_for_nameless(tag), text);
    }
}

char *type_text(const struct value_type *type)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);
    Dwarf_Die written = type->written;

    if (type->dimension)
        write_array(text, &written, type->dimension, 0);
    else if (written.addr)
        write_type(text, &written, 0);
    else if (type->kind == TYPE_FLOAT)
        fprintf(text, "%" PRId64 "-bit float", type->size * 8);
    else
        fputs("?", text);
    return xalloc_stream_close(&stream);
}

/* Flattens a type into its scalars. */
#include "values/layout.h"

#include "common/abi/portable.h"
#include "values/library_types.h"
#include "values/triviality.h"

#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#define MOST_TYPES_VISITED 20000

struct flattening {
    struct definitions *definitions;
    struct layout *layout;
    size_t visited;
};

static void add_leaf(struct layout *layout, struct leaf leaf)
{
    if (layout->size > LARGEST_IN_REGISTERS)
        return;
    if (layout->leaf_count == SLED_COUNT(layout->leaves) || leaf.bit < 0 || leaf.bits <= 0 ||
        leaf.bit + leaf.bits > layout->size * 8)
        layout->is_known = false;
    else
        layout->leaves[layout->leaf_count++] = leaf;
}

/* These three return the alignment. */
static int64_t add_type(struct flattening *flattening, struct value_type type, int64_t bit,
                        int depth);

static int64_t add_record(struct flattening *flattening, const struct value_type *record,
                          int64_t bit, int depth)
{
    struct layout *layout = flattening->layout;
    Dwarf_Die die = record->die;
    int64_t alignment = 1, end = 0;
    bool is_packed = false;
    const enum triviality triviality = triviality_of(record);

    layout->is_nontrivial |=
        triviality == CLASS_NONTRIVIAL || (triviality == CLASS_UNCOPYABLE && depth == 0);
    /* Whether GCC sees that a field makes its class uncopyable depends on how the class is used. */
    layout->may_be_nontrivial |= triviality != CLASS_TRIVIAL;
    for (struct type_field field = {0};
         !layout->is_nontrivial && type_next_field(record, &field);) {
        int64_t own = MAX(field.type.size, 1);

        if (field.bit < 0 || (field.name && strncmp(field.name, "_vptr.", strlen("_vptr.")) == 0)) {
            layout->is_nontrivial = true;
        } else if (field.bits) {
            add_leaf(layout, (struct leaf){LEAF_INTEGER, bit + field.bit, field.bits, false});
        } else {
            own = add_type(flattening, field.type, bit + field.bit, depth + 1);
            is_packed |= field.bit / 8 % own != 0;
        }
        own = MAX(own, die_number(&field.die, DW_AT_alignment, 1));
        alignment = MAX(alignment, own);
        layout->has_unseen_field |= (field.bit - end) / 8 >= own;
        end = MAX(end, field.bit + (field.bits ? field.bits : field.type.size * 8));
    }
    layout->has_unseen_field |= end > 0 && record->size - (end + 7) / 8 >=
                                               MAX(alignment, die_number(&die, DW_AT_alignment, 1));
    return is_packed || record->size % alignment ? 1 : alignment;
}

static int64_t add_array(struct flattening *flattening, const struct value_type *array, int64_t bit,
                         int depth)
{
    const struct array_shape shape = type_array_shape(flattening->definitions, array);
    struct layout *layout = flattening->layout;
    const int64_t size = layout->size;

    if (shape.count <= 0) {
        layout->has_unseen_field = true;
        layout->size = INT64_MAX; /* so that it adds no leaves */
    }

    const int64_t alignment = add_type(flattening, shape.element, bit, depth + 1);

    layout->size = size;
    for (int64_t i = 1; i < shape.count && i < size && size <= LARGEST_IN_REGISTERS; i++)
        add_type(flattening, shape.element, bit + i * shape.element.size * 8, depth + 1);
    return alignment;
}

static enum leaf_kind leaf_kind_of(const struct value_type *type)
{
    if (type->kind == TYPE_VECTOR)
        return LEAF_VECTOR;
    if (type->kind != TYPE_FLOAT && type->kind != TYPE_DECIMAL && type->kind != TYPE_COMPLEX)
        return LEAF_INTEGER;
    const char *name = type_name(type);

    return strstr(name, "long double") || strstr(name, "64x") || strstr(name, "float80") ||
                   strstr(name, "kind=10")
               ? LEAF_LONG_DOUBLE
               : LEAF_FLOAT;
}

static int64_t add_type(struct flattening *flattening, struct value_type type, int64_t bit,
                        int depth)
{
    struct layout *layout = flattening->layout;

    if (library_is_string(&type)) {
        layout->is_nontrivial = true;
        return 1;
    }
    if (depth > DEEPEST_TYPE || flattening->visited++ > MOST_TYPES_VISITED ||
        type_complete(flattening->definitions, &type) || type.kind == TYPE_OTHER ||
        (type.kind != TYPE_ARRAY && type.size < (type.kind != TYPE_RECORD))) {
        layout->is_known = false;
        return 1;
    }
    if (type.kind == TYPE_ARRAY)
        return add_array(flattening, &type, bit, depth);
    if (type.kind == TYPE_RECORD) {
        if (depth == 0)
            layout->size = type.size;
        const int64_t natural = add_record(flattening, &type, bit, depth);

        layout->natural_alignment = natural; /* the outermost is the last */
        return MAX(natural, die_number(&type.die, DW_AT_alignment, 1));
    }

    const int64_t parts =
        type.kind == TYPE_COMPLEX || (type.kind == TYPE_MEMBER_POINTER && type.size > 8) ? 2 : 1;
    const int64_t bits = type.size * 8 / parts;
    const int64_t alignment = type.kind == TYPE_STRING ? 1 : MAX(bits / 8, 1);

    for (int64_t i = 0; i < parts; i++)
        add_leaf(layout, (struct leaf){leaf_kind_of(&type), bit + i * bits, bits,
                                       bit / 8 % alignment != 0});
    return alignment;
}

void layout_of(struct definitions *definitions, struct value_type type, struct layout *layout)
{
    struct flattening flattening = {definitions, layout, 0};

    *layout = (struct layout){
        .is_known = true, .is_aggregate = type.kind == TYPE_RECORD, .size = type.size};
    layout->alignment = add_type(&flattening, type, 0, 0);
    if (!layout->is_aggregate)
        layout->natural_alignment = layout->alignment;
    layout->is_known &= layout->size >= 0 && layout->alignment <= 4096;
    for (size_t i = 0; i < layout->leaf_count && layout->has_unseen_field; i++)
        layout->is_known &= layout->leaves[i].kind == LEAF_INTEGER;
    layout->is_known |= layout->is_nontrivial;
}

void layout_of_pointer(struct layout *layout)
{
    layout_of(NULL, type_untyped(), layout);
}

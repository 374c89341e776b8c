/* Knows classes by their names, and checks that they have libstdc++'s fields. */
#include "values/library_types.h"

#include "common/abi/portable.h"

#include <stdlib.h>
#include <string.h>

bool library_is_string(const struct value_type *type)
{
    return type->kind == TYPE_RECORD && (type_is_named(type, "basic_string<char, std::") ||
                                         type_is_named(type, "basic_string<char>"));
}

/* The library instantiates std::string, so a program's own DWARF may only declare it. */
static bool find_declared_string(const struct value_type *type, struct library_text *text)
{
    Dwarf_Die die = type->die, *scopes = NULL;
    const char *scope = dwarf_getscopes_die(&die, &scopes) > 1 ? dwarf_diename(&scopes[1]) : NULL;
    const bool is_new = scope && strcmp(scope, "__cxx11") == 0;

    free(scopes);
    *text = (struct library_text){0, is_new ? 64 : -1};
    return (is_new || (scope && strcmp(scope, "std") == 0)) &&
           (strstr(type_name(type), "std::allocator<char>") || !strchr(type_name(type), ','));
}

static int64_t bit_of(struct definitions *definitions, const struct value_type *type,
                      const char *name)
{
    struct type_field field;

    return type_find_field(definitions, type, name, &field) ? field.bit : -1;
}

bool library_find_text(struct definitions *definitions, const struct value_type *type,
                       struct library_text *text)
{
    struct value_type whole = *type;
    struct type_field data;

    if (library_is_string(type)) {
        if (type->size < 0 && find_declared_string(type, text))
            return true;
        if (type_complete(definitions, &whole) ||
            !type_find_field(definitions, &whole, "_M_dataplus", &data))
            return false;
        *text = (struct library_text){bit_of(definitions, &data.type, "_M_p"),
                                      bit_of(definitions, &whole, "_M_string_length")};
        return data.bit == 0 && text->pointer_bit >= 0;
    }
    if (type->kind != TYPE_RECORD ||
        !(type_is_named(type, "basic_string_view<char,") ||
          type_is_named(type, "basic_string_view<char>")) ||
        type_complete(definitions, &whole))
        return false;
    *text = (struct library_text){bit_of(definitions, &whole, "_M_str"),
                                  bit_of(definitions, &whole, "_M_len")};
    return text->pointer_bit >= 0 && text->length_bit >= 0;
}

/* The field of that name in a class whose name begins so, however deep it lies. */
struct holder {
    const char *type;
    const char *owner;
    const char *field;
};

static bool find_deep(struct definitions *definitions, struct value_type record,
                      const struct holder *holder, struct type_field *held, int depth)
{
    if (record.kind != TYPE_RECORD || depth > 8 || type_complete(definitions, &record))
        return false;
    for (struct type_field field = {0}; type_next_field(&record, &field);) {
        if (field.name && strcmp(field.name, holder->field) == 0 &&
            type_is_named(&record, holder->owner)) {
            *held = field;
            return field.bit >= 0;
        }
        if (field.bit >= 0 && find_deep(definitions, field.type, holder, held, depth + 1)) {
            held->bit += field.bit;
            return true;
        }
    }
    return false;
}

bool library_find_held(struct definitions *definitions, const struct value_type *type,
                       struct type_field *held)
{
    static const struct holder holders[] = {
        {"unique_ptr<", "_Head_base<0,", "_M_head_impl"},
        {"shared_ptr<", "__shared_ptr<", "_M_ptr"},
        {"reference_wrapper<", "reference_wrapper<", "_M_data"},
        {"coroutine_handle<", "coroutine_handle<", "_M_fr_ptr"},
        {"atomic<", "", "_M_i"},
        {"atomic<", "__atomic_base<", "_M_p"},
    };

    for (size_t i = 0; i < SLED_COUNT(holders) && type->kind == TYPE_RECORD; i++)
        if (type_is_named(type, holders[i].type) &&
            find_deep(definitions, *type, &holders[i], held, 0))
            return true;
    return false;
}

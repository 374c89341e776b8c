/* Gives each type its form, spreads small structs into their fields, and applies suffixes. */
#include "values/recipe.h"

#include "values/library_types.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SPREAD 8 /* the scalars of a struct that still counts as small */

static struct draft missing(struct piece piece)
{
    return (struct draft){.recipe.form = piece.kind == PIECE_UNSUPPORTED ? SLED_FORM_UNSUPPORTED
                                                                         : SLED_FORM_REMOVED,
                          .reason = piece.reason ? piece.reason : REASON_OPTIMIZED_OUT};
}

static struct draft unsupported(const char *reason)
{
    return missing(piece_missing(PIECE_UNSUPPORTED, reason));
}

static struct draft of_parts(const char *reason)
{
    struct draft draft = unsupported(reason);

    draft.has_parts = true;
    return draft;
}

static struct draft word(enum sled_value_form form, struct piece piece, bool is_signed)
{
    if (piece.kind != PIECE_WORD)
        return missing(piece);
    piece.route.is_signed = is_signed;
    return (struct draft){.recipe = {.form = (uint8_t)form, .route = piece.route}, .reason = ""};
}

static struct draft text_with_length(struct piece address, struct piece length, bool is_signed)
{
    struct draft draft = word(SLED_FORM_TEXT, address, false);

    if (address.kind == PIECE_WORD && length.kind != PIECE_WORD)
        return missing(length);
    if (address.kind == PIECE_WORD)
        draft.recipe.length = word(SLED_FORM_INTEGER, length, is_signed).recipe.route;
    return draft;
}

static struct piece fixed(int64_t number)
{
    return piece_from(PIECE_WORD, SLED_FROM_CONSTANT, 0, number);
}

static struct draft library_text(const struct object *object, struct library_text text)
{
    const struct piece address = place_read(&object->place, object->bit + text.pointer_bit, 64);
    struct piece head = piece_pointee(address);

    if (text.length_bit >= 0)
        return text_with_length(
            address, place_read(&object->place, object->bit + text.length_bit, 64), false);
    piece_add(&head, OLD_STRING_LENGTH_OFFSET);

    const struct place before = place_whole(head);

    return text_with_length(address, place_read(&before, 0, 64), false);
}

/* The length of a Fortran dummy is a hidden parameter, named after it. */
static struct draft fortran_text(const struct signature *signature, const struct object *object)
{
    const struct piece address = place_address(&object->place, object->bit);

    if (object->type.size >= 0)
        return text_with_length(address, fixed(object->type.size), false);
    for (size_t i = 0; i < signature->declared_count; i++) {
        const struct parameter *parameter = &signature->parameters.items[i];

        if (parameter->type.die.addr != object->type.die.addr)
            continue;
        const struct parameter *length = signature_companion(signature, parameter);

        if (length && length->type.kind == TYPE_INTEGER)
            return text_with_length(address, place_read(&length->place, 0, 32), true);
    }
    return unsupported("its length is unknown");
}

static struct draft array_text(const struct object *object, const struct array_shape *shape)
{
    struct draft draft = word(SLED_FORM_TEXT, place_address(&object->place, object->bit), false);

    if (!shape->is_plain)
        return unsupported(REASON_NOT_PLAIN);
    /* An array of one is the old way to write a flexible one. */
    if (draft.recipe.form == SLED_FORM_TEXT && shape->count > 1 && object->type.size <= UINT16_MAX)
        draft.recipe.most_bytes = (uint16_t)(object->type.size > 0 ? object->type.size : 0);
    return draft;
}

static bool is_character(struct value_type type)
{
    return type.kind == TYPE_INTEGER &&
           (strcmp(type_name(&type), "char") == 0 || strcmp(type_name(&type), "char8_t") == 0);
}

static struct draft draft_of_array(const struct signature *signature, const struct object *object)
{
    const struct array_shape shape =
        type_array_shape(&signature->module->definitions, &object->type);

    if (!shape.is_plain)
        return unsupported(REASON_NOT_PLAIN);
    return is_character(shape.element) ? array_text(object, &shape)
                                       : of_parts("an array; name an element");
}

static struct draft draft_of_unwrapped(const struct signature *signature, struct object object)
{
    struct library_text text;
    struct draft draft;

    switch (object.type.kind) {
    case TYPE_INTEGER:
        return word(SLED_FORM_INTEGER, object_read(&object), object.type.is_signed);
    case TYPE_BOOL:
        return word(SLED_FORM_BOOL, object_read(&object), false);
    case TYPE_ENUM:
        draft = word(SLED_FORM_ENUM, object_read(&object), object.type.is_signed);
        draft.enumeration = object.type.die;
        return draft;
    case TYPE_POINTER:
        return word(is_character(type_of(&object.type.die)) ? SLED_FORM_TEXT : SLED_FORM_HEX,
                    object_read(&object), false);
    case TYPE_UNTYPED:
        return word(SLED_FORM_HEX, object_read(&object), false);
    case TYPE_FLOAT:
        return (object.type.size == 4 || object.type.size == 8) && !object.bits
                   ? word(SLED_FORM_FLOAT, object_read(&object), false)
                   : unsupported("neither a float nor a double");
    case TYPE_STRING:
        return fortran_text(signature, &object);
    case TYPE_ARRAY:
        return draft_of_array(signature, &object);
    case TYPE_RECORD:
        return library_find_text(&signature->module->definitions, &object.type, &text)
                   ? library_text(&object, text)
                   : of_parts("a struct; name a field");
    case TYPE_COMPLEX:
        return of_parts("complex; name real or imag");
    case TYPE_VECTOR:
        return unsupported("a vector");
    default:
        return unsupported("of a type that cannot be shown");
    }
}

struct draft draft_of(const struct signature *signature, const struct object *object)
{
    const struct object plain = object_unwrapped(signature, *object);
    const enum type_kind kind = plain.type.kind;
    const struct draft draft = draft_of_unwrapped(signature, plain);

    if (object->type.kind == TYPE_REFERENCE &&
        ((draft.has_parts && kind != TYPE_COMPLEX) || kind == TYPE_OTHER))
        return word(SLED_FORM_HEX, object_read(object), false);
    return draft;
}

static void add_named(draft_list *drafts, struct draft draft, const char *name)
{
    draft.name = xalloc_string(name);
    *ARRAY_PUSH(drafts) = draft;
}

static void truncate_drafts(draft_list *drafts, size_t count)
{
    while (drafts->count > count)
        free(drafts->items[--drafts->count].name);
}

struct spreading {
    const struct signature *signature;
    draft_list *drafts;
    size_t limit; /* of the drafts' count */
    size_t visited;
};

static bool spread(struct spreading *spreading, struct object object, const char *name, int depth);

/* Frees `name`. */
static bool spread_part(struct spreading *spreading, struct object part, char *name, int depth)
{
    const bool fits = spread(spreading, part, name, depth + 1);

    free(name);
    return fits;
}

static bool spread_record(struct spreading *spreading, struct object *object, const char *name,
                          int depth)
{
    bool fits = !type_complete(&spreading->signature->module->definitions, &object->type);

    for (struct type_field field = {0}; fits && type_next_field(&object->type, &field);)
        if (!dwarf_hasattr(&field.die, DW_AT_artificial))
            fits = spread_part(
                spreading, object_field(object, &field),
                field.name ? xalloc_format("%s.%s", name, field.name) : xalloc_string(name), depth);
    return fits;
}

static bool spread_array(struct spreading *spreading, const struct object *object, const char *name,
                         int depth)
{
    const struct signature *signature = spreading->signature;
    const struct array_shape shape =
        type_array_shape(&signature->module->definitions, &object->type);
    bool fits = shape.is_plain && (shape.count >= 0 || depth > 0);

    for (int64_t i = shape.first; fits && i < shape.first + shape.count; i++)
        fits = spread_part(spreading, object_element(signature, object, i),
                           xalloc_format("%s[%" PRId64 "]", name, i), depth);
    return fits;
}

/* Returns false once it is too large. */
static bool spread(struct spreading *spreading, struct object object, const char *name, int depth)
{
    const struct signature *signature = spreading->signature;
    struct draft draft = draft_of(signature, &object);

    if (depth > DEEPEST_TYPE || spreading->visited++ > 1000)
        return false;
    if (!draft.has_parts) {
        add_named(spreading->drafts, draft, name);
        return spreading->drafts->count <= spreading->limit;
    }
    object = object_unwrapped(signature, object);
    if (object.type.kind == TYPE_RECORD)
        return spread_record(spreading, &object, name, depth);
    if (object.type.kind == TYPE_ARRAY)
        return spread_array(spreading, &object, name, depth);
    return spread_part(spreading, object_complex_part(&object, 0), xalloc_format("%s.real", name),
                       depth) &&
           spread_part(spreading, object_complex_part(&object, 1), xalloc_format("%s.imag", name),
                       depth);
}

static void add_spread(const struct signature *signature, const struct object *object,
                       const char *name, draft_list *drafts)
{
    const size_t before = drafts->count;

    if (!spread(&(struct spreading){signature, drafts, before + MOST_SPREAD, 0}, *object, name,
                0)) {
        truncate_drafts(drafts, before);
        add_named(drafts, draft_of(signature, object), name);
    }
}

static struct draft as_number(const struct signature *signature, const struct object *named,
                              enum value_suffix suffix)
{
    struct object object = object_unwrapped(signature, *named);
    const enum sled_value_form form = suffix == SUFFIX_HEX ? SLED_FORM_HEX : SLED_FORM_INTEGER;
    const bool is_signed = suffix == SUFFIX_INT || suffix == SUFFIX_LONG;
    const bool is_whole = object.type.kind == TYPE_RECORD || object.type.kind == TYPE_ARRAY;

    if (is_whole && named->type.kind == TYPE_REFERENCE)
        object = *named;
    /* Above an int, a register holds anything. */
    if (object.type.kind == TYPE_UNTYPED && (suffix == SUFFIX_INT || suffix == SUFFIX_UINT))
        object.type.size = 4;
    return word(form, object_read(&object), is_signed);
}

static char *length_of(const struct signature *signature, const struct value_item *item,
                       struct draft *draft)
{
    struct piece address = piece_missing(PIECE_WORD, NULL);
    struct object length;
    size_t progress;

    address.route = draft->recipe.route;
    if (item->length.root) {
        char *problem = object_find(signature, &item->length, &length, &progress);

        if (problem)
            return problem;
        length = object_unwrapped(signature, length);
        if (length.type.kind != TYPE_INTEGER && length.type.kind != TYPE_UNTYPED)
            return xalloc_string("the length in :str[] is not an integer");
        /* These bits are right for an int and for a size_t. */
        if (length.type.kind == TYPE_UNTYPED)
            length.type.size = 4;
    }
    if (draft->recipe.form == SLED_FORM_TEXT && (item->length.root || item->fixed_length)) {
        const uint16_t most_bytes = draft->recipe.most_bytes;

        *draft = item->length.root
                     ? text_with_length(address, object_read(&length), length.type.is_signed)
                     : text_with_length(address, fixed(item->fixed_length), false);
        draft->recipe.most_bytes = most_bytes;
    }
    return NULL;
}

static char *as_text(const struct signature *signature, const struct value_item *item,
                     const struct object *named, struct draft *draft)
{
    const struct object object = object_unwrapped(signature, *named);
    struct definitions *definitions = &signature->module->definitions;
    const enum type_kind kind = object.type.kind;
    struct library_text text;

    if (kind == TYPE_ARRAY) {
        const struct array_shape shape = type_array_shape(definitions, &object.type);

        *draft = array_text(&object, &shape);
    } else if (kind == TYPE_STRING || library_find_text(definitions, &object.type, &text)) {
        *draft = draft_of_unwrapped(signature, object);
    } else if (kind == TYPE_POINTER || kind == TYPE_UNTYPED ||
               (kind == TYPE_INTEGER && object.type.size == 8 && !object.bits)) {
        const struct object target =
            kind == TYPE_POINTER ? object_element(signature, &object, 0) : object;

        *draft = library_find_text(definitions, &target.type, &text)
                     ? library_text(&target, text)
                     : word(SLED_FORM_TEXT, object_read(&object), false);
    } else {
        return xalloc_string(":str needs a pointer, an array or a string, and this is none");
    }
    return length_of(signature, item, draft);
}

static void mark_exit(draft_list *drafts, size_t first)
{
    for (size_t i = first; i < drafts->count; i++)
        drafts->items[i].recipe.uses |= SLED_USE_AT_EXIT;
}

static char *add_everything(const struct signature *signature, draft_list *drafts)
{
    if (signature->untyped_because)
        return xalloc_format("it %s, or ask for one of @arg1 to @arg%d or @return",
                             signature->untyped_because, MOST_UNTYPED);
    for (size_t i = 0; i < signature->declared_count; i++) {
        const struct parameter *parameter = &signature->parameters.items[i];
        const struct object object = object_of(parameter);

        if (!parameter->is_hidden)
            add_spread(signature, &object, parameter->name, drafts);
    }
    if (signature->result.type.kind != TYPE_VOID) {
        const struct object object = object_of(&signature->result);
        const size_t first = drafts->count;

        add_spread(signature, &object, signature->result.name, drafts);
        mark_exit(drafts, first);
    }
    return drafts->count ? NULL : xalloc_string("it has no parameters and no result");
}

static char *add_expression(const struct signature *signature, const struct value_item *item,
                            const struct object *object, const char *name, draft_list *drafts)
{
    struct draft draft;

    if (item->suffix == SUFFIX_STR) {
        char *problem = as_text(signature, item, object, &draft);

        if (problem)
            return problem;
        add_named(drafts, draft, name);
    } else if (item->suffix) {
        add_named(drafts, as_number(signature, object, item->suffix), name);
    } else {
        add_spread(signature, object, name, drafts);
    }
    if (!drafts->count)
        return xalloc_format("%s is empty", name);
    if (drafts->count > 1 && item->use == SLED_USE_FOLLOWED)
        return xalloc_format("%s has several values; name one, such as %s", name,
                             drafts->items[0].name);
    if (strcmp(drafts->items[0].reason, REASON_TOO_DEEP) == 0)
        return xalloc_format("%s takes more than %d reads of memory, which is the limit", name,
                             SLED_MOST_LOADS);
    if (value_path_is_result(&item->path))
        mark_exit(drafts, 0);
    return NULL;
}

char *drafts_of_item(const struct signature *signature, const struct value_item *item,
                     draft_list *drafts, size_t *progress)
{
    struct object object;

    *progress = 0;
    if (!item->path.root)
        return add_everything(signature, drafts);
    char *problem = object_find(signature, &item->path, &object, progress);

    if (problem)
        return problem;
    char *name = value_path_text(&item->path, item->path.steps.count);

    problem = add_expression(signature, item, &object, name, drafts);
    free(name);
    ++*progress;
    return problem;
}

void drafts_free(draft_list *drafts)
{
    truncate_drafts(drafts, 0);
    free(drafts->items);
}

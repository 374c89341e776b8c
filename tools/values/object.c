/* Each step changes the type and the place together. A place that is missing stays so, while the
   names that follow are still checked. */
#include "values/object.h"

#include "common/text/spelling.h"
#include "values/library_types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NAMES_LISTED 12

struct object object_of(const struct parameter *parameter)
{
    return (struct object){parameter->type, parameter->place, 0, 0};
}

static struct object unsupported(struct value_type type, const char *reason)
{
    return (struct object){type, place_whole(piece_missing(PIECE_UNSUPPORTED, reason)), 0, 0};
}

struct object object_field(const struct object *record, const struct type_field *field)
{
    if (field->bit < 0)
        return unsupported(field->type, "in a virtual base class");
    return (struct object){field->type, record->place, record->bit + field->bit, field->bits};
}

struct object object_complex_part(const struct object *complex, int part)
{
    struct object object = *complex;

    object.type.kind = TYPE_FLOAT;
    object.type.written = (Dwarf_Die){0};
    object.type.size /= 2;
    object.bit += part * object.type.size * 8;
    return object;
}

struct piece object_read(const struct object *object)
{
    const int64_t bits = object->bits ? object->bits : object->type.size * 8;

    if (bits <= 0 || bits > 64)
        return piece_missing(PIECE_UNSUPPORTED,
                             bits > 0 ? "wider than 64 bits" : "of unknown size");
    return place_read(&object->place, object->bit, (unsigned)bits);
}

/* Moves on by `count` of its size. */
static struct object advanced(struct object object, int64_t count)
{
    int64_t bits = 0;

    if (count &&
        (object.type.size < 0 || __builtin_mul_overflow(count * 8, object.type.size, &bits) ||
         llabs(bits / 2) > (int64_t)1 << 50))
        return unsupported(object.type, "its elements' size is unknown");
    if (object.place.count == 1 && object.place.pieces[0].kind == PIECE_MEMORY)
        piece_add(&object.place.pieces[0], bits / 8);
    else
        object.bit += bits;
    return object;
}

struct object object_element(const struct signature *signature, const struct object *object,
                             int64_t index)
{
    struct definitions *definitions = &signature->module->definitions;
    struct object element = *object;

    if (object->type.kind == TYPE_ARRAY) {
        const struct array_shape shape = type_array_shape(definitions, &object->type);

        element.type = shape.element;
        return shape.is_plain ? advanced(element, index - shape.first)
                              : unsupported(shape.element, REASON_NOT_PLAIN);
    }

    struct piece pointer = object_read(object);

    element = (struct object){
        .type = object->type.kind == TYPE_UNTYPED ? type_untyped() : type_of(&element.type.die),
        .place = place_whole(piece_pointee(pointer))};
    if (pointer.kind == PIECE_IMPLIED) {
        element.place = location_at_entry(&signature->entry, &pointer.target).place;
        element.bit = (int64_t)(int32_t)pointer.route.offsets[0] * 8;
    }
    if (element.type.kind == TYPE_VOID)
        element.type = type_untyped();
    if (index)
        type_complete(definitions, &element.type);
    return advanced(element, index);
}

struct object object_unwrapped(const struct signature *signature, struct object object)
{
    struct type_field held;

    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        if (object.type.kind == TYPE_REFERENCE)
            object = object_element(signature, &object, 0);
        else if (library_find_held(&signature->module->definitions, &object.type, &held))
            object = object_field(&object, &held);
        else
            break;
    }
    return object;
}

struct object object_behind(const struct signature *signature, struct object object)
{
    object = object_unwrapped(signature, object);
    for (int depth = 0; depth < DEEPEST_TYPE && object.type.kind == TYPE_POINTER; depth++)
        object = object_unwrapped(signature, object_element(signature, &object, 0));
    return object;
}

/* The right names that a wrong one is compared with. */
struct choices {
    struct sled_spelling spelling;
    struct xalloc_stream list;
    size_t count;
};

static void choices_open(struct choices *choices, const char *word)
{
    *choices = (struct choices){.spelling = {word, strlen(word), NULL, 0}};
    xalloc_stream_open(&choices->list);
}

static void choices_offer(struct choices *choices, const char *name)
{
    sled_spelling_offer(&choices->spelling, name);
    if (choices->count <= MOST_NAMES_LISTED)
        fprintf(choices->list.file, "%s%s", choices->count ? ", " : "",
                choices->count < MOST_NAMES_LISTED ? name : "...");
    choices->count++;
}

static char *choices_close(struct choices *choices, const char *owner, const char *noun)
{
    char *list = xalloc_stream_close(&choices->list);
    const struct sled_spelling *spelling = &choices->spelling;
    const bool is_close = sled_spelling_is_close(spelling);
    char *phrase = xalloc_format("%s has no %s '%s'; %s%s%s", owner, noun, spelling->word,
                                 is_close ? "did you mean '" : "it has ",
                                 is_close ? spelling->nearest
                                 : *list  ? list
                                          : "none",
                                 is_close ? "'?" : "");

    free(list);
    return phrase;
}

static bool offer_field(const struct type_field *field, void *choices)
{
    if (value_name_length(field->name) == strlen(field->name))
        choices_offer(choices, field->name);
    return false;
}

static char *take_field(const struct signature *signature, struct object *object, const char *owner,
                        const char *name)
{
    struct definitions *definitions = &signature->module->definitions;
    struct type_field field;
    struct choices choices;

    /* A wrapper's own fields can still be named. */
    if (object->type.kind != TYPE_RECORD || type_complete(definitions, &object->type) ||
        !type_find_field(definitions, &object->type, name, &field))
        *object = object_behind(signature, *object);
    if (object->type.kind == TYPE_COMPLEX &&
        (strcmp(name, "real") == 0 || strcmp(name, "imag") == 0)) {
        *object = object_complex_part(object, *name == 'i');
        return NULL;
    }
    if (object->type.kind == TYPE_UNTYPED)
        return xalloc_format(
            "%s has no type, and so no fields; [N] gives the Nth word behind a pointer", owner);
    if (object->type.kind != TYPE_RECORD)
        return xalloc_format("%s is not a struct or a pointer to one, so it has no field '%s'",
                             owner, name);
    const char *problem = type_complete(definitions, &object->type);

    if (problem)
        return xalloc_format("the fields of %s (%s) are unknown: %s", owner,
                             type_name(&object->type), problem);
    if (type_find_field(definitions, &object->type, name, &field)) {
        *object = object_field(object, &field);
        return NULL;
    }
    choices_open(&choices, name);
    type_visit_fields(definitions, &object->type, offer_field, &choices);
    return choices_close(&choices, owner, "field");
}

static char *take_index(const struct signature *signature, struct object *object, const char *owner,
                        int64_t index)
{
    *object = object_unwrapped(signature, *object);
    if (object->type.kind == TYPE_ARRAY) {
        const struct array_shape shape =
            type_array_shape(&signature->module->definitions, &object->type);

        /* An array of one is the old way to write a flexible one. */
        if (shape.is_plain && shape.count > 1 &&
            (index < shape.first || index - shape.first >= shape.count))
            return xalloc_format("%s has no element %" PRId64 "; they go from %" PRId64
                                 " to %" PRId64,
                                 owner, index, shape.first, shape.first + shape.count - 1);
    } else if (object->type.kind != TYPE_POINTER && object->type.kind != TYPE_UNTYPED) {
        return xalloc_format("%s is not an array or a pointer, so it takes no index", owner);
    }
    *object = object_element(signature, object, index);
    return NULL;
}

static char *explain_root(const struct signature *signature, const struct value_path *path)
{
    struct choices choices;

    if (signature->untyped_because)
        return xalloc_format("it %s, or ask for arg1 to arg%d or return",
                             signature->untyped_because, MOST_UNTYPED);
    if (value_path_is_result(path))
        return xalloc_string("it returns nothing");
    choices_open(&choices, path->root);
    for (size_t i = 0; i < signature->declared_count; i++)
        if (!signature->parameters.items[i].is_hidden)
            choices_offer(&choices, signature->parameters.items[i].name);
    if (signature->result.type.kind != TYPE_VOID)
        choices_offer(&choices, signature->result.name);
    return choices_close(&choices, "it", "parameter");
}

char *object_find(const struct signature *signature, const struct value_path *path,
                  struct object *object, size_t *progress)
{
    const struct parameter *parameter = signature_find(signature, path->root);
    char *problem = NULL;

    *progress = 0;
    if (!parameter)
        return explain_root(signature, path);
    if (signature->untyped_because && path->steps.count && path->steps.items[0].field)
        return xalloc_format("it %s, to name fields", signature->untyped_because);
    *object = object_of(parameter);
    for (size_t i = 0; i < path->steps.count && !problem; i++) {
        const struct path_step *step = &path->steps.items[i];
        char *owner = value_path_text(path, i);

        problem = step->field ? take_field(signature, object, owner, step->field)
                              : take_index(signature, object, owner, step->index);
        free(owner);
        /* To miss a struct's field is nearer than to find no struct. */
        *progress += problem && object->type.kind != TYPE_RECORD ? 1 : 2;
    }
    return problem;
}

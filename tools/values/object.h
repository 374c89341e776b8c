/* Follows a path from a parameter to the object that it names. */
#ifndef SLED_TOOLS_VALUES_OBJECT_H
#define SLED_TOOLS_VALUES_OBJECT_H

#include "values/item.h"
#include "values/signature.h"

#define REASON_NOT_PLAIN "an array with a descriptor, or of a rank over 1"

struct object {
    struct value_type type;
    struct place place; /* of the whole that it is a part of */
    int64_t bit;        /* where it begins in that */
    unsigned bits;      /* of a bit-field; or 0 */
};

struct object object_of(const struct parameter *parameter);
struct object object_field(const struct object *record, const struct type_field *field);

/* The real part is the 0th. */
struct object object_complex_part(const struct object *complex, int part);

/* What a pointer or a reference points to, or an array's element. */
struct object object_element(const struct signature *signature, const struct object *object,
                             int64_t index);

/* Looks through references, smart pointers' wrappings and atomics. */
struct object object_unwrapped(const struct signature *signature, struct object object);

/* What `.field` applies to: the same, but through pointers too. */
struct object object_behind(const struct signature *signature, struct object object);

/* Its bits, if there are at most 64. */
struct piece object_read(const struct object *object);

/* Returns NULL, or a phrase for the caller to free: what is wrong, with the nearest right name.
   `*progress` grows with how far the path was right. */
char *object_find(const struct signature *signature, const struct value_path *path,
                  struct object *object, size_t *progress);

#endif

/* Decides how an object is shown, and so what is read of it. */
#ifndef SLED_TOOLS_VALUES_RECIPE_H
#define SLED_TOOLS_VALUES_RECIPE_H

#include "values/object.h"

/* A recipe whose strings and enumerators have no place in a plan yet. */
struct draft {
    struct sled_value_recipe recipe;
    char *name;
    const char *reason;    /* a constant */
    bool has_parts;        /* it is unsupported only as one value */
    Dwarf_Die enumeration; /* of an enum */
};

typedef ARRAY(struct draft) draft_list;

/* With no name, and by the object's own type. A struct is one value here: its address if it was
   named by a reference, and else unsupported. */
struct draft draft_of(const struct signature *signature, const struct object *object);

/* Adds what an item asks of the function. Returns NULL, or a phrase as object_find does. */
char *drafts_of_item(const struct signature *signature, const struct value_item *item,
                     draft_list *drafts, size_t *progress);
void drafts_free(draft_list *drafts);

#endif

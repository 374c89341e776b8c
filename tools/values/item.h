/* The syntax of an item of values= or follow=: GLOB, or GLOB@EXPR. */
#ifndef SLED_TOOLS_VALUES_ITEM_H
#define SLED_TOOLS_VALUES_ITEM_H

#include "common/abi/values.h"
#include "common/text/glob.h"
#include "util/xalloc.h"

struct path_step {
    char *field; /* NULL for an index */
    int64_t index;
};

struct value_path {
    char *root; /* NULL if there is no path */
    ARRAY(struct path_step) steps;
};

enum value_suffix {
    SUFFIX_NONE,
    SUFFIX_STR,
    SUFFIX_INT,
    SUFFIX_UINT,
    SUFFIX_LONG,
    SUFFIX_ULONG,
    SUFFIX_HEX,
    SUFFIXES,
};

struct value_item {
    struct sled_glob text; /* all of it */
    struct sled_glob glob;
    enum sled_value_use use;
    struct value_path path;
    enum value_suffix suffix;
    struct value_path length; /* of :str[EXPR] */
    int64_t fixed_length;     /* of :str[N]; or 0 */
    char *mistake;            /* in its syntax, or NULL */
};

/* `text` must outlive the item. */
struct value_item value_item_parse(struct sled_glob text, enum sled_value_use use);
void value_item_free(struct value_item *item);

/* The root and its first `steps` steps, as a recipe is named. The caller frees it. */
char *value_path_text(const struct value_path *path, size_t steps);
bool value_path_is_result(const struct value_path *path);

/* How many bytes at the start of `text` can be the name of a parameter or a field. */
size_t value_name_length(const char *text);

#endif

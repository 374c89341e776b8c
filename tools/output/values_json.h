/* A call's values for programs: as typed JSON, and as the arguments of a timeline. */
#ifndef SLED_TOOLS_VALUES_JSON_H
#define SLED_TOOLS_VALUES_JSON_H

#include "replay/call_values.h"
#include "util/json.h"
#include "util/typed_value.h"

/* An array with an object for each. `list` may be NULL. */
void values_write_json(struct json *json, const char *key, const struct value_list *list);

/* The same, as a string to be freed. */
char *values_json_text(const struct value_list *list);

/* Hands each to `add` under a key of its own, such as "values.request.key". It is a number if every
   viewer can hold that exactly, and else text, as it is spelt. */
void values_write_arguments(const struct value_list *list,
                            void (*add)(void *state, const char *key, const struct value *value),
                            void *state);

#endif

/* Spells a call's values for people. All that it writes is printable, so is safe in a terminal. */
#ifndef SLED_TOOLS_VALUE_TEXT_H
#define SLED_TOOLS_VALUE_TEXT_H

#include "replay/call_values.h"

/* As -3, 0x7f1e70137a00, true, READ|WRITE, 0.1 or "user:57". A text that was cut has … after its
   quotes. Whatever is not a value is in angle brackets, as <unreadable>. */
void value_spell(FILE *output, const struct call_value *value);

/* The same, as a string to be freed. */
char *value_spelling(const struct call_value *value);

/* What follows a function's name, as `(request.key="user:57", n=3) = 0`; or "" for NULL or an empty
   list. The caller frees it. */
char *value_list_spelling(const struct value_list *list);

/* The name, with that after it. The name is not escaped. The caller frees it. */
char *value_list_call(const char *name, const struct value_list *list);

/* `request.key="user:57", return=0`, to be freed. */
char *value_list_pairs(const struct value_list *list);

/* Whether it is how the lack of a value is spelt. */
bool value_spells_lack(const char *text);

#endif

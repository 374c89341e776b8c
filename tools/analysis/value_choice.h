/* One value that a command line names. */
#ifndef SLED_TOOLS_VALUE_CHOICE_H
#define SLED_TOOLS_VALUE_CHOICE_H

#include "replay/call_values.h"
#include "replay/traces.h"

#define VALUE_ANY_USE (SLED_USE_SHOWN | SLED_USE_FOLLOWED)

struct value_choice {
    char *glob;                /* or NULL */
    char *name;                /* as a plan has it */
    enum sled_value_form form; /* what its suffix prefers, or 0 */
};

/* Reads [GLOB@]EXPR. Returns false if a part is empty. */
bool value_choice_read(struct value_choice *choice, const char *text, size_t length);
void value_choice_free(struct value_choice *choice);

/* Clears, in `chosen`, each function that lacks the value in every trace. If none is left, ends the
   tool with a message. */
void value_choice_narrow(const struct value_choice *choice, struct traces *traces, bool *chosen);

/* NULL if the list lacks it. */
const struct call_value *value_choice_find(const struct value_choice *choice,
                                           const struct value_list *list);

#endif

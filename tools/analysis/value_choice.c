/* Finds which functions have a value, and says what to ask for if none has. */
#include "analysis/value_choice.h"

#include "common/text/spelling.h"
#include "read/function_choice.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

static enum sled_value_form form_of_suffix(const char *suffix)
{
    if (strncmp(suffix, ":str", strlen(":str")) == 0)
        return SLED_FORM_TEXT;
    if (strcmp(suffix, ":hex") == 0)
        return SLED_FORM_HEX;
    return *suffix ? SLED_FORM_INTEGER : 0;
}

bool value_choice_read(struct value_choice *choice, const char *text, size_t length)
{
    const char *sign = memrchr(text, '@', length), *start = sign ? sign + 1 : text;
    char *name = xalloc_format("%.*s", (int)(text + length - start), start), *end = name;
    const char *suffix = strchrnul(name, ':');

    *choice = (struct value_choice){sign ? xalloc_format("%.*s", (int)(sign - text), text) : NULL,
                                    name, form_of_suffix(suffix)};
    for (const char *at = name; at < suffix; at++) {
        if (at[0] == '-' && at[1] == '>')
            *end++ = '.', at++;
        else if (*at != ' ')
            *end++ = *at;
    }
    *end = '\0';
    return *name && sign != text;
}

void value_choice_free(struct value_choice *choice)
{
    free(choice->glob);
    free(choice->name);
}

/* What a look through the plans has found. */
struct search {
    const char *name;
    const bool *chosen;
    bool *has_value;               /* for each function */
    uint32_t other_function;       /* one that has it, but is not chosen */
    struct sled_spelling spelling; /* among the values of those that are chosen */
};

static void search_function(struct search *search, const struct valued_function *valued)
{
    for (uint32_t i = 0; i < valued->count; i++) {
        const char *name = sled_plan_string(valued->plan, valued->recipes[i].name);
        const bool is_it = strcmp(name, search->name) == 0;

        if (search->chosen[valued->function]) {
            search->has_value[valued->function] |= is_it;
            sled_spelling_offer(&search->spelling, name);
        } else if (is_it) {
            search->other_function = valued->function;
        }
    }
}

static _Noreturn void explain_lack(const struct value_choice *choice, const struct search *search,
                                   struct traces *traces)
{
    char *remedy = xalloc_format("record with values=%s@%s",
                                 choice->glob ? choice->glob : "FUNCTION", choice->name);

    if (!traces_have_values(traces))
        cli_fail("no values were recorded; %s", remedy);
    if (search->other_function)
        cli_fail("'%s' was recorded of %s, but not of the chosen functions; choose that one, or %s",
                 choice->name, function_name(&traces->functions, search->other_function), remedy);
    if (search->spelling.nearest)
        cli_fail("no value '%s' was recorded; the nearest is '%s', and 'sledtrace info' lists "
                 "them all; or %s",
                 choice->name, search->spelling.nearest, remedy);
    cli_fail("no values were recorded of the chosen functions; 'sledtrace info' lists those of "
             "others; or %s",
             remedy);
}

void value_choice_narrow(const struct value_choice *choice, struct traces *traces, bool *chosen)
{
    const size_t count = traces->functions.all.count;
    bool *matched = choice->glob ? function_choice(&traces->functions, choice->glob) : NULL;
    struct search search = {choice->name, chosen, xalloc_zeroed(count, sizeof(bool)),
                            .spelling = {choice->name, strlen(choice->name)}};

    for (size_t i = 0; matched && i < count; i++)
        chosen[i] &= matched[i];
    for (const struct trace *trace = traces->all; trace < traces->all + traces->count; trace++)
        for (size_t i = 0; i < trace->values.functions.count; i++)
            search_function(&search, &trace->values.functions.items[i]);
    if (!memchr(search.has_value, true, count))
        explain_lack(choice, &search, traces);
    memcpy(chosen, search.has_value, count);
    free(search.has_value);
    free(matched);
}

const struct call_value *value_choice_find(const struct value_choice *choice,
                                           const struct value_list *list)
{
    const struct call_value *found = NULL;

    for (const struct call_value *value = list->items; value < list->items + list->count; value++)
        if (strcmp(value->name, choice->name) == 0 &&
            (!found || value->recipe->form == choice->form))
            found = value;
    return found;
}

/* No two values of a type are spelt alike, NaNs apart, and none like the lack of a value. */
#include "replay/value_text.h"

#include "util/escape.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const lacks[] = {
    [VALUE_UNREADABLE] = "unreadable",   [VALUE_NULL] = "null",
    [VALUE_UNSEEN] = "not seen",         [VALUE_REMOVED] = "removed by the compiler",
    [VALUE_UNSUPPORTED] = "unsupported",
};

static void spell_real(FILE *output, const struct call_value *value)
{
    const bool is_narrow = value->recipe->route.bit_size == 32;
    const double number = value_real(value);
    char text[32];

    for (int digits = is_narrow ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_narrow ? (double)strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    fputs(isnan(number) ? "nan" : text, output);
}

static void spell_integer(FILE *output, const struct call_value *value)
{
    if (value->recipe->route.is_signed)
        fprintf(output, "%" PRId64, (int64_t)value->word);
    else
        fprintf(output, "%" PRIu64, value->word);
}

/* Only an enum whose every name is one bit, or none, is taken for a set of flags. */
static bool is_set_of_flags(const struct sled_enumerator *names, size_t count, uint64_t word)
{
    uint64_t named = 0;

    for (size_t i = 0; i < count; i++) {
        if (names[i].value & (names[i].value - 1))
            return false;
        named |= names[i].value;
    }
    return word && !(word & ~named);
}

static void spell_enum(FILE *output, const struct call_value *value)
{
    const struct sled_enumerator *names =
        sled_plan_enumerators(value->plan) + value->recipe->first_enumerator;
    const size_t count = value->recipe->enumerator_count;
    uint64_t left = value->word;

    for (size_t i = 0; i < count; i++) {
        if (names[i].value == value->word) {
            escape_terminal(output, sled_plan_string(value->plan, names[i].name));
            return;
        }
    }
    if (!is_set_of_flags(names, count, value->word)) {
        spell_integer(output, value);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!(names[i].value & left))
            continue;
        escape_terminal(output, sled_plan_string(value->plan, names[i].name));
        left &= ~names[i].value;
        fputs(left ? "|" : "", output);
    }
}

static void spell_text(FILE *output, const struct call_value *value)
{
    char text[SLED_MOST_TEXT_BYTES + 1];

    *(char *)mempcpy(text, value->text, value->word) = '\0';
    escape_literal(output, text, value->word);
    fputs(value->state == VALUE_CUT ? "…" : "", output);
}

static void spell_lack(FILE *output, const struct call_value *value)
{
    const char *reason = sled_plan_string(value->plan, value->recipe->reason);

    fprintf(output, "<%s", lacks[value->state]);
    if (value->state == VALUE_UNSUPPORTED && *reason) {
        fputs(": ", output);
        escape_terminal(output, reason);
    }
    fputc('>', output);
}

bool value_spells_lack(const char *text)
{
    for (enum value_state state = VALUE_UNREADABLE; *text == '<' && state < SLED_COUNT(lacks);
         state++)
        if (strncmp(text + 1, lacks[state], strlen(lacks[state])) == 0 &&
            strcmp(text + 1 + strlen(lacks[state]), ">") == 0)
            return true;
    return false;
}

void value_spell(FILE *output, const struct call_value *value)
{
    const enum sled_value_form form = value->recipe->form;

    if (!value_is_known(value))
        spell_lack(output, value);
    else if (form == SLED_FORM_TEXT)
        spell_text(output, value);
    else if (form == SLED_FORM_HEX)
        fprintf(output, "0x%" PRIx64, value_bits(value));
    else if (form == SLED_FORM_BOOL && value->word <= 1)
        fputs(value->word ? "true" : "false", output);
    else if (form == SLED_FORM_ENUM)
        spell_enum(output, value);
    else if (form == SLED_FORM_FLOAT)
        spell_real(output, value);
    else
        spell_integer(output, value);
}

char *value_spelling(const struct call_value *value)
{
    struct xalloc_stream stream;

    value_spell(xalloc_stream_open(&stream), value);
    return xalloc_stream_close(&stream);
}

static const struct call_value *find_result(const struct value_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, "return") == 0)
            return &list->items[i];
    return NULL;
}

static void spell_pair(FILE *output, const struct call_value *value)
{
    escape_terminal(output, value->name);
    fputc('=', output);
    value_spell(output, value);
}

static void spell_list(FILE *output, const struct value_list *list)
{
    const struct call_value *result = find_result(list);
    size_t written = 0;

    for (const struct call_value *value = list->items; value < list->items + list->count; value++) {
        if (value == result)
            continue;
        fputs(written++ ? ", " : "(", output);
        spell_pair(output, value);
    }
    fputs(written ? ")" : "", output);
    if (result) {
        fputs(" = ", output);
        value_spell(output, result);
    }
}

char *value_list_spelling(const struct value_list *list)
{
    struct xalloc_stream stream;

    if (!list || !list->count)
        return xalloc_string("");
    spell_list(xalloc_stream_open(&stream), list);
    return xalloc_stream_close(&stream);
}

char *value_list_call(const char *name, const struct value_list *list)
{
    char *values = value_list_spelling(list);
    /* A C++ name has the types of its parameters already. */
    char *text =
        xalloc_format("%s%s%s", name, *values == '(' && strchr(name, '(') ? " " : "", values);

    free(values);
    return text;
}

char *value_list_pairs(const struct value_list *list)
{
    struct xalloc_stream stream;
    FILE *output = xalloc_stream_open(&stream);

    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? ", " : "", output);
        spell_pair(output, &list->items[i]);
    }
    return xalloc_stream_close(&stream);
}

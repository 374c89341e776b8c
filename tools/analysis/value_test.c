/* A value can be written as it is shown, or as a plain number or text. */
#include "analysis/value_test.h"

#include "replay/value_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum likeness {
    DIFFERENT,
    SAME,
    UNDECIDED,
};

bool value_tests_add(struct value_tests *tests, const char *text)
{
    const char *sign = strchr(text, '=');

    if (!sign || sign == text)
        return false;

    struct value_test *test = ARRAY_PUSH(&tests->all);

    test->is_negated = sign[-1] == '!';
    test->wanted = sign + 1;
    return value_choice_read(&test->choice, text, (size_t)(sign - text) - test->is_negated);
}

void value_tests_free(struct value_tests *tests)
{
    for (size_t i = 0; i < tests->all.count; i++)
        value_choice_free(&tests->all.items[i].choice);
    free(tests->all.items);
}

static bool is_spelt(const struct call_value *value, const char *wanted)
{
    char *spelling = value_spelling(value);
    const bool is_same = strcmp(spelling, wanted) == 0;

    free(spelling);
    return is_same;
}

/* Whether a text that was cut could go on to be spelt so. The cut may split a character, which is
   then spelt by its bytes, so only the plain start is compared. */
static bool may_be_spelt(const struct call_value *value, const char *wanted)
{
    size_t plain = 0;

    while (plain < value->word && value->text[plain] >= ' ' && value->text[plain] <= '~' &&
           !strchr("\"\\", value->text[plain]))
        plain++;
    return strncmp(wanted + 1, value->text, plain) == 0 && strlen(wanted) > value->word + 2;
}

static enum likeness compare_text(const struct call_value *value, const char *wanted)
{
    const size_t length = strlen(wanted);
    const bool is_cut = value->state == VALUE_CUT;

    if (*wanted == '"')
        return is_spelt(value, wanted)                 ? SAME
               : is_cut && may_be_spelt(value, wanted) ? UNDECIDED
                                                       : DIFFERENT;
    if (length < value->word || memcmp(wanted, value->text, value->word) != 0)
        return DIFFERENT;
    if (length > value->word)
        return is_cut ? UNDECIDED : DIFFERENT;
    return is_cut ? DIFFERENT : SAME;
}

static bool is_same_real(const struct call_value *value, const char *wanted)
{
    char *end;
    const double number =
        value->recipe->route.bit_size == 32 ? (double)strtof(wanted, &end) : strtod(wanted, &end);

    return end != wanted && !*end && number == value_real(value);
}

static bool is_same_integer(const struct call_value *value, const char *wanted)
{
    const bool is_negative = *wanted == '-';
    const char *digits = wanted + is_negative;
    const bool is_hex = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    char *end;

    errno = 0;

    const uint64_t size = strtoull(digits, &end, is_hex ? 16 : 10);

    if (!isdigit((unsigned char)*digits) || *end || errno)
        return false;
    if (is_hex && !is_negative)
        return size == value_bits(value);
    return value->word == (is_negative ? -size : size) &&
           (!size || is_negative == value_is_negative(value));
}

static enum likeness compare(const struct call_value *value, const char *wanted)
{
    if (value && !value_is_known(value) && is_spelt(value, wanted))
        return SAME;
    if (value && value_spells_lack(wanted))
        return DIFFERENT;
    if (!value || !value_is_known(value))
        return value && value->state == VALUE_NULL ? DIFFERENT : UNDECIDED;
    if (value->text)
        return compare_text(value, wanted);
    if (value->recipe->form == SLED_FORM_FLOAT ? is_same_real(value, wanted)
                                               : is_same_integer(value, wanted))
        return SAME;
    return !isdigit((unsigned char)*wanted) && is_spelt(value, wanted) ? SAME : DIFFERENT;
}

bool value_tests_pass(struct value_tests *tests, const struct trace *trace, const struct call *call)
{
    struct value_list list;
    bool is_decided = true;

    if (!tests->all.count)
        return true;
    call_values_list(&list, trace, call, VALUE_ANY_USE);
    for (size_t i = 0; i < tests->all.count; i++) {
        const struct value_test *test = &tests->all.items[i];
        const enum likeness likeness =
            compare(value_choice_find(&test->choice, &list), test->wanted);

        if (likeness == (test->is_negated ? SAME : DIFFERENT)) {
            tests->failed++;
            return false;
        }
        is_decided &= likeness != UNDECIDED;
    }
    tests->undecided += !is_decided;
    return is_decided;
}

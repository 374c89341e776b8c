/* Finds an option by its key, and parses its value. */
#include "common/options/options.h"

#include "common/text/spelling.h"
#include "common/text/value.h"

#include <string.h>

enum {
    SMALLEST_MAX_SIZE = 64 << 10,
    LONGEST_QUOTED = 80,
};

static bool parse_choice(const struct option_row *option, const char *value, void *field,
                         struct text *error)
{
    return value_choice(value, option->choices, field, error);
}

static bool parse_size(const struct option_row *option, const char *value, void *field,
                       struct text *error)
{
    (void)option;
    if (!value_size(value, field, error))
        return false;
    if (*(const uint64_t *)field >= SMALLEST_MAX_SIZE)
        return true;
    text_format(error, "give at least 64K.");
    return false;
}

static bool parse_globs(const struct option_row *option, const char *value, void *field,
                        struct text *error)
{
    struct sled_glob glob;

    *(const char **)field = value;
    if (sled_glob_next(&value, &glob))
        return true;
    text_format(error, "give function names or globs, as in %s=parse*,main.", option->key);
    return false;
}

static bool parse_buffer(const struct option_row *option, const char *value, void *field,
                         struct text *error)
{
    if (!parse_size(option, value, field, error))
        return false;
    if (*(const uint64_t *)field <= OPTIONS_LARGEST_BUFFER)
        return true;
    text_format(error, "give at most 4G.");
    return false;
}

static bool parse_duration(const struct option_row *option, const char *value, void *field,
                           struct text *error)
{
    (void)option;
    if (!value_time(value, field, error))
        return false;
    if (!*(const uint64_t *)field)
        text_format(error, "give a time above 0, or leave the option out.");
    return *(const uint64_t *)field;
}

#define PARSE_AS(name, parse)                                                         \
    static bool name(const struct option_row *option, const char *value, void *field, \
                     struct text *error)                                              \
    {                                                                                 \
        (void)option;                                                                 \
        return parse(value, field, error);                                            \
    }

PARSE_AS(parse_boolean, value_boolean)
PARSE_AS(parse_time, value_time)
PARSE_AS(parse_count, value_count)
PARSE_AS(parse_percentage, value_percentage)
PARSE_AS(parse_signal, value_signal)

bool option_cut_expression(struct sled_glob *item)
{
    size_t length = item->length;

    while (length && item->text[length - 1] != '@')
        length--;
    if (length)
        item->length = length - 1;
    return length;
}

static bool items_are_whole(const char *items, bool need_expressions)
{
    size_t count = 0;

    for (struct sled_glob item; sled_glob_next(&items, &item); count++) {
        const size_t length = item.length;

        if (option_cut_expression(&item) ? !item.length || item.length + 1 == length
                                         : need_expressions)
            return false;
    }
    return count;
}

static bool parse_values(const struct option_row *option, const char *value, void *field,
                         struct text *error)
{
    const bool is_good = items_are_whole(value, false);

    *(const char **)field = value;
    if (!is_good)
        text_format(error,
                    "give functions, or values of theirs, as in %s=parse,handle@request.key.",
                    option->key);
    return is_good;
}

static bool parse_follow(const struct option_row *option, const char *value, void *field,
                         struct text *error)
{
    const bool is_good = items_are_whole(value, true);

    *(const char **)field = value;
    if (!is_good)
        text_format(error, "give each function with a value, as in %s=submit@job.id,work@job.id.",
                    option->key);
    return is_good;
}

static bool split_timed(const char *key, struct sled_glob *glob, uint64_t *ns, struct text *error)
{
    char bytes[32];
    struct text time = text_in(bytes, sizeof bytes);
    const size_t length = glob->length;

    if (!option_cut_expression(glob) || !glob->length) {
        text_format(error, "give each function with a time, as in %s=handle_request@30ms.", key);
        return false;
    }
    text_add(&time, glob->text + glob->length + 1, length - glob->length - 1);
    return value_time(time.overflowed ? "" : bytes, ns, error);
}

bool option_split_slow(struct sled_glob *glob, uint64_t *ns, struct text *error)
{
    return split_timed("slow", glob, ns, error);
}

static bool parse_slow(const struct option_row *option, const char *value, void *field,
                       struct text *error)
{
    struct sled_glob glob;
    unsigned count = 0;
    uint64_t ns = 0;

    *(const char **)field = value;
    for (; sled_glob_next(&value, &glob); count++)
        if (!split_timed(option->key, &glob, &ns, error))
            return false;
    if (count < 1 || count > OPTIONS_MAX_SLOW)
        text_format(error, "give 1 to %u of %s.", (unsigned)OPTIONS_MAX_SLOW, option->placeholder);
    return count >= 1 && count <= OPTIONS_MAX_SLOW;
}

size_t option_placeholder_length(const char *text)
{
    static const char *const placeholders[] = {"{name}", "{time}", "{pid}", NULL};

    for (const char *const *known = placeholders; *text == '{' && *known; known++)
        if (strncmp(text, *known, strlen(*known)) == 0)
            return strlen(*known);
    return 0;
}

static bool parse_path(const struct option_row *option, const char *value, void *field,
                       struct text *error)
{
    (void)option;
    *(const char **)field = value;
    for (const char *at = value; *at; at++) {
        if (strncmp(at, "{{", 2) == 0) {
            at++;
        } else if (*at == '{' && !option_placeholder_length(at)) {
            text_format(error, "the placeholders are {name}, {time} and {pid}.");
            return false;
        }
    }
    if (!*value)
        text_format(error, "give a file, or a folder that ends with /.");
    return *value;
}

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ROW(key, type, choices, placeholder, standard, needs, help) \
    {#key, parse_##type, choices, placeholder, standard, help, needs},

const struct option_row option_table[OPTION_COUNT] = {SLED_EACH_OPTION(ROW)};

static int quoted_length(size_t length)
{
    return length > LONGEST_QUOTED ? LONGEST_QUOTED : (int)length;
}

const struct option_row *option_find(const char *key, size_t length, struct text *error)
{
    struct sled_spelling spelling = {.word = key, .length = length};

    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if (strncmp(option->key, key, length) == 0 && !option->key[length])
            return option;
        sled_spelling_offer(&spelling, option->key);
    }
    text_format(error, "unknown option '%.*s'; ", quoted_length(length), key);
    if (sled_spelling_is_close(&spelling))
        text_format(error, "did you mean '%s'?", spelling.nearest);
    else
        text_format(error, "the nearest is '%s', and help=1 lists them all.", spelling.nearest);
    return NULL;
}

bool option_begins(const char *text)
{
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT;
         option++)
        if (strncmp(text, option->key, strlen(option->key)) == 0 &&
            text[strlen(option->key)] == '=')
            return true;
    return false;
}

bool option_parse(const struct option_row *option, const char *value, void *field,
                  struct text *error)
{
    char advice_bytes[128];
    struct text advice = text_in(advice_bytes, sizeof advice_bytes);

    if (option->parse(option, value, field, &advice))
        return true;
    text_format(error, "bad value '%.*s' for %s; %s", quoted_length(strlen(value)), value,
                option->key, advice_bytes);
    return false;
}

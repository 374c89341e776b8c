/* Splits SLED_OPTIONS into the rows of common/options/options.h, and lists them. */
#include "session/options.h"

#include "os/message.h"
#include "common/text/quantity.h"

#include <string.h>

enum {
    LONGEST_QUOTED = 80,
};

#define FIELD(key, ...) offsetof(struct options, key),

#define FIELD_OF_boolean bool
#define FIELD_OF_buffer uint64_t
#define FIELD_OF_choice unsigned
#define FIELD_OF_count uint64_t
#define FIELD_OF_duration uint64_t
#define FIELD_OF_follow const char *
#define FIELD_OF_globs const char *
#define FIELD_OF_path const char *
#define FIELD_OF_percentage uint64_t
#define FIELD_OF_signal int
#define FIELD_OF_size uint64_t
#define FIELD_OF_slow const char *
#define FIELD_OF_time uint64_t
#define FIELD_OF_values const char *
#define CHECK_FIELD(key, type, ...)                                                         \
    _Static_assert(                                                                         \
        __builtin_types_compatible_p(__typeof__((struct options){0}.key), FIELD_OF_##type), \
        "the field of " #key " is not what its parser writes");

SLED_EACH_OPTION(CHECK_FIELD)

/* In the order of option_table. */
static const size_t fields[] = {SLED_EACH_OPTION(FIELD)};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static size_t key_length(const char *at)
{
    size_t length = 0;

    while (at[length] == '_' || at[length] == '-' || (at[length] >= '0' && at[length] <= '9') ||
           ((at[length] | 0x20) >= 'a' && (at[length] | 0x20) <= 'z'))
        length++;
    return length;
}

static bool is_mark(char c)
{
    return c == ':' || c == ',' || c == ';';
}

/* A mark separates only before `key=`, so that `ns::f,g` stays one value; but not in `S::operator=`
   or `f,operator==`. */
static bool at_separator(const char *at)
{
    if (!is_mark(*at))
        return is_space(*at);

    const size_t length = key_length(at + 1);

    if (length == 0)
        return !at[1] || is_space(at[1]);
    return at[1 + length] == '=' && strncmp(at + 1, "operator", 8) != 0;
}

/* Whether what was meant to separate is followed by an option: | or &, a \n that nothing expanded,
   or a space from outside ASCII. */
static bool at_false_separator(const char *at)
{
    if (*at == '\\' && at[1])
        return option_begins(at + 2) || option_begins(at + 1);
    return (*at == '|' || *at == '&' || *at == '+' || *at & 0x80) && option_begins(at + 1);
}

/* As in `min_time=20.0 us`, which is how times and sizes are printed. */
static bool is_before_unit(const char *at)
{
    return sled_is_digit(at[-1]) && sled_spaced_unit_length(at);
}

/* Copies a value to `*storage` without its quotes. Returns its end, or NULL with an `error`. */
static const char *take_value(const char *key, const char *at, char **storage, struct text *error)
{
    char quote = '\0';

    for (; *at && (quote || !at_separator(at) || is_before_unit(at)); at++) {
        if (!quote && at_false_separator(at)) {
            text_format(error,
                        "the value of %s runs into another option; put a plain space between them, "
                        "or quote the value.",
                        key);
            return NULL;
        }
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *(*storage)++ = *at;
    }
    *(*storage)++ = '\0';
    if (quote)
        text_format(error, "the value of %s has an open quote; close it.", key);
    return quote ? NULL : at;
}

static bool set_option(struct options *options, const struct option_row *option, const char *value,
                       struct text *error)
{
    return option_parse(option, value, (char *)options + fields[option - option_table], error);
}

static bool takes_globs(const struct option_row *option)
{
    return option && strncmp(option->placeholder, "GLOB", 4) == 0;
}

/* Whether the word can only be one more name for the list before it. */
static bool is_stray_glob(const struct option_row *previous, const char *at, size_t length)
{
    char unused[1];
    struct text error = text_in(unused, sizeof unused);

    return takes_globs(previous) && at[length] != '=' && !option_find(at, length, &error);
}

/* Returns the end of the option at `at`, or NULL. `latest` is the option before, and then this. */
static const char *parse_one(struct options *options, const struct option_row **latest,
                             const char *at, char **storage, struct text *error)
{
    size_t length = 0;

    while (at[length] && at[length] != '=' && !at_separator(at + length))
        length++;
    if (is_stray_glob(*latest, at, length)) {
        text_format(error,
                    "'%.*s' comes after a space or a line's end in %s; quote the whole list, or "
                    "join it with commas alone.",
                    length > LONGEST_QUOTED ? LONGEST_QUOTED : (int)length, at, (*latest)->key);
        return NULL;
    }

    const struct option_row *option = *latest = option_find(at, length, error);
    const char *value = *storage;

    if (!option)
        return NULL;
    if (at[length] != '=') {
        text_format(error, "option '%s' needs a value; write %s=%s, with no spaces.", option->key,
                    option->key, option->placeholder);
        return NULL;
    }
    at = take_value(option->key, at + length + 1, storage, error);
    if (!at)
        return NULL;
    options->given |= (uint64_t)1 << (option - option_table);
    return set_option(options, option, value, error) ? at : NULL;
}

size_t options_storage_size(const char *text)
{
    return 2 * (strlen(text) + 1);
}

bool options_parse(struct options *options, const char *text, char *storage, struct text *error)
{
    const size_t size = strlen(text) + 1;

    *options = (struct options){.text = memcpy(storage, text, size)};
    storage += size;
    if (size > OPTIONS_MAX_LENGTH) {
        text_format(error, "the options are longer than 128K; use globs to shorten them.");
        return false;
    }
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT;
         option++)
        if (option->standard)
            set_option(options, option, option->standard, error);
    /* From $(cat file), where an editor left a byte order mark. */
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (const struct option_row *latest = NULL; text && *text;) {
        if (is_space(*text) || is_mark(*text))
            text++;
        else
            text = parse_one(options, &latest, text, &storage, error);
    }
    return text != NULL;
}

void options_print_help(void)
{
    static const char padding[] = "                          ";

    message("SLED_OPTIONS takes key=value pairs, separated by spaces:");
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        const size_t width = strlen(option->key) + strlen(option->placeholder);

        message("  %s=%s%s %s%s%s", option->key, option->placeholder,
                padding + (width < sizeof padding ? width : sizeof padding - 1), option->help,
                option->standard ? "; default " : "", option->standard ? option->standard : "");
    }
}

bool options_only_ask_for_help(const struct options *options)
{
    return options->help && !(options->given & (options->given - 1));
}

unsigned options_needs(const struct options *options)
{
    unsigned needs = 0;

    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (options->given >> i & 1)
            needs |= option_table[i].needs;
    return needs;
}

void options_restrict_to(struct options *options, enum mode mode)
{
    const struct mode_row *row = &mode_table[mode];

    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (options->given >> i & 1 && option_table[i].needs & ~row->activities)
            message("option '%s' is ignored %s", option_table[i].key, row->circumstance);
    if (options->waits && mode == MODE_PROFILE)
        message(
            "a profile does not tell running from waiting, so waits=1 only adds libc's calls to "
            "it; use mode=flight or mode=trace for that");
    if (!(row->activities & ACTIVITY_TAKES_SNAPSHOTS))
        options->slow = options->stuck = options->idle = NULL;
    if (!(row->activities & ACTIVITY_KEEPS_CALLS)) {
        options->args = options->follow = NULL;
        options->min_time = 0;
    }
    if (!(row->activities & ACTIVITY_READS_VALUES))
        options->values = NULL;
}

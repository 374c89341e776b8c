/* Writes untrusted names as JSON, YAML, CSV and terminal text. */
#include "util/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct character {
    uint32_t code; /* the byte itself if not valid */
    size_t length;
    bool valid;
};

/* How one output form spells what it cannot hold as it is. */
struct dialect {
    const char *invalid_byte; /* what comes before the hex digits */
    const char *control_byte;
    const char *backslashed; /* ASCII characters */
    const char *numbered;
    char doubled;
};

static const struct dialect json = {"\\\\x", "\\u00", "\"\\", "<", 0};
static const struct dialect yaml_double_quoted = {"\\\\x", "\\x", "\"\\", "", 0};
static const struct dialect yaml_single_quoted = {"\\x", "\\x", "", "", '\''};
static const struct dialect csv = {"\\x", "\\x", "", "", '"'};
static const struct dialect literal = {"\\x", "\\x", "\"\\", "", 0};
static const struct dialect terminal = {"\\x", "\\x", "", "", 0};

static struct character decode(const char *text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const struct character one_byte = {bytes[0], 1, bytes[0] < 0x80};

    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return one_byte;
    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return one_byte;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least_code[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return one_byte;
    return (struct character){code, length, true};
}

static bool is_printable(struct character character)
{
    const uint32_t code = character.code;

    if (code < 0xa0 || !character.valid)
        return code >= ' ' && code <= '~';
    const bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

    return !breaks_or_reorders && code != 0xfeff && code != 0xfffe && code != 0xffff;
}

/* Nearly every name is made of characters that no dialect changes. */
static size_t plain_length(const char *text)
{
    const char *end = text;

    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\'' && *end != '\\' && *end != '<')
        end++;
    return (size_t)(end - text);
}

static size_t write_character(FILE *output, const char *text, const struct dialect *dialect)
{
    const struct character character = decode(text);

    if (!character.valid) {
        fprintf(output, "%s%02x", dialect->invalid_byte, character.code);
    } else if (!is_printable(character) && character.length > 1) {
        fprintf(output, "\\u%04x", character.code);
    } else if (!is_printable(character) || strchr(dialect->numbered, *text)) {
        fprintf(output, "%s%02x", dialect->control_byte, character.code);
    } else {
        if (strchr(dialect->backslashed, *text))
            putc_unlocked('\\', output);
        if (*text == dialect->doubled)
            putc_unlocked(*text, output);
        fwrite_unlocked(text, 1, character.length, output);
    }
    return character.length;
}

static void write_text(FILE *output, const char *text, const struct dialect *dialect)
{
    while (*text) {
        const size_t plain = plain_length(text);

        fwrite_unlocked(text, 1, plain, output);
        text += plain;
        if (*text)
            text += write_character(output, text, dialect);
    }
}

static void write_quoted(FILE *output, const char *text, const struct dialect *dialect, char quote)
{
    putc_unlocked(quote, output);
    write_text(output, text, dialect);
    putc_unlocked(quote, output);
}

static bool is_all_printable(const char *text)
{
    while (*(text += plain_length(text))) {
        const struct character character = decode(text);

        if (!is_printable(character))
            return false;
        text += character.length;
    }
    return true;
}

void escape_json(FILE *output, const char *text)
{
    write_quoted(output, text, &json, '"');
}

void escape_yaml(FILE *output, const char *text)
{
    if (is_all_printable(text))
        write_quoted(output, text, &yaml_single_quoted, '\'');
    else
        write_quoted(output, text, &yaml_double_quoted, '"');
}

void escape_csv(FILE *output, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first != '\0' && strchr("=+-@", first);
    const bool quoted = formula || strpbrk(text, "\",;");

    if (quoted)
        fputs_unlocked(formula ? "\"'" : "\"", output);
    write_text(output, text, &csv);
    if (quoted)
        putc_unlocked('"', output);
}

void escape_terminal(FILE *output, const char *text)
{
    write_text(output, text, &terminal);
}

void escape_literal(FILE *output, const char *text, size_t length)
{
    putc_unlocked('"', output);
    for (const char *end = text + length; text <= end; text += strlen(text) + 1) {
        write_text(output, text, &literal);
        fputs_unlocked(text + strlen(text) < end ? "\\x00" : "\"", output);
    }
}

bool escape_is_utf8(const char *text)
{
    while (*text && decode(text).valid)
        text += decode(text).length;
    return !*text;
}

size_t escape_terminal_width(const char *text)
{
    size_t width = 0;

    while (*text) {
        const struct character character = decode(text);

        if (is_printable(character))
            width++;
        else
            width += character.length > 1 ? strlen("\\uNNNN") : strlen("\\xNN");
        text += character.length;
    }
    return width;
}

/* Reads gfortran's symbols: MAIN__, __module_MOD_procedure and __module.submodule_MOD_procedure. */
#include "common/text/fortran.h"

#include <string.h>

struct output {
    char *text;
    size_t size;
    size_t length; /* counts on when the text is full */
};

static void put_byte(struct output *output, char byte)
{
    if (output->length < output->size)
        output->text[output->length] = byte;
    output->length++;
}

static void put_text(struct output *output, const char *text)
{
    while (*text)
        put_byte(output, *text++);
}

static bool skip(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);

    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* gfortran writes a module's name in lower case, so the first _MOD_ ends it. */
static bool read_scopes(const char **text, struct output *output)
{
    if (!skip(text, "__") || !is_lower(**text))
        return false;
    for (; !skip(text, "_MOD_"); ++*text) {
        const char byte = **text;

        if (byte == '.')
            put_text(output, "::");
        else if (is_lower(byte) || is_digit(byte) || byte == '_' || byte == '$')
            put_byte(output, byte);
        else
            return false;
    }
    put_text(output, "::");
    return **text != '\0' && **text != '.';
}

/* Each suffix is a word and its numbers, as in .constprop.0.isra.0. */
static void read_clones(const char *text, struct output *output)
{
    while (*text) {
        put_text(output, " [clone ");
        do
            put_byte(output, *text++);
        while (*text && (*text != '.' || is_digit(text[1])));
        put_byte(output, ']');
    }
}

static bool read_name(const char *text, struct output *output)
{
    if (skip(&text, "MAIN__")) {
        if (*text != '\0' && *text != '.')
            return false;
        put_text(output, "MAIN");
    } else if (!read_scopes(&text, output)) {
        return false;
    }
    while (*text && *text != '.')
        put_byte(output, *text++);
    read_clones(text, output);
    return true;
}

bool sled_fortran_name(const char *linker_name, char *name, size_t size)
{
    struct output output = {name, size < SLED_FORTRAN_NAME_SIZE ? size : SLED_FORTRAN_NAME_SIZE, 0};

    if (!read_name(linker_name, &output) || output.length >= output.size)
        return false;
    name[output.length] = '\0';
    return true;
}

/* Lists, checks and quotes the settings of SLED_OPTIONS, by the runtime's own table. */
#include "util/runtime_options.h"

#include "common/options/options.h"
#include "util/cli.h"
#include "util/xalloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HELP_COLUMN = 24,
    ERROR_SIZE = 512,
};

void runtime_options_write_help(void)
{
    puts("\nOPTION=VALUE is as in SLED_OPTIONS; see 'man 7 sled':");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        int column = printf("  %s=%s", option_table[i].key, option_table[i].placeholder);

        if (column > HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        printf("%*s  %s\n", HELP_COLUMN - column, "", option_table[i].help);
    }
}

unsigned runtime_options_check(const char *key, size_t key_length, const char *value)
{
    char bytes[ERROR_SIZE];
    struct text error = text_in(bytes, sizeof bytes);
    const struct option_row *option = option_find(key, key_length, &error);
    union option_field field;

    if (!option || !option_parse(option, value, &field, &error))
        cli_usage_error("%s", bytes);
    return option->needs;
}

void runtime_options_check_word(const char *word)
{
    if (strchr(word, '\'') && strchr(word, '"'))
        cli_usage_error("%.*s: a value cannot hold both kinds of quote: %s",
                        (int)strcspn(word, "="), word, strchr(word, '=') + 1);
    for (const char *at = strchr(word, '='); *at; at++)
        if ((isspace((unsigned char)*at) || strchr(";:,|&", *at)) && option_begins(at + 1))
            cli_usage_error("'%s' holds more than one option; give each as an argument of its own",
                            word);
}

/* Copies `text`, with `replacement` for each `byte`. Free it. */
static char *replace(const char *text, char byte, const char *replacement)
{
    char *copy = xalloc_zeroed(strlen(text) + 1, strlen(replacement)), *end = copy;

    for (; *text; text++) {
        if (*text == byte)
            end = stpcpy(end, replacement);
        else
            *end++ = *text;
    }
    return copy;
}

/* The runtime knows no escapes: a quote is protected by quotes of the other kind. */
static char *quote(const char *value)
{
    const char *rest = value;

    while (*rest && (isalnum((unsigned char)*rest) || strchr("_./*?-@%", *rest)))
        rest++;
    if (!*rest)
        return xalloc_string(value);
    if (strchr(value, '\'') && !strchr(value, '"'))
        return xalloc_format("\"%s\"", value);

    char *inside = replace(value, '\'', "'\"'\"'"), *quoted = xalloc_format("'%s'", inside);

    free(inside);
    return quoted;
}

void runtime_options_add(char **settings, const char *key, size_t key_length, const char *value)
{
    char *old = *settings, *quoted = quote(value);

    *settings = xalloc_format("%s%s%.*s=%s", old, *old ? " " : "", (int)key_length, key, quoted);
    free(quoted);
    free(old);
}

char *runtime_options_literal(const char *name)
{
    return replace(name, '{', "{{");
}

char *runtime_options_absolute(const char *path)
{
    if (*path == '/')
        return xalloc_string(path);

    char *folder = getcwd(NULL, 0);

    if (!folder)
        cli_fail("%s: the working folder is gone; give an absolute path", path);

    char *literal = runtime_options_literal(folder);
    char *full = xalloc_format("%s%s%s", literal, folder[1] ? "/" : "", path);

    free(literal);
    free(folder);
    return full;
}

const char *runtime_options_missing_slash(const char *path)
{
    struct stat status;

    return path[strlen(path) - 1] != '/' && stat(path, &status) == 0 && S_ISDIR(status.st_mode)
               ? "/"
               : "";
}

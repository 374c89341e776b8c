/* Parses by descent, and stops at the first mistake. */
#include "values/item.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STEPS 32
#define LARGEST_INDEX 1000000000

static const char *const suffix_names[SUFFIXES] = {"",     "str",   "int", "uint",
                                                   "long", "ulong", "hex"};

struct parser {
    const char *at;
    char *mistake;
};

size_t value_name_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
           text[length] & 0x80)
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

static bool expected(struct parser *parser, const char *what)
{
    parser->mistake = *parser->at ? xalloc_format("expected %s at '%.40s'", what, parser->at)
                                  : xalloc_format("expected %s at its end", what);
    return false;
}

static bool takes(struct parser *parser, const char *mark)
{
    const bool is_next = strncmp(parser->at, mark, strlen(mark)) == 0;

    parser->at += is_next ? strlen(mark) : 0;
    return is_next;
}

static char *take_name(struct parser *parser)
{
    const size_t length = value_name_length(parser->at);

    parser->at += length;
    return length ? xalloc_format("%.*s", (int)length, parser->at - length) : NULL;
}

static bool take_number(struct parser *parser, int64_t least, int64_t *number)
{
    char *end;

    *number = strtoll(parser->at, &end, 10);
    if (end == parser->at || *number < least || *number > LARGEST_INDEX)
        return expected(parser, least > 0 ? "a length from 1 to 1000000000"
                                          : "a number of at most 1000000000");
    parser->at = end;
    return true;
}

static bool take_path(struct parser *parser, struct value_path *path)
{
    if (!(path->root = take_name(parser)))
        return expected(parser, "a parameter's name, 'this', 'return' or 'arg1'");
    while (path->steps.count <= MOST_STEPS) {
        struct path_step step = {NULL, 0};

        if (takes(parser, ".") || takes(parser, "->")) {
            if (!(step.field = take_name(parser)))
                return expected(parser, "a field's name");
        } else if (!takes(parser, "[")) {
            return true;
        } else if (!take_number(parser, -LARGEST_INDEX, &step.index)) {
            return false;
        } else if (!takes(parser, "]")) {
            return expected(parser, "']'");
        }
        *ARRAY_PUSH(&path->steps) = step;
    }
    parser->mistake = xalloc_format("it has more than %d fields and indexes", MOST_STEPS);
    return false;
}

static bool take_suffix(struct parser *parser, struct value_item *item)
{
    const size_t length = value_name_length(parser->at);

    for (enum value_suffix suffix = SUFFIX_STR; suffix < SUFFIXES && !item->suffix; suffix++)
        if (length == strlen(suffix_names[suffix]) && takes(parser, suffix_names[suffix]))
            item->suffix = suffix;
    if (!item->suffix)
        return expected(parser, "str, int, uint, long, ulong or hex after ':'");
    if (item->suffix != SUFFIX_STR || !takes(parser, "["))
        return true;
    return (isdigit((unsigned char)*parser->at) ? take_number(parser, 1, &item->fixed_length)
                                                : take_path(parser, &item->length)) &&
           (takes(parser, "]") || expected(parser, "']'"));
}

static char *parse_expression(struct value_item *item, const char *expression)
{
    struct parser parser = {expression, NULL};

    if (!take_path(&parser, &item->path) || (takes(&parser, ":") && !take_suffix(&parser, item)))
        return parser.mistake;
    if (*parser.at)
        expected(&parser, item->suffix ? "nothing more" : "'.', '[' or ':'");
    else if (item->use == SLED_USE_FOLLOWED && value_path_is_result(&item->path))
        return xalloc_string("a request is named as a call begins, so not by its result");
    else if (item->length.root &&
             value_path_is_result(&item->path) != value_path_is_result(&item->length))
        return xalloc_string("a text and its length are read together, so either both or neither "
                             "must begin with 'return'");
    return parser.mistake;
}

struct value_item value_item_parse(struct sled_glob text, enum sled_value_use use)
{
    struct value_item item = {.text = text, .glob = text, .use = use};
    const char *mark = memrchr(text.text, '@', text.length);

    if (mark == text.text) {
        item.mistake = xalloc_string("it names no function; write it as in handle@request.id");
    } else if (mark) {
        item.glob.length = (size_t)(mark - text.text);

        char *expression =
            xalloc_format("%.*s", (int)(text.length - item.glob.length - 1), mark + 1);

        item.mistake = parse_expression(&item, expression);
        free(expression);
    } else if (use == SLED_USE_FOLLOWED) {
        item.mistake = xalloc_string("it names no value; write it as in handle@request.id");
    }
    return item;
}

static void path_free(struct value_path *path)
{
    for (size_t i = 0; i < path->steps.count; i++)
        free(path->steps.items[i].field);
    free(path->steps.items);
    free(path->root);
}

void value_item_free(struct value_item *item)
{
    path_free(&item->path);
    path_free(&item->length);
    free(item->mistake);
}

char *value_path_text(const struct value_path *path, size_t steps)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    fputs(path->root, text);
    for (size_t i = 0; i < steps; i++) {
        if (path->steps.items[i].field)
            fprintf(text, ".%s", path->steps.items[i].field);
        else
            fprintf(text, "[%" PRId64 "]", path->steps.items[i].index);
    }
    return xalloc_stream_close(&stream);
}

bool value_path_is_result(const struct value_path *path)
{
    return path->root && strcmp(path->root, "return") == 0;
}

/* Most readers of JSON round past 2^53, and it has no NaN and no raw bytes. Each goes as text. */
#include "output/values_json.h"

#include "output/export_names.h"
#include "replay/value_text.h"
#include "util/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_EXACT ((UINT64_C(1) << 53) - 1)

/* Of a known value that is no text. Its `count` is 0 if it cannot be a number. */
static struct value number_of(const struct call_value *value, const char *spelling, uint64_t *word)
{
    if (value->recipe->form == SLED_FORM_FLOAT) {
        /* From its spelling, so that a float does not gain the digits of a double. */
        memcpy(word, &(double){strtod(spelling, NULL)}, sizeof *word);
        return (struct value){SLED_VALUE_DOUBLE, word, isfinite(value_real(value)) != 0, ""};
    }
    *word = value->word;
    if (value_is_negative(value))
        return (struct value){SLED_VALUE_SIGNED, word, -*word <= MOST_EXACT, ""};
    return (struct value){SLED_VALUE_UNSIGNED, word, *word <= MOST_EXACT, ""};
}

static void write_text(struct json *json, const struct call_value *value)
{
    char text[SLED_MOST_TEXT_BYTES * sizeof "\\x00"], *end = text;

    for (size_t i = 0; i < value->word; i++)
        end = value->text[i] ? mempcpy(end, &value->text[i], 1) : stpcpy(end, "\\x00");
    *end = '\0';
    json_string(json, "value", text);
    if ((size_t)(end - text) == value->word && escape_is_utf8(text))
        return;

    FILE *output = json_value(json, "bytes");

    fputc('"', output);
    for (size_t i = 0; i < value->word; i++)
        fprintf(output, "%02x", (unsigned char)value->text[i]);
    fputc('"', output);
}

static void write_scalar(struct json *json, const struct call_value *value, const char *spelling)
{
    const enum sled_value_form form = value->recipe->form;
    uint64_t word;
    const struct value number = number_of(value, spelling, &word);

    if (form == SLED_FORM_BOOL && word <= 1) {
        json_verbatim(json, "value", spelling);
    } else if (form == SLED_FORM_HEX || (form == SLED_FORM_FLOAT && !number.count)) {
        json_string(json, "value", spelling);
    } else {
        FILE *output = json_value(json, "value");

        fputs(number.count ? "" : "\"", output);
        value_write_json(output, &(struct value){number.type, &word, 1, ""});
        fputs(number.count ? "" : "\"", output);
    }
}

static void write_value(struct json *json, const struct call_value *value)
{
    static const char *const types[] = {
        [SLED_FORM_INTEGER] = "integer", [SLED_FORM_HEX] = "hex",     [SLED_FORM_BOOL] = "bool",
        [SLED_FORM_ENUM] = "enum",       [SLED_FORM_FLOAT] = "float", [SLED_FORM_TEXT] = "text",
    };
    static const char *const states[] = {
        [VALUE_WHOLE] = "whole",
        [VALUE_CUT] = "cut",
        [VALUE_UNREADABLE] = "unreadable",
        [VALUE_NULL] = "null",
        [VALUE_UNSEEN] = "unseen",
        [VALUE_REMOVED] = "removed",
        [VALUE_UNSUPPORTED] = "unsupported",
    };
    char *spelling = value_spelling(value);

    json_open_object(json, NULL);
    json_string(json, "name", value->name);
    if (sled_recipe_has_route(value->recipe))
        json_string(json, "type", types[value->recipe->form]);
    else
        json_null(json, "type");
    json_string(json, "state", states[value->state]);
    if (!value_is_known(value))
        json_null(json, "value");
    else if (value->text)
        write_text(json, value);
    else
        write_scalar(json, value, spelling);
    json_string(json, "shown", spelling);
    json_close_object(json);
    free(spelling);
}

void values_write_json(struct json *json, const char *key, const struct value_list *list)
{
    json_open_array(json, key);
    for (size_t i = 0; list && i < list->count; i++)
        write_value(json, &list->items[i]);
    json_close_array(json);
}

char *values_json_text(const struct value_list *list)
{
    struct xalloc_stream stream;

    values_write_json(&(struct json){xalloc_stream_open(&stream), .is_spaced = true}, NULL, list);
    return xalloc_stream_close(&stream);
}

/* One expression may have been asked for with two suffixes. The caller frees it. */
static char *argument_key(const struct value_list *list, size_t index)
{
    char *name = export_spell(escape_terminal, list->items[index].name);
    size_t namesakes = 0;

    for (size_t i = 0; i < index; i++)
        namesakes += strcmp(list->items[i].name, list->items[index].name) == 0;

    char *key = namesakes ? xalloc_format("values.%s#%zu", name, namesakes + 1)
                          : xalloc_format("values.%s", name);

    free(name);
    return key;
}

void values_write_arguments(const struct value_list *list,
                            void (*add)(void *state, const char *key, const struct value *value),
                            void *state)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct call_value *value = &list->items[i];
        const enum sled_value_form form = value->recipe->form;
        char *key = argument_key(list, i), *spelling = value_spelling(value);
        uint64_t word;
        struct value typed = {0};

        if (value_is_known(value) && (form == SLED_FORM_INTEGER || form == SLED_FORM_FLOAT))
            typed = number_of(value, spelling, &word);
        add(state, key, typed.count ? &typed : &(struct value){SLED_VALUE_TEXT, .text = spelling});
        free(spelling);
        free(key);
    }
}

/* A comma goes before any item that follows another, so no stack of open brackets is needed. */
#include "util/json.h"

#include "util/escape.h"

#include <inttypes.h>

static void separate(struct json *json)
{
    if (json->needs_comma)
        fputc_unlocked(',', json->output);
    if (json->line_break)
        fputs_unlocked(json->line_break, json->output);
    else if (json->needs_comma && json->is_spaced)
        fputc_unlocked(' ', json->output);
    json->line_break = NULL;
}

static void end_key(const struct json *json)
{
    fputc_unlocked(':', json->output);
    if (json->is_spaced)
        fputc_unlocked(' ', json->output);
}

FILE *json_value(struct json *json, const char *key)
{
    separate(json);
    if (key) {
        fputc_unlocked('"', json->output);
        fputs_unlocked(key, json->output);
        fputc_unlocked('"', json->output);
        end_key(json);
    }
    json->needs_comma = true;
    return json->output;
}

void json_quoted_key(struct json *json, const char *quoted)
{
    separate(json);
    fputs_unlocked(quoted, json->output);
    end_key(json);
    json->needs_comma = false;
}

static void open_bracket(struct json *json, const char *key, char bracket)
{
    fputc_unlocked(bracket, json_value(json, key));
    json->needs_comma = false;
}

static void close_bracket(struct json *json, char bracket)
{
    fputc_unlocked(bracket, json->output);
    json->needs_comma = true;
}

void json_open_object(struct json *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_close_object(struct json *json)
{
    close_bracket(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_close_array(struct json *json)
{
    close_bracket(json, ']');
}

void json_string(struct json *json, const char *key, const char *untrusted)
{
    escape_json(json_value(json, key), untrusted);
}

void json_number(struct json *json, const char *key, uint64_t number)
{
    fprintf(json_value(json, key), "%" PRIu64, number);
}

void json_signed(struct json *json, const char *key, int64_t number)
{
    fprintf(json_value(json, key), "%" PRId64, number);
}

void json_null(struct json *json, const char *key)
{
    json_verbatim(json, key, "null");
}

void json_verbatim(struct json *json, const char *key, const char *value)
{
    fputs_unlocked(value, json_value(json, key));
}

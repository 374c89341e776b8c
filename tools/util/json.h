/* Writes JSON as it comes, with the commas and quotes. In each function, `key` is a literal that
   needs no escaping, or NULL for an item of an array and for a value whose key has been written. */
#ifndef SLED_TOOLS_JSON_H
#define SLED_TOOLS_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Zero all but the first two fields to begin. */
struct json {
    FILE *output;
    bool is_spaced; /* a space follows each comma and colon */
    bool needs_comma;
    const char *line_break;
};

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

void json_string(struct json *json, const char *key, const char *untrusted);
void json_number(struct json *json, const char *key, uint64_t number);
void json_signed(struct json *json, const char *key, int64_t number);
void json_null(struct json *json, const char *key);

/* A value that is JSON already, such as a name that was escaped once for many uses. */
void json_verbatim(struct json *json, const char *key, const char *value);

/* A key that is escaped and quoted already. */
void json_quoted_key(struct json *json, const char *quoted);

/* Returns the stream, for the caller to write one value to. */
FILE *json_value(struct json *json, const char *key);

/* Puts `spaces`, a newline and any indent, before the next item but after its comma. */
static inline void json_break(struct json *json, const char *spaces)
{
    json->line_break = spaces;
}

#endif

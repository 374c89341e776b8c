/* The fields that several parts of the page's data have in common. */
#ifndef SLED_TOOLS_HTML_FIELDS_H
#define SLED_TOOLS_HTML_FIELDS_H

#include "analysis/overview.h"
#include "util/json.h"

enum {
    HTML_LABEL_BYTES = 100,
    HTML_LINE_BYTES = 600
};

/* The most that it takes in the page. */
size_t html_text_size(const char *text);
/* A string that reads as it would in a terminal. Returns whether it had to be shortened. */
bool html_write_text(struct json *json, const char *key, const char *text, size_t most_bytes);
/* Writes nothing if no trace tells running from waiting. */
void html_write_off(const struct overview *report, const char *key, struct off_time off,
                    struct json *json);
/* The marks that every call of the row's function has. */
uint32_t html_row_marks(const struct overview *report, uint32_t row);

/* These two free `text`. The second writes an array. */
void html_give_text(struct json *json, const char *key, char *text, size_t most_bytes);
void html_give_lines(struct json *json, const char *key, char *text);

/* Adds `item`, which is JSON, to the open array if the output then ends by `limit`. Frees it. */
bool html_give_item(struct json *json, char *item, long limit);

#endif

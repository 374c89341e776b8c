#include "output/html/html_fields.h"

#include "output/export_names.h"
#include "replay/call_marks.h"
#include "util/escape.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 40
};

/* The most that a byte takes once it is escaped. */
static size_t escaped_size(char byte)
{
    return byte >= ' ' && byte <= '~' && !strchr("\"\\<", byte) ? 1 : strlen("\\u003c");
}

size_t html_text_size(const char *text)
{
    size_t size = 0;

    for (; *text; text++)
        size += escaped_size(*text);
    return size;
}

bool html_write_text(struct json *json, const char *key, const char *text, size_t most_bytes)
{
    size_t length = 0;

    for (size_t size = 0; text[length] && (size += escaped_size(text[length])) <= most_bytes;)
        length++;
    for (int i = 0; i < 3 && length && (text[length] & 0xc0) == 0x80; i++)
        length--;

    char *kept = xalloc_format("%.*s%s", (int)length, text, text[length] ? "…" : "");
    char *shown = export_spell(escape_terminal, kept);

    json_string(json, key, shown);
    free(shown);
    free(kept);
    return text[length] != '\0';
}

void html_write_off(const struct overview *report, const char *key, struct off_time off,
                    struct json *json)
{
    if (!report->has_split)
        return;
    json_open_array(json, key);
    json_number(json, NULL, off.waiting);
    json_number(json, NULL, off.preempted);
    json_number(json, NULL, off.unknown);
    json_close_array(json);
}

uint32_t html_row_marks(const struct overview *report, uint32_t row)
{
    if (row == OVERVIEW_OTHER_FUNCTIONS)
        return 0;
    return function_marks(&report->traces->functions, report->rows.items[row].sums.function);
}

void html_give_text(struct json *json, const char *key, char *text, size_t most_bytes)
{
    html_write_text(json, key, text, most_bytes);
    free(text);
}

void html_give_lines(struct json *json, const char *key, char *text)
{
    char *rest, *line = strtok_r(text, "\n", &rest);

    json_open_array(json, key);
    for (size_t count = 0; line && count < MOST_LINES; count++, line = strtok_r(NULL, "\n", &rest))
        html_write_text(json, NULL, line, HTML_LINE_BYTES);
    if (line)
        json_string(json, NULL, "and more, which this page leaves out");
    json_close_array(json);
    free(text);
}

bool html_give_item(struct json *json, char *item, long limit)
{
    const bool fits = ftell(json->output) + (long)strlen(item) <= limit;

    if (fits) {
        json_break(json, "\n");
        json_verbatim(json, NULL, item);
    }
    free(item);
    return fits;
}

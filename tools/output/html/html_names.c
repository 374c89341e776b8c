/* A long C++ name is made brief here and not in the page, since the page may lack its end. */
#include "output/html/html_names.h"

#include "common/text/coroutine.h"
#include "output/html/html_fields.h"
#include "util/shorten.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    ALL_NAMES_BYTES = 1000000,
    LONGEST_PLAIN_NAME = 40,
    BRIEF_BYTES = 200,
};

static const char *whole_name(const struct overview *report, size_t row)
{
    return function_name(&report->traces->functions, report->rows.items[row].sums.function);
}

static bool wants_brief(const struct overview *report, size_t row)
{
    const uint32_t function = report->rows.items[row].sums.function;
    const char *name = whole_name(report, row);
    const size_t length = strlen(name);

    return length > LONGEST_PLAIN_NAME &&
           function_is_code(&report->traces->functions.all.items[function]) &&
           (strstr(name, "::") || name[length - 1] == ')' || strstr(name, ") ["));
}

/* What is too long even when bare loses its outer scopes. The caller frees it. */
static char *brief_name(struct shortener *shortener, const char *whole)
{
    const char *bare = shorten_to_bare(shortener, whole), *kept = bare;

    for (const char *scope;
         html_text_size(kept) > BRIEF_BYTES * 3 / 4 && (scope = strstr(kept + 1, "::"));)
        kept = scope;
    return xalloc_format("%s%s%s", kept == bare ? "" : SHORTEN_ELLIPSIS, kept,
                         strstr(whole, SLED_ACTOR_TAG) ? SLED_ACTOR_TAG : "");
}

/* The greatest limit under which the sizes fit: what short names do not use goes to long ones. */
static size_t fair_limit(const size_t *sizes, size_t count, size_t room)
{
    size_t fits = 0;

    for (size_t fails = room + 1; fails - fits > 1;) {
        const size_t limit = (fits + fails) / 2;
        size_t sum = 0;

        for (size_t i = 0; i < count; i++)
            sum += MIN(sizes[i], limit);
        *(sum <= room ? &fits : &fails) = limit;
    }
    return fits;
}

void html_names_init(struct html_names *names, const struct overview *report)
{
    const size_t count = report->rows.count;
    size_t *sizes = xalloc_zeroed(count, sizeof *sizes), room = ALL_NAMES_BYTES;
    struct shortener shortener = {0};

    *names = (struct html_names){report, xalloc_zeroed(count, sizeof *names->briefs), 0, 0};
    for (size_t row = 1; row < count; row++) {
        sizes[row] = html_text_size(whole_name(report, row));
        if (!wants_brief(report, row))
            continue;
        names->briefs[row] = brief_name(&shortener, whole_name(report, row));
        room -= MIN(html_text_size(names->briefs[row]), (size_t)BRIEF_BYTES);
    }
    names->most_bytes = fair_limit(sizes, count, room);
    shortener_free(&shortener);
    free(sizes);
}

void html_write_name(struct html_names *names, uint32_t row, struct json *json)
{
    if (names->briefs[row])
        html_write_text(json, "name", names->briefs[row], BRIEF_BYTES);
    names->cut += html_write_text(json, names->briefs[row] ? "whole" : "name",
                                  whole_name(names->report, row), names->most_bytes);
}

void html_names_free(struct html_names *names)
{
    for (size_t row = 0; row < names->report->rows.count; row++)
        free(names->briefs[row]);
    free(names->briefs);
}

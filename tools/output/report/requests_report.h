/* The report of the slowest requests. */
#ifndef SLED_TOOLS_REQUESTS_REPORT_H
#define SLED_TOOLS_REQUESTS_REPORT_H

#include "analysis/request_explain.h"
#include "util/json.h"

struct requests_page {
    struct requests *requests;
    const struct request_stories *stories;
    struct functions *functions;
    size_t most_paths; /* of each piece */
    bool has_full_names;
    bool is_of_slowest;
};

void requests_write_text(const struct requests_page *page, FILE *output);

/* Parts of that text, for other outputs. The notes are lines on how to read the figures of the
   kinds. The caller frees the strings, and a piece's is not escaped. */
void requests_write_notes(const struct requests_page *page, FILE *output);
char *requests_summary_text(const struct requests_page *page, const struct request_story *story);
char *requests_piece_text(const struct requests_page *page, const struct piece_story *story);

/* Whether any path that would be shown is more than the piece's own call. */
bool requests_piece_says_more(const struct requests_page *page, const struct piece_story *story);

/* One object, with the kinds, the rule and the requests; or for `slowest`, an array of the
   requests, which have the fields of its calls too. */
void requests_write_json(const struct requests_page *page, struct json *json, const char *key);

#endif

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

/* One object, with the kinds, the rule and the requests; or for `slowest`, an array of the
   requests, which have the fields of its calls too. */
void requests_write_json(const struct requests_page *page, struct json *json, const char *key);

#endif

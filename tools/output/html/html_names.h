/* The names of the page's functions, which share a fixed number of bytes. */
#ifndef SLED_TOOLS_HTML_NAMES_H
#define SLED_TOOLS_HTML_NAMES_H

#include "analysis/overview.h"
#include "util/json.h"

struct html_names {
    const struct overview *report;
    char **briefs;     /* for each row: what is shown for a long C++ name, or else NULL */
    size_t most_bytes; /* of one whole name */
    size_t cut;        /* how many were longer */
};

void html_names_init(struct html_names *names, const struct overview *report);

/* Writes "name", and "whole" if that is another. */
void html_write_name(struct html_names *names, uint32_t row, struct json *json);
void html_names_free(struct html_names *names);

#endif

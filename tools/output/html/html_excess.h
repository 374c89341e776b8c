/* Writes the paths on which slow calls took longer than a typical call. */
#ifndef SLED_TOOLS_HTML_EXCESS_H
#define SLED_TOOLS_HTML_EXCESS_H

#include "analysis/overview.h"
#include "util/json.h"

/* Replays the traces once for each function that it compares. */
void html_write_comparisons(const struct overview *report, struct json *json);

#endif

/* Writes the slow calls that the page shows one at a time. */
#ifndef SLED_TOOLS_HTML_CALLS_H
#define SLED_TOOLS_HTML_CALLS_H

#include "analysis/overview.h"
#include "util/json.h"

/* Adds members to the open object, until the whole output is near the page's bound. */
void html_write_calls(const struct overview *report, struct json *json);

#endif

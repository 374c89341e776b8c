/* Writes the requests that the page shows. */
#ifndef SLED_TOOLS_HTML_REQUESTS_H
#define SLED_TOOLS_HTML_REQUESTS_H

#include "analysis/overview.h"
#include "util/json.h"

/* Adds the member "requests", of under 500 KB, to the open object. */
void html_write_requests(struct overview *report, struct json *json);

#endif

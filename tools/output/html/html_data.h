/* Writes the figures that the page's scripts read. */
#ifndef SLED_TOOLS_HTML_DATA_H
#define SLED_TOOLS_HTML_DATA_H

#include "analysis/overview.h"

#include <stdio.h>

/* Writes the `Data` of page/data.js. `output` must be able to tell its position. */
void html_write_data(struct overview *report, FILE *output);

#endif

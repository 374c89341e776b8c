/* Finds what the outliers did: their callers, timelines, self times and waits. */
#ifndef SLED_TOOLS_OUTLIERS_DESCRIBE_H
#define SLED_TOOLS_OUTLIERS_DESCRIBE_H

#include "analysis/outliers.h"

/* After outliers_choose. It replays the traces once, and then as slowest_explain does. */
void outliers_describe(struct outliers *outliers);

#endif

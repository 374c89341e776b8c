/* Times that a client supplies. */
#ifndef SLED_ITT_COLLECTOR_TIMES_H
#define SLED_ITT_COLLECTOR_TIMES_H

#include "itt/collector/calls.h"

#include <stdbool.h>

/* A line for annotate_warning, which each trace gets at most once. */
struct omission {
    const char *line;
    uint32_t trace;
};

void times_report_omission(struct omission *omission);

/* For a call that is recorded at the time it is made: says so, if it names another time. */
void times_discard(clock_handle clock, uint64_t time);

/* Turns a result of __itt_get_timestamp into the trace's ticks; false if it is on another clock. */
bool times_convert(uint64_t *time);

#endif

/* Writes what slow calls and requests have in common: bars, waits, and the lanes of holders. */
#ifndef SLED_TOOLS_HTML_TIMELINE_H
#define SLED_TOOLS_HTML_TIMELINE_H

#include "analysis/overview.h"
#include "output/report/slowest_path.h"

enum {
    HTML_VALUES_BYTES = 2000
};

/* The time at the end of one call path. */
struct html_wait {
    struct shown_path path;
    const struct activities *activities;
    const struct reasons *reasons; /* or NULL */
    uint64_t self, calls;
    const struct off_time *off; /* NULL if its trace has no waits */
    uint32_t marks;
};

/* The types that these write are in page/call_data.js. Times count from `origin`. */
void html_write_callee(const struct overview *report, const char *key, uint32_t function,
                       struct json *json);
void html_write_timeline(const struct overview *report, const struct timeline *timeline,
                         uint64_t origin, struct json *json);
void html_write_wait(struct html_wait wait, struct json *json);
void html_write_holders(const struct overview *report, const void *owner, struct json *json);
void html_write_thread(const char *key, const struct trace_thread *thread, struct json *json);

#endif

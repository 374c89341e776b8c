/* Writes the reasons for one path of a slow call, and for those of the threads that it waited for.
 */
#ifndef SLED_TOOLS_SLOWEST_REASONS_H
#define SLED_TOOLS_SLOWEST_REASONS_H

#include "analysis/activity.h"
#include "output/report/slowest_path.h"

struct reasons_writer {
    const struct activities *activities;
    struct functions *functions;
    FILE *output;
    struct json *json;
    struct path_style style;
};

/* Indented lines, which leave out what is small beside the path's `time`. `reasons` may be NULL. */
void reasons_write_text(struct reasons_writer *writer, const struct reasons *reasons, uint64_t time,
                        int indent);

/* The start of a cause's line: "lock cache_lock, held by thread 7 (janitor) for 183 ms". */
void cause_write_text(FILE *output, const struct cause *cause);

/* The fields "outcomes", "locks" and "other_locks_ns". `reasons` may be NULL. */
void reasons_write_json(struct reasons_writer *writer, const struct reasons *reasons);

/* The fields "running_ns", "waiting_ns", "preempted_ns" and "unclassified_ns". */
void split_write_json(struct json *json, uint64_t time, struct off_time off);

#endif

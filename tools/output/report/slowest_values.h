/* The values that the report of the slowest calls shows of their callees. */
#ifndef SLED_TOOLS_SLOWEST_VALUES_H
#define SLED_TOOLS_SLOWEST_VALUES_H

#include "analysis/slow_calls.h"
#include "output/report/slowest_path.h"

/* The part of the last callee on the path of `part` that has values, or NULL. */
const struct slow_part *slowest_valued_part(const struct slowest *slowest,
                                            const struct slow_call *slow,
                                            const struct slow_part *part);

/* `handle(request.key="user:57") = 0`, or just the name if `values` is NULL. */
void slowest_write_call(FILE *output, struct functions *functions, uint32_t function,
                        const struct value_list *values, struct path_style *style);

/* These two tell of the longest call of a part that has values: as a line, and as "callee". */
void slowest_write_callee(FILE *output, struct functions *functions, const struct slow_part *part,
                          struct path_style *style);
void slowest_write_callee_json(struct json *json, struct functions *functions,
                               const struct slow_part *part);

#endif

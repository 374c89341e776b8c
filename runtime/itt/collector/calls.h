/* The ITT calls that the collector serves, and the shim's way to them. */
#ifndef SLED_ITT_COLLECTOR_CALLS_H
#define SLED_ITT_COLLECTOR_CALLS_H

#include "itt/protocol.h"

#include <stddef.h>

struct itt_clock_domain;
struct itt_clock_info;
struct served_counter;

typedef void itt_clock_query(struct itt_clock_info *info, void *data);
typedef const struct itt_domain *domain_handle;
typedef struct itt_string_handle *string_handle;
typedef struct itt_clock_domain *clock_handle;
typedef struct served_counter *counter_handle;

/* CALL(result, name, parameters): __itt_NAME is served by collect_NAME. */
/* clang-format off */
#define COLLECTOR_CALLS(CALL) \
    CALL(const char *, api_version, (void)) \
    CALL(void, pause, (void)) \
    CALL(void, resume, (void)) \
    CALL(void, pause_scoped, (int scopes)) \
    CALL(void, resume_scoped, (int scopes)) \
    CALL(void, detach, (void)) \
    CALL(void, thread_set_name, (const char *name)) \
    CALL(int, thr_name_set, (const char *name, int length)) \
    CALL(void, thread_ignore, (void)) \
    CALL(void, thr_ignore, (void)) \
    CALL(domain_handle, domain_create, (const char *name)) \
    CALL(string_handle, string_handle_create, (const char *text)) \
    CALL(uint64_t, get_timestamp, (void)) \
    CALL(clock_handle, clock_domain_create, (itt_clock_query *query, void *data)) \
    CALL(void, task_begin, (domain_handle domain, struct itt_id id, struct itt_id parent, \
                            string_handle name)) \
    CALL(void, task_begin_fn, (domain_handle domain, struct itt_id id, struct itt_id parent, \
                               const void *function)) \
    CALL(void, task_end, (domain_handle domain)) \
    CALL(void, task_begin_ex, (domain_handle domain, clock_handle clock, uint64_t time, \
                               struct itt_id id, struct itt_id parent, string_handle name)) \
    CALL(void, task_begin_fn_ex, (domain_handle domain, clock_handle clock, uint64_t time, \
                                  struct itt_id id, struct itt_id parent, const void *function)) \
    CALL(void, task_end_ex, (domain_handle domain, clock_handle clock, uint64_t time)) \
    CALL(void, task_begin_overlapped, (domain_handle domain, struct itt_id id, \
                                       struct itt_id parent, string_handle name)) \
    CALL(void, task_end_overlapped, (domain_handle domain, struct itt_id id)) \
    CALL(void, task_begin_overlapped_ex, (domain_handle domain, clock_handle clock, uint64_t time, \
                                          struct itt_id id, struct itt_id parent, \
                                          string_handle name)) \
    CALL(void, task_end_overlapped_ex, (domain_handle domain, clock_handle clock, uint64_t time, \
                                        struct itt_id id)) \
    CALL(void, region_begin, (domain_handle domain, struct itt_id id, struct itt_id parent, \
                              string_handle name)) \
    CALL(void, region_end, (domain_handle domain, struct itt_id id)) \
    CALL(void, marker, (domain_handle domain, struct itt_id id, string_handle name, \
                        enum itt_scope scope)) \
    CALL(void, marker_ex, (domain_handle domain, clock_handle clock, uint64_t time, \
                           struct itt_id id, string_handle name, enum itt_scope scope)) \
    CALL(int, event_create, (const char *name, int length)) \
    CALL(int, event_start, (int event)) \
    CALL(int, event_end, (int event)) \
    CALL(void, frame_begin_v3, (domain_handle domain, const struct itt_id *id)) \
    CALL(void, frame_end_v3, (domain_handle domain, const struct itt_id *id)) \
    CALL(void, frame_submit_v3, (domain_handle domain, const struct itt_id *id, uint64_t begin, \
                                 uint64_t end)) \
    CALL(domain_handle, frame_create, (const char *domain)) \
    CALL(void, frame_begin, (domain_handle domain)) \
    CALL(void, frame_end, (domain_handle domain)) \
    CALL(counter_handle, counter_create, (const char *name, const char *domain)) \
    CALL(counter_handle, counter_create_typed, (const char *name, const char *domain, \
                                                enum itt_value_type type)) \
    CALL(counter_handle, counter_create_v3, (domain_handle domain, const char *name, \
                                             enum itt_value_type type)) \
    CALL(void, counter_inc, (counter_handle counter)) \
    CALL(void, counter_dec, (counter_handle counter)) \
    CALL(void, counter_inc_delta, (counter_handle counter, uint64_t delta)) \
    CALL(void, counter_dec_delta, (counter_handle counter, uint64_t delta)) \
    CALL(void, counter_inc_v3, (domain_handle domain, string_handle name)) \
    CALL(void, counter_dec_v3, (domain_handle domain, string_handle name)) \
    CALL(void, counter_inc_delta_v3, (domain_handle domain, string_handle name, uint64_t delta)) \
    CALL(void, counter_dec_delta_v3, (domain_handle domain, string_handle name, uint64_t delta)) \
    CALL(void, counter_set_value, (counter_handle counter, const void *value)) \
    CALL(void, counter_set_value_v3, (counter_handle counter, const void *value)) \
    CALL(void, counter_set_value_ex, (counter_handle counter, clock_handle clock, uint64_t time, \
                                      const void *value)) \
    CALL(void, metadata_add, (domain_handle domain, struct itt_id id, string_handle key, \
                              enum itt_value_type type, size_t count, const void *values)) \
    CALL(void, metadata_add_with_scope, (domain_handle domain, enum itt_scope scope, \
                                         string_handle key, enum itt_value_type type, \
                                         size_t count, const void *values)) \
    CALL(void, metadata_str_add, (domain_handle domain, struct itt_id id, string_handle key, \
                                  const char *text, size_t length)) \
    CALL(void, metadata_str_add_with_scope, (domain_handle domain, enum itt_scope scope, \
                                             string_handle key, const char *text, size_t length)) \
    CALL(void, formatted_metadata_add, (domain_handle domain, string_handle format, ...)) \
    CALL(void, formatted_metadata_add_overlapped, (domain_handle domain, struct itt_id id, \
                                                   string_handle format, ...))
/* clang-format on */

#define DECLARE(result, name, parameters) result collect_##name parameters;
COLLECTOR_CALLS(DECLARE)
#undef DECLARE

#pragma GCC visibility push(default)

/* Each starts a trace if one is due. The first serves a client that hands over its table; the
   second one that asks for each function by name, and returns NULL for one that is not served. */
void sled_private_itt_attach(struct itt_global *client, int groups);
itt_function *sled_private_itt_find(const char *name);

#pragma GCC visibility pop

#endif

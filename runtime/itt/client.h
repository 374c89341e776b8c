/* Sled's ITT client: the handshake with the collector that the environment names. These call
   foreign code, so hold no lock of the runtime's. */
#ifndef SLED_ITT_CLIENT_H
#define SLED_ITT_CLIENT_H

#include "base/names.h"
#include "itt/protocol.h"

/* The collector's functions. It may change them at any time, and leaves NULL what it lacks. */
struct itt_calls {
    struct itt_domain *(*domain_create)(const char *name);
    struct itt_string_handle *(*string_handle_create)(const char *text);
    void (*task_begin)(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       struct itt_string_handle *name);
    void (*task_end)(const struct itt_domain *domain);
};

extern __attribute__((visibility("hidden"))) volatile struct itt_calls itt;

/* The collector's path, or NULL. */
const char *itt_collector_named(void);

/* False, with the cause in `*error`, if it does not load. */
bool itt_connect(const char **error);

/* Whether the collector has static C++ objects or other exit handlers, after which it is unsafe. */
bool itt_collector_cleans_up_at_exit(void);

struct itt_domain *itt_domain(const char *name);

/* Asks the collector once for each name, since it may search a list. */
struct itt_string_handle *itt_string_handle(struct name *name);

/* In a forked child, where the thread that held the client's mutex may be gone. */
void itt_forked(void);

#endif

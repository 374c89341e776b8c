/* Sled's ITT client: the handshake with the collector that the environment names. These call
   outside code, so hold no lock of the runtime's. */
#ifndef SLED_ITT_CLIENT_CLIENT_H
#define SLED_ITT_CLIENT_CLIENT_H

#include "os/signals.h"
#include "program/label.h"
#include "itt/protocol.h"

/* The collector's functions. It may change them at any time, and leaves NULL what it lacks. */
struct itt_calls {
    struct itt_domain *(*domain_create)(const char *name);
    struct itt_string_handle *(*string_handle_create)(const char *text);
    void (*task_begin)(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       struct itt_string_handle *name);
    void (*task_end)(const struct itt_domain *domain);
    void (*marker)(const struct itt_domain *domain, struct itt_id id,
                   struct itt_string_handle *name, enum itt_scope scope);
    void (*metadata_add_with_scope)(const struct itt_domain *domain, enum itt_scope scope,
                                    struct itt_string_handle *key, enum itt_value_type type,
                                    size_t count, const void *values);
    void (*metadata_str_add_with_scope)(const struct itt_domain *domain, enum itt_scope scope,
                                        struct itt_string_handle *key, const char *text,
                                        size_t length);
    void (*frame_begin_v3)(const struct itt_domain *domain, struct itt_id *id);
    void (*frame_end_v3)(const struct itt_domain *domain, struct itt_id *id);
    int (*event_create)(const char *name, int length);
    int (*event_start)(int event);
    int (*event_end)(int event);
    struct itt_counter *(*counter_create_typed)(const char *name, const char *domain,
                                                enum itt_value_type type);
    void (*counter_set_value)(struct itt_counter *counter, void *value);
    void (*thread_set_name)(const char *name);
    void (*thread_ignore)(void);
    void (*pause)(void);
    void (*resume)(void);
    void (*task_begin_overlapped)(const struct itt_domain *domain, struct itt_id id,
                                  struct itt_id parent, struct itt_string_handle *name);
    void (*task_end_overlapped)(const struct itt_domain *domain, struct itt_id id);
    void (*metadata_add)(const struct itt_domain *domain, struct itt_id id,
                         struct itt_string_handle *key, enum itt_value_type type, size_t count,
                         const void *values);
    void (*metadata_str_add)(const struct itt_domain *domain, struct itt_id id,
                             struct itt_string_handle *key, const char *text, size_t length);
};

extern __attribute__((visibility("hidden"))) volatile struct itt_calls itt;

enum itt_link {
    ITT_LINK_NONE,  /* none is named, or it would not load */
    ITT_LINK_OWN,   /* Sled's collector is named, which is the recorder */
    ITT_LINK_NAMED, /* another, which is not loaded yet */
    ITT_LINK_CONNECTED,
};

enum itt_link itt_link(void);
const char *itt_collector_path(void);

/* Once it is connected: of some code in that library. */
uintptr_t itt_collector_address(void);

/* Reads the environment, unless a collector is connected. */
void itt_look_again(void);

/* Loads a collector that is NAMED. If that fails it says so, ending with `outcome`. */
void itt_connect(const char *outcome);

/* Whether the collector has begun to clean up at exit. From then on it must not be called, nor its
   handles read. */
bool itt_is_closed(void);

/* Has `last_words` run just before that, on the thread that exits. */
void itt_before_closing(void (*last_words)(void));

/* These ask the collector once for each name, since it may search a list. */
struct itt_domain *itt_domain(struct domain *domain);
struct itt_string_handle *itt_string_handle(struct name *name);

/* The client's recursive mutex, under which a collector expects to make handles. */
void itt_lock(void);
void itt_unlock(void);

/* The same, but signals wait, since a handler's annotation could find it half taken. */
signal_mask itt_lock_masked(void);
void itt_unlock_masked(signal_mask mask);

/* In a forked child, where the thread that held the client's mutex may be gone. */
void itt_forked(void);

#endif

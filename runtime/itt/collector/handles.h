/* Clients' domains and string handles. The `extra2` of each holds Sled's own domain or name; a
   handle that the client made itself gets it at first use. */
#ifndef SLED_ITT_COLLECTOR_HANDLES_H
#define SLED_ITT_COLLECTOR_HANDLES_H

#include "os/system.h"
#include "itt/collector/calls.h"
#include "program/label.h"

/* Stores a handle in a slot that is still empty: the first to come stays. */
#define PUBLISH(slot, handle)                                                      \
    __atomic_compare_exchange_n(slot, &(__typeof__(*(slot))){NULL}, handle, false, \
                                __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* Takes over the handles that the client has made so far. */
void handles_adopt(struct itt_global *client);

/* Ends the trace, which says why. */
void handles_out_of_memory(void);

/* Zeroed, and never freed. If there is no memory, this ends the trace and returns NULL. */
void *handles_allocate(size_t size);

/* These return NULL only if there is no memory. NULL stands for the default domain, or no name. */
struct domain *domain_named(const char *name);
struct domain *domain_resolve(domain_handle handle);
struct name *name_resolve(string_handle handle);

/* A handle named after the function. */
string_handle handle_of_function(const void *function);

/* The length of a name that comes with one, which callers also leave at 0 or count the NUL in. */
size_t legacy_length(const char *name, int length);

static inline struct domain *domain_from(domain_handle handle)
{
    struct domain *domain = handle ? __atomic_load_n(&handle->extra2, __ATOMIC_ACQUIRE) : NULL;

    return LIKELY(domain) ? domain : domain_resolve(handle);
}

static inline struct label *label_from(domain_handle domain, string_handle handle)
{
    struct name *name = handle ? __atomic_load_n(&handle->extra2, __ATOMIC_ACQUIRE) : NULL;

    return label_of(domain_from(domain), LIKELY(name) ? name : name_resolve(handle));
}

#endif

/* Domains, and the names that annotations use within them. All are unique and live for ever. These
   may be called from ordinary code, and take no lock once a thing exists. */
#ifndef SLED_PROGRAM_LABEL_H
#define SLED_PROGRAM_LABEL_H

#include "program/names.h"

#include <stdbool.h>
#include <stddef.h>

struct itt_counter;
struct itt_domain;
struct served_counter;

/* A name within a domain: that of a task, marker, event, counter or metadata key. */
struct label {
    struct label *next; /* of the same name */
    struct domain *domain;
    struct name *name;
    uint32_t id;
    uint32_t trace; /* the serial of the trace that has it */
    uint64_t slow;  /* a trace's serial, above which item of its `slow` names this, from 1, or 0 */
    /* An outside collector's, once it has been asked. */
    int itt_event;
    bool has_itt_event;
    struct itt_counter *itt_counter;
    struct served_counter *served; /* what Sled's own collector gives its clients */
    uint64_t value;                /* as a counter */
};

struct domain {
    struct label label; /* its own, which names frames */
    int enabled;
    struct itt_domain *itt;    /* an outside collector's */
    struct itt_domain *served; /* what Sled's own collector gives its clients */
};

/* These return NULL if there is no memory, or if they are given NULL. */
struct domain *label_domain(struct name *name);
struct label *label_add(struct domain *domain, struct name *name);

static inline struct label *label_find(const struct domain *domain, const struct name *name)
{
    struct label *label = __atomic_load_n(&name->labels, __ATOMIC_ACQUIRE);

    while (label && label->domain != domain)
        label = label->next;
    return label;
}

static inline struct label *label_of(struct domain *domain, struct name *name)
{
    struct label *label = name ? label_find(domain, name) : NULL;

    return label ? label : label_add(domain, name);
}

#endif

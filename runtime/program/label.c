/* Makes domains and labels, and numbers them. */
#include "program/label.h"

#include "os/memory.h"
#include "os/lock.h"
#include "os/signals.h"
#include "common/abi/event.h"

static uint32_t last_id;

/* Under LOCK_NAMES. A label is the first part of the `size` bytes. */
static void *make(struct name *name, size_t size)
{
    struct label *label = last_id < SLED_EVENT_VALUE_MASK ? memory_allocate(size) : NULL;

    if (label) {
        label->name = name;
        label->id = ++last_id;
    }
    return label;
}

struct domain *label_domain(struct name *name)
{
    struct domain *domain = name ? __atomic_load_n(&name->domain, __ATOMIC_ACQUIRE) : NULL;

    if (domain || !name)
        return domain;

    const signal_mask mask = signals_block();

    lock(LOCK_NAMES);
    if (!name->domain && (domain = make(name, sizeof *domain))) {
        domain->label.domain = domain;
        domain->enabled = 1;
        __atomic_store_n(&name->domain, domain, __ATOMIC_RELEASE);
    }
    unlock(LOCK_NAMES);
    signals_restore(mask);
    return name->domain;
}

struct label *label_add(struct domain *domain, struct name *name)
{
    if (!domain || !name)
        return NULL;

    const signal_mask mask = signals_block();

    lock(LOCK_NAMES);

    struct label *label = label_find(domain, name);

    if (!label && (label = make(name, sizeof *label))) {
        label->domain = domain;
        label->next = name->labels;
        __atomic_store_n(&name->labels, label, __ATOMIC_RELEASE);
    }
    unlock(LOCK_NAMES);
    signals_restore(mask);
    return label;
}

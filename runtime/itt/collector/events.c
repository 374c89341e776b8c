/* Named events. A client knows each by a number, which is its label's. */
#include "itt/collector/handles.h"
#include "recorder/annotations.h"

enum {
    PAGE_LABELS = 1 << 16,
    PAGES = (SLED_EVENT_VALUE_MASK + 1) / PAGE_LABELS,
};

struct page {
    struct label *labels[PAGE_LABELS];
};

static struct page *pages[PAGES];

static struct page *page_for(uint32_t id)
{
    struct page **slot = &pages[id / PAGE_LABELS];

    if (!__atomic_load_n(slot, __ATOMIC_ACQUIRE))
        PUBLISH(slot, handles_allocate(sizeof **slot));
    return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

int collect_event_create(const char *name, int length)
{
    if (!name)
        return 0;

    struct label *label =
        label_of(domain_named(NULL), name_intern(name, legacy_length(name, length)));
    struct page *page = label ? page_for(label->id) : NULL;

    if (!page) {
        handles_out_of_memory();
        return 0;
    }
    __atomic_store_n(&page->labels[label->id % PAGE_LABELS], label, __ATOMIC_RELEASE);
    return (int)label->id;
}

/* Returns 0, or as ITT has it, anything else for an unknown event. */
static int report(int event, void (*annotate)(struct label *, enum sled_span_kind, uint64_t))
{
    const uint32_t id = (uint32_t)event;
    const struct page *page = id / PAGE_LABELS < PAGES
                                  ? __atomic_load_n(&pages[id / PAGE_LABELS], __ATOMIC_ACQUIRE)
                                  : NULL;
    struct label *label =
        page ? __atomic_load_n(&page->labels[id % PAGE_LABELS], __ATOMIC_ACQUIRE) : NULL;

    if (label)
        annotate(label, SLED_SPAN_EVENT, id);
    return !label;
}

int collect_event_start(int event)
{
    return report(event, annotate_span_begin);
}

int collect_event_end(int event)
{
    return report(event, annotate_span_end);
}

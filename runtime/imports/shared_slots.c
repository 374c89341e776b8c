/* Searches a module's code for what it does with its slots. */
#include "imports/shared_slots.h"

#include "arch/linkage.h"
#include "imports/words.h"
#include "os/array.h"
#include "os/memory.h"

enum {
    FIRST_CAPACITY = 16,
};

struct search {
    const struct shared_slots *slots;
    struct importer *importer;
    struct gaps *gaps;
};

/* They are kept in order. Linkers give them nearly so. */
void shared_slots_add(struct shared_slots *slots, const struct redirection *change,
                      struct gaps *gaps)
{
    if (slots->count == slots->capacity) {
        struct shared_slot *items =
            array_grow(slots->items, &slots->capacity, sizeof *items, FIRST_CAPACITY);

        if (!items) {
            gaps_add(gaps, GAP_TOO_MANY, change->wish.symbol);
            return;
        }
        slots->items = items;
    }

    uint32_t at = slots->count++;

    for (; at && slots->items[at - 1].change.address > change->address; at--)
        slots->items[at] = slots->items[at - 1];
    slots->items[at] = (struct shared_slot){.change = *change};
}

static struct shared_slot *find(const struct shared_slots *slots, uintptr_t address)
{
    for (uint32_t low = 0, high = slots->count; low < high;) {
        const uint32_t middle = (low + high) / 2;

        if (slots->items[middle].change.address == address)
            return &slots->items[middle];
        if (slots->items[middle].change.address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void note_use(struct slot_use use, void *argument)
{
    struct shared_slot *slot = find(((const struct search *)argument)->slots, use.slot);

    if (slot) {
        slot->is_called |= use.is_call;
        slot->is_read |= !use.is_call;
    }
}

static void plan_call(struct slot_use use, void *argument)
{
    const struct search *search = argument;
    const struct shared_slot *slot = find(search->slots, use.slot);

    if (!slot || !slot->is_read || !use.is_call)
        return;

    struct redirection change = slot->change;
    const uintptr_t word = use.distance_at ? words_near(use.distance_at, change.replacement) : 0;
    const uintptr_t origin = use.distance_at + sizeof(uint32_t);

    if (!word) {
        gaps_add(search->gaps, GAP_SHARED_SLOT, change.wish.symbol);
        return;
    }
    change.address = use.distance_at;
    change.original = (uint32_t)(use.slot - origin);
    change.replacement = (uint32_t)(word - origin);
    change.is_code = true;
    importer_plan(search->importer, &change, search->gaps);
}

static void search_code(struct search *search, void (*visit)(struct slot_use use, void *argument))
{
    const struct image *image = &search->importer->image;
    const struct shared_slots *slots = search->slots;
    const struct use_search uses = {
        slots->items[0].change.address,
        slots->items[slots->count - 1].change.address + sizeof(uintptr_t), visit, search};

    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_LOAD &&
            (image->segments[i].p_flags & (PF_R | PF_X)) == (PF_R | PF_X))
            linkage_find_uses(image->bias + image->segments[i].p_vaddr, image->segments[i].p_filesz,
                              &uses);
}

void shared_slots_plan(struct shared_slots *slots, struct importer *importer, struct gaps *gaps)
{
    struct search search = {slots, importer, gaps};
    bool has_both = false;

    if (!slots->count)
        return;
    search_code(&search, note_use);
    for (const struct shared_slot *slot = slots->items; slot < slots->items + slots->count;
         slot++) {
        /* With no use found, the code reaches it in some other way, as with -mcmodel=large. */
        if (slot->is_called && !slot->is_read)
            importer_plan(importer, &slot->change, gaps);
        else
            gaps_add(gaps, GAP_POINTER, slot->change.wish.symbol);
        has_both |= slot->is_read && slot->is_called;
    }
    if (has_both)
        search_code(&search, plan_call);
    memory_free(slots->items, slots->capacity * sizeof *slots->items);
}

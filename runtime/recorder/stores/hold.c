/* The list of holds, which is short. */
#include "recorder/stores/hold.h"

static struct hold *holds;
static uint64_t drops;

void holds_reset(void)
{
    holds = NULL;
}

void hold_begin(struct hold *hold, uint64_t from, uint64_t until)
{
    *hold = (struct hold){holds, from, until, drops, .is_firm = true};
    holds = hold;
}

void hold_end(const struct hold *hold)
{
    struct hold **link = &holds;

    while (*link != hold)
        link = &(*link)->next;
    *link = hold->next;
}

static bool overlaps(const struct hold *hold, const struct part *slot)
{
    return slot->start <= hold->until && slot->end >= hold->from;
}

bool hold_covers(const struct hold *hold, const struct part *slot)
{
    return overlaps(hold, slot) || (slot->start <= hold->until && slot->drop >= hold->first_drop);
}

enum part_state holds_judge(const struct part *slot)
{
    enum part_state state = PART_FREE;

    for (const struct hold *hold = holds; hold; hold = hold->next) {
        if (hold->is_firm && overlaps(hold, slot))
            return PART_HELD;
        if (hold_covers(hold, slot))
            state = PART_SPARE;
    }
    return state;
}

void holds_note_drop(struct part *slot)
{
    slot->drop = drops++;
    for (struct hold *hold = holds; hold; hold = hold->next)
        hold->bytes += overlaps(hold, slot) ? slot->pool->size : 0;
}

void holds_note_loss(const struct part *slot)
{
    for (struct hold *hold = holds; hold; hold = hold->next)
        hold->has_loss |= overlaps(hold, slot);
}

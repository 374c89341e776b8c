/* Keeps values in the order in which they were asked for. */
#include "values/draft_set.h"

#include <stdlib.h>
#include <string.h>

static bool reads_the_same(const struct draft *one, const struct draft *other)
{
    struct sled_value_recipe recipe = one->recipe;

    recipe.uses = other->recipe.uses;
    return memcmp(&recipe, &other->recipe, sizeof recipe) == 0;
}

static size_t count_texts(const struct draft_set *set)
{
    size_t count = 0;

    for (size_t i = 0; i < set->count; i++)
        count += set->drafts[i].recipe.form == SLED_FORM_TEXT;
    return count;
}

static bool drop_last_unnamed(struct draft_set *set, bool must_be_text)
{
    for (size_t i = set->count; i-- > 0;) {
        if (set->is_named[i] || (must_be_text && set->drafts[i].recipe.form != SLED_FORM_TEXT))
            continue;
        free(set->drafts[i].name);
        for (set->count--; i < set->count; i++) {
            set->drafts[i] = set->drafts[i + 1];
            set->is_named[i] = set->is_named[i + 1];
        }
        return true;
    }
    return false;
}

/* Returns where the draft goes: over a namesake that gives way, or at the end. */
static size_t slot_for(const struct draft_set *set, const struct draft *draft,
                       enum sled_value_use use, bool is_named)
{
    size_t slot = set->count;

    for (size_t i = 0; i < set->count; i++) {
        if (strcmp(set->drafts[i].name, draft->name) != 0)
            continue;
        if (reads_the_same(&set->drafts[i], draft))
            return i;
        if (use == SLED_USE_SHOWN && is_named != set->is_named[i])
            slot = i;
    }
    return slot;
}

bool draft_set_add(struct draft_set *set, const struct draft *draft, enum sled_value_use use,
                   bool is_named)
{
    size_t slot = slot_for(set, draft, use, is_named);
    const bool is_text = draft->recipe.form == SLED_FORM_TEXT;
    bool has_dropped = false;

    if (slot < set->count && (!is_named || reads_the_same(&set->drafts[slot], draft))) {
        set->drafts[slot].recipe.uses |= (uint8_t)use;
        set->is_named[slot] |= is_named;
        return true;
    }

    const bool lacks_text = is_text && count_texts(set) == SLED_MOST_TEXTS &&
                            (slot == set->count || set->drafts[slot].recipe.form != SLED_FORM_TEXT);

    if (lacks_text || slot == SLED_MOST_VALUES) {
        if (!is_named || !drop_last_unnamed(set, lacks_text))
            return false;
        has_dropped = true;
        slot = slot_for(set, draft, use, is_named);
    }
    if (slot == set->count)
        set->count++;
    else
        free(set->drafts[slot].name);
    set->drafts[slot] = *draft;
    set->drafts[slot].name = xalloc_string(draft->name);
    set->drafts[slot].recipe.uses |= (uint8_t)use;
    set->is_named[slot] = is_named;
    return !has_dropped;
}

void draft_set_free(struct draft_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->drafts[i].name);
}

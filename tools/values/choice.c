/* Keeps values in the order in which they were asked for. */
#include "values/choice.h"

#include <stdlib.h>
#include <string.h>

static bool reads_the_same(const struct draft *one, const struct draft *other)
{
    struct sled_value_recipe recipe = one->recipe;

    recipe.uses = other->recipe.uses;
    return memcmp(&recipe, &other->recipe, sizeof recipe) == 0;
}

static size_t count_texts(const struct value_choice *choice)
{
    size_t count = 0;

    for (size_t i = 0; i < choice->count; i++)
        count += choice->drafts[i].recipe.form == SLED_FORM_TEXT;
    return count;
}

static bool drop_last_unnamed(struct value_choice *choice, bool must_be_text)
{
    for (size_t i = choice->count; i-- > 0;) {
        if (choice->is_named[i] ||
            (must_be_text && choice->drafts[i].recipe.form != SLED_FORM_TEXT))
            continue;
        free(choice->drafts[i].name);
        for (choice->count--; i < choice->count; i++) {
            choice->drafts[i] = choice->drafts[i + 1];
            choice->is_named[i] = choice->is_named[i + 1];
        }
        return true;
    }
    return false;
}

/* Returns where the draft goes: over a namesake that gives way, or at the end. */
static size_t slot_for(const struct value_choice *choice, const struct draft *draft,
                       enum sled_value_use use, bool is_named)
{
    size_t slot = choice->count;

    for (size_t i = 0; i < choice->count; i++) {
        if (strcmp(choice->drafts[i].name, draft->name) != 0)
            continue;
        if (reads_the_same(&choice->drafts[i], draft))
            return i;
        if (use == SLED_USE_SHOWN && is_named != choice->is_named[i])
            slot = i;
    }
    return slot;
}

bool value_choice_add(struct value_choice *choice, const struct draft *draft,
                      enum sled_value_use use, bool is_named)
{
    size_t slot = slot_for(choice, draft, use, is_named);
    const bool is_text = draft->recipe.form == SLED_FORM_TEXT;
    bool has_dropped = false;

    if (slot < choice->count && (!is_named || reads_the_same(&choice->drafts[slot], draft))) {
        choice->drafts[slot].recipe.uses |= (uint8_t)use;
        choice->is_named[slot] |= is_named;
        return true;
    }

    const bool lacks_text =
        is_text && count_texts(choice) == SLED_MOST_TEXTS &&
        (slot == choice->count || choice->drafts[slot].recipe.form != SLED_FORM_TEXT);

    if (lacks_text || slot == SLED_MOST_VALUES) {
        if (!is_named || !drop_last_unnamed(choice, lacks_text))
            return false;
        has_dropped = true;
        slot = slot_for(choice, draft, use, is_named);
    }
    if (slot == choice->count)
        choice->count++;
    else
        free(choice->drafts[slot].name);
    choice->drafts[slot] = *draft;
    choice->drafts[slot].name = xalloc_string(draft->name);
    choice->drafts[slot].recipe.uses |= (uint8_t)use;
    choice->is_named[slot] = is_named;
    return !has_dropped;
}

void value_choice_free(struct value_choice *choice)
{
    for (size_t i = 0; i < choice->count; i++)
        free(choice->drafts[i].name);
}

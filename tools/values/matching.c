/* A glob set narrows the items to a few, each of which is then tried. */
#include "values/matching.h"

#include "common/text/nearest.h"
#include "util/glob_sets.h"

#include <stdlib.h>
#include <string.h>

void item_set_add(struct item_set *set, const char *list, enum sled_value_use use)
{
    for (struct sled_glob text; list && sled_glob_next(&list, &text);)
        *ARRAY_PUSH(&set->items) = value_item_parse(text, use);
}

static void make_globs(struct item_set *set)
{
    size_t room = 1;

    for (size_t i = 0; i < set->items.count; i++)
        room += set->items.items[i].glob.length + 1;
    set->globs = glob_set_new(room);
    for (size_t i = 0; i < set->items.count; i++)
        sled_glob_set_add(set->globs, set->items.items[i].glob);
    set->matches = xalloc_zeroed(set->items.count, sizeof *set->matches);
}

static void match_name(const struct sled_glob_subject *subject, void *context)
{
    struct item_set *set = context;
    const uint32_t *numbers;
    const size_t count = sled_glob_set_candidates(set->globs, subject, &numbers);

    for (size_t i = 0; i < count; i++)
        if (sled_glob_matches(set->items.items[numbers[i]].glob, subject))
            set->matches[numbers[i]] = set->has_any = true;
}

bool item_set_match(struct item_set *set, const struct value_module *module,
                    const struct sled_function *function)
{
    if (!set->globs)
        make_globs(set);
    if (set->has_any)
        memset(set->matches, 0, set->items.count * sizeof *set->matches);
    set->has_any = false;
    value_module_visit_names(module, function, match_name, set);
    return set->has_any;
}

void item_set_free(struct item_set *set)
{
    for (size_t i = 0; i < set->items.count; i++)
        value_item_free(&set->items.items[i]);
    free(set->items.items);
    free(set->globs);
    free(set->matches);
}

static void offer_name(const struct sled_glob_subject *subject, void *nearest)
{
    sled_nearest_offer(nearest, subject);
}

char *item_explain_unmatched(const struct value_item *item, const struct value_module *module,
                             bool guesses)
{
    struct sled_nearest nearest = {.glob = item->glob};

    for (size_t i = 0; guesses && i < module->functions.count; i++)
        value_module_visit_names(module, &module->functions.items[i], offer_name, &nearest);
    return xalloc_format("matches no function%s%s%s; an inlined function has no sleds",
                         *nearest.name ? " (did you mean '" : "", nearest.name,
                         *nearest.name ? "'?)" : "");
}

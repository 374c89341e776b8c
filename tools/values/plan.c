/* Asks each item of each function that it names, and keeps the most telling complaint. */
#include "values/plan.h"

#include "common/text/nearest.h"
#include "elf/demangle.h"
#include "values/draft_set.h"
#include "values/matching.h"
#include "values/plan_writer.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_QUOTE 200

/* A later one replaces an earlier one. A failure's rank grows with how far its path was right. */
enum rank {
    RANK_NONE,
    RANK_UNTYPED,
    RANK_FAILURE,
    RANK_MISSING = 1000, /* from here on they are warnings, about an item that was found */
    RANK_SHARED,
    RANK_LIMIT,
};

struct outcome {
    size_t rank;
    bool has_route; /* in some function */
};

struct planner {
    struct value_module module;
    struct item_set set;
    struct item_verdict *verdicts;
    struct outcome *outcomes;
    struct plan_writer writer;
};

/* Frees `phrase`. */
static void set_message(struct planner *planner, size_t number, const char *joint, char *phrase)
{
    const struct value_item *item = &planner->set.items.items[number];

    free(planner->verdicts[number].message);
    planner->verdicts[number].message =
        xalloc_format("%s=%.*s%s%s", item->use == SLED_USE_FOLLOWED ? "follow" : "values",
                      item->text.length > LONGEST_QUOTE ? LONGEST_QUOTE : (int)item->text.length,
                      item->text.text, joint, phrase);
    free(phrase);
}

/* Frees `phrase`. */
static void complain(struct planner *planner, size_t number, const struct sled_function *function,
                     size_t rank, char *phrase)
{
    if (rank > planner->outcomes[number].rank) {
        char *name = demangle(value_module_name(&planner->module, function));

        planner->outcomes[number].rank = rank;
        set_message(planner, number, ": ",
                    xalloc_format("in %.*s, %s", LONGEST_QUOTE, *name ? name : "?", phrase));
        free(name);
    }
    free(phrase);
}

static void choose_drafts(struct planner *planner, size_t number,
                          const struct sled_function *function, const draft_list *drafts,
                          struct draft_set *chosen)
{
    const struct value_item *item = &planner->set.items.items[number];
    const bool is_named = item->path.root != NULL;

    planner->verdicts[number].is_found = true;
    for (const struct draft *draft = drafts->items; draft < drafts->items + drafts->count;
         draft++) {
        if (!draft_set_add(chosen, draft, item->use, is_named))
            complain(planner, number, function, RANK_LIMIT,
                     xalloc_format("some values are left out: a function can have %d, and %d of "
                                   "them texts; name those that you need",
                                   SLED_MOST_VALUES, SLED_MOST_TEXTS));
        if (sled_recipe_has_route(&draft->recipe))
            planner->outcomes[number].has_route = true;
        else if (is_named)
            complain(planner, number, function, RANK_MISSING,
                     xalloc_format("%s cannot be recorded: %s", draft->name, draft->reason));
    }
    if (function->flags & SLED_RECORD_SHARED)
        complain(planner, number, function, RANK_SHARED,
                 xalloc_string("the calls of other functions are shown with its names and types, "
                               "since they share its body; -fno-ipa-icf keeps them apart"));
}

static void plan_function(struct planner *planner, uint32_t index)
{
    const struct sled_function *function = &planner->module.functions.items[index];
    struct draft_set chosen = {0};
    struct signature signature;

    signature_read(&signature, &planner->module, function);
    for (size_t i = 0; i < planner->set.items.count; i++) {
        const struct value_item *item = &planner->set.items.items[i];
        draft_list drafts = {0};
        size_t progress;

        planner->verdicts[i].has_matched |= planner->set.matches[i];
        if (!planner->set.matches[i] || item->mistake)
            continue;
        char *problem = drafts_of_item(&signature, item, &drafts, &progress);

        if (problem)
            complain(planner, i, function,
                     signature.untyped_because ? RANK_UNTYPED : RANK_FAILURE + progress, problem);
        else
            choose_drafts(planner, i, function, &drafts, &chosen);
        drafts_free(&drafts);
    }
    if (chosen.count)
        plan_writer_add(&planner->writer, index, chosen.drafts, chosen.count);
    draft_set_free(&chosen);
    signature_free(&signature);
}

static void settle_verdicts(struct planner *planner)
{
    size_t guesses = sled_nearest_most_guesses(planner->module.functions.count);

    for (size_t i = 0; i < planner->set.items.count; i++) {
        const struct value_item *item = &planner->set.items.items[i];
        const struct outcome *outcome = &planner->outcomes[i];
        struct item_verdict *verdict = &planner->verdicts[i];

        if (item->mistake) {
            set_message(planner, i, ": ", xalloc_string(item->mistake));
        } else if (plan_writer_is_too_large(&planner->writer)) {
            verdict->is_found = false;
            set_message(planner, i, ": ",
                        xalloc_format("the items ask for too many values, over %u MiB of recipes; "
                                      "name fewer functions",
                                      SLED_VALUE_PLAN_MAX_SIZE >> 20));
        } else if (!verdict->has_matched) {
            set_message(planner, i, " ",
                        item_explain_unmatched(item, &planner->module, guesses > 0));
            guesses -= guesses > 0;
        } else if (verdict->is_found && outcome->rank < RANK_MISSING + (size_t)outcome->has_route) {
            /* A glob may well name some functions that lack the value. */
            free(verdict->message);
            verdict->message = NULL;
        }
    }
}

struct value_planning value_plan_make(const char *file, const char *module_path,
                                      const struct value_wishes *wishes)
{
    struct planner planner = {0};
    const char *problem = value_module_open(&planner.module, file, module_path);

    item_set_add(&planner.set, wishes->values, SLED_USE_SHOWN);
    item_set_add(&planner.set, wishes->follow, SLED_USE_FOLLOWED);
    planner.verdicts = xalloc_zeroed(planner.set.items.count, sizeof *planner.verdicts);
    planner.outcomes = xalloc_zeroed(planner.set.items.count, sizeof *planner.outcomes);
    for (uint32_t i = 0; !problem && i < planner.module.functions.count &&
                         !plan_writer_is_too_large(&planner.writer);
         i++)
        if (item_set_match(&planner.set, &planner.module, &planner.module.functions.items[i]))
            plan_function(&planner, i);
    if (!problem)
        settle_verdicts(&planner);

    const struct value_planning planning = {
        plan_writer_finish(&planner.writer), planner.verdicts, planner.set.items.count,
        problem ? xalloc_format("cannot read %s for its values: %s", module_path, problem) : NULL};

    free(planner.outcomes);
    item_set_free(&planner.set);
    value_module_close(&planner.module);
    return planning;
}

void value_planning_free(struct value_planning *planning)
{
    for (size_t i = 0; i < planning->verdict_count; i++)
        free(planning->verdicts[i].message);
    free(planning->verdicts);
    free(planning->plan);
    free(planning->failure);
    *planning = (struct value_planning){0};
}

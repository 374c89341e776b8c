/* The first item of follow= names the function that begins requests. The order in which values were
   first seen settles what that leaves open; it cannot come first, since a trace may begin in the
   middle of every request. */
#include "analysis/request_rule.h"

#include "common/text/glob.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define KEY "follow="

struct candidate {
    uint64_t firsts; /* for how many values it came first */
    bool is_called, is_named;
};

struct ballot {
    struct candidate *all; /* for each function */
    size_t called;
    bool has_pointers, starts_late;
};

/* The glob of the first item of the last follow=; of no length if there is none. */
static struct sled_glob first_item(const char *options)
{
    const char *value = "";

    for (const char *at = options; at && (at = strstr(at, KEY)); at++)
        value = at + strlen(KEY);
    value += strspn(value, "\"', ");
    return (struct sled_glob){value, strchr(value, '@') ? strcspn(value, "@") : 0};
}

static bool names(struct sled_glob glob, struct functions *functions, uint32_t index)
{
    const struct function *function = &functions->all.items[index];
    const char *name = function_name(functions, index);

    return glob.length &&
           sled_glob_matches(glob, &(struct sled_glob_subject){
                                       function->linker_name,
                                       strcmp(name, function->linker_name) != 0 ? name : NULL,
                                       functions->binaries.items[function->binary].path});
}

static void count(struct ballot *ballot, const struct requests *requests,
                  const struct request_clues *clues, struct traces *traces)
{
    for (size_t i = 0; i < clues->calls.count; i++) {
        const struct call_clue *call = &clues->calls.items[i];
        struct candidate *candidate = &ballot->all[call->piece.function];

        if (call->sort == CLUE_COROUTINE)
            continue;
        if (!candidate->is_called)
            candidate->is_named = names(first_item(traces->all[call->trace].options),
                                        &traces->functions, call->piece.function);
        ballot->called += !candidate->is_called;
        candidate->is_called = true;
        candidate->firsts += !i || !clues_share_key(call - 1, call);
        ballot->has_pointers |= requests->forms.items[call->form].recipe->form == SLED_FORM_HEX;
        ballot->starts_late |= clues->coverage[call->trace].starts_late;
    }
}

static void elect(struct requests *requests, const struct ballot *ballot, size_t function_count)
{
    uint64_t most_named = 0, most = 0;
    bool any_named = false;

    for (size_t i = 0; i < function_count; i++) {
        any_named |= ballot->all[i].is_named;
        most_named = MAX(most_named, ballot->all[i].is_named ? ballot->all[i].firsts : 0);
        most = MAX(most, ballot->all[i].firsts);
    }

    /* If the whole run shows that it never comes first, the items were given in another order. */
    const bool heeds_names = any_named && (most_named || ballot->starts_late);
    const uint64_t least = ballot->starts_late ? (heeds_names ? most_named : most) : 1;

    for (uint32_t i = 0; i < function_count; i++)
        if ((heeds_names ? ballot->all[i].is_named : ballot->all[i].is_called) &&
            ballot->all[i].firsts >= least)
            *ARRAY_PUSH(&requests->openers) = i;
}

void request_rule_choose(struct requests *requests, const struct request_clues *clues,
                         struct traces *traces, const bool *given)
{
    const size_t function_count = traces->functions.all.count;
    struct ballot ballot = {.all = xalloc_zeroed(function_count, sizeof *ballot.all)};

    count(&ballot, requests, clues, traces);
    for (uint32_t i = 0; given && i < function_count; i++)
        if (given[i] && ballot.all[i].is_called)
            *ARRAY_PUSH(&requests->openers) = i;
    /* With one function, a number is taken to be an id; but addresses are sure to be used again. */
    if (!given && (ballot.called > 1 || ballot.has_pointers))
        elect(requests, &ballot, function_count);
    requests->rule = !ballot.called            ? RULE_UNUSED
                     : requests->openers.count ? RULE_OPENERS
                                               : RULE_VALUE_ALONE;
    free(ballot.all);
}

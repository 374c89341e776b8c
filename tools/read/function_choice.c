/* Matches globs against the names and modules of functions. */
#include "read/function_choice.h"

#include "common/text/nearest.h"
#include "elf/demangle.h"
#include "util/cli.h"
#include "util/glob_sets.h"

#include <stdlib.h>
#include <string.h>

typedef bool name_visitor(const struct sled_glob_subject *subject, void *context);

/* Whether `visit` says yes to any. */
static bool visit_names(struct functions *functions, uint32_t index, name_visitor *visit,
                        void *context)
{
    const struct function *function = &functions->all.items[index];
    const char *name = function_name(functions, index);
    /* The names of a YAML map come demangled. */
    const bool is_demangled = strcmp(name, function->linker_name) != 0 ||
                              (function_is_code(function) && strpbrk(name, "(:"));
    struct sled_glob_subject subject = {
        *function->linker_name ? function->linker_name : name,
        is_demangled ? name : NULL,
        functions->binaries.items[function->binary].path,
    };
    bool any = function_nests(function) && visit(&subject, context);

    for (size_t i = 0; i < function->other_names.count; i++) {
        char *demangled = demangle_or_null(function->other_names.items[i]);

        subject.linker_name = function->other_names.items[i];
        subject.demangled = demangled;
        any |= visit(&subject, context);
        free(demangled);
    }
    return any;
}

static bool matches(const struct sled_glob_subject *subject, void *glob)
{
    return sled_glob_matches(*(const struct sled_glob *)glob, subject);
}

static bool is_in_set(const struct sled_glob_subject *subject, void *set)
{
    return sled_glob_set_match(set, subject) != 0;
}

static bool offer(const struct sled_glob_subject *subject, void *nearest)
{
    sled_nearest_offer(nearest, subject);
    return false;
}

static bool any_name(struct functions *functions, name_visitor *visit, void *context)
{
    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        if (visit_names(functions, i, visit, context))
            return true;
    return false;
}

/* A task's name can hold a comma, or begin or end with a space. */
static bool choose_task_named(const struct functions *functions, const char *name, bool *chosen)
{
    bool matched = false;

    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        if (functions->all.items[i].kind == FUNCTION_TASK &&
            strcmp(functions->all.items[i].name, name) == 0)
            chosen[i] = matched = true;
    return matched;
}

static void warn_unmatched(struct functions *functions, struct sled_glob glob, bool guesses)
{
    char *wider = xalloc_format("*%.*s*", (int)glob.length, glob.text);
    struct sled_nearest nearest = {.glob = glob};

    if (guesses)
        any_name(functions, offer, &nearest);
    if (guesses && any_name(functions, matches, &(struct sled_glob){wider, strlen(wider)}))
        cli_warn("'%.*s' is only a part of a name; did you mean '%s'?", (int)glob.length, glob.text,
                 wider);
    else if (*nearest.name)
        cli_warn("'%.*s' matches no function or task; did you mean '%s'?", (int)glob.length,
                 glob.text, nearest.name);
    else
        cli_warn("'%.*s' matches no function or task; one that was inlined has no sleds, and "
                 "'sledtrace report' lists those that ran",
                 (int)glob.length, glob.text);
    free(wider);
}

bool *function_choice_or_null(struct functions *functions, const char *globs)
{
    bool *chosen = xalloc_zeroed(functions->all.count, sizeof *chosen);
    const bool is_task = choose_task_named(functions, globs, chosen);
    const size_t most_guesses = sled_nearest_most_guesses(functions->all.count);
    struct sled_glob_set *set = glob_set_of_lists(&globs, 1);
    bool any = is_task;

    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        if (visit_names(functions, i, is_in_set, set))
            chosen[i] = any = true;
    for (size_t i = 0, misses = 0; !is_task && i < sled_glob_set_count(set); i++)
        if (!sled_glob_set_has_matched(set, i))
            warn_unmatched(functions, sled_glob_set_item(set, i), misses++ < most_guesses);
    free(set);
    if (any)
        return chosen;
    free(chosen);
    return NULL;
}

bool *function_choice(struct functions *functions, const char *globs)
{
    bool *chosen = function_choice_or_null(functions, globs);

    if (!chosen)
        exit(CLI_FAILURE);
    return chosen;
}

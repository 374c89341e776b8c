/* Matches globs against the names and modules of functions. */
#include "read/function_choice.h"

#include "common/text/nearest.h"
#include "elf/demangle.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

/* Returns true to stop at this name. */
typedef bool name_visitor(const struct sled_glob_subject *subject, void *context);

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
    bool stop = function_nests(function) && visit(&subject, context);

    for (size_t i = 0; i < function->other_names.count && !stop; i++) {
        char *demangled = demangle_or_null(function->other_names.items[i]);

        subject.linker_name = function->other_names.items[i];
        subject.demangled = demangled;
        stop = visit(&subject, context);
        free(demangled);
    }
    return stop;
}

static bool matches(const struct sled_glob_subject *subject, void *glob)
{
    return sled_glob_matches(*(const struct sled_glob *)glob, subject);
}

static bool offer(const struct sled_glob_subject *subject, void *nearest)
{
    sled_nearest_offer(nearest, subject);
    return false;
}

static bool choose(struct functions *functions, struct sled_glob glob, bool *chosen)
{
    bool matched = false;

    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        if (visit_names(functions, i, matches, &glob))
            chosen[i] = matched = true;
    return matched;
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

static void warn_unmatched(struct functions *functions, struct sled_glob glob)
{
    char *wider = xalloc_format("*%.*s*", (int)glob.length, glob.text);
    bool *ignored = xalloc_zeroed(functions->all.count, sizeof *ignored);
    struct sled_nearest nearest = {.glob = glob};

    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        visit_names(functions, i, offer, &nearest);
    if (choose(functions, (struct sled_glob){wider, strlen(wider)}, ignored))
        cli_warn("'%.*s' is only a part of a name; did you mean '%s'?", (int)glob.length, glob.text,
                 wider);
    else if (*nearest.name)
        cli_warn("'%.*s' matches no function or task; did you mean '%s'?", (int)glob.length,
                 glob.text, nearest.name);
    else
        cli_warn("'%.*s' matches no function or task; one that was inlined has no sleds, and "
                 "'sledtrace report' lists those that ran",
                 (int)glob.length, glob.text);
    free(ignored);
    free(wider);
}

bool *function_choice(struct functions *functions, const char *globs)
{
    bool *chosen = xalloc_zeroed(functions->all.count, sizeof *chosen);
    const bool is_task = choose_task_named(functions, globs, chosen);
    bool any = is_task;

    for (struct sled_glob glob; sled_glob_next(&globs, &glob);) {
        if (choose(functions, glob, chosen))
            any = true;
        else if (!is_task)
            warn_unmatched(functions, glob);
    }
    if (!any)
        exit(CLI_FAILURE);
    return chosen;
}

/* Matches functions against lists of globs. */
#include "session/select.h"

#include "os/memory.h"
#include "os/message.h"
#include "common/text/nearest.h"
#include "program/function_name.h"

#include <string.h>

static bool list_init(struct glob_list *list, const char *key, const char *globs)
{
    struct sled_glob glob;

    memory_free(list->matched, list->count);
    *list = (struct glob_list){.key = key, .globs = globs};
    while (globs && sled_glob_next(&globs, &glob))
        list->count++;
    list->matched = list->count ? memory_allocate(list->count) : NULL;
    return list->matched || !list->count;
}

/* The options have been checked, so this cannot fail. */
static uint64_t take_time(struct sled_glob *glob)
{
    char unused[1];
    struct text error = text_in(unused, sizeof unused);
    uint64_t ns = 0;

    option_split_slow(glob, &ns, &error);
    return ns;
}

static bool timed_list_init(struct glob_list *list, const char *key, const char *globs,
                            uint64_t *ns)
{
    struct sled_glob glob;

    if (!list_init(list, key, globs))
        return false;
    list->timed = true;
    while (globs && sled_glob_next(&globs, &glob))
        *ns++ = take_time(&glob);
    return true;
}

bool selection_init(struct selection *selection, const struct options *options)
{
    selection->nothing = options->patches_nothing;
    selection->saw_nameless = false;
    for (size_t i = 0; selection->stuck.count && i < SLED_COUNT(selection->stuck_items); i++)
        if (selection->stuck_items[i])
            memset(selection->stuck_items[i], 0, FUNCTIONS_PER_PAGE);
    return list_init(&selection->only, "only", options->only) &&
           list_init(&selection->skip, "skip", options->skip) &&
           list_init(&selection->under, "under", options->under) &&
           list_init(&selection->args, "args", options->args) &&
           list_init(&selection->keep, "keep", options->keep) &&
           list_init(&selection->idle, "idle", options->idle) &&
           timed_list_init(&selection->slow, "slow", options->slow, selection->slow_ns) &&
           timed_list_init(&selection->stuck, "stuck", options->stuck, selection->stuck_ns);
}

/* Valid until the next call. */
static struct sled_glob_subject subject_of(const struct module *module, const char *name)
{
    static char demangled[64 << 10];

    return (struct sled_glob_subject){
        name, function_demangle(name, demangled, sizeof demangled) ? demangled : NULL,
        module->path};
}

bool select_matches(const char *globs, const struct module *module, uint32_t id)
{
    const struct sled_function function = function_decode(id);

    for (const char *name = function.name; name; name = sled_function_next_name(&function, name)) {
        const struct sled_glob_subject subject = subject_of(module, name);
        const char *list = globs;

        for (struct sled_glob glob; sled_glob_next(&list, &glob);)
            if (sled_glob_matches(glob, &subject))
                return true;
    }
    return false;
}

/* Which glob is the first to match, from 1; or 0. */
static size_t list_matches(struct glob_list *list, const struct sled_glob_subject *subject)
{
    const char *globs = list->globs;
    struct sled_glob glob;
    size_t first = 0;

    for (size_t i = 0; i < list->count && sled_glob_next(&globs, &glob); i++) {
        if (list->timed)
            take_time(&glob);
        if ((!first || !list->matched[i]) && sled_glob_matches(glob, subject)) {
            list->matched[i] = true;
            first = first ? first : i + 1;
        }
    }
    return first;
}

/* Of two items, where 0 is none. */
static size_t first_item(size_t one, size_t other)
{
    return one && (!other || one < other) ? one : other;
}

static void set_stuck_item(struct selection *selection, uint32_t id, size_t item)
{
    uint8_t **page = &selection->stuck_items[id / FUNCTIONS_PER_PAGE];

    if (!*page)
        __atomic_store_n(page, memory_allocate(FUNCTIONS_PER_PAGE), __ATOMIC_RELEASE);
    if (*page)
        (*page)[id % FUNCTIONS_PER_PAGE] = (uint8_t)item;
    else
        message("stuck= cannot watch a function: out of memory");
}

/* A function that has a role is wanted even if `only` leaves it out. Each name of a body finds it.
 */
static bool is_chosen(struct selection *selection, const struct module *module, uint32_t id)
{
    const struct sled_function function = function_decode(id);
    bool wanted = !selection->only.count, skipped = false, kept = false;
    size_t slow = 0, stuck = 0, role = 0, idle = 0;

    if (!*function.name)
        selection->saw_nameless = true;
    for (const char *name = function.name; name; name = sled_function_next_name(&function, name)) {
        const struct sled_glob_subject subject = subject_of(module, name);

        slow = first_item(slow, list_matches(&selection->slow, &subject));
        stuck = first_item(stuck, list_matches(&selection->stuck, &subject));
        role |= list_matches(&selection->under, &subject) ? ROLE_UNDER : 0;
        role |= list_matches(&selection->args, &subject) || slow || stuck ? ROLE_ARGUMENT : 0;
        idle |= list_matches(&selection->idle, &subject);
        kept |= list_matches(&selection->keep, &subject) != 0;
        wanted |= list_matches(&selection->only, &subject) != 0;
        skipped |= list_matches(&selection->skip, &subject) != 0;
    }
    if (selection->keep.count)
        *function_keep_mark(id) = kept;
    if (idle || slow)
        *function_idle_mark(id) = idle != 0;
    role |= idle && !slow ? 1U << ROLE_SLOW_SHIFT : 0;
    if (stuck && !idle)
        set_stuck_item(selection, id, stuck);
    if (role)
        *function_role(id) = (uint8_t)(role | slow << ROLE_SLOW_SHIFT);
    return !skipped && (wanted || role);
}

size_t selection_apply(struct selection *selection, const struct module *module)
{
    const bool all = !selection->only.count && !selection->skip.count && !selection->under.count &&
                     !selection->args.count && !selection->slow.count && !selection->stuck.count &&
                     !selection->idle.count && !selection->keep.count;
    size_t count = 0;

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        function_clear(id, FUNCTION_WANTED);
        /* Only read, if it can be, since start-up pays for each page that it writes. */
        if (*function_role(id))
            *function_role(id) = 0;
        if (!selection->nothing && (all || is_chosen(selection, module, id))) {
            *function_state(id) |= FUNCTION_WANTED;
            count++;
        }
    }
    return count;
}

/* At exit every module counts as unloaded, but an executable stays in memory, as does the copy of
   a patched library's map. */
static bool has_names(const struct module *module)
{
    return module->loaded || !module->is_library || module->kept_map;
}

static void offer_names(struct sled_nearest *nearest, const struct module *module, uint32_t id)
{
    const struct sled_function function = function_decode(id);

    for (const char *name = function.name; name; name = sled_function_next_name(&function, name)) {
        const struct sled_glob_subject subject = subject_of(module, name);

        sled_nearest_offer(nearest, &subject);
    }
}

void select_explain_unmatched(struct sled_glob glob, struct text *text)
{
    struct sled_nearest nearest = {.glob = glob};

    for (const struct module *module = modules; module; module = module->next)
        for (uint32_t id = module->first_id; has_names(module) && id < module_end_id(module); id++)
            offer_names(&nearest, module, id);
    if (*nearest.name)
        text_format(text, " (did you mean '%s'?)", nearest.name);
    text_format(text, "; an inlined function has no sleds");
}

static void report_list(const struct selection *selection, const struct glob_list *list,
                        bool may_yet_match, void (*report)(const char *line))
{
    const char *globs = list->globs;
    struct sled_glob glob;

    for (size_t i = 0; i < list->count && sled_glob_next(&globs, &glob); i++) {
        char line[768];
        struct text text = text_in(line, sizeof line);

        if (list->matched[i])
            continue;
        text_format(&text, "%s=%.*s %s", list->key, glob.length > 200 ? 200 : (int)glob.length,
                    glob.text,
                    may_yet_match ? "matches no function so far" : "matched no function");
        if (list->timed)
            take_time(&glob);
        select_explain_unmatched(glob, &text);
        text_format(&text, "%s. %s",
                    selection->saw_nameless ? ", and one built with names=no has no name" : "",
                    may_yet_match ? "It can still match in a library that is opened later"
                                  : "sledmap lists those that do");
        report(line);
    }
}

static void report_lists(const struct selection *selection, bool may_yet_match,
                         void (*report)(const char *line))
{
    const struct glob_list *const lists[] = {&selection->only, &selection->skip, &selection->under,
                                             &selection->args, &selection->slow, &selection->stuck,
                                             &selection->idle, &selection->keep};

    for (size_t i = 0; i < SLED_COUNT(lists); i++)
        report_list(selection, lists[i], may_yet_match, report);
}

void selection_report_unmatched(const struct selection *selection, void (*report)(const char *line))
{
    report_lists(selection, false, report);
}

void selection_report_unmatched_so_far(const struct selection *selection,
                                       void (*report)(const char *line))
{
    report_lists(selection, true, report);
}

void selection_report_unmatched_stuck(const struct selection *selection,
                                      void (*report)(const char *line))
{
    report_list(selection, &selection->stuck, true, report);
}

/* Matches functions against lists of globs. */
#include "session/select.h"

#include "common/abi/values.h"
#include "os/memory.h"
#include "os/message.h"
#include "common/text/nearest.h"
#include "program/function_name.h"
#include "program/function_range.h"

#include <string.h>

#define USUAL_CAUSE "; an inlined function has no sleds"

bool selection_init(struct selection *selection, const struct options *options)
{
    selection->nothing = options->patches_nothing;
    selection->saw_nameless = false;
    for (size_t i = 0; selection->stuck.count && i < SLED_COUNT(selection->stuck_items); i++)
        if (selection->stuck_items[i])
            memset(selection->stuck_items[i], 0, FUNCTIONS_PER_PAGE);
    return glob_list_init(&selection->only, "only", options->only, NULL) &&
           glob_list_init(&selection->skip, "skip", options->skip, NULL) &&
           glob_list_init(&selection->under, "under", options->under, NULL) &&
           glob_list_init(&selection->args, "args", options->args, NULL) &&
           glob_list_init_valued(&selection->values, "values", options->values) &&
           glob_list_init_valued(&selection->follow, "follow", options->follow) &&
           glob_list_init(&selection->keep, "keep", options->keep, NULL) &&
           glob_list_init(&selection->idle, "idle", options->idle, NULL) &&
           glob_list_init(&selection->slow, "slow", options->slow, selection->slow_ns) &&
           glob_list_init(&selection->stuck, "stuck", options->stuck, selection->stuck_ns);
}

/* Valid until the next call. */
static struct sled_glob_subject subject_of(const struct module *module, const char *name)
{
    static char demangled[64 << 10];

    return (struct sled_glob_subject){
        name, function_demangle(name, demangled, sizeof demangled) ? demangled : NULL,
        module->path};
}

bool select_matches(struct glob_list *list, const struct module *module, uint32_t id)
{
    const struct sled_function function = function_decode(id);

    for (const char *name = function.name; name && list->count;
         name = sled_function_next_name(&function, name)) {
        const struct sled_glob_subject subject = subject_of(module, name);

        if (glob_list_match(list, &subject))
            return true;
    }
    return false;
}

bool select_matches_module(struct glob_list *list, const struct module *module)
{
    bool has_match = false;

    for (uint32_t id = module->first_id; list->count && id < module_end_id(module); id++)
        has_match |= select_matches(list, module, id);
    return has_match;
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

        slow = first_item(slow, glob_list_match(&selection->slow, &subject));
        stuck = first_item(stuck, glob_list_match(&selection->stuck, &subject));
        role |= glob_list_match(&selection->under, &subject) ? ROLE_UNDER : 0;
        role |= glob_list_match(&selection->args, &subject) || slow || stuck ? ROLE_ARGUMENT : 0;
        idle |= glob_list_match(&selection->idle, &subject);
        kept |= glob_list_match(&selection->keep, &subject) != 0;
        wanted |= glob_list_match(&selection->only, &subject) != 0;
        skipped |= glob_list_match(&selection->skip, &subject) != 0;
    }
    if (module->value_plan && sled_plan_find(module->value_plan, id - module->first_id))
        role |= ROLE_ARGUMENT;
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
                     !selection->idle.count && !selection->keep.count && !module->value_plan;
    size_t count = 0;

    if (all && !selection->nothing &&
        !function_range_has_roles(module->first_id, module_end_id(module))) {
        function_range_set(module->first_id, module_end_id(module), FUNCTION_WANTED);
        return module->function_count;
    }
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        function_clear(id, FUNCTION_WANTED);
        if (module->has_coroutines)
            *function_coroutine_mark(id) = COROUTINE_NONE;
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

static void add_guess(struct sled_glob glob, struct text *text)
{
    struct sled_nearest nearest = {.glob = glob};

    for (const struct module *module = modules; module; module = module->next)
        for (uint32_t id = module->first_id; has_names(module) && id < module_end_id(module); id++)
            offer_names(&nearest, module, id);
    if (*nearest.name)
        text_format(text, " (did you mean '%s'?)", nearest.name);
}

void select_explain_unmatched(struct sled_glob glob, struct text *text)
{
    add_guess(glob, text);
    text_format(text, USUAL_CAUSE);
}

static void report_list(const struct selection *selection, const struct glob_list *list,
                        bool may_yet_match, void (*report)(const char *line))
{
    const size_t most_guesses = sled_nearest_most_guesses(function_last_id());
    const char *globs = list->globs;
    struct sled_glob as_written;

    for (size_t i = 0, misses = 0; i < list->count && sled_glob_next(&globs, &as_written); i++) {
        char line[768];
        struct text text = text_in(line, sizeof line);

        if (sled_glob_set_has_matched(list->set, i))
            continue;
        text_format(&text, "%s=%.*s %s", list->key,
                    as_written.length > 200 ? 200 : (int)as_written.length, as_written.text,
                    may_yet_match ? "matches no function so far" : "matched no function");
        if (misses++ < most_guesses)
            add_guess(sled_glob_set_item(list->set, i), &text);
        text_format(&text, USUAL_CAUSE "%s. %s",
                    selection->saw_nameless ? ", and one built with names=no has no name" : "",
                    may_yet_match ? "It can still match in a library that is opened later"
                                  : "sledmap lists those that do");
        if (list == &selection->slow)
            text_format(&text, may_yet_match ? ", or a span, once one of that name begins"
                                             : ". No span of that name began either");
        report(line);
    }
}

static void report_lists(const struct selection *selection, bool may_yet_match,
                         void (*report)(const char *line))
{
    const struct glob_list *const lists[] = {
        &selection->only,   &selection->skip,  &selection->under, &selection->args,
        &selection->slow,   &selection->stuck, &selection->idle,  &selection->keep,
        &selection->values, &selection->follow};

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

void selection_report_unmatched_values(const struct selection *selection,
                                       void (*report)(const char *line))
{
    report_list(selection, &selection->values, true, report);
    report_list(selection, &selection->follow, true, report);
}

void selection_report_unmatched_stuck(const struct selection *selection,
                                      void (*report)(const char *line))
{
    report_list(selection, &selection->stuck, true, report);
}

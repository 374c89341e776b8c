/* Matches functions against lists of globs. */
#include "core/select.h"

#include "base/memory.h"
#include "format/glob.h"

static bool list_init(struct glob_list *list, const char *key, const char *globs)
{
    struct sled_glob glob;

    *list = (struct glob_list){.key = key, .globs = globs};
    while (globs && sled_glob_next(&globs, &glob))
        list->count++;
    list->matched = list->count ? memory_allocate(list->count) : NULL;
    return list->matched || !list->count;
}

bool selection_init(struct selection *selection, const struct options *options)
{
    memory_free(selection->only.matched, selection->only.count);
    memory_free(selection->skip.matched, selection->skip.count);
    *selection = (struct selection){.nothing = options->patches_nothing};
    return list_init(&selection->only, "only", options->only) &&
           list_init(&selection->skip, "skip", options->skip);
}

static struct sled_glob_subject subject_of(const struct module *module, uint32_t id)
{
    static char demangled[64 << 10];
    const char *name = function_decode(id).name;

    return (struct sled_glob_subject){
        name, function_demangle(name, demangled, sizeof demangled) ? demangled : NULL,
        module->path};
}

bool select_matches(const char *globs, const struct module *module, uint32_t id)
{
    const struct sled_glob_subject subject = subject_of(module, id);

    for (struct sled_glob glob; sled_glob_next(&globs, &glob);)
        if (sled_glob_matches(glob, &subject))
            return true;
    return false;
}

static bool list_matches(struct glob_list *list, const struct sled_glob_subject *subject)
{
    const char *globs = list->globs;
    struct sled_glob glob;
    bool any = false;

    for (size_t i = 0; i < list->count && sled_glob_next(&globs, &glob); i++)
        if ((!any || !list->matched[i]) && sled_glob_matches(glob, subject))
            any = list->matched[i] = true;
    return any;
}

static bool is_chosen(struct selection *selection, const struct module *module, uint32_t id)
{
    const struct sled_glob_subject subject = subject_of(module, id);

    if (!*subject.linker_name)
        selection->saw_nameless = true;

    const bool wanted = !selection->only.count || list_matches(&selection->only, &subject);

    return !list_matches(&selection->skip, &subject) && wanted;
}

size_t selection_apply(struct selection *selection, const struct module *module)
{
    const bool all = !selection->only.count && !selection->skip.count;
    size_t count = 0;

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        function_clear(id, FUNCTION_WANTED);
        if (!selection->nothing && (all || is_chosen(selection, module, id))) {
            *function_state(id) |= FUNCTION_WANTED;
            count++;
        }
    }
    return count;
}

static void report_list(const struct glob_list *list, bool saw_nameless,
                        void (*report)(const char *line))
{
    const char *globs = list->globs;
    struct sled_glob glob;

    for (size_t i = 0; i < list->count && sled_glob_next(&globs, &glob); i++) {
        char line[512];
        struct text text = text_in(line, sizeof line);

        if (list->matched[i])
            continue;
        text_format(&text,
                    "%s=%.*s matched no function; an inlined function has no sleds%s. sledmap "
                    "lists those that do",
                    list->key, glob.length > 200 ? 200 : (int)glob.length, glob.text,
                    saw_nameless ? ", and one built with names=no has no name" : "");
        report(line);
    }
}

void selection_report_unmatched(const struct selection *selection, void (*report)(const char *line))
{
    report_list(&selection->only, selection->saw_nameless, report);
    report_list(&selection->skip, selection->saw_nameless, report);
}

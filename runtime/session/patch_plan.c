/* Decides what is patched, and reports what could not be. */
#include "session/patch_plan.h"

#include "os/message.h"
#include "os/system.h"
#include "os/barrier.h"
#include "patch/patch.h"
#include "session/state.h"
#include "session/view.h"

#include <errno.h>

void patch_plan_warn(const char *line)
{
    if (!session_has_failed())
        message("%s", line);
    session_note(line);
}

static void unwant(struct module *module)
{
    module->wants_landings = false;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        function_clear(id, FUNCTION_WANTED);
}

static void want_exits_if(enum function_state any)
{
    for (const struct module *module = modules; module; module = module->next) {
        for (uint32_t id = module->first_id; module->loaded && id < module_end_id(module); id++) {
            function_clear(id, FUNCTION_EXITS_WANTED);
            if (*function_state(id) & any)
                *function_state(id) |= FUNCTION_EXITS_WANTED;
        }
    }
}

static long patch_all(void)
{
    long error = 0;

    for (struct module *module = modules; module; module = module->next) {
        const long result =
            module->loaded
                ? patch_module(module, session.backend ? session.trampolines : NULL).error
                : 0;

        error = result ? result : error;
    }
    return error;
}

/* Entries go first, so that no call begins after the open ones have been looked at. */
long patch_plan_settle(void)
{
    static long reported;

    if (session.keep_exits) {
        want_exits_if(FUNCTION_ENTRY_WANTED | FUNCTION_EXITS_PATCHED);
        patch_all();
        want_exits_if(FUNCTION_ENTRY_WANTED);
        /* Pairs with go_straight, which has no fence between taking its guard and reading the
         * revision.
         */
        barrier_on_all_threads();
        session.keep_exits();
    }

    const long error = patch_all();

    if (error && !reported && !session_has_failed())
        message("cannot unpatch: the code can no longer be made writable (%s); its sleds go on "
                "costing time",
                system_error(error));
    reported = error;
    return error;
}

static void report_left_out(const struct module *module, struct left_out functions, const char *why)
{
    char line[768];
    struct text text = text_in(line, sizeof line);

    if (!functions.count)
        return;
    text_format(&text, "%s: %zu function%s not traced, such as '%s': %s", module->path,
                functions.count, functions.count == 1 ? " is" : "s are", functions.name, why);
    patch_plan_warn(line);
}

/* One policy refuses every module alike: say it once, but let the trace name each. */
static void report_policy(const char *line, bool *reported)
{
    if (!*reported && !session_has_failed())
        message("%s", line);
    session_note(line);
    *reported = true;
}

static void report_patching(const struct module *module, struct patch_result result)
{
    static bool policy_reported;
    char line[768];
    struct text text = text_in(line, sizeof line);

    if (result.error) {
        text_format(&text,
                    "%s is not traced: cannot %s (%s); a memory limit, or a policy such as "
                    "MemoryDenyWriteExecute or SELinux's execmod, may forbid it",
                    module->path, result.attempt, system_error(result.error));
        report_policy(line, &policy_reported);
    }
    report_left_out(module, result.occupied,
                    "a breakpoint or probe sits on a sled; move it further into the function");
    report_left_out(module, result.distant,
                    "no free memory lies within a branch's reach of a sled; split the code into "
                    "smaller libraries, and link executables with -pie");
}

/* Another core could run a new stub before it sees what was written there. Unpatching, and patching
   again what the budget has dropped, lead to no new code, so they need not ask. */
static bool refuses_new_stubs(const struct module *module)
{
    static bool reported;
    char line[768];
    struct text text = text_in(line, sizeof line);

    if (barrier_is_possible())
        return false;
    text_format(&text, "cannot patch %s while other threads run: " BARRIER_FORBIDDEN, module->path);
    report_policy(line, &reported);
    return true;
}

static void find_value_plan(struct module *module)
{
    struct selection *selection = &session.selection;
    const bool has_values = select_matches_module(&selection->values, module);
    const bool has_followed = select_matches_module(&selection->follow, module);

    module->value_plan = has_values || has_followed ? session.options.find_plan(module) : NULL;
    /* The executable comes after the libraries that it starts with. */
    if (!module->is_library && !session.options.starts_late)
        selection_report_unmatched_values(selection, message_line);
}

bool patch_plan_add(struct module *module)
{
    find_value_plan(module);

    size_t chosen = selection_apply(&session.selection, module);

    module->wants_landings = !session.selection.nothing;
    if (!session.backend->prepare(module))
        return false;
    if ((chosen || module->wants_landings) && refuses_new_stubs(module)) {
        unwant(module);
        chosen = 0;
    }

    const struct patch_result result = patch_module(module, session.trampolines);

    report_patching(module, result);
    if (result.error)
        unwant(module);
    else
        VERBOSE("%s: patched %zu of %u functions", module->path,
                chosen - result.occupied.count - result.distant.count, module->function_count);
    return true;
}

static void warn_of_argument(const struct module *alone, uint32_t id)
{
    static uint32_t warned_session;
    struct glob_list *const lists[] = {&session.selection.args, &session.selection.values,
                                       &session.selection.follow};

    for (size_t i = 0; i < SLED_COUNT(lists); i++) {
        if (!select_matches(lists[i], alone, id) || warned_session == session_serial())
            continue;
        warned_session = session_serial();
        message("%s= records nothing for library calls such as %s: their types are not known",
                lists[i]->key, function_decode(id).name);
    }
}

bool patch_plan_add_named(uint32_t id, const char *path)
{
    const struct module alone = {.path = path, .first_id = id, .function_count = 1};

    selection_apply(&session.selection, &alone);
    warn_of_argument(&alone, id);
    function_clear(id, FUNCTION_WANTED);
    return !select_matches(&session.selection.skip, &alone, id);
}

static size_t choose(const struct module *module, const struct change *change,
                     struct glob_list *list)
{
    size_t matched = 0;

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        if (list ? !select_matches(list, module, id) : id != change->id)
            continue;
        matched++;
        view_note_patching(id);
        *function_role(id) &= (uint8_t)~ROLE_DROPPED;
        if (change->patch)
            *function_state(id) |= FUNCTION_WANTED;
        else
            function_clear(id, FUNCTION_WANTED);
    }
    return matched;
}

int patch_plan_change(struct module *module, struct change *change)
{
    if (change->patch && module->loaded && refuses_new_stubs(module))
        return EPERM;

    struct glob_list *list = change->globs ? glob_list_of(change->globs) : NULL;

    if (change->globs && !list)
        return ENOMEM;

    const struct backend *backend = session.backend;
    const size_t matched = module->loaded ? choose(module, change, list) : 0;

    module->wants_landings |= change->patch;
    change->matched += matched;
    if (!matched)
        return 0;
    if (!backend->prepare(module) || (backend->changes && !backend->changes(module, false)))
        return EIO;
    if (!change->patch)
        return 0;

    const struct patch_result result = patch_module(module, session.trampolines);

    report_patching(module, result);
    if (result.error)
        unwant(module);
    return result.occupied.count ? EBUSY : result.distant.count ? ENOMEM : (int)-result.error;
}

void patch_plan_remove_all(void)
{
    for (struct module *module = modules; module; module = module->next)
        unwant(module);
    patch_plan_settle();
}

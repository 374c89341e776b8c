/* Looks at the session and the modules. */
#include "lifecycle/status.h"

#include "os/barrier.h"
#include "os/lock.h"
#include "os/message.h"
#include "patch/patch.h"
#include "session/excess.h"
#include "session/job.h"
#include "session/state.h"

#include <string.h>

static void count_functions(struct status *status, const struct module *module)
{
    status->functions += module->function_count;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        status->patched += (*function_state(id) & FUNCTION_ENTRY_PATCHED) != 0;
        status->dropped += (*function_role(id) & ROLE_DROPPED) != 0;
    }
}

static void read_job(void *argument)
{
    struct status *status = argument;
    struct text options = text_in(status->options, sizeof status->options);
    struct text excess = text_in(status->excess, sizeof status->excess);

    lock(LOCK_CONTROL);

    const struct backend *backend = session_backend();

    status->tracing = backend != NULL;
    status->given_up = session_has_failed();
    status->paused = session_is_paused();
    status->backend.name = backend ? backend->name : NULL;
    if (backend && backend->status)
        backend->status(&status->backend);
    if (backend && session_options()->text)
        text_format(&options, "%s", session_options()->text);
    if (backend)
        excess_describe(&excess);
    for (const struct module *module = modules; module; module = module->next)
        if (module->loaded)
            count_functions(status, module);
    unlock(LOCK_CONTROL);
}

bool status_read(struct status *status)
{
    memset(status, 0, sizeof *status);
    if (job_run(read_job, status))
        return true;
    message("out of memory");
    return false;
}

static void probe_job(void *obstacle)
{
    const struct module *refused = NULL;
    long error = 0;

    lock(LOCK_CONTROL);
    for (const struct module *module = modules; module && (error || !refused);
         module = module->next) {
        if (module->loaded && module->function_count) {
            error = patch_probe(module);
            refused = module;
        }
    }
    if (error)
        text_format(obstacle,
                    "the code cannot be made writable (%s); lift the policy that forbids it, such "
                    "as MemoryDenyWriteExecute or SELinux's execmod",
                    system_error(error));
    else if (!barrier_is_possible())
        text_format(obstacle, BARRIER_FORBIDDEN);
    unlock(LOCK_CONTROL);
}

void status_find_obstacle(struct text *obstacle)
{
    job_run(probe_job, obstacle);
}

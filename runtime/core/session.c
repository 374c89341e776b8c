/* Starts and halts tracing, and patches modules as they arrive. */
#include "core/session.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/process.h"
#include "core/patch.h"

#include <errno.h>

struct session session;

/* Once the user has been told that nothing more is traced, a gap is no news. */
static bool given_up;

static void note_gap(const char *line)
{
    if (session.handler && session.handler->note && !session.handler->note(line))
        given_up = true;
}

static void report_gap(const char *line)
{
    if (!given_up)
        message("%s", line);
    note_gap(line);
}

static void unwant(const struct module *module)
{
    for (uint32_t id = module->first_id; id < module_end_id(module); id++)
        function_clear(id, FUNCTION_WANTED);
}

void session_silence(void)
{
    __atomic_store_n(&session.handler, NULL, __ATOMIC_SEQ_CST);
    process_move_gate();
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

static void patch_all(void)
{
    for (struct module *module = modules; module; module = module->next)
        if (module->loaded)
            patch_module(module, NULL);
}

/* Entries go first, so that no call begins after the open ones have been looked at. */
static void settle(void)
{
    if (session.keep_exits) {
        want_exits_if(FUNCTION_ENTRY_WANTED | FUNCTION_EXITS_PATCHED);
        patch_all();
        want_exits_if(FUNCTION_ENTRY_WANTED);
        session.keep_exits();
    }
    patch_all();
}

static void halt(void)
{
    given_up = true;
    session_silence();
    __atomic_add_fetch(&session.serial, 1, __ATOMIC_RELEASE);
    for (const struct module *module = modules; module; module = module->next)
        unwant(module);
    settle();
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
        /* One policy refuses every module alike: say it once, but let the trace name each. */
        if (!policy_reported && !given_up)
            message("%s", line);
        note_gap(line);
        policy_reported = true;
    } else if (result.occupied) {
        text_format(&text,
                    "%s: %zu function%s not traced, such as '%s': a breakpoint or probe sits on a "
                    "sled; move it further into the function",
                    module->path, result.occupied, result.occupied == 1 ? " is" : "s are",
                    result.occupied_name);
        report_gap(line);
    }
}

static bool trace_module(struct module *module)
{
    const size_t chosen = selection_apply(&session.selection, module);

    if (!session.handler->prepare(module))
        return false;

    const struct patch_result result = patch_module(module, session.trampolines);

    report_patching(module, result);
    if (result.error)
        unwant(module);
    else
        VERBOSE("%s: patched %zu of %u functions", module->path, chosen - result.occupied,
                module->function_count);
    return true;
}

static bool start(const struct handler *handler, const struct options *options)
{
    if (session.options.text)
        memory_unmap((char *)session.options.text, options_storage_size(session.options.text));
    session.options = *options;
    if (!selection_init(&session.selection, options)) {
        message("out of memory. Running untraced.");
        return false;
    }
    session.trampolines = handler->start(&session.options);
    if (!session.trampolines)
        return false;
    __atomic_add_fetch(&session.serial, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&session.handler, handler, __ATOMIC_RELEASE);
    process_move_gate();
    for (struct module *module = modules; module; module = module->next) {
        if (module->loaded && !trace_module(module)) {
            halt();
            return false;
        }
    }
    return true;
}

const struct handler *session_enter(void)
{
    if (!session_handler())
        return NULL;
    __atomic_add_fetch(&process.session_users, 1, __ATOMIC_SEQ_CST);

    const struct handler *handler = __atomic_load_n(&session.handler, __ATOMIC_SEQ_CST);

    if (!handler)
        session_leave();
    return handler;
}

void session_leave(void)
{
    __atomic_sub_fetch(&process.session_users, 1, __ATOMIC_RELEASE);
}

/* They run with signals blocked and call nothing foreign, so they do not take long. */
static void wait_for_users(void)
{
    while (__atomic_load_n(&process.session_users, __ATOMIC_SEQ_CST))
        SYSTEM(sched_yield);
}

int session_start(const struct handler *handler, const struct options *options)
{
    int error = EBUSY;

    lock(LOCK_SESSION);
    if (!session_handler()) {
        wait_for_users();
        lock(LOCK_CONTROL);
        given_up = false;
        error = start(handler, options) ? 0 : EIO;
        given_up |= error != 0;
        unlock(LOCK_CONTROL);
    }
    unlock(LOCK_SESSION);
    return error;
}

void session_stop(void)
{
    lock(LOCK_SESSION);
    session_report_unmatched();
    lock(LOCK_CONTROL);

    const struct handler *handler = session.handler;

    if (handler)
        halt();
    unlock(LOCK_CONTROL);
    wait_for_users();
    lock(LOCK_CONTROL);
    if (handler && handler->stop)
        handler->stop();
    unlock(LOCK_CONTROL);
    unlock(LOCK_SESSION);
}

static size_t choose(const struct module *module, const struct change *change)
{
    size_t matched = 0;

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        if (change->globs ? !select_matches(change->globs, module, id) : id != change->id)
            continue;
        matched++;
        if (change->patch)
            *function_state(id) |= FUNCTION_WANTED;
        else
            function_clear(id, FUNCTION_WANTED);
    }
    return matched;
}

static int change_module(struct module *module, struct change *change)
{
    const struct handler *handler = session.handler;
    const size_t matched = module->loaded ? choose(module, change) : 0;

    change->matched += matched;
    if (!matched)
        return 0;
    if (!handler->prepare(module) || (handler->changes && !handler->changes(module))) {
        halt();
        return EIO;
    }
    if (!change->patch)
        return 0;

    const struct patch_result result = patch_module(module, session.trampolines);

    report_patching(module, result);
    if (result.error)
        unwant(module);
    return result.occupied ? EBUSY : (int)-result.error;
}

void session_change(struct change *change)
{
    lock(LOCK_CONTROL);
    change->error = session.handler ? 0 : ENOTCONN;
    for (struct module *module = modules; module && session.handler; module = module->next) {
        const int error = change_module(module, change);

        change->error = error ? error : change->error;
    }
    if (!change->patch && change->matched)
        settle();
    unlock(LOCK_CONTROL);
}

void session_settle(void)
{
    lock(LOCK_CONTROL);
    settle();
    unlock(LOCK_CONTROL);
}

void session_pause(bool paused)
{
    __atomic_store_n(&session.paused, paused, __ATOMIC_SEQ_CST);
    if (process.generation)
        process_move_gate();
}

void session_report_gap(const char *line)
{
    lock(LOCK_CONTROL);
    report_gap(line);
    unlock(LOCK_CONTROL);
}

void session_halt(void)
{
    lock(LOCK_CONTROL);
    if (session.handler)
        halt();
    unlock(LOCK_CONTROL);
}

void session_out_of_memory(void)
{
    session_notice_fork();
    lock(LOCK_CONTROL);
    if (session.handler && session.handler->out_of_memory)
        session.handler->out_of_memory();
    else if (session.handler)
        message("out of memory. Tracing stops here.");
    halt();
    unlock(LOCK_CONTROL);
}

void session_notice_fork(void)
{
    if (__atomic_load_n(&process.generation, __ATOMIC_ACQUIRE))
        return;
    lock(LOCK_CONTROL);
    if (!process.generation) {
        if (session.handler && !session.handler->forked(&session.options))
            halt();
        process_begin_generation();
    }
    unlock(LOCK_CONTROL);
}

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image)
{
    session_notice_fork();
    lock(LOCK_CONTROL);

    struct module *module =
        module_find(descriptor) ? NULL : module_add(descriptor, image, report_gap);

    if (module && session.handler && !trace_module(module))
        halt();
    else if (module && !session.handler)
        VERBOSE("%s: %u functions, none patched", module->path, module->function_count);
    unlock(LOCK_CONTROL);
}

void session_remove_module(const struct sled_module_descriptor *descriptor)
{
    lock(LOCK_CONTROL);

    struct module *module = module_find(descriptor);

    if (module)
        module_remove(module);
    unlock(LOCK_CONTROL);
}

void session_report_unmatched(void)
{
    lock(LOCK_CONTROL);
    /* A forked child would only repeat its parent. */
    if (session.handler && process.generation == 1)
        selection_report_unmatched(&session.selection, report_gap);
    unlock(LOCK_CONTROL);
}

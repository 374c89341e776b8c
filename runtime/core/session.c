/* Starts and halts tracing, and patches modules as they arrive. */
#include "core/session.h"

#include "base/message.h"
#include "base/process.h"
#include "core/patch.h"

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
    __atomic_store_n(&session.handler, NULL, __ATOMIC_RELEASE);
    process_move_gate();
}

static void halt(void)
{
    given_up = true;
    session_silence();
    for (struct module *module = modules; module; module = module->next) {
        if (module->loaded) {
            unwant(module);
            patch_module(module, NULL);
        }
    }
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
    session.options = *options;
    if (!selection_init(&session.selection, options)) {
        message("out of memory. Running untraced.");
        return false;
    }
    session.trampolines = handler->start(&session.options);
    if (!session.trampolines)
        return false;
    session.serial++;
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

bool session_start(const struct handler *handler, const struct options *options)
{
    lock(LOCK_CONTROL);
    given_up = false;

    const bool started = start(handler, options);

    given_up |= !started;
    unlock(LOCK_CONTROL);
    return started;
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

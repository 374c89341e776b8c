/* Starts and stops tracing, and follows modules and forks. */
#include "session/session.h"

#include "os/memory.h"
#include "os/message.h"
#include "os/process.h"
#include "session/patch_plan.h"

#include <errno.h>

struct session session;

/* The handler of a session that has ended, until it is released. Changed under LOCK_CONTROL. */
static const struct handler *unreleased;

void session_silence(void)
{
    __atomic_store_n(&session.handler, NULL, __ATOMIC_SEQ_CST);
    process_move_gate();
}

static void end(void)
{
    session_silence();
    __atomic_add_fetch(&session.serial, 1, __ATOMIC_RELEASE);
    coverage_remove_all();
}

static void release(void)
{
    const struct handler *handler = __atomic_exchange_n(&unreleased, NULL, __ATOMIC_SEQ_CST);

    if (handler && handler->release)
        handler->release();
}

static void release_if_unused(void)
{
    if (!__atomic_load_n(&process.session_users, __ATOMIC_SEQ_CST))
        release();
}

/* It cannot wait for the session's users, since its caller may be one. */
static void halt(void)
{
    if (session.handler)
        __atomic_store_n(&unreleased, session.handler, __ATOMIC_SEQ_CST);
    session.given_up = true;
    end();
    release_if_unused();
}

static bool start(const struct handler *handler, const struct options *options)
{
    if (session.options.text)
        memory_unmap((char *)session.options.text, options_storage_size(session.options.text));
    session.options = *options;
    session.generation = process.generation;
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
        if (module->loaded && !coverage_add(module)) {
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
    if (__atomic_sub_fetch(&process.session_users, 1, __ATOMIC_SEQ_CST) ||
        !__atomic_load_n(&unreleased, __ATOMIC_SEQ_CST))
        return;
    lock(LOCK_CONTROL);
    release_if_unused();
    unlock(LOCK_CONTROL);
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
        release();
        session.given_up = false;
        error = start(handler, options) ? 0 : EIO;
        session.given_up |= error != 0;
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
        end();
    unlock(LOCK_CONTROL);
    wait_for_users();
    lock(LOCK_CONTROL);
    if (handler && handler->stop)
        handler->stop();
    if (handler)
        __atomic_store_n(&unreleased, handler, __ATOMIC_SEQ_CST);
    release();
    unlock(LOCK_CONTROL);
    unlock(LOCK_SESSION);
}

void session_change(struct change *change)
{
    lock(LOCK_CONTROL);
    change->error = session.handler ? 0 : ENOTCONN;
    for (struct module *module = modules; module && session.handler; module = module->next) {
        const int error = coverage_change(module, change);

        change->error = error ? error : change->error;
        if (error == EIO)
            halt();
    }
    if (change->matched && session.handler && coverage_settle() != 0 && !change->error)
        change->error = EPERM;
    unlock(LOCK_CONTROL);
}

void session_apply_changes(void)
{
    for (struct module *module = modules; module; module = module->next) {
        if (module->loaded && session.handler->changes && !session.handler->changes(module, true)) {
            halt();
            return;
        }
    }
    coverage_settle();
}

void session_settle(void)
{
    lock(LOCK_CONTROL);
    coverage_settle();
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
    coverage_report_gap(line);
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
        release();
        process_begin_generation();
    }
    unlock(LOCK_CONTROL);
}

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image)
{
    session_notice_fork();
    lock(LOCK_CONTROL);

    struct module *module =
        module_find(descriptor) ? NULL : module_add(descriptor, image, coverage_report_gap);

    if (module && session.handler && !coverage_add(module))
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
    if (session.handler && process.generation == session.generation)
        selection_report_unmatched(&session.selection, coverage_report_gap);
    unlock(LOCK_CONTROL);
}

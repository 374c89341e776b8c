/* Starts and stops tracing, and follows modules and forks. */
#include "session/session.h"

#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/lock.h"
#include "session/traps.h"
#include "session/view.h"

#include <errno.h>

/* The backend of a session that has ended, until it is released. Changed under LOCK_CONTROL. */
static const struct backend *unreleased;

static const struct session_guest *hosted;

void session_host(const struct session_guest *guest)
{
    hosted = guest;
}

static void release(void)
{
    const struct backend *backend = __atomic_exchange_n(&unreleased, NULL, __ATOMIC_SEQ_CST);

    if (backend && backend->release)
        backend->release();
}

static void release_if_unused(void)
{
    if (!__atomic_load_n(&process.session_users, __ATOMIC_SEQ_CST))
        release();
}

/* Every ending comes through here, under LOCK_CONTROL. The backend is withdrawn before the serial
   changes, so a thread that reads the backend between two equal serials has that session's. */
static void withdraw(enum session_ending reason)
{
    const bool failed = reason == SESSION_END_FAILED || session_has_failed();

    view_hide_session();
    session.state = failed ? SESSION_GIVEN_UP : SESSION_IDLE;
    __atomic_store_n(&session.backend, NULL, __ATOMIC_SEQ_CST);
    process_revise();
    if (reason == SESSION_END_EXITING) {
        session.keep_exits = NULL;
        return;
    }
    __atomic_add_fetch(&session.serial, 1, __ATOMIC_RELEASE);
    if (hosted)
        hosted->put_back();
    hosted = NULL;
    patch_plan_remove_all();
}

/* Under LOCK_CONTROL. It cannot wait for the session's users, since its caller may be one. */
static void give_up(void)
{
    if (session.backend)
        __atomic_store_n(&unreleased, session.backend, __ATOMIC_SEQ_CST);
    withdraw(SESSION_END_FAILED);
    release_if_unused();
}

static void set_deadline(uint64_t duration)
{
    uint64_t deadline = 0;

    if (!duration || __builtin_add_overflow(clock_monotonic(), duration, &deadline))
        deadline = UINT64_MAX;
    __atomic_store_n(&session.deadline, deadline, __ATOMIC_RELAXED);
}

static bool is_over(void)
{
    return session_deadline() != UINT64_MAX && clock_monotonic() >= session_deadline();
}

static bool start(const struct backend *backend, const struct options *options)
{
    if (session.options.text)
        memory_unmap((char *)session.options.text, options_storage_size(session.options.text));
    session.options = *options;
    session.generation = process.generation;
    set_deadline(0);
    if (!selection_init(&session.selection, options)) {
        message("out of memory. Running untraced.");
        return false;
    }
    session.trampolines = backend->start(&session.options);
    if (!session.trampolines)
        return false;
    if (backend->keep_exits)
        session.keep_exits = backend->keep_exits;
    session.state = SESSION_TRACING;
    __atomic_add_fetch(&session.serial, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&session.backend, backend, __ATOMIC_RELEASE);
    process_revise();
    for (struct module *module = modules; module; module = module->next) {
        if (module->loaded && !patch_plan_add(module)) {
            give_up();
            return false;
        }
    }
    set_deadline(options->duration);
    view_show_session();
    return true;
}

const struct backend *session_enter(void)
{
    if (!session_backend())
        return NULL;
    __atomic_add_fetch(&process.session_users, 1, __ATOMIC_SEQ_CST);

    const struct backend *backend = __atomic_load_n(&session.backend, __ATOMIC_SEQ_CST);

    if (!backend)
        session_leave();
    return backend;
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

/* They run with signals blocked and call no outside code, so they do not take long. */
static void wait_for_users(void)
{
    while (__atomic_load_n(&process.session_users, __ATOMIC_SEQ_CST))
        sys_sched_yield();
}

int session_start(const struct backend *backend, const struct options *options)
{
    int error = EBUSY;

    lock(LOCK_SESSION);
    if (!session_backend()) {
        wait_for_users();
        lock(LOCK_CONTROL);
        release();
        session.state = SESSION_IDLE;
        error = start(backend, options) ? 0 : EIO;
        if (error)
            session.state = SESSION_GIVEN_UP;
        unlock(LOCK_CONTROL);
        if (!error && backend->started)
            backend->started();
    }
    unlock(LOCK_SESSION);
    return error;
}

/* Under LOCK_SESSION. */
static void stop(void)
{
    const struct backend *ending = session_backend();

    if (ending && ending->stopping)
        ending->stopping();
    session_report_unmatched();
    lock(LOCK_CONTROL);

    const struct backend *backend = session.backend;

    if (backend)
        withdraw(SESSION_END_REQUESTED);
    unlock(LOCK_CONTROL);
    wait_for_users();
    lock(LOCK_CONTROL);
    if (backend && backend->stop)
        backend->stop();
    if (backend)
        __atomic_store_n(&unreleased, backend, __ATOMIC_SEQ_CST);
    release();
    unlock(LOCK_CONTROL);
}

static void end_on_request(void)
{
    lock(LOCK_SESSION);
    stop();
    unlock(LOCK_SESSION);
}

void session_expire(void)
{
    lock(LOCK_SESSION);
    if (session_backend() && is_over())
        stop();
    unlock(LOCK_SESSION);
}

static void end_on_failure(void)
{
    lock(LOCK_CONTROL);
    if (session.backend)
        give_up();
    unlock(LOCK_CONTROL);
}

static void end_without_memory(void)
{
    session_notice_fork();
    lock(LOCK_CONTROL);
    if (session.backend && session.backend->out_of_memory)
        session.backend->out_of_memory();
    else if (session.backend)
        message("out of memory. Tracing stops here.");
    give_up();
    unlock(LOCK_CONTROL);
}

static void end_at_exit(void)
{
    session_report_unmatched();
    lock(LOCK_CONTROL);
    withdraw(SESSION_END_EXITING);
    unlock(LOCK_CONTROL);
}

void session_end(enum session_ending reason)
{
    switch (reason) {
    case SESSION_END_REQUESTED:
        end_on_request();
        break;
    case SESSION_END_FAILED:
        end_on_failure();
        break;
    case SESSION_END_OUT_OF_MEMORY:
        end_without_memory();
        break;
    case SESSION_END_EXITING:
        end_at_exit();
        break;
    }
}

void session_change(struct change *change)
{
    lock(LOCK_CONTROL);
    traps_lift();
    change->error = session.backend ? 0 : ENOTCONN;
    for (struct module *module = modules; module && session.backend; module = module->next) {
        const int error = patch_plan_change(module, change);

        change->error = error ? error : change->error;
        if (error == EIO)
            give_up();
    }
    if (change->matched && session.backend && patch_plan_settle() != 0 && !change->error)
        change->error = EPERM;
    unlock(LOCK_CONTROL);
}

void session_apply_changes(void)
{
    for (struct module *module = modules; module; module = module->next) {
        if (module->loaded && session.backend->changes && !session.backend->changes(module, true)) {
            give_up();
            return;
        }
    }
    patch_plan_settle();
}

void session_settle(void)
{
    lock(LOCK_CONTROL);
    patch_plan_settle();
    unlock(LOCK_CONTROL);
}

void session_pause(bool paused)
{
    __atomic_store_n(&session.paused, paused, __ATOMIC_SEQ_CST);
    if (process.generation)
        process_revise();
}

void session_warn(const char *line)
{
    lock(LOCK_CONTROL);
    patch_plan_warn(line);
    unlock(LOCK_CONTROL);
}

/* A child whose time is up before its first call needs no trace. */
static void leave_parents_session(void)
{
    struct options options = session.options;

    options.children = CHILDREN_NONE;
    session.backend->forked(&options);
    give_up();
    session.state = SESSION_IDLE;
}

void session_notice_fork(void)
{
    if (__atomic_load_n(&process.generation, __ATOMIC_ACQUIRE))
        return;
    lock(LOCK_CONTROL);
    if (!process.generation) {
        if (session.backend && is_over())
            leave_parents_session();
        else if (session.backend && !session.backend->forked(&session.options))
            give_up();
        release();
        process_begin_generation();
        view_show_session();
    }
    unlock(LOCK_CONTROL);
}

void session_add_module(const struct sled_module_descriptor *descriptor, const struct image *image)
{
    session_notice_fork();
    lock(LOCK_CONTROL);

    struct module *module =
        module_find(descriptor) ? NULL : module_add(descriptor, image, patch_plan_warn);

    if (module && session.backend && !patch_plan_add(module))
        give_up();
    else if (module && !session.backend)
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
    if (session.backend && session_began_in_this_process()) {
        selection_report_unmatched(&session.selection, patch_plan_warn);
        if (hosted)
            hosted->report_unmatched(false, patch_plan_warn);
    }
    unlock(LOCK_CONTROL);
}

void session_report_unmatched_so_far(void)
{
    lock(LOCK_CONTROL);
    if (session.backend)
        selection_report_unmatched_so_far(&session.selection, message_line);
    if (session.backend && hosted)
        hosted->report_unmatched(true, message_line);
    unlock(LOCK_CONTROL);
}

void session_report_unmatched_stuck(void)
{
    lock(LOCK_CONTROL);
    if (session.backend && process.generation == session.generation)
        selection_report_unmatched_stuck(&session.selection, message_line);
    unlock(LOCK_CONTROL);
}

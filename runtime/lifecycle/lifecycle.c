/* Turns a request or SLED_OPTIONS into a session with the right backend. */
#include "lifecycle/lifecycle.h"

#include "blocking/blocking.h"
#include "callout/itt_backend.h"
#include "callout/user_backend.h"
#include "imports/collector.h"
#include "imports/imports.h"
#include "itt/client/client.h"
#include "lifecycle/annotation_target.h"
#include "lifecycle/jit_changes.h"
#include "lifecycle/watchdog.h"
#include "os/environment.h"
#include "os/loader.h"
#include "os/memory.h"
#include "os/message.h"
#include "plans/planner.h"
#include "plans/plans.h"
#include "recorder/backend.h"
#include "recorder/snapshot/saver.h"
#include "session/job.h"
#include "session/session.h"
#include "values/peer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Who asks for a session. */
enum asker {
    BY_ENVIRONMENT,
    BY_REQUEST, /* of the program or sledctl, which hear of a refusal */
    BY_COLLECTOR,
};

struct start {
    const struct backend *backend;
    const struct options *options;
    int error;
};

static const struct backend *const backends[] = {&recorder_backend, &itt_backend, &user_backend};

static const struct lifecycle_server *server;

/* Once the user has said what to do, Sled's collector does not start a trace of its own accord. */
static bool instructed;

static bool secondary;

static int refuse_second_start(void)
{
    message("tracing has already started; call sled_stop first");
    return EBUSY;
}

static int refuse_as_secondary(void)
{
    message("cannot start tracing from a library that dlmopen has loaded; set SLED_OPTIONS, or "
            "start it from the program");
    return ENOTSUP;
}

static void start_job(void *argument)
{
    struct start *start = argument;

    start->error = session_start(start->backend, start->options);
}

static void warn_of_tsan_job(void)
{
    session_warn("library calls are not recorded: under ThreadSanitizer sledctl cannot use the "
                 "dynamic loader; start the program with these options");
}

static void start_imports(void)
{
    if (server->may_allocate()) {
        blocking_start();
        imports_start();
    } else if (imports_are_wanted()) {
        job_run_plain(warn_of_tsan_job);
    }
}

static int start_backend(const struct backend *backend, const struct options *options)
{
    struct start start = {backend, options, ENOMEM};

    if (secondary)
        return refuse_as_secondary();
    instructed = true;
    if (!job_run(start_job, &start))
        message("out of memory. Running untraced.");
    if (!start.error)
        start_imports();
    if (!start.error && !watchdog_start()) {
        lifecycle_stop();
        return EIO;
    }
    return start.error == EBUSY ? refuse_second_start() : start.error;
}

/* Programs that this one runs inherit the variable. Its entry is replaced rather than removed,
   since libraries that are still to be initialised find the runtime by it. */
static void spare_other_programs(void)
{
    static char off[] = SLED_OPTIONS_VARIABLE "=mode=off";

    /* The program may be changing it, and sledctl's options are not in it for others to inherit. */
    if (environment_uses_copy())
        return;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, off, sizeof SLED_OPTIONS_VARIABLE) == 0)
            *entry = off;
}

static bool has_collector(void)
{
    return itt_link() == ITT_LINK_NAMED || itt_link() == ITT_LINK_CONNECTED;
}

static enum mode choose_mode(const struct options *options)
{
    return mode_choose((struct mode_request){
        .named = (enum mode)options->mode,
        .needs = options_needs(options),
        .waits_for_sledctl = options->control,
        .has_collector = has_collector(),
    });
}

/* With no outside collector, mode=itt is mode=trace in all but the name that the trace gives it. */
static int start_recorder(struct options *options)
{
    options_restrict_to(options, options->mode == MODE_ITT ? MODE_TRACE : (enum mode)options->mode);
    return start_backend(&recorder_backend, options);
}

static int start_in_mode(struct options *options)
{
    plans_prepare(options);
    if (options->mode != MODE_ITT || !has_collector())
        return start_recorder(options);
    if (!server->may_allocate()) {
        message("under ThreadSanitizer sledctl cannot start a collector; use mode=trace, or start "
                "the program with mode=itt");
        return ENOTSUP;
    }
    itt_connect("Running untraced.");
    if (itt_link() == ITT_LINK_OWN)
        return start_recorder(options);
    if (itt_link() != ITT_LINK_CONNECTED)
        return ENXIO;
    options_restrict_to(options, MODE_ITT);
    if (!itt_backend_connect())
        return ENXIO;
    collector_fit_outlets();
    return start_backend(&itt_backend, options);
}

/* The options that act on the process, whether or not there is a session. */
static void heed_for_process(const struct options *options)
{
    jit_heed(options);
    if (options->children != CHILDREN_ALL)
        spare_other_programs();
    if (options->control)
        server->serve(options->children != CHILDREN_NONE);
}

static bool asks_for_session(struct options *options)
{
    options->mode = choose_mode(options);
    if (options->mode == MODE_OFF)
        options_restrict_to(options, MODE_OFF);
    return options->mode != MODE_OFF && !options_only_ask_for_help(options);
}

/* A request that is refused changes nothing. SLED_OPTIONS has nobody to refuse, so what else it
   asks for holds even if its session fails. */
static int obey(struct options *options, enum asker asker, bool *storage_is_taken)
{
    const bool was_verbose = message_verbose;
    const bool wanted = asks_for_session(options);
    int error = 0;

    if (options->help)
        options_print_help();
    if (wanted && session_backend())
        return refuse_second_start();
    message_verbose = options->verbose;
    options->patches_nothing = asker == BY_COLLECTOR;
    options->starts_late = asker == BY_REQUEST;
    if (asker != BY_REQUEST)
        heed_for_process(options);
    if (wanted)
        error = start_in_mode(options);
    *storage_is_taken = wanted && (!error || error == EIO);
    if (asker == BY_REQUEST && error)
        message_verbose = was_verbose;
    else if (asker == BY_REQUEST)
        heed_for_process(options);
    return error;
}

static int start_from_text(const char *text, enum asker asker)
{
    const size_t size = options_storage_size(text);
    char *storage = memory_map(size);
    char line[512];
    struct text problem = text_in(line, sizeof line);
    struct options options;
    bool storage_is_taken = false;
    int error = storage ? EINVAL : ENOMEM;

    instructed = true;
    if (storage && options_parse(&options, text, storage, &problem))
        error = obey(&options, asker, &storage_is_taken);
    else
        message("%s Running untraced.", storage ? line : "out of memory.");
    if (storage && !storage_is_taken)
        memory_unmap(storage, size);
    return error;
}

int lifecycle_start(const char *text)
{
    if (secondary)
        return refuse_as_secondary();
    itt_look_again();

    const int error = start_from_text(text, BY_REQUEST);

    annotation_target_update();
    return error;
}

static void stop_job(void)
{
    session_end(SESSION_END_REQUESTED);
}

int lifecycle_stop(void)
{
    imports_audit();

    const bool stopped = job_run_plain(stop_job);

    imports_release();
    watchdog_dismiss();
    saver_finish();
    thread_leave_callout();
    annotation_target_update();
    return stopped ? 0 : ENOMEM;
}

int lifecycle_set_handler(struct callback handler)
{
    const struct options options = {.patches_nothing = true, .handler = handler};
    const int error = session_backend() == &user_backend ? lifecycle_stop() : 0;

    return error || !handler.function ? error : start_backend(&user_backend, &options);
}

int lifecycle_snapshot(const char *path, char *saved_path)
{
    const struct backend *backend = session_backend();

    return backend && backend->snapshot ? backend->snapshot(path, saved_path) : ENOTSUP;
}

void lifecycle_for_collector(void)
{
    if (!__atomic_exchange_n(&instructed, true, __ATOMIC_ACQ_REL))
        start_from_text("mode=trace", BY_COLLECTOR);
    annotation_target_update();
}

static bool is_blank(const char *text)
{
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return !*text;
}

bool lifecycle_has_options(void)
{
    const char *text = secure_getenv(SLED_OPTIONS_VARIABLE);

    return text && !is_blank(text);
}

static void start_from_environment(void)
{
    const char *ignored = getauxval(AT_SECURE) ? getenv(SLED_OPTIONS_VARIABLE) : NULL;

    if (ignored && *ignored)
        message(SLED_PRIVILEGED_TEXT);
    itt_look_again();
    if (lifecycle_has_options())
        start_from_text(secure_getenv(SLED_OPTIONS_VARIABLE), BY_ENVIRONMENT);
    if (itt_link() == ITT_LINK_OWN)
        lifecycle_for_collector();
}

static void thread_ends(void)
{
    const struct backend *backend = session_backend();

    thread_begin_end();
    if (backend && backend->thread_ends)
        backend->thread_ends();
    job_run_plain(thread_retire);
}

void lifecycle_init(const struct lifecycle_server *given)
{
    server = given;
    for (size_t i = 0; i < SLED_COUNT(backends); i++)
        if (backends[i]->thread_part)
            threads_add_part(backends[i]->thread_part);
    secondary = instructed = loader_is_secondary();
    if (!secondary) {
        threads_init(thread_ends);
        peer_init();
        planner_init();
        for (size_t i = 0; i < SLED_COUNT(backends); i++)
            if (backends[i]->init)
                backends[i]->init();
        start_from_environment();
    }
    annotation_target_update();
}

bool lifecycle_is_secondary(void)
{
    return secondary;
}

/* Other libraries' destructors can run after this, so the recorder goes on. */
void lifecycle_process_exits(void)
{
    const struct backend *backend = session_backend();

    imports_audit();
    /* A forked child that has hit no sled has no trace, and needs none. */
    if (backend && process.generation)
        backend->process_exits();
}

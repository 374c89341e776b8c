/* The runtime's life: it starts as it is loaded, and never unloads. */
#include "api/startup.h"

#include "api/jit.h"
#include "api/listeners.h"
#include "api/remote.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/process.h"
#include "handlers/itt.h"
#include "handlers/thread.h"
#include "handlers/trace.h"
#include "itt/client.h"
#include "stack/bounds.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct start {
    const struct handler *handler;
    const struct options *options;
    int error;
};

struct arrival {
    const struct sled_module_descriptor *descriptor;
    struct image image;
};

/* Once the user has said what to do, Sled's collector does not start a trace of its own accord. */
static bool instructed;

static void start_job(struct thread *thread, void *argument)
{
    struct start *start = argument;

    (void)thread;
    start->error = session_start(start->handler, start->options);
}

int startup_handler(const struct handler *handler, const struct options *options)
{
    struct start start = {handler, options, ENOMEM};

    instructed = true;
    if (!thread_run(start_job, &start))
        message("out of memory. Running untraced.");
    if (start.error == EBUSY)
        message("tracing has already started; call sled_stop first");
    return start.error;
}

/* Programs that this one runs inherit the variable. Its entry is replaced rather than removed,
   since libraries that are still to be initialised find the runtime by it. */
static void spare_other_programs(void)
{
    static char off[] = SLED_OPTIONS_VARIABLE "=mode=off";

    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, off, sizeof SLED_OPTIONS_VARIABLE) == 0)
            *entry = off;
}

/* Reports and forgets the options that need some other activity. */
static void restrict_to(struct options *options, unsigned activities, const char *circumstance)
{
    options_report_ignored(options, activities, circumstance);
    if (!(activities & ACTIVITY_TAKES_SNAPSHOTS))
        options->slow = NULL;
    if (!(activities & ACTIVITY_KEEPS_CALLS)) {
        options->args = NULL;
        options->min_time = 0;
    }
}

static int start_recorder(struct options *options)
{
    const unsigned always = ACTIVITY_PATCHES | ACTIVITY_RECORDS;

    if (options->mode == MODE_PROFILE)
        restrict_to(options, always, "with mode=profile");
    else if (options->mode != MODE_FLIGHT)
        restrict_to(options, always | ACTIVITY_KEEPS_CALLS, "without mode=flight");
    return startup_handler(&trace_handler, options);
}

static int start_in_mode(struct options *options)
{
    const bool named = itt_link() == ITT_LINK_NAMED || itt_link() == ITT_LINK_CONNECTED;

    if (options->mode == MODE_UNSET)
        options->mode = options_ask_for(options, ACTIVITY_TAKES_SNAPSHOTS) ? MODE_FLIGHT
                        : named                                            ? MODE_ITT
                                                                           : MODE_TRACE;
    if (options->mode != MODE_ITT || !named)
        return start_recorder(options);
    itt_connect("Running untraced.");
    if (itt_link() == ITT_LINK_OWN)
        return start_recorder(options);
    if (itt_link() != ITT_LINK_CONNECTED)
        return ENXIO;
    restrict_to(options, ACTIVITY_PATCHES, "when tasks go to an outside collector");
    return itt_handler_connect() ? startup_handler(&itt_handler, options) : ENXIO;
}

/* Returns whether they ask for a session. */
static bool heed(struct options *options)
{
    message_verbose = options->verbose;
    if (options->help)
        options_print_help();
    jit_heed(options);
    if (options->children != CHILDREN_ALL)
        spare_other_programs();
    if (options->control)
        remote_listen(options->children != CHILDREN_NONE);
    if (options->control && options->mode == MODE_UNSET &&
        !options_ask_for(options, ACTIVITY_TAKES_SNAPSHOTS))
        options->mode = MODE_OFF;
    if (options->mode == MODE_OFF)
        options_report_ignored(options, 0, "with mode=off");
    return options->mode != MODE_OFF && !options_only_ask_for_help(options);
}

static int start_from_text(const char *text, bool patches_nothing)
{
    const size_t size = options_storage_size(text);
    char *storage = memory_map(size);
    char line[512];
    struct text problem = text_in(line, sizeof line);
    struct options options;
    int error = 0;

    instructed = true;
    if (!storage || !options_parse(&options, text, storage, &problem)) {
        message("%s Running untraced.", storage ? line : "out of memory.");
        error = storage ? EINVAL : ENOMEM;
    } else if (heed(&options)) {
        options.patches_nothing = patches_nothing;
        error = start_in_mode(&options);
        if (!error || error == EIO)
            return error;
    }
    if (storage)
        memory_unmap(storage, size);
    return error;
}

int startup_session(const char *text)
{
    itt_look_again();
    return start_from_text(text, false);
}

void startup_for_collector(void)
{
    startup_initialise();
    if (!__atomic_exchange_n(&instructed, true, __ATOMIC_ACQ_REL))
        start_from_text("mode=trace", true);
    listeners_update();
}

static bool is_blank(const char *text)
{
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return !*text;
}

static void initialise(void)
{
    const char *text = secure_getenv(SLED_OPTIONS_VARIABLE);
    const int error_number = errno;

    system_init();
    message_init();
    process_init();
    context_init();
    clock_init();
    bounds_init();
    threads_init();
    itt_look_again();
    if (text && !is_blank(text))
        start_from_text(text, false);
    if (itt_link() == ITT_LINK_OWN)
        startup_for_collector();
    listeners_update();
    errno = error_number;
}

/* This is a constructor or is called from one, and the loader runs those one at a time. A collector
   that has sleds of its own is announced from in here, and joins once the session starts. */
__attribute__((constructor(101))) void startup_initialise(void)
{
    static bool begun;

    if (!__atomic_load_n(&begun, __ATOMIC_ACQUIRE) &&
        !__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        initialise();
}

static void arrival_job(struct thread *thread, void *argument)
{
    const struct arrival *arrival = argument;

    (void)thread;
    session_add_module(arrival->descriptor, &arrival->image);
}

void sled_module_notify(const struct sled_module_descriptor *descriptor,
                        enum sled_module_change change)
{
    const int error_number = errno;
    struct arrival arrival = {.descriptor = descriptor};
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    startup_initialise();
    if (change == SLED_MODULE_UNLOADING) {
        const signal_mask mask = signals_block();

        session_remove_module(descriptor);
        signals_restore(mask);
    } else if (change == SLED_MODULE_LOADED && image_find((uintptr_t)descriptor, &arrival.image)) {
        thread_run(arrival_job, &arrival);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = error_number;
}

/* Other libraries' destructors can run after this, so the recorder goes on. */
__attribute__((destructor(101))) static void finish(void)
{
    const struct handler *handler = session_handler();

    /* A forked child that has hit no sled has no trace, and needs none. */
    if (handler && process.generation)
        handler->process_exits();
}

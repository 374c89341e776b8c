/* The runtime's life: it starts when the first module announces itself, and never unloads. */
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
    struct options options;
};

struct arrival {
    const struct sled_module_descriptor *descriptor;
    struct image image;
};

static void start_job(struct thread *thread, void *argument)
{
    const struct start *start = argument;

    (void)thread;
    session_start(start->handler, &start->options);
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

/* NULL if nothing is to be patched. */
static const struct handler *choose_handler(struct options *options)
{
    if (options->mode == MODE_UNSET)
        options->mode = itt_collector_named() ? MODE_ITT : MODE_TRACE;
    if (options->mode == MODE_OFF) {
        options_report_ignored(options, 0, "with mode=off");
        return NULL;
    }
    if (options->mode != MODE_ITT || !itt_collector_named())
        return &trace_handler;
    options_report_ignored(options, ACTIVITY_PATCHES, "when tasks go to an outside collector");
    return itt_handler_connect() ? &itt_handler : NULL;
}

static bool is_blank(const char *text)
{
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return !*text;
}

static void start_from_environment(void)
{
    const char *text = secure_getenv(SLED_OPTIONS_VARIABLE);
    char line[512];
    struct text error = text_in(line, sizeof line);
    struct start start;

    if (!text || is_blank(text))
        return;

    char *storage = memory_map(options_storage_size(text));

    if (!storage || !options_parse(&start.options, text, storage, &error)) {
        message("%s Running untraced.", storage ? line : "out of memory.");
        return;
    }
    message_verbose = start.options.verbose;
    if (start.options.help)
        options_print_help();
    if (options_only_ask_for_help(&start.options))
        return;
    if (start.options.children != CHILDREN_ALL)
        spare_other_programs();
    start.handler = choose_handler(&start.options);
    if (start.handler && !thread_run(start_job, &start))
        message("out of memory. Running untraced.");
}

/* Modules are announced from constructors, which the loader runs one at a time. A collector that
   has sleds of its own is announced from in here, and joins once the session starts. */
static void initialise(void)
{
    static bool begun;

    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return;
    system_init();
    message_init();
    process_init();
    context_init();
    clock_init();
    bounds_init();
    threads_init();
    start_from_environment();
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
    initialise();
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

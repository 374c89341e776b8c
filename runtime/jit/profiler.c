/* Presents to a JIT profiler what Intel's client would. */
#include "jit/profiler.h"

#include "os/environment.h"
#include "os/loader.h"
#include "os/message.h"
#include "common/text/text.h"
#include "itt/client/exit_watch.h"
#include "itt/client/loader_lock.h"
#include "itt/protocol.h"
#include "jit/protocol.h"

#include <string.h>

typedef unsigned initialiser(void);
typedef unsigned notifier(unsigned event, void *data);

struct profiler {
    initialiser *initialise;
    notifier *notify;
    bool own;
    const char *problem;
};

static bool settled, own;
static notifier *notify;

static struct profiler open_profiler(const char *path)
{
    struct profiler profiler = {.own = strcmp(path_name(path), ITT_OWN_COLLECTOR) == 0};
    void *library = profiler.own ? NULL : loader_open(path, &profiler.problem);

    if (!library)
        return profiler;
    profiler.own = loader_symbol(library, ITT_OWN_COLLECTOR_MARK) != NULL;
    profiler.initialise = (initialiser *)loader_symbol(library, "Initialize");
    profiler.notify = (notifier *)loader_symbol(library, "NotifyEvent");
    if (!profiler.own && !(profiler.initialise && profiler.notify))
        profiler.problem = "it lacks Initialize or NotifyEvent";
    return profiler;
}

static void close_profiler(void)
{
    __atomic_store_n(&notify, NULL, __ATOMIC_RELEASE);
}

static void settle(void *path)
{
    static bool begun; /* its constructors and Initialize may themselves register code */

    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return;

    const struct profiler profiler = open_profiler(path);

    own = profiler.own;
    if (profiler.problem) {
        message("cannot load the profiler in " JIT_PROFILER_VARIABLE ": %s; correct or unset it",
                profiler.problem);
    } else if (!own && profiler.initialise) {
        exit_watch(WATCHED_PROFILER, (const void *)profiler.notify, close_profiler);
        if (profiler.initialise() == JIT_PROFILING_ON)
            __atomic_store_n(&notify, profiler.notify, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&settled, true, __ATOMIC_RELEASE);
}

bool profiler_connect(void)
{
    if (__atomic_load_n(&settled, __ATOMIC_ACQUIRE))
        return own;

    const char *path = environment_get(JIT_PROFILER_VARIABLE);

    if (path && *path)
        loader_lock_run(settle, (void *)path);
    return own;
}

static void send_event(enum jit_event event, void *data)
{
    notifier *function = __atomic_load_n(&notify, __ATOMIC_ACQUIRE);

    if (function)
        function(event, data);
}

void profiler_load(uint32_t id, uint32_t parent, const struct code *code)
{
    const struct jit_extent extent = {code->name, code->address, (uint32_t)code->size,
                                      (uint32_t)code->line_count,
                                      code->line_count ? code->lines : NULL};

    if (parent)
        send_event(
            JIT_EVENT_INLINE_LOAD,
            &(struct jit_inline_load){id, parent, extent, code->class_file, code->source_file});
    else
        send_event(JIT_EVENT_LOAD,
                   &(struct jit_load){id, extent, 0, code->class_file, code->source_file});
}

void profiler_unload(uint32_t id)
{
    send_event(JIT_EVENT_UNLOAD, &(struct jit_load){.id = id});
}

/* Presents to a collector what Intel's client would. */
#include "itt/client/client.h"

#include "arch/context.h"
#include "os/environment.h"
#include "os/loader.h"
#include "os/memory.h"
#include "os/message.h"
#include "common/text/text.h"
#include "itt/client/exit_watch.h"
#include "itt/client/loader_lock.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static struct itt_domain *make_domain(const char *name);
static struct itt_string_handle *make_string_handle(const char *text);

volatile struct itt_calls itt = {.domain_create = make_domain,
                                 .string_handle_create = make_string_handle};

#define API(name, fallback, group)                                              \
    {                                                                           \
        "__itt_" #name, (itt_function **)&itt.name, (itt_function *)(fallback), \
            (itt_function *)(fallback), group                                   \
    }

static struct itt_api api[] = {
    API(domain_create, make_domain, ITT_GROUP_STRUCTURE),
    API(string_handle_create, make_string_handle, ITT_GROUP_STRUCTURE),
    API(task_begin, NULL, ITT_GROUP_STRUCTURE),
    API(task_end, NULL, ITT_GROUP_STRUCTURE),
    API(task_begin_overlapped, NULL, ITT_GROUP_STRUCTURE),
    API(task_end_overlapped, NULL, ITT_GROUP_STRUCTURE),
    API(marker, NULL, ITT_GROUP_STRUCTURE),
    API(metadata_add, NULL, ITT_GROUP_STRUCTURE),
    API(metadata_str_add, NULL, ITT_GROUP_STRUCTURE),
    API(metadata_add_with_scope, NULL, ITT_GROUP_STRUCTURE),
    API(metadata_str_add_with_scope, NULL, ITT_GROUP_STRUCTURE),
    API(frame_begin_v3, NULL, ITT_GROUP_STRUCTURE),
    API(frame_end_v3, NULL, ITT_GROUP_STRUCTURE),
    API(event_create, NULL, ITT_GROUP_LEGACY | ITT_GROUP_MARK),
    API(event_start, NULL, ITT_GROUP_LEGACY | ITT_GROUP_MARK),
    API(event_end, NULL, ITT_GROUP_LEGACY | ITT_GROUP_MARK),
    API(counter_create_typed, NULL, ITT_GROUP_COUNTER),
    API(counter_set_value, NULL, ITT_GROUP_COUNTER),
    API(thread_set_name, NULL, ITT_GROUP_THREAD),
    API(thread_ignore, NULL, ITT_GROUP_THREAD),
    API(pause, NULL, ITT_GROUP_LEGACY | ITT_GROUP_CONTROL),
    API(resume, NULL, ITT_GROUP_LEGACY | ITT_GROUP_CONTROL),
    {NULL, NULL, NULL, NULL, 0},
};

static const char *library_path;
static char collector_path[PATH_MAX];
static enum itt_link link_state;
static bool closed;
static void (*farewell)(void);

static struct itt_global global = {
    .magic = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30},
    .version_major = 3,
    .version_build = 20250807,
    .mutex_initialised = 1,
    .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
    .library_path = &library_path,
    .api = api,
};

static void *allocate(size_t size)
{
    const signal_mask mask = signals_block();
    void *block = memory_allocate(size);

    signals_restore(mask);
    return block;
}

/* These two serve a collector that leaves the making of handles to its client. They run under the
   mutex, with text that lives for ever. */
static struct itt_domain *make_domain(const char *name)
{
    struct itt_domain *domain = allocate(sizeof *domain);

    if (domain) {
        *domain = (struct itt_domain){.flags = 1, .name = name, .next = global.domains};
        global.domains = domain;
    }
    return domain;
}

static struct itt_string_handle *make_string_handle(const char *text)
{
    struct itt_string_handle *handle = allocate(sizeof *handle);

    if (handle) {
        *handle = (struct itt_string_handle){.text = text, .next = global.strings};
        global.strings = handle;
    }
    return handle;
}

void itt_lock(void)
{
    pthread_mutex_lock(&global.mutex);
}

void itt_unlock(void)
{
    pthread_mutex_unlock(&global.mutex);
}

signal_mask itt_lock_masked(void)
{
    const signal_mask blocked = ALL_BUT_FAULTS;
    signal_mask mask = 0;

    sys_sigprocmask(SIG_BLOCK, &blocked, &mask);
    itt_lock();
    return mask;
}

void itt_unlock_masked(signal_mask mask)
{
    itt_unlock();
    signals_restore(mask);
}

enum itt_link itt_link(void)
{
    return __atomic_load_n(&link_state, __ATOMIC_ACQUIRE);
}

const char *itt_collector_path(void)
{
    return collector_path;
}

void itt_look_again(void)
{
    const char *path = environment_get(ITT_COLLECTOR_VARIABLE);

    itt_lock();
    if (!global.library && path && *path) {
        struct text copy = text_in(collector_path, sizeof collector_path);

        text_format(&copy, "%s", path);
        link_state =
            strcmp(path_name(path), ITT_OWN_COLLECTOR) == 0 ? ITT_LINK_OWN : ITT_LINK_NAMED;
    }
    itt_unlock();
}

/* A collector with no version is older than all but the legacy calls. */
static void bind_by_name(void)
{
    const int groups = loader_symbol(global.library, "__itt_api_version") ? itt_groups_for_binding()
                                                                          : ITT_GROUP_LEGACY;

    for (const struct itt_api *entry = api; entry->name; entry++) {
        itt_function *function = entry->group & groups
                                     ? (itt_function *)loader_symbol(global.library, entry->name)
                                     : NULL;

        *entry->function = function ? function : entry->fallback;
    }
    if (groups == ITT_GROUP_LEGACY)
        itt.thread_ignore = (itt_function *)loader_symbol(global.library, "__itt_thr_ignore");
}

static void close_link(void)
{
    void (*last_words)(void) = __atomic_exchange_n(&farewell, NULL, __ATOMIC_ACQ_REL);

    if (last_words)
        last_words();
    __atomic_store_n(&closed, true, __ATOMIC_RELEASE);
}

/* Any function of the collector's, or NULL if it has none. */
static const void *bound_function(void)
{
    for (const struct itt_api *entry = api; entry->name; entry++)
        if (*entry->function != entry->fallback)
            return (const void *)*entry->function;
    return NULL;
}

static const void *collector_address;

uintptr_t itt_collector_address(void)
{
    return (uintptr_t)collector_address;
}

static void shake_hands(void)
{
    void (*initialise)(struct itt_global *, int) =
        (void (*)(struct itt_global *, int))loader_symbol(global.library, "__itt_api_init");

    global.state = ITT_STATE_INITIALISED;
    if (!initialise)
        bind_by_name();
    collector_address = initialise ? (const void *)initialise : bound_function();
    exit_watch(WATCHED_COLLECTOR, collector_address, close_link);
    if (initialise)
        initialise(&global, ITT_GROUP_ALL);
    global.api_initialised = 1;
    pthread_atfork(NULL, NULL, itt_forked);
}

static void load(const char *outcome)
{
    const char *error = NULL;
    enum itt_link state = ITT_LINK_CONNECTED;

    global.library = loader_open(collector_path, &error);
    if (!global.library) {
        message("cannot load the collector in " ITT_COLLECTOR_VARIABLE
                ": %s; unset it to use Sled's own recorder. %s",
                error, outcome);
        state = ITT_LINK_NONE;
    } else if (loader_symbol(global.library, ITT_OWN_COLLECTOR_MARK)) {
        state = ITT_LINK_OWN;
    } else {
        shake_hands();
    }
    __atomic_store_n(&link_state, state, __ATOMIC_RELEASE);
}

static void connect_once(void *outcome)
{
    static bool connecting; /* its constructors may annotate */

    itt_lock();
    if (link_state == ITT_LINK_NAMED && !connecting) {
        connecting = true;
        load(outcome);
        connecting = false;
    }
    itt_unlock();
}

static void connect_job(void *outcome)
{
    loader_lock_run(connect_once, outcome);
}

void itt_connect(const char *outcome)
{
    const int error_number = errno;

    /* Its constructors may change the floating-point modes, as -ffast-math's do. */
    if (itt_link() == ITT_LINK_NAMED)
        context_call_preserving(connect_job, (void *)outcome);
    errno = error_number;
}

bool itt_is_closed(void)
{
    return __atomic_load_n(&closed, __ATOMIC_ACQUIRE);
}

void itt_before_closing(void (*last_words)(void))
{
    __atomic_store_n(&farewell, last_words, __ATOMIC_RELEASE);
}

struct itt_domain *itt_domain(struct domain *domain)
{
    if (!__atomic_load_n(&domain->itt, __ATOMIC_ACQUIRE)) {
        const signal_mask mask = itt_lock_masked();

        if (!domain->itt)
            __atomic_store_n(
                &domain->itt,
                (itt.domain_create ? itt.domain_create : make_domain)(domain->label.name->text),
                __ATOMIC_RELEASE);
        itt_unlock_masked(mask);
    }
    return domain->itt;
}

struct itt_string_handle *itt_string_handle(struct name *name)
{
    if (!__atomic_load_n(&name->handle, __ATOMIC_ACQUIRE)) {
        const signal_mask mask = itt_lock_masked();

        if (!name->handle)
            __atomic_store_n(&name->handle,
                             (itt.string_handle_create ? itt.string_handle_create
                                                       : make_string_handle)(name->text),
                             __ATOMIC_RELEASE);
        itt_unlock_masked(mask);
    }
    return name->handle;
}

void itt_forked(void)
{
    global.mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

/* Presents to a collector what Intel's client would. */
#include "itt/client.h"

#include "base/loader.h"
#include "base/memory.h"
#include "base/signals.h"

#include <stdlib.h>

static struct itt_domain *make_domain(const char *name);
static struct itt_string_handle *make_string_handle(const char *text);

volatile struct itt_calls itt = {make_domain, make_string_handle, NULL, NULL};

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
    {NULL, NULL, NULL, NULL, 0},
};

static const char *library_path;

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

const char *itt_collector_named(void)
{
    const char *path = secure_getenv(ITT_COLLECTOR_VARIABLE);

    return path && *path ? path : NULL;
}

static void bind_by_name(void)
{
    const int groups = itt_groups_from_environment();

    for (const struct itt_api *entry = api; entry->name; entry++) {
        itt_function *function = entry->group & groups
                                     ? (itt_function *)loader_symbol(global.library, entry->name)
                                     : NULL;

        *entry->function = function ? function : entry->fallback;
    }
}

bool itt_connect(const char **error)
{
    void *library = loader_open(itt_collector_named(), error);

    if (!library)
        return false;

    void (*initialise)(struct itt_global *, int) =
        (void (*)(struct itt_global *, int))loader_symbol(library, "__itt_api_init");

    pthread_mutex_lock(&global.mutex);
    global.library = library;
    global.state = ITT_STATE_COLLECTOR_EXISTS;
    if (initialise)
        initialise(&global, ITT_GROUP_ALL);
    else
        bind_by_name();
    global.state = ITT_STATE_INITIALISED;
    global.api_initialised = 1;
    pthread_mutex_unlock(&global.mutex);
    return true;
}

bool itt_collector_cleans_up_at_exit(void)
{
    return loader_mentions(global.library, "__cxa_atexit");
}

struct itt_domain *itt_domain(const char *name)
{
    pthread_mutex_lock(&global.mutex);

    struct itt_domain *domain = (itt.domain_create ? itt.domain_create : make_domain)(name);

    pthread_mutex_unlock(&global.mutex);
    return domain;
}

struct itt_string_handle *itt_string_handle(struct name *name)
{
    pthread_mutex_lock(&global.mutex);
    if (!name->handle)
        name->handle =
            (itt.string_handle_create ? itt.string_handle_create : make_string_handle)(name->text);
    pthread_mutex_unlock(&global.mutex);
    return name->handle;
}

void itt_forked(void)
{
    global.mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

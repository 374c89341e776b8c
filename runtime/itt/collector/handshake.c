/* The handshake with each client, and the calls that control collection. */
#include "api/init.h"
#include "lifecycle/lifecycle.h"
#include "itt/collector/handles.h"
#include "recorder/annotations.h"
#include "session/state.h"
#include "sled/sled.h"

#include <errno.h>
#include <string.h>

enum {
    SCOPE_HOST = 1 << 0, /* as against an accelerator */
};

static const struct {
    const char *name;
    itt_function *function;
} calls[] = {
#define ROW(result, name, parameters) {"__itt_" #name, (itt_function *)collect_##name},
    COLLECTOR_CALLS(ROW)
#undef ROW
};

static itt_function *find(const char *name)
{
    for (size_t i = 0; i < SLED_COUNT(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return calls[i].function;
    return NULL;
}

static void start(void)
{
    const int error_number = errno;

    runtime_init();
    lifecycle_for_collector();
    errno = error_number;
}

itt_function *sled_private_itt_find(const char *name)
{
    start();
    return find(name);
}

/* Of the client's block, only the version, the table and the lists of domains and strings may be
   used: it is shorter in old clients. */
void sled_private_itt_attach(struct itt_global *client, int groups)
{
    const int chosen = itt_groups_from_environment();

    groups &= chosen ? chosen : ITT_GROUP_ALL;
    start();
    if (groups & ITT_GROUP_STRUCTURE)
        handles_adopt(client);
    for (const struct itt_api *entry = client->api; entry->name; entry++) {
        itt_function *function = entry->group & groups ? find(entry->name) : NULL;

        __atomic_store_n(entry->function, function ? function : entry->fallback, __ATOMIC_RELEASE);
    }
}

const char *collect_api_version(void)
{
    return "Sled " SLED_VERSION;
}

void collect_pause(void)
{
    annotate_pause(true);
}

void collect_resume(void)
{
    annotate_pause(false);
}

void collect_pause_scoped(int scopes)
{
    if (scopes & SCOPE_HOST)
        collect_pause();
}

void collect_resume_scoped(int scopes)
{
    if (scopes & SCOPE_HOST)
        collect_resume();
}

void collect_detach(void)
{
    if (session_can(BACKEND_WRITES_TRACE))
        sled_stop();
}

int collect_thr_name_set(const char *name, int length)
{
    if (name)
        annotate_thread_name(name, legacy_length(name, length));
    return 0;
}

void collect_thread_set_name(const char *name)
{
    collect_thr_name_set(name, 0);
}

void collect_thread_ignore(void)
{
    annotate_ignore_thread();
}

void collect_thr_ignore(void)
{
    collect_thread_ignore();
}

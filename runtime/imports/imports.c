/* Redirects each module as the session starts, or as it is loaded. */
#include "imports/imports.h"

#include "imports/arguments.h"
#include "imports/importers.h"
#include "imports/listed.h"
#include "imports/plan.h"
#include "itt/client/loader_lock.h"
#include "os/loader.h"
#include "os/lock.h"
#include "session/job.h"
#include "session/session.h"

#include <errno.h>

struct scan {
    struct objects objects;
    bool is_listed;
    uint32_t serial;
    uint64_t loads; /* how many modules the loader has ever added */
};

struct audit {
    uint64_t loads;
    bool has_reported;
    const struct link_map *first;
};

struct arrival {
    uintptr_t inside;
    bool is_new;
};

/* The serial of the session whose imports are redirected, or 0. Changed under LOCK_CONTROL. */
static uint32_t active;

/* The loader's count of added modules, if none has gone unnoticed. Likewise. */
static uint64_t expected_loads;

static void put_back(void)
{
    __atomic_store_n(&active, 0, __ATOMIC_RELEASE);
    wrappers_dismiss();
    importers_put_back();
}

static void report(bool may_yet_match, void (*say)(const char *line))
{
    importers_revisit();
    listed_report_unmatched(may_yet_match, say);
}

static bool begin(const struct scan *scan)
{
    static const struct session_guest guest = {put_back, report};

    importers_release();
    gaps_forget();
    if (!listed_init(scan->objects.count ? session_options()->libcalls : NULL,
                     session_options()->idle))
        return false;
    session_host(&guest);
    __atomic_store_n(&active, scan->serial, __ATOMIC_RELEASE);
    return true;
}

static void report_unnoticed(const char *path)
{
    gaps_say("%s: its library calls may be missing: it was loaded unnoticed, as by dlmopen; start "
             "tracing once it is loaded",
             path);
}

static void redirect(const struct scan *scan)
{
    const struct objects *objects = &scan->objects;
    const bool is_first = active != scan->serial;

    if (!scan->is_listed || (is_first && !begin(scan))) {
        patch_plan_warn("library calls may be missing: out of memory");
        return;
    }
    if (!objects->count && (session_options()->waits || session_options()->libcalls))
        gaps_say("library calls are not recorded: a statically linked program imports nothing");
    if (session_options()->waits)
        wrappers_prepare(objects);
    arguments_forget();
    for (uint32_t i = 0; i < objects->count; i++) {
        const struct object *object = &objects->items[i];

        if (importers_know((uintptr_t)object->dynamic))
            continue;
        if (!is_first && object->first)
            report_unnoticed(object->path);
        expected_loads++;
        plan_redirect(objects, object);
    }
    if (is_first)
        expected_loads = scan->loads;
    importers_revisit();
}

static void redirect_job(void *argument)
{
    const struct scan *scan = argument;

    lock(LOCK_CONTROL);
    if (session_backend() && session_serial() == scan->serial)
        redirect(scan);
    unlock(LOCK_CONTROL);
}

static int take_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = info->dlpi_adds;
    return 1;
}

static void scan_modules(void *serial)
{
    struct scan scan = {.serial = *(const uint32_t *)serial};

    dl_iterate_phdr(take_loads, &scan.loads);
    scan.is_listed = objects_list(&scan.objects);
    job_run(redirect_job, &scan);
    objects_free(&scan.objects);
}

bool imports_are_wanted(void)
{
    return session_can(BACKEND_WRITES_TRACE) &&
           (session_options()->waits || session_options()->libcalls || session_options()->idle);
}

static void arrival_job(void *argument)
{
    struct arrival *arrival = argument;

    lock(LOCK_CONTROL);
    arrival->is_new = !importers_know(arrival->inside);
    unlock(LOCK_CONTROL);
}

static void revisit_job(void)
{
    lock(LOCK_CONTROL);
    importers_revisit();
    unlock(LOCK_CONTROL);
}

/* Only a module that came with the program is initialised without the loader's lock, and those are
   all known. */
static void notice(uintptr_t inside, bool has_sleds)
{
    uint32_t serial = __atomic_load_n(&active, __ATOMIC_ACQUIRE);
    struct arrival arrival = {inside, false};
    const int error_number = errno;

    if (!serial)
        return;
    job_run(arrival_job, &arrival);
    if (arrival.is_new)
        scan_modules(&serial);
    else if (has_sleds)
        job_run_plain(revisit_job);
    errno = error_number;
}

static void notice_start(uintptr_t inside)
{
    notice(inside, false);
}

void imports_notice_sleds(uintptr_t inside)
{
    notice(inside, true);
}

void imports_start(void)
{
    uint32_t serial = session_serial();

    if (!imports_are_wanted())
        return;
    loader_watch_modules(WATCHER_OF_IMPORTS, notice_start);
    loader_lock_run(scan_modules, &serial);
}

static void audit_job(void *argument)
{
    struct audit *audit = argument;

    lock(LOCK_CONTROL);
    for (const struct link_map *map = audit->first; map && active; map = map->l_next) {
        if (map->l_ld && !importers_have_seen(map->l_ld)) {
            report_unnoticed(map->l_name);
            audit->has_reported = true;
        }
    }
    unlock(LOCK_CONTROL);
}

static void audit_namespace(const struct link_map *first, void *audit)
{
    ((struct audit *)audit)->first = first;
    job_run(audit_job, audit);
}

static void audit_departed_job(void *argument)
{
    const struct audit *audit = argument;

    lock(LOCK_CONTROL);
    if (active && !audit->has_reported && audit->loads > expected_loads)
        gaps_say(
            "library calls may be missing: a library came and went unnoticed, or failed to load");
    unlock(LOCK_CONTROL);
}

/* The loader changes no list while this runs. */
static int audit_all(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct audit audit = {.loads = info->dlpi_adds};

    (void)size, (void)unused;
    loader_visit_namespaces(audit_namespace, &audit);
    job_run(audit_departed_job, &audit);
    return 1;
}

/* In a forked child, that lock may be held by a thread that is not there. */
void imports_audit(void)
{
    if (__atomic_load_n(&active, __ATOMIC_ACQUIRE) && session_began_in_this_process())
        dl_iterate_phdr(audit_all, NULL);
}

static void release_job(void)
{
    lock(LOCK_CONTROL);
    importers_release();
    unlock(LOCK_CONTROL);
}

/* The loader unmaps no library while this runs. */
static int release_all(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    job_run_plain(release_job);
    return 1;
}

static void release_in_child(void *unused)
{
    (void)unused;
    job_run_plain(release_job);
}

void imports_release(void)
{
    if (!importers_await_release())
        return;
    if (session_began_in_this_process())
        dl_iterate_phdr(release_all, NULL);
    else
        loader_lock_run(release_in_child, NULL);
}

/* Starting, stopping and patching from the program. */
#include "api/init.h"
#include "lifecycle/annotation_target.h"
#include "lifecycle/lifecycle.h"
#include "os/lock.h"
#include "os/message.h"
#include "session/job.h"
#include "session/session.h"
#include "sled/sled.h"

#include <errno.h>

static int result_of(int error)
{
    annotation_target_update();
    if (!error)
        return 0;
    errno = error;
    return -1;
}

int sled_start(const char *options)
{
    const int error_number = errno;

    runtime_init();

    const int error = lifecycle_start(options ? options : "");

    errno = error_number;
    return result_of(error);
}

int sled_stop(void)
{
    runtime_init();
    return result_of(lifecycle_stop());
}

int sled_snapshot(const char *path)
{
    runtime_init();

    const int error = lifecycle_snapshot(path, NULL);

    if (error == ENOTSUP)
        message("sled_snapshot: there is no flight recording; start tracing with mode=flight");
    return result_of(error);
}

int sled_set_handler(sled_handler *handler, void *data)
{
    runtime_init();
    return result_of(lifecycle_set_handler((struct callback){(void (*)(void))handler, data}));
}

static void change_job(void *change)
{
    session_change(change);
}

struct miss {
    const char *caller;
    const char *globs;
};

static void report_miss_job(void *argument)
{
    const struct miss *miss = argument;
    const char *globs = miss->globs;
    struct sled_glob first;
    char bytes[512];
    struct text why = text_in(bytes, sizeof bytes);

    sled_glob_next(&globs, &first);
    lock(LOCK_CONTROL);
    select_explain_unmatched(first, &why);
    unlock(LOCK_CONTROL);
    message("%s: '%s' matched no function%s", miss->caller, miss->globs, bytes);
}

static long apply(const char *caller, struct change change)
{
    runtime_init();
    change.error = ENOMEM;
    job_run(change_job, &change);
    if (change.error == ENOTCONN)
        message("%s: tracing has not started; call sled_start or sled_set_handler first", caller);
    else if (!change.error && !change.matched && !change.globs)
        message("%s: no loaded function has the id %u", caller, change.id);
    else if (!change.error && !change.matched)
        job_run(report_miss_job, &(struct miss){caller, change.globs});
    if (result_of(change.error ? change.error : change.matched || change.globs ? 0 : ENOENT) != 0)
        return -1;
    return (long)change.matched;
}

long sled_patch(const char *globs)
{
    return apply(__func__, (struct change){.globs = globs ? globs : "", .patch = true});
}

long sled_unpatch(const char *globs)
{
    return apply(__func__, (struct change){.globs = globs ? globs : ""});
}

int sled_patch_id(uint32_t id)
{
    return apply(__func__, (struct change){.id = id, .patch = true}) < 0 ? -1 : 0;
}

int sled_unpatch_id(uint32_t id)
{
    return apply(__func__, (struct change){.id = id}) < 0 ? -1 : 0;
}

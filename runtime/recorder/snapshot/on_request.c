/* Saves it on the caller's thread, past the queue and max_snapshots. */
#include "recorder/snapshot/on_request.h"

#include "os/clock.h"
#include "os/lock.h"
#include "recorder/earlier/survey.h"
#include "recorder/log/thread_names.h"
#include "recorder/snapshot/saver.h"
#include "recorder/stores/history.h"
#include "session/job.h"
#include "session/session.h"

#include <errno.h>

struct urgent_request {
    const char *path;
    char *saved_path;
    int error;
};

static int save_now(const char *path, char *saved_path)
{
    struct snapshot_request request = {.path = path};
    struct hold hold;

    lock(LOCK_STORE);

    const uint64_t now = clock_ticks();

    hold_begin(&hold, now, now);
    request.hold = hold;
    unlock(LOCK_STORE);
    request.cause.trigger = (struct sled_trace_trigger){now, .reason = SLED_TRIGGER_REQUEST};

    const int error = snapshot_save(&request, saved_path);

    lock(LOCK_STORE);
    hold_end(&hold);
    histories_review_holds();
    unlock(LOCK_STORE);
    return error;
}

static void urgent_job(void *argument)
{
    struct urgent_request *urgent = argument;

    urgent->error = ENOTSUP;
    if (!saver_enter_flight())
        return;
    thread_names_refresh();
    survey_refresh(true);
    urgent->error = save_now(urgent->path, urgent->saved_path);
    session_leave();
}

int on_request_save(const char *path, char *saved_path)
{
    struct urgent_request urgent = {.path = path, .error = ENOMEM};

    urgent.saved_path = saved_path;
    job_run(urgent_job, &urgent);
    return urgent.error;
}

/* Saves it on the caller's thread, past the queue and max_snapshots. */
#include "recorder/snapshot/on_request.h"

#include "os/clock.h"
#include "recorder/earlier/survey.h"
#include "recorder/log/thread_names.h"
#include "recorder/snapshot/saver.h"
#include "session/job.h"
#include "session/session.h"

#include <errno.h>

struct urgent_request {
    const char *path;
    char *saved_path;
    int error;
};

static void urgent_job(void *argument)
{
    struct urgent_request *urgent = argument;

    urgent->error = ENOTSUP;
    if (!saver_enter_flight())
        return;
    thread_names_refresh();
    survey_refresh(true);
    urgent->error = snapshot_save(
        &(const struct snapshot_request){.trigger = {clock_ticks(), .reason = SLED_TRIGGER_REQUEST},
                                         .path = urgent->path},
        urgent->saved_path);
    session_leave();
}

int on_request_save(const char *path, char *saved_path)
{
    struct urgent_request urgent = {.path = path, .error = ENOMEM};

    urgent.saved_path = saved_path;
    job_run(urgent_job, &urgent);
    return urgent.error;
}

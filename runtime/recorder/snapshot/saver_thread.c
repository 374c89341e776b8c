/* All that runs on the saver begins here. */
#include "recorder/snapshot/saver_thread.h"

#include "os/clock.h"
#include "os/lock.h"
#include "os/wait.h"
#include "recorder/log/thread_names.h"
#include "recorder/snapshot/incident.h"
#include "session/meter.h"
#include "session/session.h"

enum {
    SHORTEST_NAP_NS = 250000,
    LONGEST_NAP_NS = 32000000,
};

struct saver_state saver_state;

/* Under LOCK_STORE, which it leaves meanwhile. False if none is ready. */
static bool save_one(bool hurries)
{
    struct snapshot_request request;
    struct standing standing;
    struct overrun overrun = {0};

    if (!hurries) {
        if (!incidents_may_go())
            return false;
        unlock(LOCK_STORE);
        overrun = overrun_find(INCIDENT_PATIENCE_NS);
        lock(LOCK_STORE);
    }

    struct incident *incident = incident_take(hurries ? NULL : &overrun, &request, &standing);

    if (!incident)
        return false;
    unlock(LOCK_STORE);
    if (standing.file || retention_admits(&standing))
        thread_names_refresh();

    const uint64_t file = retention_save(&request, &standing);

    lock(LOCK_STORE);
    incident_give_back(incident, file);
    return true;
}

static void save_all(bool may_wait)
{
    lock(LOCK_STORE);
    for (uint64_t nap = SHORTEST_NAP_NS; incidents_are_waiting();) {
        if (save_one(!may_wait || saver_state.hurries || !session_backend())) {
            nap = SHORTEST_NAP_NS;
            continue;
        }
        unlock(LOCK_STORE);
        wait_while(&saver_state.hurries, 0, clock_monotonic() + nap);
        nap = nap < LONGEST_NAP_NS ? 2 * nap : nap;
        lock(LOCK_STORE);
    }
    saver_state.running = false;
    unlock(LOCK_STORE);
    session_leave();
}

void saver_thread_run(void *unused)
{
    (void)unused;
    save_all(true);
    meter_charge(COST_SNAPSHOTS, clock_read(CLOCK_THREAD_CPUTIME_ID));
}

void saver_thread_stand_in(void)
{
    save_all(false);
}

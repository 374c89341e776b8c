/* All that runs on the saver begins here. */
#include "recorder/snapshot/saver_thread.h"

#include "os/lock.h"
#include "recorder/log/thread_names.h"
#include "session/session.h"

struct saver_queue saver_queue;

void saver_thread_run(void *unused)
{
    (void)unused;
    lock(LOCK_STORE);
    while (saver_queue.taken < saver_queue.accepted) {
        const struct snapshot_request request =
            saver_queue.requests[saver_queue.taken++ % SAVER_QUEUE_SIZE];

        unlock(LOCK_STORE);
        thread_names_refresh();
        snapshot_save(&request, NULL);
        if (request.hold)
            ring_let_go(request.hold);
        lock(LOCK_STORE);
    }
    saver_queue.running = false;
    unlock(LOCK_STORE);
    session_leave();
}

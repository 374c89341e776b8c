/* Chooses between an outside collector and the recorder, and turns annotations on and off. */
#include "lifecycle/annotation_target.h"

#include "lifecycle/lifecycle.h"
#include "recorder/backend.h"
#include "itt/client/client.h"
#include "sled/sled.h"

volatile int sled_listening;
enum listener listener;

static bool shut_down;

void listeners_update(void)
{
    const enum itt_link link = itt_link();

    listener = shut_down                                              ? LISTENER_NONE
               : link == ITT_LINK_NAMED || link == ITT_LINK_CONNECTED ? LISTENER_COLLECTOR
               : session_handler() == &trace_handler                  ? LISTENER_RECORDER
                                                                      : LISTENER_NONE;
    __atomic_store_n(&sled_listening, listener != LISTENER_NONE, __ATOMIC_RELEASE);
}

bool listeners_have_collector(void)
{
    if (listener == LISTENER_COLLECTOR && itt_link() != ITT_LINK_CONNECTED) {
        itt_connect("Annotations go nowhere, unless a trace is being recorded.");
        if (itt_link() == ITT_LINK_OWN)
            startup_for_collector();
        listeners_update();
    }
    return listener == LISTENER_COLLECTOR && itt_link() == ITT_LINK_CONNECTED;
}

void sled_init(void)
{
    startup_initialise();
    shut_down = false;
    itt_look_again();
    if (itt_link() == ITT_LINK_OWN)
        startup_for_collector();
    listeners_update();
    listeners_have_collector();
}

void sled_shutdown(void)
{
    startup_initialise();
    shut_down = true;
    listeners_update();
}

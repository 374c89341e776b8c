/* Chooses between an outside collector and the recorder, and turns annotations on and off. */
#include "lifecycle/annotation_target.h"

#include "lifecycle/lifecycle.h"
#include "recorder/backend.h"
#include "itt/client/client.h"
#include "sled/sled.h"

volatile int sled_listening;
enum annotation_target annotation_target;

static bool shut_down;

void annotation_target_update(void)
{
    const enum itt_link link = itt_link();

    annotation_target = shut_down ? ANNOTATION_TARGET_NONE
                        : link == ITT_LINK_NAMED || link == ITT_LINK_CONNECTED
                            ? ANNOTATION_TARGET_COLLECTOR
                        : session_backend() == &recorder_backend ? ANNOTATION_TARGET_RECORDER
                                                                 : ANNOTATION_TARGET_NONE;
    __atomic_store_n(&sled_listening, annotation_target != ANNOTATION_TARGET_NONE,
                     __ATOMIC_RELEASE);
}

bool annotation_target_is_collector(void)
{
    if (annotation_target == ANNOTATION_TARGET_COLLECTOR && itt_link() != ITT_LINK_CONNECTED) {
        itt_connect("Annotations go nowhere, unless a trace is being recorded.");
        if (itt_link() == ITT_LINK_OWN)
            lifecycle_for_collector();
        annotation_target_update();
    }
    return annotation_target == ANNOTATION_TARGET_COLLECTOR && itt_link() == ITT_LINK_CONNECTED;
}

void sled_init(void)
{
    lifecycle_initialise();
    shut_down = false;
    itt_look_again();
    if (itt_link() == ITT_LINK_OWN)
        lifecycle_for_collector();
    annotation_target_update();
    annotation_target_is_collector();
}

void sled_shutdown(void)
{
    lifecycle_initialise();
    shut_down = true;
    annotation_target_update();
}

/* Chooses between an outside collector and the recorder, and turns annotations on and off. */
#include "lifecycle/annotation_target.h"

#include "itt/client/client.h"
#include "session/state.h"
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
                        : session_can(BACKEND_WRITES_TRACE) ? ANNOTATION_TARGET_RECORDER
                                                            : ANNOTATION_TARGET_NONE;
    __atomic_store_n(&sled_listening, annotation_target != ANNOTATION_TARGET_NONE,
                     __ATOMIC_RELEASE);
}

void annotation_target_shut_down(bool down)
{
    shut_down = down;
}

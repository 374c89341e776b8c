/* What tracing is doing in this process, and whether it could begin. Call as ordinary code. */
#ifndef SLED_LIFECYCLE_STATUS_H
#define SLED_LIFECYCLE_STATUS_H

#include "common/abi/control.h"
#include "session/backend.h"

/* The process at one moment. */
struct status {
    struct backend_status backend; /* all zeros unless tracing */
    bool tracing;
    bool given_up;
    bool paused;
    char options[SLED_CONTROL_TEXT_SIZE];
    size_t functions;
    size_t patched;
    size_t dropped;
    char excess[512]; /* empty unless the budget is exceeded */
};

/* False, after a message, if there is no memory. */
bool status_read(struct status *status);

/* If no module at all can be patched, adds the reason to `obstacle`. */
void status_find_obstacle(struct text *obstacle);

#endif

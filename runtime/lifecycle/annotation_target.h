/* Who hears the program's annotations. */
#ifndef SLED_LIFECYCLE_ANNOTATION_TARGET_H
#define SLED_LIFECYCLE_ANNOTATION_TARGET_H

#include <stdbool.h>

enum listener {
    LISTENER_NONE,
    LISTENER_RECORDER,
    LISTENER_COLLECTOR, /* an outside one, which is loaded at the first annotation */
};

extern __attribute__((visibility("hidden"))) enum listener listener;

/* Sets `listener` and sled_listening, after anything that may have changed them. */
void listeners_update(void);

/* Whether annotations go to an outside collector, which is then loaded. */
bool listeners_have_collector(void);

#endif

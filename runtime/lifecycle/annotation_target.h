/* Who hears the program's annotations. */
#ifndef SLED_LIFECYCLE_ANNOTATION_TARGET_H
#define SLED_LIFECYCLE_ANNOTATION_TARGET_H

#include <stdbool.h>

enum annotation_target {
    ANNOTATION_TARGET_NONE,
    ANNOTATION_TARGET_RECORDER,
    ANNOTATION_TARGET_COLLECTOR, /* an outside one, which is loaded at the first annotation */
};

extern __attribute__((visibility("hidden"))) enum annotation_target annotation_target;

/* Sets `annotation_target` and sled_listening, after anything that may have changed them. */
void annotation_target_update(void);

/* While shut down, the next update chooses nobody. */
void annotation_target_shut_down(bool down);

#endif

/* The executables and libraries that samples name, whether or not they have sleds. Each is written
   to the trace as it is first met. Call in a job, inside the session. */
#ifndef SLED_RECORDER_SAMPLES_OBJECTS_H
#define SLED_RECORDER_SAMPLES_OBJECTS_H

#include "common/abi/sample.h"
#include "os/view.h"

struct object {
    struct sled_trace_object id;
    uint64_t digest; /* of its first bytes, which hold its headers and build id */
    bool is_gone;
};

/* As a trace begins. */
void objects_reset(void);

/* The one that was last known to hold the address, which is looked for if there is none. NULL if it
   lies in no object, as generated code does. */
struct object *objects_find(struct view *view, uintptr_t address);

const struct object *object_numbered(uint16_t number);

/* False, once, if it has been unloaded. Nothing tells the runtime of that if it has no sleds. */
bool object_is_still_there(struct view *view, struct object *object);

#endif

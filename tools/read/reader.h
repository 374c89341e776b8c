/* What a format of input must provide. A reader fills in a struct trace, and from then on nothing
   asks which format that came from. read/open/ has the list of readers.

   Events stay on disk until they are replayed, and reach the replay in one of two forms. Sled's
   are many, and of many kinds, so its player takes them a chunk at a time (read/sled/events.h).
   Any other format turns its records into plain events, and needs no player of its own. */
#ifndef SLED_TOOLS_READER_H
#define SLED_TOOLS_READER_H

#include "read/model.h"

enum plain_event_kind {
    PLAIN_ENTRY,
    PLAIN_EXIT,
    PLAIN_JUMP,       /* the call ends in a jump, and is timed only up to there */
    PLAIN_ARGUMENT,   /* of the thread's innermost call; it has no time */
    PLAIN_THREAD_END, /* no more of the thread follows; only `thread` is set */
};

struct plain_event {
    enum plain_event_kind kind;
    uint32_t thread;   /* an index in the trace's threads */
    uint32_t function; /* an index in struct functions */
    uint64_t ticks;
    uint64_t argument;
};

/* Make this the first member of a consumer's state. */
struct plain_event_sink {
    void (*take)(struct plain_event_sink *sink, const struct plain_event *event);
};

struct reader {
    /* Given a trace whose file is open. Returns false, having changed nothing, if that is of
       another format. Ends the tool with a message if it is of this one but cannot be read. */
    bool (*open)(struct trace *trace, struct functions *functions);
    /* Each thread's events come in order. NULL if they are in Sled's chunks. */
    void (*read_plain_events)(const struct trace *trace, struct plain_event_sink *sink);
    /* Frees `reader_state`, even after a failed open. May be NULL. */
    void (*close)(struct trace *trace);
};

#endif

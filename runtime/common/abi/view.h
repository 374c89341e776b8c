/* What the runtime shows to a tool that reads its memory from outside, and so runs nothing in it.
   The view says where the runtime's own structures lie, so those are free to change. A reader must
   trust no address or count that it finds by it. Fields are only ever added at the end. */
#ifndef SLED_COMMON_ABI_VIEW_H
#define SLED_COMMON_ABI_VIEW_H

#include "common/abi/module.h"

#define SLED_VIEW_VERSION 1

/* A note of SLED_NOTE_OWNER's in whichever module holds the runtime. Its contents are an int32_t:
   the view's address minus its own. */
#define SLED_NOTE_VIEW 4

enum sled_view_flag {
    SLED_VIEW_KEEPS_TIMES = 1 << 0,   /* `thread` and `log` are filled in */
    SLED_VIEW_FOLLOWS_FORKS = 1 << 1, /* a forked child goes on tracing */
};

/* Offsets in a thread's state, with the type of what lies there. */
struct sled_view_thread {
    uint32_t next;       /* the address of the next in its list, or 0 */
    uint32_t link;       /* the address of what points to this one */
    uint32_t session;    /* uint32_t: the serial of the session that the rest belongs to */
    uint32_t stack;      /* the address of its present shadow stack */
    uint32_t frames;     /* in that stack: the address of its frames, which count from 1 */
    uint32_t jobs_below; /* a size: while its stack pointer is this near below, all is in flux */
};

/* Likewise. */
struct sled_view_log {
    uint32_t tid;      /* uint32_t */
    uint32_t window;   /* the address of a chunk of events */
    uint32_t capacity; /* uint32_t: of that, in words; 0 if it has none */
    uint32_t index;    /* uint16_t: a place among those events */
    uint32_t depth;    /* uint32_t: how many calls were open at that place */
    uint32_t muted;    /* uint8_t */
};

/* Offsets in a frame, and the meaning of its bits. */
struct sled_view_frame {
    uint32_t size;
    uint32_t sp; /* as at the function's entry */
    uint32_t return_address;
    uint32_t stamp; /* uint64_t: a time by which the call had begun, if it is dated */
    uint32_t tag;   /* uint32_t: the function's id, and these two: */
    uint32_t undated_bit;
    uint32_t earlier_bit;  /* it is dated, and the recording did not see it begin */
    uint32_t frame_size;   /* uint32_t */
    uint32_t least_jumped; /* a frame_size from which the call has jumped elsewhere */
};

/* The table of functions is in pages, each with arrays at these offsets. */
struct sled_view_functions {
    uint64_t pages; /* the address of their addresses, which end with 0 */
    uint32_t per_page;
    uint32_t records;      /* the address of each one's record in its map */
    uint32_t states;       /* uint8_t */
    uint32_t patched_bits; /* of its state: with all of these, its calls are seen whole */
    /* Like `pages`, but any may be 0, and each holds only a uint64_t for each function: when that
       was last patched during a session, or 0. */
    uint64_t changes;
};

struct sled_view {
    uint32_t version; /* changes only if an older reader would be misled; 0 at first */
    uint32_t size;
    uint32_t
        serial;    /* of the session, stored last; 0 if there is none, and then the rest is stale */
    int32_t pid;   /* as it knows it; a forked child has its parent's until its first traced call */
    char mode[16]; /* as `sledctl status` shows it */
    uint32_t flags;    /* enum sled_view_flag */
    uint32_t clock;    /* enum sled_trace_clock */
    uint64_t since;    /* by then, the session had patched what it began with in this process */
    uint64_t lists[2]; /* the addresses of the heads of the lists of threads */
    struct sled_view_functions functions;
    struct sled_view_thread thread;
    struct sled_view_log log;
    struct sled_view_frame frame;
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_view, 184);

#endif

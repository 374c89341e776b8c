/* Plays one thread's events onto the stack that it runs on. replay.c decides whose turn it is. */
#ifndef SLED_TOOLS_PLAYER_H
#define SLED_TOOLS_PLAYER_H

#include "read/sled/events.h"
#include "replay/annotator.h"
#include "replay/coroutines.h"
#include "replay/keyed_tasks.h"

/* A stack, and the player that runs on it unless it is parked. */
struct seat {
    struct call_stack stack;
    struct player *player;
};

struct player {
    struct events events;
    struct trace_thread *thread;
    struct annotator *annotator;
    struct coroutines *coroutines;
    struct keyed_tasks *keyed_tasks;
    uint64_t origin_ns;

    uint32_t epoch;
    uint64_t ticks; /* of the latest event */
    uint64_t now;   /* the same, as the calls' time; it never goes back */
    struct timebase_line line;

    struct seat own;
    struct seat *seat;    /* NULL if it has none yet, or another thread took its fiber */
    uint32_t stack;       /* the number of the stack that its events are on */
    bool at_head;         /* the stack is still to be compared with the chunk's head */
    uint64_t unplaced_ns; /* off the processor, but in no known call */
    bool unsure;          /* missing events may have changed the calls of the seat just taken */
    bool own_unsure;      /* the same for its own stack, when it next runs there */
    bool undescribed;     /* this chunk has called a function that the trace does not describe */
    bool is_unwatched;    /* its waits are timed only from its first event, which is yet to come */
    bool has_turn;        /* it has stopped once for the annotation at hand */
    bool
        awaits_slow_call; /* its ring begins inside the trigger's call, which is yet to be stated */
    uint32_t latest_marker;
    uint64_t open_event;    /* the thread's count of events at its latest OPEN, or 0 */
    bool stated_innermost;  /* the call that this stated is the innermost */
    bool has_faulty_values; /* and has said so */
};

enum player_stop {
    PLAYER_USED_UP,  /* no events are at hand */
    PLAYER_SWITCHED, /* `stack` has changed, and it needs that seat */
    PLAYER_IN_TURN,  /* it must not go on until it is the earliest */
    PLAYER_LOST,     /* events are missing or wrong here */
};

/* Moves the player's time on to `ticks`, unless it is past them. */
void player_advance(struct player *player, uint64_t ticks);

/* At the end of its events: closes the calls that the budget dropped before `end`. */
void player_close_dropped(struct player *player, uint64_t end);

/* Plays the events at hand. The player must have its seat. */
enum player_stop player_play(struct player *player);

#endif

/* The stream of calls that every report and export consumes. Times are nanoseconds since the
   earliest of the traces began. */
#ifndef SLED_TOOLS_CALLS_H
#define SLED_TOOLS_CALLS_H

#include "common/abi/event.h"
#include "read/model.h"
#include "replay/off_time.h"

/* A thread's own stack, or a fiber. The calls of one track nest; tracks may take turns. */
struct track {
    const struct trace *trace;
    struct trace_thread *thread; /* for a fiber, the latest to run it */
    uint32_t fiber;              /* 0 for a thread's own stack */
    uint32_t number;             /* from 1, across all the traces */
    uint32_t tag;                /* 0 until the consumer sets it */
};

/* Up to CALL_UNWOUND, the call is known to have ended. */
enum call_ending {
    CALL_RETURNED,
    CALL_TAIL, /* it jumped to a function that has returned */
    /* It is timed only up to its jump, as in trace format 1 and XRay's logs. */
    CALL_JUMPED,
    CALL_LAPSED,     /* it jumped to untraced code, and is timed up to its thread's next event */
    CALL_UNWOUND,    /* by longjmp, an exception or the end of its thread; timed likewise */
    CALL_UNPATCHED,  /* its exit was unpatched before it returned; it is timed up to then */
    CALL_SUSPENDED,  /* its fiber was left, in a mode that does not follow fibers */
    CALL_UNFINISHED, /* it was open at the end of the trace */
    CALL_UNENDED,    /* the same, and nothing says for how long its process went on */
    CALL_MAYBE_OPEN, /* it had jumped to untraced code by the end, and is timed up to there */
    CALL_PAUSED,     /* its thread was paused or ignored before it ended */
    /* It outlives its parent, and goes on at once under the next one, as CALL_CONTINUED. The times
       are those of this piece alone. */
    CALL_MOVED,
    CALL_CUT,  /* a task that was not followed further, since that would take too many moves */
    CALL_LOST, /* it was open where events are missing */
};

/* Bits; an ordinary entry has none. */
enum call_origin {
    CALL_INHERITED = 1, /* its entry is not in the trace: it has time, but is not counted */
    CALL_CONTINUED = 2, /* it is a later piece of one that has been counted */
    CALL_PROFILED = 4,  /* with CALL_INHERITED: the paths of a profile have its earlier part */
    /* It was not traced, but seen in samples of the machine's stack: it has time, as far as they
       tell, but is not counted. */
    CALL_SAMPLED = 8,
};

/* How far a self time may be off, because the ends of callees were not seen. */
struct self_doubt {
    uint64_t missing, surplus;
    uint64_t unsampled; /* how much may have passed in, or under, a function that was dropped */
    uint64_t trimmed;   /* no doubt, but as rare: the time that --through took from its total */
};

/* What was recorded of a call besides its times. */
struct call_values {
    bool has_argument, has_record;
    uint64_t argument; /* of args= */
    /* Read it through replay/call_values.h. It is the stack's, and is used again after the call. */
    struct value_record *record;
};

struct lock_use {
    enum sled_lock_kind kind; /* 0 for no lock */
    uint64_t address;
    uint32_t holder; /* of a wait: a tid, or 0 if it is not known */
    uint32_t woken;  /* of a wake: at most how many resume, or 0 if it is not known */
    uint64_t mutex;  /* of a wait for a condition, or 0 */
    uint64_t time;
};

/* What was recorded of a call to a library. */
struct libcall {
    int descriptor;       /* or -1 */
    int error;            /* errno if it failed, or else 0 */
    char *target;         /* a path or a peer, or NULL. It is the user's text: any bytes but NUL. */
    struct lock_use lock; /* the latest that it waited for */
};

struct call_waits {
    struct off_time total, self; /* parts of the call's times of those names */
    struct libcall *libcall;     /* or NULL. It is freed once `leave` returns. */
};

/* Bits, for a call that is a piece of a C++20 coroutine: one run of its body. Pieces of one can
   overlap: the next may begin, on any thread, before a piece has returned from handing it over, and
   a piece that resumes another coroutine, even by a jump, has that one's piece as a callee. */
enum coroutine_piece {
    PIECE_STARTS = 1,  /* if no piece has this, its start is not in the trace */
    PIECE_ENDS = 2,    /* likewise. An earlier piece may still be open. */
    PIECE_CANCELS = 4, /* with PIECE_ENDS: it was destroyed while suspended */
    /* It destroys a coroutine that has ended, perhaps long ago: no part of its time. */
    PIECE_CLEANS_UP = 8,
    /* With either of those two: its parent destroys it, as it does a task that it has awaited. */
    PIECE_BY_PARENT = 16,
    PIECE_AFTER_GAP = 32, /* it may go on from one that has no end, but pieces are missing */
};

/* A call or a task. */
struct call {
    uint32_t function; /* an index in struct functions */
    uint32_t depth;    /* from 0 */
    uint32_t tag;    /* the consumer's: set it on entering, read it in the callees and on leaving */
    uint8_t origin;  /* enum call_origin */
    bool recursive;  /* the same function is open further out on this track */
    bool has_doubt;  /* valid on leaving */
    bool has_jumped; /* only for its stack */
    bool has_waits;  /* valid on leaving */
    uint8_t piece;   /* enum coroutine_piece; only with `coroutine` */
    /* Valid on leaving, and while its callees are entered. From 1, across all the traces, and never
       used again; 0 unless the call is a piece of a coroutine. */
    uint32_t coroutine;
    struct call_values values; /* valid on leaving, and while its callees are entered */
    uint64_t start;

    /* These are set on leaving. */
    enum call_ending ending;
    uint32_t parent; /* only with `coroutine`: the one in whose piece it started, or 0 */
    uint64_t end;
    uint64_t
        total; /* from start to end, less the time that the track was parked, stalled or trimmed */
    uint64_t self;    /* that, less the totals of its callees */
    uint64_t stalled; /* for how long the recorder held it up, in its callees too */
    uint64_t earlier; /* only with CALL_CONTINUED: the totals of its earlier pieces */
    /* Only with an unseen end: how much time around `end` may be its own or its caller's. */
    uint64_t disputed;
    struct self_doubt doubt; /* only with has_doubt */
    struct call_waits waits; /* only with has_waits */
};

/* The part of its total that it did not run for. A moved call has that of this piece alone. */
static inline struct off_time call_off(const struct call *call)
{
    return call->has_waits ? call->waits.total : (struct off_time){0};
}

static inline struct off_time call_self_off(const struct call *call)
{
    return call->has_waits ? call->waits.self : (struct off_time){0};
}

/* NULL if nothing was recorded. Only while `leave` has the call. */
static inline const struct libcall *call_libcall(const struct call *call)
{
    return call->has_waits ? call->waits.libcall : NULL;
}

/* For the call's maker, to add to. */
static inline struct call_waits *call_own_waits(struct call *call)
{
    if (!call->has_waits)
        call->waits = (struct call_waits){0};
    call->has_waits = true;
    return &call->waits;
}

static inline void call_set_argument(struct call *call, uint64_t argument)
{
    call->values.has_argument = true;
    call->values.argument = argument;
}

static inline void call_copy_piece(struct call *to, const struct call *from)
{
    to->coroutine = from->coroutine;
    to->piece = from->coroutine ? from->piece : 0;
    to->parent = from->coroutine ? from->parent : 0;
}

/* Whether it may have ended before it is timed to. */
static inline bool ending_is_late(enum call_ending ending)
{
    return ending == CALL_LAPSED || ending == CALL_UNWOUND || ending == CALL_MAYBE_OPEN;
}

static inline bool ending_is_unseen(enum call_ending ending)
{
    return ending == CALL_JUMPED || ending_is_late(ending);
}

static inline struct self_doubt call_doubt(const struct call *call)
{
    return call->has_doubt ? call->doubt : (struct self_doubt){0};
}

static inline void doubt_add(struct self_doubt *sum, struct self_doubt more)
{
    sum->missing += more.missing;
    sum->surplus += more.surplus;
    sum->unsampled += more.unsampled;
    sum->trimmed += more.trimmed;
}

/* Tells a call of the unseen end of one of its callees. */
static inline void call_take_dispute(struct call *caller, enum call_ending ending, uint64_t ns)
{
    caller->doubt = call_doubt(caller);
    caller->has_doubt = true;
    *(ending == CALL_JUMPED ? &caller->doubt.surplus : &caller->doubt.missing) += ns;
}

/* The total of this piece and those before it. */
static inline uint64_t call_duration(const struct call *call)
{
    return call->total + (call->origin & CALL_CONTINUED ? call->earlier : 0);
}

/* What a call is ranked by. One of unknown length may be the slowest of all. */
static inline uint64_t call_weight(const struct call *call)
{
    return call_duration(call) + (call->ending == CALL_UNENDED ? UINT64_C(1) << 63 : 0);
}

static inline uint64_t call_parked(const struct call *call)
{
    return call->end - call->start - call->total - call->stalled - call_doubt(call).trimmed;
}

/* Whether this piece adds one to its function's calls. Of a moved call, the last piece does. */
static inline bool call_is_counted(const struct call *call)
{
    return !(call->origin & (CALL_INHERITED | CALL_SAMPLED)) && call->ending != CALL_MOVED;
}

/* Whether the trace has both of its ends, or of the time for which it was watched. */
static inline bool call_has_duration(const struct call *call)
{
    return call_is_counted(call) && call->ending != CALL_UNPATCHED &&
           call->ending != CALL_SUSPENDED;
}

/* Whether it was still going on where its time ends. */
static inline bool ending_is_early(enum call_ending ending)
{
    return ending >= CALL_UNPATCHED && ending != CALL_MAYBE_OPEN;
}

/* The calls of one path of a profile, or some of them. */
struct call_path {
    uint32_t function;
    uint32_t caller; /* what add_path returned for it, or 0 at the top */
    bool recursive;
    uint64_t calls, total, self;
    bool has_lapsed; /* some of its calls ended as CALL_LAPSED */
    struct self_doubt doubt;
    struct off_time off, self_off; /* parts of `total` and of `self` */
};

/* Why a track stood still. */
enum wait_reason {
    WAIT_PARKED,  /* it is a fiber or a thread's own stack, and its thread ran another */
    WAIT_STALLED, /* the recorder held its thread up */
};

/* The track did not run from `start` to `end`, and no call began or ended meanwhile. The length is
   as recorded; the place is the latest that it can have had. */
struct off_stretch {
    enum off_state state;
    uint64_t start, end;
};

/* An OUTCOME, LOCK_WAIT, WAKE or SAMPLE event. All but the last have been checked. */
struct call_note {
    enum sled_extended_type type;
    uint64_t time;
    struct lock_use lock;    /* for LOCK_WAIT and WAKE */
    const uint64_t *payload; /* it lasts only until the sink returns */
    size_t words;
};

struct annotation;

/* Make this the first member of a consumer's state. Any function may be NULL. */
struct call_sink {
    /* `caller` is NULL at depth 0. */
    void (*enter)(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller);
    void (*leave)(struct call_sink *sink, struct track *track, const struct call *call);
    /* A replay may use this in place of both, for a call that made no calls and simply returned,
       and is not recursive. */
    void (*pass_leaf)(struct call_sink *sink, uint32_t function, uint64_t total);
    /* With this, a trace's threads take turns, so that its annotations come in order of time. */
    void (*annotate)(struct call_sink *sink, const struct annotation *annotation);
    /* A sink that takes calls can read a profile only if it has add_path. Callers come first. */
    uint32_t (*add_path)(struct call_sink *sink, const struct call_path *path);
    void (*add_durations)(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count);
    /* The track stood still from `start` until now, which is `end`. */
    void (*park)(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason);
    /* In these two, `call` is the innermost call or task that the sink has been told of, or NULL.
       Each track's come in order of time, but threads do not take turns for them. */
    void (*go_off)(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch);
    void (*note)(struct call_sink *sink, struct track *track, const struct call *call,
                 const struct call_note *note);
    bool lists_tasks; /* tasks come to `annotate` as well */
    bool lists_stray_ends;
    /* Its figures would be wrong without these, so --hide and --source leave them in. */
    bool needs_idle_calls, needs_library_calls;
};

/* The `add_path` of a sink that passes over profiles instead of refusing them. */
static inline uint32_t call_sink_skip_path(struct call_sink *sink, const struct call_path *path)
{
    (void)sink, (void)path;
    return 0;
}

#endif

/* A trace in memory, the same whichever reader filled it in: its process, modules and threads, and
   where its events lie. Nothing here reads a file. */
#ifndef SLED_TOOLS_MODEL_H
#define SLED_TOOLS_MODEL_H

#include "common/abi/sample.h"
#include "read/functions.h"
#include "read/jit_methods.h"
#include "read/notices.h"
#include "read/timebase.h"
#include "read/value_plans.h"

/* Where an EVENTS, BUFFER, SLOT or PROFILE chunk lies. */
struct trace_chunk {
    uint64_t offset;
    uint64_t sequence;
    uint32_t thread;
    uint32_t size;
    uint16_t kind;
    uint16_t stored_kind; /* the same, or COMPACT or PACKED */
    uint64_t *copy;       /* of a ring that is still turning: the chunk as the scan found it */
};

struct trace_thread {
    struct sled_trace_thread id;      /* its tid is 0 if the trace does not describe it */
    const struct trace_chunk *chunks; /* by sequence; then EVENTS, BUFFER, SLOT */
    size_t chunk_count;
    uint64_t first_ns;      /* where its events begin, on the calls' clock; found by a replay */
    uint64_t events, calls; /* counted by a replay */
    uint64_t stalls, stalled_ns; /* the same */
    uint64_t moves;              /* the same: how often a call or task went on under a new parent */
};

struct trace_module {
    struct sled_trace_module id;
    uint32_t binary;
    uint32_t patched;
};

/* A binary that samples may lie in. */
struct trace_object {
    struct sled_trace_object id;
    uint32_t binary;
};

/* The three after COUNT_TASKS are that plus their enum sled_span_kind. */
enum domain_count {
    COUNT_TASKS,
    COUNT_OVERLAPPED,
    COUNT_EVENTS,
    COUNT_FRAMES,
    COUNT_MARKERS,
    COUNT_COUNTER_VALUES,
    COUNT_METADATA,
    COUNT_STRAY_ENDS, /* with nothing open to end */
    DOMAIN_COUNTS,
};

struct trace_domain {
    uint32_t function;
    uint64_t counts[DOMAIN_COUNTS]; /* by a replay; spans only if its sink takes annotations */
};

struct trace_label {
    uint32_t function; /* as functions_add_label returns it */
    uint32_t domain;   /* an index in the trace's domains */
};

struct trace {
    const struct reader *reader; /* the traces of one reader share a kind of clock */
    void *reader_state;
    const char *path;
    int fd; /* -1 between trace_rest and trace_wake */
    uint64_t device, inode, size;
    struct sled_trace_header header;
    const char *mode_name;
    const char *ending;        /* how it ended, as a phrase */
    bool has_date;             /* the header's start_realtime_ns is known */
    bool may_lack_short_calls; /* by a limit that it does not state */
    bool running;              /* it has no ending, and its writer still holds it */
    /* With no ending: the latest CLOCK_MONOTONIC, events apart, at which its writer lived. */
    uint64_t alive_ns;
    bool has_known_end; /* else its process may have gone on for any time after it ends */

    char *strings; /* what the next four point into */
    const char *name, *options;
    const char *arguments, *arguments_end; /* each ends with a NUL */
    const char *title; /* for viewers: its name, and how its paths are being cut; or NULL */

    ARRAY(struct trace_module) modules; /* by first id */
    ARRAY(struct trace_thread) threads; /* by number */
    ARRAY(struct trace_chunk) chunks;
    ARRAY(struct trace_chunk) profile_chunks;
    ARRAY(struct sled_trace_patching) patchings; /* by id, then time */
    struct sled_trace_trigger trigger;           /* its reason is 0 if there is none */
    uint64_t snapshot_ticks; /* with a trigger: every thread was copied after this */
    struct {
        uint32_t label; /* 0 unless the trigger is a span, whose `function` is then 0 */
        uint64_t key;
    } slow_span;
    struct timebase timebase;
    ARRAY(struct trace_object) objects;
    ARRAY(uint64_t) samples; /* the bodies of its SAMPLES chunks */

    /* From function ids to indexes in struct functions. */
    uint32_t *low_ids;
    size_t low_id_count;
    struct keymap high_ids;

    ARRAY(struct trace_domain) domains;
    ARRAY(struct trace_label) labels;
    struct keymap labels_by_id; /* to an index, plus 1 */
    struct jit jit;
    struct value_plans values;

    struct notices notices;
    uint64_t start_ns;
    uint64_t lost_events;
    uint64_t end_ns; /* found by a replay, as are the rest */
    uint64_t pauses, paused_ns, ignored_threads;
    uint64_t profiled_calls; /* besides those of its threads */
};

static inline const char *trace_title(const struct trace *trace)
{
    return trace->title ? trace->title : trace->name;
}

static inline bool trace_is_flight(const struct trace *trace)
{
    return trace->header.mode == SLED_TRACE_MODE_FLIGHT;
}

static inline bool trace_is_profile(const struct trace *trace)
{
    return trace->header.mode == SLED_TRACE_MODE_PROFILE;
}

static inline bool trace_is_packed(const struct trace *trace)
{
    return trace->header.features & SLED_TRACE_FEATURE_PACKED;
}

/* Whether they are of one recording at one moment, as those of a trace and of its copy are. */
static inline bool trace_headers_are_alike(const struct sled_trace_header *a,
                                           const struct sled_trace_header *b)
{
    return a->pid == b->pid && a->start_ticks == b->start_ticks && a->end_ticks == b->end_ticks &&
           a->start_realtime_ns == b->start_realtime_ns && a->ending == b->ending;
}

/* Whether they are windows of one flight recording. */
static inline bool trace_headers_share_a_ring(const struct sled_trace_header *a,
                                              const struct sled_trace_header *b)
{
    return a->mode == SLED_TRACE_MODE_FLIGHT && b->mode == SLED_TRACE_MODE_FLIGHT &&
           a->pid == b->pid && a->start_ticks == b->start_ticks;
}

/* Whether it tells running from waiting and from being preempted. */
static inline bool trace_has_waits(const struct trace *trace)
{
    return trace->header.features & SLED_TRACE_FEATURE_WAITS;
}

static inline bool trace_has_values(const struct trace *trace)
{
    return trace->values.functions.count != 0;
}

/* Whether a call that ends in a jump is timed only up to there. */
static inline bool trace_stops_at_jumps(const struct trace *trace)
{
    return trace->header.version == SLED_TRACE_OLDEST_VERSION;
}

/* Whether its threads' events may start late, with chunks that each state the open calls. */
static inline bool trace_keeps_latest(const struct trace *trace)
{
    return trace_is_flight(trace) || trace_is_profile(trace);
}

/* Returns FUNCTION_UNKNOWN for an id that the trace does not describe. */
static inline uint32_t trace_function(const struct trace *trace, uint32_t id)
{
    return id < trace->low_id_count ? trace->low_ids[id] : keymap_get(&trace->high_ids, id);
}

/* How many of so many words the sample takes that begins there; 0 if it is malformed. */
static inline size_t sample_words(const uint64_t *words, size_t count)
{
    const size_t frames = count >= SLED_SAMPLE_HEAD_WORDS ? (uint16_t)(words[0] >> 16) : 0;

    return frames && frames <= SLED_SAMPLE_MOST_FRAMES && SLED_SAMPLE_HEAD_WORDS + frames <= count
               ? SLED_SAMPLE_HEAD_WORDS + frames
               : 0;
}

/* These two return NULL for an id that the trace does not describe. */
struct trace_module *trace_module(const struct trace *trace, uint32_t function_id);
const struct trace_label *trace_label(const struct trace *trace, uint64_t id);

/* The span that set its snapshot off, or FUNCTION_UNKNOWN. */
static inline uint32_t trace_slow_span(const struct trace *trace)
{
    const struct trace_label *label =
        trace->slow_span.label ? trace_label(trace, trace->slow_span.label) : NULL;

    return label ? label->function + SLED_SPAN_TASK : FUNCTION_UNKNOWN;
}

/* CLOCK_MONOTONIC at `ticks`, or at the trace's start if that is later. */
uint64_t trace_ns(const struct trace *trace, uint64_t ticks);

/* A length of time, at the clock's overall rate. */
uint64_t trace_duration_ns(const struct trace *trace, uint64_t ticks);

#endif

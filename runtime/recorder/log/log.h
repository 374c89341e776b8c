/* One thread's events. They go straight into a buffer that is mapped from the trace file, so they
   survive SIGKILL. Call these with signals blocked.

   The fast path appends without blocking signals or taking a lock. Each empty slot holds the
   buffer's generation and its own index, and an append replaces that with machine_replace, which no
   signal can split. Where the next slot is, and how deep the stack, is only a cursor: if a signal
   handler has made it stale, the slot that it names is taken or of another generation, so the
   append fails and log_catch_up finds the truth in the buffer.

   An event of several words first replaces its head's slot with a claim, then its payload's slots,
   and last the claim with its head. Readers take a claim for the end of the events, and so never
   see a part of one. A signal handler that comes in between finds the slot taken, and log_catch_up
   revokes the claim: it fills all the claimed slots with events that change nothing. Whatever the
   interrupted append tries next then fails, and it begins again on the slow path. */
#ifndef SLED_RECORDER_LOG_LOG_H
#define SLED_RECORDER_LOG_LOG_H

#include "common/abi/trace.h"
#include "common/abi/values.h"

#define LOG_ENTRY_WORDS 4 /* with an argument and a new epoch */
/* What a stall and time off the processor can put before an entry, with their own margins. */
#define LOG_INTERRUPTION_WORDS 24
#define LOG_MOST_VALUE_WORDS (SLED_MOST_VALUES + 1 + SLED_MOST_TEXTS * SLED_MOST_TEXT_BYTES / 8)
#define LOG_WINDOW_SIZE (256 << 10)
/* For buffers that are copied or read again, and so should stay in the cache. */
#define LOG_SMALL_WINDOW_SIZE (64 << 10)

struct call_tree;
struct history;
struct log;
struct store;

struct buffer {
    struct sled_chunk chunk;
    struct sled_events_head head;
    uint64_t events[];
};

/* What the fast path keeps in one word. */
struct log_position {
    uint16_t index;
    uint16_t generation;
    uint32_t depth;
};

struct log {
    /* Always mapped, and always here: an interrupted fast path may still look at it. */
    struct buffer *window;
    uint64_t offset; /* of its buffer in the file; 0 if it has none */
    uint32_t size;
    uint32_t capacity;
    struct log_position position;
    uint32_t stack;
    uint32_t epoch;
    uint64_t sequence;
    uint64_t next_naming;
    uint32_t early_entries; /* how many more should ask for the thread's name at once */
    uint32_t hidden;        /* as hot.hidden, but for C */
    uint32_t drops;         /* budget_drops, when its open calls were last looked through */
    uint64_t taken_over_at; /* when its thread last left the fast path */
    uint64_t latest;        /* the time of the last event written here */
    uint64_t stall_start;
    uint32_t stalls; /* since then, and not yet recorded */
    uint32_t trace;  /* the writer's serial */
    bool muted;      /* its buffer is private memory, and is thrown away when full */
    union {
        struct history *history;
        struct call_tree *tree;
    };
    struct sled_trace_thread thread;
    char given_name[64]; /* by the program, in place of the kernel's */
};

/* The payload of an open call's VALUES. */
struct open_values {
    const uint64_t *words;
    uint16_t count;  /* 0 if it has none */
    bool is_watched; /* by `slow` or `stuck` */
};

/* How every log of the present trace behaves. */
extern struct log_policy {
    const struct store *store;
    /* The function that the calling thread has open at `depth`, from 1. */
    uint32_t (*open_function)(uint32_t depth);
    /* Sees each of the calling thread's buffers as it fills. */
    void (*observe)(const uint64_t *events, size_t count);
    /* As a stall of the calling thread is about to end. Returns for how many ticks of it the thread
       was preempted, if that is known. May be NULL. */
    uint64_t (*stall_ends)(void);
    struct open_values (*open_values)(uint32_t depth); /* as open_function */
} log_policy;

/* Begins a chunk in fresh mapped space. A kill can land between any two instructions, so the head
   goes in as two whole words, in order: readers pass a first word that zeros follow. */
static inline void chunk_begin(struct sled_chunk *chunk, enum sled_chunk_kind kind, uint32_t size)
{
    typedef uint64_t __attribute__((may_alias)) word;
    const union {
        struct sled_chunk head;
        uint64_t words[2];
    } parts = {sled_chunk_head(kind, size, 0)};

    __atomic_store_n((word *)chunk, parts.words[0], __ATOMIC_RELEASE);
    __atomic_store_n((word *)chunk + 1, parts.words[1], __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* In one word, which has the head's check too. */
static inline void chunk_change_kind(struct sled_chunk *chunk, enum sled_chunk_kind kind)
{
    typedef uint64_t __attribute__((may_alias)) word;
    const union {
        struct sled_chunk head;
        uint64_t words[2];
    } parts = {sled_chunk_head(kind, chunk->size, 0)};

    __atomic_store_n((word *)chunk, parts.words[0], __ATOMIC_RELEASE);
}

/* Around rewriting a chunk that others may be reading. */
static inline void buffer_withdraw(struct buffer *buffer)
{
    __atomic_store_n(&buffer->head.sequence, 0, __ATOMIC_RELEASE);
    __atomic_add_fetch(&buffer->chunk.body_check, 1, __ATOMIC_SEQ_CST);
    /* Pairs with a reader's fence before its second look at body_check: if it has seen any of the
       rewriting, it sees the new count. The addition alone lets later stores pass it. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void buffer_publish(struct buffer *buffer, struct sled_events_head head)
{
    const uint64_t sequence = head.sequence;

    head.sequence = 0;
    buffer->head = head;
    __atomic_store_n(&buffer->head.sequence, sequence, __ATOMIC_RELEASE);
}

/* A claim on the empty slot that holds `empty`, and on `words` after it. Its kind is NONE. */
static inline uint64_t log_claim(uint32_t empty, uint16_t words)
{
    return words * (UINT64_C(1) << 32) | (uint32_t)~empty;
}

/* Puts private memory under the window. */
void log_drop_buffer(struct log *log);

/* Starts afresh in the writer's present trace, on the calling thread. */
void log_join(struct log *log);

/* Takes in what the fast path has appended. */
void log_catch_up(struct log *log, struct log_position cursor);

/* Makes space for an event of `words` words at `time`. False if the trace has ended. */
bool log_reserve(struct log *log, uint32_t words, uint64_t time);

bool log_event(struct log *log, unsigned kind, uint32_t value, uint64_t time);
bool log_extended(struct log *log, enum sled_extended_type type, const uint64_t *payload,
                  uint16_t words, uint64_t time);

/* The recorder has held the thread up since `time`. log_reserve says so itself. */
void log_begin_stall(struct log *log, uint64_t time);

/* Records that, if it has, as lasting until now; and leaves space for an entry with its argument.
   Events that were timed before the stall must be written first. */
bool log_end_stall(struct log *log);

/* Tells the trace the thread's name, if that has changed. Any thread may do it. */
bool log_name(struct log *log, const char *name);

/* Asks the kernel for the calling thread's name, if that is due. A kill gives no later chance, and
   most threads are named as they begin. So it is due at each of their first entries, which must
   take the slow path while there are `early_entries`. */
bool log_check_name(struct log *log, uint64_t time);

/* Nothing is recorded in between, but the fast path goes on keeping the shadow stack. */
bool log_mute(struct log *log);
void log_unmute(struct log *log);

/* Saves the events and gives the buffer back, for a thread that is ending. */
bool log_release(struct log *log);

#endif

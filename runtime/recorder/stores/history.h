/* A thread's ring: the chain of slots that hold its latest events. Threads share the parts by need.
   Each keeps up to `buffer` bytes; once a pool is full, the oldest slot of all gives way, but never
   a living thread's latest. Call under LOCK_STORE. */
#ifndef SLED_RECORDER_STORES_HISTORY_H
#define SLED_RECORDER_STORES_HISTORY_H

#include "recorder/stores/parts.h"

struct milestone {
    uint64_t recorded;
    uint64_t time;
};

/* It lasts as long as the trace, and serves one thread after another. */
struct history {
    struct link link; /* among the ended ones, or the unused */
    struct history *next;
    struct sled_trace_thread *name;
    uint32_t thread;          /* 0 while it is unused */
    struct part *buffer;      /* NULL once its thread has ended, or while that is paused */
    struct part *oldest_kept; /* any that are older have been set aside */
    struct part *newest;
    uint64_t kept;     /* in bytes */
    uint64_t recorded; /* likewise, in all */
    uint64_t time;     /* at which its buffer began */
    /* The latest slot whose sequence has each number of trailing zeros. They lie ever further
       back, and so tell roughly how much a call of any length has recorded. */
    struct milestone milestones[32];
};

/* As a store's `reset`. Needs no lock. */
void histories_reset(const struct options *options);

/* The head of the list of all. Needs no lock, nor does following it. */
struct history *histories_first(void);

/* The log's, unless it has none or that has since gone to another thread. */
static inline struct history *history_of(const struct log *log)
{
    return log->history && log->history->thread == log->thread.thread ? log->history : NULL;
}

/* For a log that is about to get a buffer, and has none. NULL if the trace has ended. */
struct history *history_resume(const struct log *log);

/* Frees its buffer. Its slots stay until they are needed, or many other threads have ended. */
void history_end(struct history *history);

/* A part for a buffer. NULL if there is none to be had; if `must`, the trace has then ended. */
struct part *histories_take_part(struct part_pool *pool, bool must);

/* Makes a part its newest slot. NULL if the trace has ended. */
struct part *history_add_slot(struct history *history, struct part_pool *pool, uint64_t sequence);

/* Frees what was set aside for holds that have ended. */
void histories_review_holds(void);

/* 0 if all the log's events since `begin` are still there; or else about how many bytes they took.
 */
uint64_t history_shortfall(const struct log *log, uint64_t begin);

#endif

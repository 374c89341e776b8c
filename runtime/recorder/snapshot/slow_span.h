/* slow=: saves a snapshot when a span takes too long, whichever threads begin and end it. */
#ifndef SLED_RECORDER_SNAPSHOT_SLOW_SPAN_H
#define SLED_RECORDER_SNAPSHOT_SLOW_SPAN_H

#include "program/label.h"
#include "recorder/log/log.h"

#define SLOW_SPAN_OVERFLOW                                                                         \
    "slow= has no room for more open spans (it holds about 50,000, and 32 with one key), so some " \
    "of the oldest can set off no snapshot; look for spans that are never ended"

struct watched_span {
    const void *scope; /* what its end must share with it, besides the key */
    uint64_t key;
    const struct label *label;
    uint64_t begin; /* in ticks */
};

/* Under LOCK_CONTROL, as a trace begins. */
void slow_span_reset(void);

/* These three are for ordinary code or a signal handler, with no lock held. */
bool slow_span_is_watched(struct label *label);

/* False the first time in a trace that a span has to be given up. */
bool slow_span_begin(const void *scope, uint64_t key, const struct label *label, uint64_t time);

/* Whether a watched span ends now, and has outlasted its limit. If so, `span` is set. */
bool slow_span_end(const void *scope, uint64_t key, struct watched_span *span);

/* In the recorder's slow path, after that. */
void slow_span_save(const struct watched_span *span, const struct log *log, uint64_t time);

#endif

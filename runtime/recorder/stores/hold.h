/* A stretch of time whose events a snapshot is going to need. A busy thread can go round its ring
   before the saver is even scheduled, so the slots that a hold covers are set aside rather than
   overwritten. Call under LOCK_STORE. */
#ifndef SLED_RECORDER_STORES_HOLD_H
#define SLED_RECORDER_STORES_HOLD_H

#include "recorder/stores/parts.h"

/* Its owner may widen the stretch, and change `is_firm`. */
struct hold {
    struct hold *next;
    uint64_t from;
    uint64_t until;
    uint64_t first_drop; /* it also covers the earlier slots that were still kept as it began */
    uint64_t bytes;      /* of the stretch, that have been set aside */
    bool is_firm;        /* otherwise it gives way before any thread's latest slots do */
    bool has_loss;       /* a slot of the stretch has been taken all the same */
};

void holds_reset(void);
void hold_begin(struct hold *hold, uint64_t from, uint64_t until);

/* Follow it with histories_review_holds. */
void hold_end(const struct hold *hold);

/* For a slot that is no longer kept. */
bool hold_covers(const struct hold *hold, const struct part *slot);

/* What the holds make of such a slot: PART_HELD, PART_SPARE or PART_FREE. */
enum part_state holds_judge(const struct part *slot);

/* As a slot ceases to be kept, and as it is freed. */
void holds_note_drop(struct part *slot);
void holds_note_loss(const struct part *slot);

#endif

/* The first and the last group are written here, and those between by the processor's own code. */
#include "recorder/stores/compaction.h"

#include "arch/groups.h"

enum {
    /* If this share has not shrunk by as much, as where most words are values, it is given up. */
    TRIAL_SHARE = 8,
};

static uint16_t *write_last_group(uint16_t *to, const uint64_t *events, size_t count)
{
    uint64_t words[SLED_GROUP_WORDS];

    for (size_t i = 0; i < SLED_GROUP_WORDS; i++)
        words[i] = events[i < count ? i : count - 1];
    return sled_group_write(to, words, events[-1]);
}

size_t compaction_write(uint64_t *body, const struct sled_events_head *head, size_t count)
{
    const uint64_t *const events = (const uint64_t *)(head + 1);
    const uint16_t *const limit = (const uint16_t *)(body + compaction_limit(count));
    struct sled_compact_head *const compact = (struct sled_compact_head *)body;
    size_t done = SLED_GROUP_WORDS;

    if (count < SLED_GROUP_WORDS)
        return 0;
    *compact = (struct sled_compact_head){*head, (uint32_t)count, 0};

    uint16_t *to = sled_group_write((uint16_t *)(compact + 1), events, 0);

    while (count - done >= SLED_GROUP_WORDS) {
        const size_t left = (count - done) / SLED_GROUP_WORDS;
        const size_t groups = left < COMPACTION_STRIDE ? left : COMPACTION_STRIDE;

        to = groups_write(to, events + done, groups);
        done += groups * SLED_GROUP_WORDS;
        if (to > limit || (done > count / TRIAL_SHARE &&
                           to > (const uint16_t *)(body + done - done / TRIAL_SHARE)))
            return 0;
    }
    if (done < count)
        to = write_last_group(to, events + done, count - done);
    while ((uintptr_t)to % sizeof *body)
        *to++ = 0;
    return to > limit ? 0 : (size_t)((char *)to - (char *)body);
}

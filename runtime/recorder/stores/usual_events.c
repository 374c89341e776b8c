/* Does as profile.c would, but calls nothing, so that all stays in registers. Most calls are
   leaves, which make no calls themselves, and those are added whole. */
#include "recorder/stores/usual_events.h"

#include "common/abi/event.h"

enum {
    SHORT_TICKS = SLED_PROFILE_BUCKETS << (CALL_TREE_SHORT_OCTAVES - 1),
};

/* What a function's exit is greater than its entry by, apart from the time between them. */
#define ENTRY_TO_EXIT sled_event(SLED_EVENT_EXIT - SLED_EVENT_ENTRY, 0, 0)

/* Looked up, since finding the highest bit and shifting by it are slow on some processors. */
static struct {
    uint8_t octave;
    uint8_t bucket;
} short_places[SHORT_TICKS];

void usual_events_prepare(void)
{
    for (size_t ticks = 0; ticks < SHORT_TICKS; ticks++) {
        const unsigned octave = sled_profile_octave_of(ticks);

        short_places[ticks].octave = (uint8_t)octave;
        short_places[ticks].bucket = (uint8_t)sled_profile_bucket_of(ticks, octave);
    }
}

/* False if the node's histogram lacks that part. */
static inline bool count_short(const struct node *node, struct sled_profile_node *record,
                               uint64_t ticks)
{
    struct sled_profile_octave *part = node->short_octaves[short_places[ticks].octave];

    if (UNLIKELY(!part))
        return false;
    part->counts[short_places[ticks].bucket]++;
    call_tree_widen_range(record, ticks);
    return true;
}

/* Counts the durations of further leaves of the same function, as a loop makes them, and adds them
   to `*sum`. Returns the last one's exit, or the one that it was given. */
static inline const uint64_t *count_repeats(const struct node *node,
                                            struct sled_profile_node *record, const uint64_t *exit,
                                            const uint64_t *final, uint64_t *sum)
{
    for (uint64_t previous = *exit; exit + 1 < final; previous = *(exit += 2)) {
        const uint64_t as_exit = exit[1] + ENTRY_TO_EXIT, ticks = exit[2] - as_exit;

        if ((ticks | (as_exit - previous)) >= SHORT_TICKS || !count_short(node, record, ticks))
            break;
        *sum += ticks;
    }
    return exit;
}

void usual_events_add(struct call_tree *tree, struct batch_cursor *at)
{
    const uint64_t *event = at->event, *const final = at->end - 1;
    struct open_call *call = at->call;
    const struct node *innermost = call->node;
    /* Low halves: of the last event, and of that less the innermost call's unsaved self time. */
    uint32_t last = (uint32_t)at->time, settled = last;

    if (at->time - last != at->epoch)
        return;
    for (; event < final && LIKELY((uint32_t)*event >= last); event++) {
        const uint64_t word = *event;
        const uint32_t now = (uint32_t)word,
                       function = (uint32_t)((word - sled_event(SLED_EVENT_ENTRY, 0, 0)) >> 32);

        if (function <= SLED_EVENT_VALUE_MASK) {
            struct node *const node = call_tree_known_callee(tree, innermost, function);
            /* Small only if the next event is this call's exit. */
            uint64_t ticks = event[1] - word - ENTRY_TO_EXIT;

            if (UNLIKELY(!node))
                break;

            struct sled_profile_node *const record = node->record;

            if (ticks < SHORT_TICKS && count_short(node, record, ticks)) {
                const uint64_t *const exit = ++event;

                if (event < final && (event[1] ^ word) >> 32 == 0) {
                    event = count_repeats(node, record, exit, final, &ticks);
                    record->calls += (uint64_t)(event - exit) / 2;
                }
                record->calls++;
                record->self += ticks;
                record->total += ticks;
                settled += (uint32_t)ticks;
                last = (uint32_t)*event;
                continue;
            }
            if (UNLIKELY(call + 1 == tree->calls + tree->capacity))
                break;
            record->calls++;
            innermost->record->self += now - settled;
            *++call =
                (struct open_call){node, at->epoch | now, at->epoch | now, false, false, false};
            innermost = node;
        } else if (sled_event_kind(word) - SLED_EVENT_EXIT <= SLED_EVENT_TAIL - SLED_EVENT_EXIT) {
            struct sled_profile_node *const record = innermost->record;
            const uint64_t time = at->epoch | now, ticks = time - call->start;

            if (UNLIKELY(ticks >= SHORT_TICKS || call->inherited || call->repeated ||
                         !count_short(innermost, record, ticks)))
                break;
            record->self += now - settled;
            record->total += time - call->charged;
            innermost = (--call)->node;
        } else if (sled_event_kind(word) == SLED_EVENT_JUMP) {
            call->jumped = true;
            last = now;
            continue;
        } else {
            break;
        }
        last = settled = now;
    }
    innermost->record->self += last - settled;
    at->event = event;
    at->call = call;
    at->time = at->epoch | last;
}

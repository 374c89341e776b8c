/* Merges the watchdog's samples into each thread's events by their times. */
#include "replay/sighting.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct open_sighted {
    struct sighted_call call;
    uint32_t index; /* in `calls`, plus 1; 0 until there is a sample */
};

/* A track's tag is its index, plus 1. */
struct sighted_track {
    ARRAY(struct open_sighted) open;
    size_t next, end; /* its samples in `waiting` */
};

uint64_t sighting_key(const struct track *track, const struct call *call)
{
    const uint64_t parts[] = {track->trace->inode, track->trace->device, call->start,
                              keymap_pair(track->thread->id.thread, track->fiber),
                              keymap_pair(call->depth, call->function)};
    uint64_t key = 0;

    /* Every call of every replay needs one, and keymap_digest goes byte by byte. */
    for (size_t i = 0; i < SLED_COUNT(parts); i++) {
        key = (key ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
        key ^= key >> 32;
    }
    return key;
}

/* Returns false if the words hold no sample. */
static bool keep(struct sightings *sightings, const uint64_t *words, size_t count,
                 struct sighting *sighting)
{
    const struct sled_sample *sample = (const struct sled_sample *)words;
    const size_t size = sample_words(words, count);

    if (!size)
        return false;
    *sighting = (struct sighting){
        .sample = sightings->words.count,
        .track = sample->thread,
        .time = trace_ns(sightings->trace, sample->ticks) - sightings->origin_ns,
        .from = trace_ns(sightings->trace, MIN(sample->from, sample->to)) - sightings->origin_ns,
        .to = trace_ns(sightings->trace, sample->to) - sightings->origin_ns,
    };
    ARRAY_RESERVE(&sightings->words, sightings->words.count + size);
    memcpy(sightings->words.items + sightings->words.count, words, size * sizeof *words);
    sightings->words.count += size;
    return true;
}

static void place(struct sightings *sightings, const struct track *track, struct sighting sighting)
{
    const struct sighted_track *state = sightings->tracks.items[track->tag - 1];
    size_t known = state->open.count;

    while (known && !state->open.items[known - 1].index)
        known--;
    for (; known < state->open.count; known++) {
        struct open_sighted *open = &state->open.items[known];

        open->call.caller = known ? open[-1].index : 0;
        *ARRAY_PUSH(&sightings->calls) = open->call;
        open->index = (uint32_t)sightings->calls.count;
    }
    sighting.call = known ? state->open.items[known - 1].index : 0;
    sighting.track = track->tag;
    *ARRAY_PUSH(&sightings->all) = sighting;
}

/* Of the first waiting sample whose thread's number is at least this. */
static size_t first_waiting(const struct sightings *sightings, uint64_t thread)
{
    size_t low = 0;

    for (size_t high = sightings->waiting.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (sightings->waiting.items[middle].track < thread)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct sighted_track *catch_up(struct sightings *sightings, struct track *track,
                                      uint64_t time)
{
    if (!track->tag) {
        struct sighted_track *made = xalloc_zeroed(1, sizeof *made);

        if (!track->fiber) {
            made->next = first_waiting(sightings, track->thread->id.thread);
            made->end = first_waiting(sightings, (uint64_t)track->thread->id.thread + 1);
        }
        *ARRAY_PUSH(&sightings->tracks) = made;
        track->tag = (uint32_t)sightings->tracks.count;
    }

    struct sighted_track *state = sightings->tracks.items[track->tag - 1];

    while (state->next < state->end && sightings->waiting.items[state->next].time < time)
        place(sightings, track, sightings->waiting.items[state->next++]);
    return state;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct sighted_track *state = catch_up((struct sightings *)sink, track, call->start);

    (void)caller;
    *ARRAY_PUSH(&state->open) = (struct open_sighted){
        .call = {sighting_key(track, call), call->start, .function = call->function}};
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct sightings *sightings = (struct sightings *)sink;
    struct sighted_track *state = catch_up(sightings, track, call->end);
    const uint32_t index = state->open.items[--state->open.count].index;

    if (index) {
        sightings->calls.items[index - 1].end = call->end;
        sightings->calls.items[index - 1].ending = call->ending;
    }
}

static void note(struct call_sink *sink, struct track *track, const struct call *call,
                 const struct call_note *note)
{
    struct sightings *sightings = (struct sightings *)sink;
    struct sighting sighting;

    (void)call;
    if (note->type != SLED_EXTENDED_SAMPLE ||
        !keep(sightings, note->payload, note->words, &sighting))
        return;
    sighting.time = note->time;
    catch_up(sightings, track, note->time);
    place(sightings, track, sighting);
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;

    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

void sightings_init(struct sightings *sightings, const struct trace *trace, uint64_t origin_ns)
{
    struct sighting sighting;

    *sightings = (struct sightings){.sink = {.enter = enter, .leave = leave, .note = note},
                                    .trace = trace,
                                    .origin_ns = origin_ns};
    while (sightings->words.count < trace->samples.count &&
           keep(sightings, trace->samples.items + sightings->words.count,
                trace->samples.count - sightings->words.count, &sighting))
        *ARRAY_PUSH(&sightings->waiting) = sighting;
    if (sightings->waiting.count)
        qsort(sightings->waiting.items, sightings->waiting.count, sizeof sighting,
              by_thread_and_time);
}

void sightings_free(struct sightings *sightings)
{
    for (size_t i = 0; i < sightings->tracks.count; i++) {
        free(sightings->tracks.items[i]->open.items);
        free(sightings->tracks.items[i]);
    }
    free(sightings->tracks.items);
    free(sightings->waiting.items);
    free(sightings->all.items);
    free(sightings->calls.items);
    free(sightings->words.items);
}

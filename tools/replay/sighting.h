/* A first pass over a trace, which finds the traced calls that were open at each sample. */
#ifndef SLED_TOOLS_SIGHTING_H
#define SLED_TOOLS_SIGHTING_H

#include "replay/calls.h"

/* A traced call in which there was a sample. */
struct sighted_call {
    uint64_t key; /* by sighting_key */
    uint64_t start, end;
    uint32_t function;
    uint32_t caller; /* an index, plus 1 */
    enum call_ending ending;
};

struct sighting {
    size_t sample; /* where it begins in `words` */
    uint32_t call; /* the innermost: an index, plus 1; or 0 */
    uint32_t track;
    uint64_t time, from, to;
};

struct sightings {
    struct call_sink sink; /* replay one trace into this */
    const struct trace *trace;
    uint64_t origin_ns;
    ARRAY(uint64_t) words;
    ARRAY(struct sighted_call) calls;
    ARRAY(struct sighting) all;

    ARRAY(struct sighting) waiting; /* the samples that are not among the events, by thread */
    ARRAY(struct sighted_track *) tracks;
};

/* The same for one call in every replay. */
uint64_t sighting_key(const struct track *track, const struct call *call);

void sightings_init(struct sightings *sightings, const struct trace *trace, uint64_t origin_ns);
void sightings_free(struct sightings *sightings);

static inline const struct sled_sample *sighting_sample(const struct sightings *sightings,
                                                        const struct sighting *sighting)
{
    return (const struct sled_sample *)(sightings->words.items + sighting->sample);
}

#endif

/* Hands out the ids of export_ids.h. */
#include "output/export_ids.h"

#include <inttypes.h>
#include <stdio.h>

/* Above any id that Linux gives. */
#define FIRST_SPARE_ID 10000000

static uint32_t claim(struct export_ids *ids, struct keymap *used, uint32_t id)
{
    if (!id || id >= FIRST_SPARE_ID || keymap_get(used, id))
        return FIRST_SPARE_ID + ids->spares++;
    keymap_put(used, id, 1);
    return id;
}

uint32_t export_claim_pid(struct export_ids *ids, const struct trace *trace)
{
    return claim(ids, &ids->pids, trace->header.pid);
}

uint32_t export_claim_tid(struct export_ids *ids, const struct track *track)
{
    return claim(ids, &ids->tids, track->fiber ? 0 : track->thread->id.tid);
}

void export_ids_free(struct export_ids *ids)
{
    keymap_free(&ids->pids);
    keymap_free(&ids->tids);
}

const char *export_track_name(char buffer[TRACK_NAME_SIZE], const struct track *track)
{
    if (!track->fiber)
        return track->thread->id.name;
    snprintf(buffer, TRACK_NAME_SIZE, "fiber %" PRIu32, track->fiber);
    return buffer;
}

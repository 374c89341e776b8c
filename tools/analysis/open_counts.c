/* A row is mostly open on one track at a time, which then needs no look-up. */
#include "analysis/open_counts.h"

#include <stdlib.h>

void open_counts_add_row(struct open_counts *counts)
{
    *ARRAY_PUSH(&counts->rows) = (struct openings){0};
}

uint32_t open_counts_step(struct open_counts *counts, uint32_t row, uint32_t track, int step)
{
    struct openings *open = &counts->rows.items[row - 1];

    if (!open->here && !open->elsewhere)
        open->track = track;
    if (open->track == track)
        return open->here += (uint32_t)step;

    const uint64_t key = keymap_pair(track, row);
    const uint32_t count = keymap_get(&counts->elsewhere, key) + (uint32_t)step;

    open->elsewhere += (uint32_t)step;
    if (count)
        keymap_put(&counts->elsewhere, key, count);
    else
        keymap_remove(&counts->elsewhere, key);
    return count;
}

void open_counts_free(struct open_counts *counts)
{
    free(counts->rows.items);
    keymap_free(&counts->elsewhere);
}

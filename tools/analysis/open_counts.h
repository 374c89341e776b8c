/* How many calls of each row are open on each track, which tells the nested ones. A zeroed one has
   none. */
#ifndef SLED_TOOLS_OPEN_COUNTS_H
#define SLED_TOOLS_OPEN_COUNTS_H

#include "util/keymap.h"
#include "util/xalloc.h"

/* A row's open calls. Those on other tracks than `track` are counted in the keymap too. */
struct openings {
    uint32_t track, here, elsewhere;
};

struct open_counts {
    ARRAY(struct openings) rows;
    struct keymap elsewhere;
};

/* Rows are numbered from 1, in the order of these calls. */
void open_counts_add_row(struct open_counts *counts);

/* Adds `step`, which is 1 or -1, to a row's open calls on a track, and returns how many are. */
uint32_t open_counts_step(struct open_counts *counts, uint32_t row, uint32_t track, int step);

void open_counts_free(struct open_counts *counts);

#endif

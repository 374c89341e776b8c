/* top on a terminal: draws the table, and takes the keys. */
#ifndef SLED_TOOLS_TOP_SCREEN_H
#define SLED_TOOLS_TOP_SCREEN_H

#include "sledtrace/top_table.h"

/* A zeroed one is new. */
struct top_screen {
    struct top_view view;
    bool is_typing;  /* the filter */
    bool has_choice; /* or else the first line is the chosen one */
    uint32_t chosen; /* a function, which the cursor follows as the lines change places */
    size_t first;    /* line in sight */
};

/* False if there is no terminal that can do it. Messages are held back until it is closed. */
bool top_screen_open(void);
void top_screen_close(void);

/* `remark` may be NULL. */
void top_screen_draw(struct top_screen *screen, const struct top_table *table, pid_t pid,
                     const char *remark);

enum top_key {
    TOP_NO_KEY,
    TOP_KEY_TAKEN, /* make the table again */
    TOP_KEY_QUIT,
};

/* Does not wait. `table` is the one that was drawn. */
enum top_key top_screen_take_key(struct top_screen *screen, const struct top_table *table);

#endif

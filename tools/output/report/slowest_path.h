/* How the report of the slowest calls writes a call path, and what its time was spent on. */
#ifndef SLED_TOOLS_SLOWEST_PATH_H
#define SLED_TOOLS_SLOWEST_PATH_H

#include "analysis/path_tree.h"
#include "read/functions.h"
#include "replay/off_time.h"
#include "util/json.h"
#include "util/shorten.h"

#define SPENT_TEXT_SIZE 48

/* What follows the name of a function that was sampled. */
#define SAMPLED_SIGN "*"
#define SAMPLED_LEGEND "\n" SAMPLED_SIGN " not traced, but seen in samples of the stack\n"

struct shown_path {
    struct functions *functions;
    const struct path_tree *tree; /* its keys are functions */
    const struct keymap *sampled; /* the nodes whose calls were sampled */
    uint32_t node;
};

/* What the paths of one listing have in common. Zero all but the first field to begin. */
struct path_style {
    bool has_full_names;
    bool has_sampled_sign; /* a name has been marked with it */
    struct shortener names;
};

/* "main > parse* > next". The caller frees it. If it begins as the node `previous` does, an
   ellipsis stands for most of that; 0 is for none. */
char *shown_path_text(struct shown_path path, uint32_t previous, struct path_style *style);

/* The field "path"; and "sampled", which has a boolean for each function of that. */
void shown_path_write_names(struct shown_path path, struct json *json);
void shown_path_write_sampled(struct shown_path path, struct json *json);

/* The states that have a quarter or more of a time, largest first: "waiting", "running+preempted".
   Returns `buffer`. */
const char *spent_text(char buffer[SPENT_TEXT_SIZE], uint64_t running, struct off_time off);

/* For a table that has other lines between its rows. Returns the next line. */
const char *listing_copy_line(FILE *output, const char *line);

#endif

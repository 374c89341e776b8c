/* The values of mode=, what each does, and the rule that picks one when none is named. */
#ifndef SLED_COMMON_OPTIONS_MODES_H
#define SLED_COMMON_OPTIONS_MODES_H

#include <stdbool.h>

/* What a session does. An option that needs an activity is ignored in the modes that lack it. */
enum activity {
    ACTIVITY_PATCHES = 1 << 0,
    ACTIVITY_RECORDS = 1 << 1,
    ACTIVITY_KEEPS_CALLS = 1 << 2,
    ACTIVITY_TAKES_SNAPSHOTS = 1 << 3,
    ACTIVITY_READS_VALUES = 1 << 4,
};

/* ROW(constant, name, activities, how "option 'KEY' is ignored" goes on) */
#define SLED_EACH_MODE(ROW)                                                                     \
    ROW(MODE_ITT, "itt", ACTIVITY_PATCHES | ACTIVITY_READS_VALUES,                              \
        "when tasks go to an outside collector")                                                \
    ROW(MODE_TRACE, "trace",                                                                    \
        ACTIVITY_PATCHES | ACTIVITY_RECORDS | ACTIVITY_KEEPS_CALLS | ACTIVITY_READS_VALUES,     \
        "without mode=flight")                                                                  \
    ROW(MODE_FLIGHT, "flight",                                                                  \
        ACTIVITY_PATCHES | ACTIVITY_RECORDS | ACTIVITY_KEEPS_CALLS | ACTIVITY_TAKES_SNAPSHOTS | \
            ACTIVITY_READS_VALUES,                                                              \
        "with mode=flight")                                                                     \
    ROW(MODE_PROFILE, "profile", ACTIVITY_PATCHES | ACTIVITY_RECORDS, "with mode=profile")      \
    ROW(MODE_OFF, "off", 0, "with mode=off")

#define MODE_CONSTANT(constant, ...) constant,

enum mode {
    MODE_UNSET,
    SLED_EACH_MODE(MODE_CONSTANT) MODE_COUNT
};

struct mode_row {
    const char *name;
    unsigned activities; /* enum activity */
    const char *circumstance;
};

extern const struct mode_row mode_table[MODE_COUNT];
/* By enum mode, with NULL at the end. */
extern const char *const mode_names[MODE_COUNT + 1];

/* All that the choice of a mode depends on. */
struct mode_request {
    enum mode named;        /* by mode= */
    unsigned needs;         /* those of every option that was given, or-ed together */
    bool waits_for_sledctl; /* control=1 */
    bool has_collector;     /* the environment names an outside one */
};

/* Never MODE_UNSET. */
enum mode mode_choose(struct mode_request request);

#endif

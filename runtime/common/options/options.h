/* The options of SLED_OPTIONS, and what values they take: for the runtime, and for the tools that
   pass them on. */
#ifndef SLED_COMMON_OPTIONS_OPTIONS_H
#define SLED_COMMON_OPTIONS_OPTIONS_H

#include "common/options/modes.h"
#include "common/text/glob.h"
#include "common/text/text.h"

#include <stdint.h>

#define SLED_DEFAULT_OUTPUT "{name}.{time}.{pid}.sled"
/* Set by `sledtrace record` to its `output`: it will list those traces, so the runtime need not. */
#define SLED_RECORDED_VARIABLE "SLED_RECORDED_OUTPUT"
#define OPTIONS_LARGEST_BUFFER (4ULL << 30)
#define OPTIONS_MAX_SLOW 31

/* ROW(key, type, choices, placeholder, default or NULL, needs, help). A placeholder with a | in it
 * lists every value. */
#define SLED_EACH_OPTION(ROW)                                                                     \
    ROW(mode, choice, mode_names, "itt|trace|flight|profile|off", NULL, 0,                        \
        "ITT tasks, every call, the latest calls, totals by call path, or nothing")               \
    ROW(output, path, NULL, "PATH", SLED_DEFAULT_OUTPUT, ACTIVITY_RECORDS,                        \
        "where to write the trace")                                                               \
    ROW(only, globs, NULL, "GLOB,...", NULL, ACTIVITY_PATCHES, "patch only these functions")      \
    ROW(skip, globs, NULL, "GLOB,...", NULL, ACTIVITY_PATCHES, "never patch these functions")     \
    ROW(under, globs, NULL, "GLOB,...", NULL, ACTIVITY_PATCHES,                                   \
        "record only inside these functions")                                                     \
    ROW(depth, count, NULL, "N", NULL, ACTIVITY_PATCHES, "record only this deep")                 \
    ROW(min_time, time, NULL, "TIME", NULL, ACTIVITY_KEEPS_CALLS,                                 \
        "keep only calls that took this long")                                                    \
    ROW(budget, percentage, NULL, "N%", NULL, ACTIVITY_PATCHES,                                   \
        "unpatch the most frequent functions until tracing costs less")                           \
    ROW(keep, globs, NULL, "GLOB,...", NULL, ACTIVITY_PATCHES, "the budget never drops these")    \
    ROW(waits, boolean, NULL, "1", NULL, ACTIVITY_RECORDS,                                        \
        "tell running from waiting, and record libc's blocking calls")                            \
    ROW(libcalls, globs, NULL, "GLOB,...", NULL, ACTIVITY_RECORDS,                                \
        "record calls to these functions of libraries that have no sleds")                        \
    ROW(slow, slow, NULL, "GLOB@TIME,...", NULL, ACTIVITY_TAKES_SNAPSHOTS,                        \
        "save a snapshot when such a call takes longer")                                          \
    ROW(stuck, slow, NULL, "GLOB@TIME,...", NULL, ACTIVITY_TAKES_SNAPSHOTS,                       \
        "save a snapshot once such a call has been open this long")                               \
    ROW(idle, globs, NULL, "GLOB,...", NULL, ACTIVITY_TAKES_SNAPSHOTS,                            \
        "time in these calls does not count towards slow and stuck")                              \
    ROW(args, globs, NULL, "GLOB,...", NULL, ACTIVITY_KEEPS_CALLS,                                \
        "record these functions' first integer or pointer argument")                              \
    ROW(values, values, NULL, "GLOB[@EXPR],...", NULL, ACTIVITY_READS_VALUES,                     \
        "record these functions' parameters and results, or one value")                           \
    ROW(follow, follow, NULL, "GLOB@EXPR,...", NULL, ACTIVITY_KEEPS_CALLS,                        \
        "calls with the same such value belong to one request")                                   \
    ROW(buffer, buffer, NULL, "SIZE", "4M", ACTIVITY_TAKES_SNAPSHOTS,                             \
        "the size of each thread's ring")                                                         \
    ROW(max_snapshots, count, NULL, "N", "16", ACTIVITY_TAKES_SNAPSHOTS,                          \
        "how many snapshots slow, stuck and signal may save")                                     \
    ROW(retain, choice, CHOICES("first", "latest", "slowest"), "first|latest|slowest", "first",   \
        ACTIVITY_TAKES_SNAPSHOTS, "which snapshots stay once there are max_snapshots")            \
    ROW(signal, signal, NULL, "NAME", NULL, ACTIVITY_TAKES_SNAPSHOTS,                             \
        "save a snapshot on this signal")                                                         \
    ROW(duration, duration, NULL, "TIME", NULL, ACTIVITY_PATCHES, "stop tracing after this long") \
    ROW(max_size, size, NULL, "SIZE", "1G", ACTIVITY_RECORDS,                                     \
        "stop tracing when a process's trace is this large")                                      \
    ROW(children, choice, CHOICES("all", "fork", "none"), "all|fork|none", "all", 0,              \
        "which descendants are traced")                                                           \
    ROW(clock, choice, CHOICES("auto", "monotonic"), "auto|monotonic", "auto", ACTIVITY_RECORDS,  \
        "the processor's counter where it is sound, or always CLOCK_MONOTONIC")                   \
    ROW(perf, choice, CHOICES("", "map", "jitdump"), "map|jitdump", NULL, 0,                      \
        "also describe JIT code to Linux perf")                                                   \
    ROW(control, boolean, NULL, "1", NULL, 0, "accept sledctl")                                   \
    ROW(quiet, boolean, NULL, "1", NULL, 0, "do not say at exit where the trace is")              \
    ROW(verbose, boolean, NULL, "1", NULL, 0, "say what is loaded and patched")                   \
    ROW(help, boolean, NULL, "1", NULL, 0, "list these options")

#define OPTION_INDEX(key, ...) OPTION_INDEX_##key,

enum {
    SLED_EACH_OPTION(OPTION_INDEX) OPTION_COUNT
};

struct option_row {
    const char *key;
    bool (*parse)(const struct option_row *option, const char *value, void *field,
                  struct text *error);
    const char *const *choices;
    const char *placeholder;
    const char *standard; /* the default, or NULL */
    const char *help;
    unsigned needs; /* enum activity */
};

/* Space for any option's value. */
union option_field {
    const char *text;
    uint64_t number;
    unsigned choice;
    int signal;
    bool flag;
};

extern const struct option_row option_table[OPTION_COUNT];

/* On failure, both put the option, the cause and the remedy in `error`. `field` must have the
   option's type, and may be left pointing to `value`. */
const struct option_row *option_find(const char *key, size_t length, struct text *error);
bool option_parse(const struct option_row *option, const char *value, void *field,
                  struct text *error);

/* The length of the placeholder, such as {pid}, that `text` begins with; or 0. In a path, {{ stands
   for one brace. */
size_t option_placeholder_length(const char *text);

/* Whether `text` begins with an option's key and an equals sign. */
bool option_begins(const char *text);

/* Takes any @ and expression off an item of `values` or `follow`. False if it has none. */
bool option_cut_expression(struct sled_glob *item);

/* Takes the time off an item of `slow` or `stuck`. */
bool option_split_slow(struct sled_glob *glob, uint64_t *ns, struct text *error);

#endif

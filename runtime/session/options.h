/* SLED_OPTIONS, parsed. */
#ifndef SLED_SESSION_OPTIONS_H
#define SLED_SESSION_OPTIONS_H

#include "common/options/options.h"

#include <stdint.h>

enum {
    OPTIONS_MAX_LENGTH = 128 << 10,
};

enum children {
    CHILDREN_ALL,
    CHILDREN_FORK,
    CHILDREN_NONE,
};

enum clock_choice {
    CLOCK_CHOICE_AUTO,
    CLOCK_CHOICE_MONOTONIC,
};

enum retention {
    RETAIN_FIRST,
    RETAIN_LATEST,
    RETAIN_SLOWEST,
};

enum perf_format {
    PERF_NONE,
    PERF_MAP,
    PERF_JITDUMP,
};

struct callback {
    void (*function)(void);
    void *data;
};

struct module;

/* Under LOCK_CONTROL, for a module that `values` or `follow` matches. NULL after a warning. */
typedef const struct sled_value_plan *plan_finder(const struct module *module);

struct options {
    const char *text; /* as given */
    unsigned mode;    /* enum mode */
    const char *output;
    const char *only; /* globs, or NULL */
    const char *skip;
    const char *under;
    const char *args;
    const char *values; /* globs, each perhaps with @ and an expression */
    const char *follow; /* likewise, but always */
    const char *keep;
    const char *libcalls;
    const char *idle;
    const char *slow;  /* globs, each with @ and a time */
    const char *stuck; /* likewise */
    uint64_t depth;    /* these three are 0 if not given */
    uint64_t min_time; /* in nanoseconds */
    uint64_t budget;   /* in millionths */
    uint64_t buffer;
    uint64_t max_snapshots;
    unsigned retain; /* enum retention */
    int signal;
    uint64_t duration; /* in nanoseconds; 0 if not given */
    uint64_t max_size;
    unsigned children; /* enum children */
    unsigned clock;    /* enum clock_choice */
    unsigned perf;     /* enum perf_format */
    bool waits;
    bool control;
    bool quiet;
    bool verbose;
    bool help;
    /* These four have no key. */
    bool patches_nothing;
    bool starts_late; /* the program is running, so calls may be open already */
    struct callback handler;
    plan_finder *find_plan;
    uint64_t given; /* one bit for each row of the table */
};

/* `storage` needs options_storage_size(text) bytes, and must outlive `options`. On failure, `error`
   names the option, the cause and the remedy. */
bool options_parse(struct options *options, const char *text, char *storage, struct text *error);
size_t options_storage_size(const char *text);

/* The activities that the given options need, or-ed together. */
unsigned options_needs(const struct options *options);

void options_print_help(void);
bool options_only_ask_for_help(const struct options *options);

/* Names and forgets each given option that has no effect in the mode. */
void options_restrict_to(struct options *options, enum mode mode);

#endif

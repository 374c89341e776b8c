/* SLED_OPTIONS, parsed. */
#ifndef SLED_CORE_OPTIONS_H
#define SLED_CORE_OPTIONS_H

#include "base/text.h"

#include <stdint.h>

#define OPTIONS_DEFAULT_OUTPUT "{name}.{time}.{pid}.sled"

enum {
    OPTIONS_MAX_LENGTH = 128 << 10,
};

enum mode {
    MODE_UNSET,
    MODE_ITT,
    MODE_TRACE,
    MODE_OFF,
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

enum perf_format {
    PERF_NONE,
    PERF_MAP,
    PERF_JITDUMP,
};

/* What a session does, which decides the options that it heeds. */
enum activity {
    ACTIVITY_PATCHES = 1 << 0,
    ACTIVITY_RECORDS = 1 << 1,
};

struct callback {
    void (*function)(void);
    void *data;
};

struct options {
    const char *text; /* as given */
    unsigned mode;    /* enum mode */
    const char *output;
    const char *only; /* globs, or NULL */
    const char *skip;
    uint64_t max_size;
    unsigned children; /* enum children */
    unsigned clock;    /* enum clock_choice */
    unsigned perf;     /* enum perf_format */
    bool quiet;
    bool verbose;
    bool help;
    /* These two have no key. */
    bool patches_nothing;
    struct callback handler;
    uint64_t given; /* one bit for each row of the table */
};

/* `storage` needs options_storage_size(text) bytes, and must outlive `options`. On failure, `error`
   names the option, the cause and the remedy. */
bool options_parse(struct options *options, const char *text, char *storage, struct text *error);
size_t options_storage_size(const char *text);

void options_print_help(void);
bool options_only_ask_for_help(const struct options *options);

/* Names each given option that has no effect without some activity, as ignored `circumstance`. */
void options_report_ignored(const struct options *options, unsigned activities,
                            const char *circumstance);

#endif

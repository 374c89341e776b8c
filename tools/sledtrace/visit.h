/* A visit traces a running process and its descendants for a while, and then leaves them as they
   were, even if this tool is killed. It never stops tracing that somebody else has started. */
#ifndef SLED_TOOLS_VISIT_H
#define SLED_TOOLS_VISIT_H

#include "live/process.h"
#include "sledtrace/lock_watch.h"
#include "sledtrace/visit_files.h"

#include <poll.h>

typedef ARRAY(char *) word_list;

struct visit {
    /* The caller sets these, and zeroes the rest. */
    pid_t pid;
    word_list words; /* OPTION=VALUE, but for output= and duration=; allocated */
    const char *output;
    const char *home;     /* as in struct staging */
    bool discards;        /* its files lose their names as soon as they are open */
    uint64_t duration_ns; /* 0 for no limit */

    uint64_t start_ns;
    uint64_t next_search_ns;
    pid_list family;  /* all that may have inherited the tracing */
    pid_list unfiled; /* those that are traced with no file to watch */
    size_t started, stops;
    bool has_failed;  /* for some process, after a message */
    bool is_in_doubt; /* a start had no answer, and may yet be carried out */
    word_list texts;  /* the options as they were sent, by which the tracing is known */
    char *remark;     /* the latest message from a process, or NULL */
    struct visit_files files;
    size_t files_noted;
    struct lifetimes lifetimes;
};

/* Ends the tool, saying why, if nothing could be started. From here on, Ctrl-C, SIGTERM and SIGHUP
   only ask for the visit to end. */
void visit_begin(struct visit *visit);

enum visit_news {
    VISIT_TIME,      /* the given time has come */
    VISIT_WOKEN,     /* by the descriptor, or by some other signal */
    VISIT_SIGNALLED, /* it was asked to end */
    VISIT_OVER,      /* nothing is being traced any more */
};

/* Waits until `until_ns`, as of monotonic_ns, and also for `watched` unless that is NULL. */
enum visit_news visit_wait(struct visit *visit, uint64_t until_ns, struct pollfd *watched);

/* UINT64_MAX with no duration. */
uint64_t visit_deadline(const struct visit *visit);

/* Whether the duration is up, or as good as. */
bool visit_is_due(const struct visit *visit);

/* Finds the files that have appeared; visit_wait does so from time to time. */
void visit_look_around(struct visit *visit);

/* Why a visit is over, as a phrase. */
const char *visit_why_over(const struct visit *visit);

/* Stops the tracing, and gathers the files. Signals then act as they did before. */
void visit_end(struct visit *visit);
void visit_free(struct visit *visit);

#endif

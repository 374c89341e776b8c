/* Which imports `libcalls` names, and which of those it must refuse. Call in a job, under
   LOCK_CONTROL. */
#ifndef SLED_IMPORTS_LISTED_H
#define SLED_IMPORTS_LISTED_H

#include <stdbool.h>

/* The later, the more surely it was meant. */
enum listing {
    UNLISTED,
    LISTED_IN_BULK, /* by `*`, or with its whole library */
    LISTED_BY_PATTERN,
    LISTED_BY_NAME,
};

/* As a session starts. Either list may be NULL; those of `idle` are wrapped too, but need not
   match an import. False if there is no memory. */
bool listed_init(const char *globs, const char *idle);

/* Whether listed_match needs to be told the library. */
bool listed_names_modules(void);

/* `library` is the path of the one that defines the symbol, or NULL. A pattern counts as having
   matched only if `is_function`. */
enum listing listed_match(const char *symbol, const char *library, bool is_function);

/* Why no wrapper may stand between this function and its caller; or NULL. */
const char *listed_objection(const char *symbol);

/* Whether it is one of those that no source calls, so that nobody would miss it. */
bool listed_is_plumbing(const char *symbol);

void listed_report_unmatched(bool may_yet_match, void (*report)(const char *line));

#endif

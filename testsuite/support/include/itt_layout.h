/* Intel's ITT layouts, for test collectors. They are not taken from the runtime, which they check.
 */
#ifndef TESTSUITE_ITT_LAYOUT_H
#define TESTSUITE_ITT_LAYOUT_H

#include <pthread.h>

struct itt_domain {
    volatile int flags;
    const char *name;
    void *wide_name;
    int extra1;
    void *extra2;
    struct itt_domain *next;
};

struct itt_string {
    const char *text;
    void *wide_text;
    int extra1;
    void *extra2;
    struct itt_string *next;
};

struct itt_id {
    unsigned long long parts[3];
};

struct itt_function {
    const char *name;
    void **slot;
    void *initial;
    void *null;
    int group;
};

struct itt_global {
    unsigned char magic[8];
    unsigned long version[3];
    long initialised[3];
    pthread_mutex_t mutex;
    void *library[3];
    struct itt_function *functions;
    struct itt_global *next;
    void *threads;
    struct itt_domain *domains;
    struct itt_string *strings;
};

#endif

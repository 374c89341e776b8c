/* An old-style ITT collector that prints a backtrace, on one line, at each task's begin and end. */
#define _GNU_SOURCE
#include "itt_layout.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

static void print_backtrace(void)
{
    void *addresses[64];
    const int count = backtrace(addresses, 64);
    Dl_info place;

    for (int i = 0; i < count; i++)
        if (dladdr((char *)addresses[i] - 1, &place) && place.dli_sname)
            printf("%s ", place.dli_sname);
    putchar('\n');
}

static struct itt_domain *domain_create(void)
{
    static struct itt_domain domain = {.flags = 1};

    return &domain;
}

static struct itt_string *string_handle_create(void)
{
    return calloc(1, sizeof(struct itt_string));
}

static const char *api_version(void)
{
    return "backtraces";
}

#define EXPORT(name, function) \
    extern __typeof__(function) __itt_##name __attribute__((alias(#function)))
EXPORT(task_begin, print_backtrace);
EXPORT(task_end, print_backtrace);
EXPORT(domain_create, domain_create);
EXPORT(string_handle_create, string_handle_create);
EXPORT(api_version, api_version);

/* An ITT collector that writes a line of text to ./lines.txt for each task's begin and end, with
   what a timeline needs: time, thread and names. With -DAT_ONCE it flushes each line, so that a
   crash loses none, as with a trace. */
#include "itt_layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static FILE *lines;

static long long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       const struct itt_string *name)
{
    (void)id, (void)parent;
    fprintf(lines, "%lld %lx begin %s %s\n", now_ns(), pthread_self(), domain->name, name->text);
}

static void task_end(const struct itt_domain *domain)
{
    fprintf(lines, "%lld %lx end %s\n", now_ns(), pthread_self(), domain->name);
}

/* The client is left to make its own handles. */
void __itt_api_init(const struct itt_global *global, int groups)
{
    (void)groups;
    lines = fopen("lines.txt", "w");
    if (!lines)
        abort();
#ifdef AT_ONCE
    setlinebuf(lines);
#endif
    for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
        domain->flags = 1;
    for (const struct itt_function *function = global->functions; function->name; function++) {
        *function->slot = function->null;
        if (strcmp(function->name, "__itt_task_begin") == 0)
            *function->slot = task_begin;
        if (strcmp(function->name, "__itt_task_end") == 0)
            *function->slot = task_end;
    }
}

/* An ITT collector that is quick to begin a task and slow to end one. It prints how many it ended.
 */
#include "itt_layout.h"
#include "spin.h"

#include <stdio.h>
#include <string.h>

static struct itt_domain only_domain = {.flags = 1};
static struct itt_string any_string;
static long ended;

static struct itt_domain *give_domain(void)
{
    return &only_domain;
}

static struct itt_string *give_string(void)
{
    return &any_string;
}

static void begin_task(void)
{
}

static void end_task(void)
{
    spin_for_ns(60000);
    ended++;
}

void __itt_api_init(const struct itt_global *global, int groups)
{
    (void)groups;
    for (const struct itt_function *entry = global->functions; entry->name; entry++)
        *entry->slot = !strcmp(entry->name, "__itt_domain_create")          ? (void *)give_domain
                       : !strcmp(entry->name, "__itt_string_handle_create") ? (void *)give_string
                       : !strcmp(entry->name, "__itt_task_begin")           ? (void *)begin_task
                       : !strcmp(entry->name, "__itt_task_end")             ? (void *)end_task
                                                                            : entry->null;
}

__attribute__((destructor)) static void print_count(void)
{
    printf("ended %ld\n", ended);
}

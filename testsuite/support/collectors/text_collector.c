/* An ITT collector that writes a line of text for each task, frame, piece of metadata and thread
   name, to the file named by TEXT_OUTPUT. It shares no code with Sled's, which it checks. */
#include "itt_layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *output;

static struct itt_domain *domain_create(const char *name)
{
    struct itt_domain *domain = malloc(sizeof *domain);

    *domain = (struct itt_domain){.flags = 1, .name = strdup(name)};
    return domain;
}

static struct itt_string *string_handle_create(const char *text)
{
    struct itt_string *string = malloc(sizeof *string);

    *string = (struct itt_string){.text = strdup(text)};
    return string;
}

static void task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       const struct itt_string *name)
{
    (void)id, (void)parent;
    fprintf(output, "task\t%s\t%s\n", domain->name, name->text);
}

static void task_end(const struct itt_domain *domain)
{
    fprintf(output, "end\t%s\n", domain->name);
}

static void frame(const struct itt_domain *domain)
{
    fprintf(output, "frame\t%s\n", domain->name);
}

static void metadata_add(const struct itt_domain *domain, struct itt_id id,
                         const struct itt_string *key)
{
    (void)id;
    fprintf(output, "metadata\t%s\t%s\n", domain->name, key->text);
}

static int thread_set_name(const char *name)
{
    fprintf(output, "thread\t%s\n", name);
    return 0;
}

static unsigned long long get_timestamp(void)
{
    return 1;
}

static const char *api_version(void)
{
    return "text";
}

static const struct {
    const char *name;
    void *function;
} served[] = {
    {"__itt_domain_create", domain_create},  {"__itt_string_handle_create", string_handle_create},
    {"__itt_task_begin", task_begin},        {"__itt_task_end", task_end},
    {"__itt_frame_begin_v3", frame},         {"__itt_frame_submit_v3", frame},
    {"__itt_metadata_add", metadata_add},    {"__itt_thread_set_name", thread_set_name},
    {"__itt_thr_name_set", thread_set_name}, {"__itt_get_timestamp", get_timestamp},
    {"__itt_api_version", api_version},
};

void __itt_api_init(const struct itt_global *global, int groups)
{
    const char *path = getenv("TEXT_OUTPUT");

    (void)groups;
    if (!output && !(path && (output = fopen(path, "w"))))
        abort();
    for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
        domain->flags = 1;
    for (const struct itt_function *function = global->functions; function->name; function++) {
        *function->slot = function->null;
        for (size_t i = 0; i < sizeof served / sizeof *served; i++)
            if (strcmp(function->name, served[i].name) == 0)
                *function->slot = served[i].function;
    }
}

/* An ITT collector for one thread. As a task that had metadata ends, it writes `NAME KEY=VALUE…` to
   descriptor 3. It clobbers what it can, and raises SIGUSR1 as it begins the task in RAISE_IN. */
#include "hostile.h"
#include "itt_layout.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct task {
    const char *name;
    char metadata[2048];
} tasks[64], *top = tasks;

#define ADD(...) sprintf(top->metadata + strlen(top->metadata), __VA_ARGS__)

static struct itt_domain *domain_create(const char *name)
{
    static struct itt_domain domain = {.flags = 1};

    domain.name = name;
    return &domain;
}

static struct itt_string *string_handle_create(const char *text)
{
    struct itt_string *const string = calloc(1, sizeof *string);

    string->text = strdup(text);
    clobber_vector_registers();
    return string;
}

static void task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       const struct itt_string *name)
{
    const char *const raising = getenv("RAISE_IN");

    (void)domain, (void)id, (void)parent;
    *++top = (struct task){.name = name->text};
    if (raising && strcmp(name->text, raising) == 0)
        raise(SIGUSR1);
    clobber_vector_registers();
}

static void task_end(const struct itt_domain *domain)
{
    (void)domain;
    if (*top->metadata)
        dprintf(3, "%s%s\n", top->name, top->metadata);
    top--;
    clobber_everything();
}

static void metadata_add(const struct itt_domain *domain, struct itt_id id,
                         const struct itt_string *key, int type, size_t count, const void *value)
{
    (void)domain;
    assert(count == 1 && !id.parts[0] && type >= 1 && type <= 8);
    ADD(" %s=", key->text);
    if (type == 1)
        ADD("u64:%" PRIu64, *(const uint64_t *)value);
    else if (type == 2)
        ADD("s64:%" PRId64, *(const int64_t *)value);
    else if (type == 3)
        ADD("u32:%u", *(const uint32_t *)value);
    else if (type == 4)
        ADD("s32:%d", *(const int32_t *)value);
    else if (type == 5)
        ADD("u16:%d", *(const uint16_t *)value);
    else if (type == 6)
        ADD("s16:%d", *(const int16_t *)value);
    else
        ADD("%s:%.10g", type == 7 ? "float" : "double",
            type == 7 ? (double)*(const float *)value : *(const double *)value);
    clobber_vector_registers();
}

static void metadata_str_add(const struct itt_domain *domain, struct itt_id id,
                             const struct itt_string *key, const char *text, size_t length)
{
    (void)domain;
    assert(!id.parts[0] && length == strlen(text));
    ADD(" %s=%s", key->text, text);
    clobber_vector_registers();
}

void __itt_api_init(struct itt_global *global, int groups)
{
#define OWN(name)                      \
    {                                  \
        "__itt_" #name, (void *)(name) \
    }
    static const struct {
        const char *name;
        void *function;
    } own[] = {OWN(domain_create), OWN(string_handle_create), OWN(task_begin),
               OWN(task_end),      OWN(metadata_add),         OWN(metadata_str_add)};

    (void)groups;
    for (const struct itt_function *function = global->functions; function->name; function++) {
        *function->slot = function->null;
        for (size_t i = 0; i < sizeof own / sizeof *own; i++)
            if (strcmp(function->name, own[i].name) == 0)
                *function->slot = own[i].function;
    }
}

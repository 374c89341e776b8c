/* Two ITT clients of the oldest kinds. `old_client table`: its block ends after the state, at the
   edge of a page, and it has made handles already. `old_client dlsym`: it looks names up. */
#include "itt_layout.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STRUCTURE = 1 << 12,
    COUNTER = 1 << 8,
    SYNC = 1 << 4,
    U32 = 3,
};

struct itt_counter {
    const char *names[4]; /* its own and its domain's, each narrow and wide */
    int type;
    long index;
    int extra1;
    void *extra2;
    struct itt_counter *next;
};

typedef void begin_call(struct itt_domain *, struct itt_id, struct itt_id, struct itt_string *);
typedef void end_call(struct itt_domain *);
typedef void *create_call(const char *);

static const struct itt_id no_id;

static void fallback(void)
{
}

static struct itt_global *block_at_edge(void)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(pages + page, page, PROT_NONE);
    return (struct itt_global *)(pages + page) - 1;
}

static int by_table(void *collector)
{
    static struct itt_domain domain = {.name = "app"};
    static struct itt_string name = {.text = "early"};
    static struct itt_counter counter = {.names = {"level", NULL, "app"}, .type = U32};
    void *begin = NULL, *again = NULL, *end = NULL, *create = NULL, *set = NULL, *sync = NULL;
    struct itt_function table[] = {
        {"__itt_task_begin", &begin, NULL, NULL, STRUCTURE},
        {"__itt_task_begin", &again, NULL, NULL, STRUCTURE},
        {"__itt_task_end", &end, NULL, NULL, STRUCTURE},
        {"__itt_string_handle_create", &create, NULL, NULL, STRUCTURE},
        {"__itt_counter_set_value", &set, NULL, NULL, COUNTER},
        {"__itt_sync_prepare", &sync, NULL, fallback, SYNC},
        {0},
    };
    struct itt_global *global = block_at_edge();

    *global = (struct itt_global){.functions = table, .domains = &domain, .strings = &name};
    ((void (*)(struct itt_global *, int))dlsym(collector, "__itt_api_init"))(global, -1);
    if (!domain.flags || again != begin || sync != fallback ||
        ((create_call *)create)("early") != &name)
        return 1;
    ((begin_call *)begin)(&domain, no_id, no_id, &name);
    ((void (*)(struct itt_counter *, const unsigned *))set)(&counter, &(unsigned){7});
    ((end_call *)end)(&domain);
    return 0;
}

static int by_dlsym(void *collector)
{
    struct itt_domain *domain = ((create_call *)dlsym(collector, "__itt_domain_create"))("app");
    struct itt_string *name =
        ((create_call *)dlsym(collector, "__itt_string_handle_create"))("old");
    const char *version = ((const char *(*)(void))dlsym(collector, "__itt_api_version"))();

    ((begin_call *)dlsym(collector, "__itt_task_begin"))(domain, no_id, no_id, name);
    ((end_call *)dlsym(collector, "__itt_task_end"))(domain);
    return strncmp(version, "Sled ", 5) != 0;
}

int main(int argc, char **argv)
{
    void *collector = dlopen(getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY);

    if (!collector || argc != 2)
        return 2;
    return strcmp(argv[1], "table") == 0 ? by_table(collector) : by_dlsym(collector);
}
